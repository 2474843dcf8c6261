import { structuredPatch } from "diff";
import type { Comparison, HandoffFile } from "../../../shared/entities/handoff.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Store } from "../../kernel/store/store.ts";
import { readText } from "./files.ts";
import type { SnapshotIndex } from "./hash-tree.ts";
import { type ReadCall, readRevisionAudited } from "./read.ts";
import { filesOf, headerOf, recordOf } from "./revisions.ts";
import { loadIndex } from "./snapshot-pages.ts";

/** Comparing texts blocks the server, so it gives up on a pair after this long. */
const LONGEST_DIFF_MS = 100;
const MAX_PATCH_CHARS = 2_000_000;

export async function compareRevisions(
  call: ReadCall,
  input: Parsed<"handoff.compare">,
): Promise<Output<"handoff.compare">> {
  const before = await readSide(call, input.handoffId, input.fromRevisionId);
  const after = await readSide(call, input.handoffId, input.toRevisionId);
  const addedMessages = after.index.counts.messages - before.index.counts.messages;
  return {
    fields: compareFields(before.record, after.record, []),
    files: await compareFiles(call.node.store, before.files, after.files),
    snapshot: before.hash === after.hash ? null : { fromSeq: before.index.seq, toSeq: after.index.seq, addedMessages },
  };
}

interface Side {
  record: object;
  files: HandoffFile[];
  index: SnapshotIndex;
  hash: string;
}

function readSide(call: ReadCall, handoffId: string, revisionId: string | undefined): Promise<Side> {
  return readRevisionAudited(call, { handoffId, revisionId }, async (db, { revision }) => {
    const { snapshot } = headerOf(revision);
    const index = await loadIndex(db, handoffId, snapshot);
    return { record: await recordOf(db, revision), files: await filesOf(db, revision), index, hash: snapshot[1] };
  });
}

function isGroup(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** One line for a value, or one for each entry of a list. */
function linesOf(value: unknown): string[] {
  const spell = (part: unknown): string => (typeof part === "string" ? part : JSON.stringify(part));
  const describe = (entry: unknown): string =>
    isGroup(entry)
      ? Object.entries(entry)
          .map(([name, part]) => `${name}: ${spell(part)}`)
          .join(" · ")
      : spell(entry);
  return value === undefined ? [] : [value].flat().map(describe);
}

function compareFields(before: unknown, after: unknown, path: string[]): Comparison["fields"] {
  if (isGroup(before) && isGroup(after) && path.length < 2) {
    const names = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...names].flatMap((name) => compareFields(before[name], after[name], [...path, name]));
  }
  const [was, is] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const removed = [...was].filter((line) => !is.has(line));
  const added = [...is].filter((line) => !was.has(line));
  return removed.length + added.length > 0 ? [{ field: path.join("."), removed, added }] : [];
}

async function compareFiles(store: Store, before: HandoffFile[], after: HandoffFile[]): Promise<Comparison["files"]> {
  const changes: Comparison["files"] = [];
  let charsLeft = MAX_PATCH_CHARS;
  for (const name of [...new Set([...before, ...after].map((file) => file.name))].sort()) {
    const [was, is] = [before, after].map((files) => files.find((file) => file.name === name));
    const mode = describeModeChange(was, is);
    if (was?.sha256 === is?.sha256 && !mode) continue;
    const hunks = was?.sha256 === is?.sha256 ? "" : charsLeft > 0 ? await patchOf(store, was, is) : null;
    const patch = hunks === null ? null : [mode, hunks].filter(Boolean).join("\n");
    charsLeft -= patch?.length ?? 0;
    changes.push({ name, change: was ? (is ? "changed" : "removed") : "added", patch });
    await new Promise(setImmediate);
  }
  return changes;
}

/** In git's words. */
function describeModeChange(was?: HandoffFile, is?: HandoffFile): string | undefined {
  if (!was || !is || !was.executable === !is.executable) return undefined;
  return is.executable ? "old mode 100644\nnew mode 100755" : "old mode 100755\nnew mode 100644";
}

async function patchOf(store: Store, was?: HandoffFile, is?: HandoffFile): Promise<string | null> {
  const oldText = was ? await readText(store, was) : "";
  const newText = is ? await readText(store, is) : "";
  if (oldText === null || newText === null) return null;
  const patch = structuredPatch("", "", oldText, newText, "", "", { context: 3, timeout: LONGEST_DIFF_MS });
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    return [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, ...lines];
  });
  return hunks?.join("\n") ?? null;
}
