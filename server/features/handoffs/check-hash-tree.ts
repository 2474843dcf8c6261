import { z } from "zod";
import { HandoffFile, Snapshot, SnapshotPage, SnapshotPart, type Verdict } from "../../../shared/entities/handoff.ts";
import { HandoffRecord } from "../../../shared/entities/handoff-record.ts";
import { isSafePath } from "../../../shared/handoff-files.ts";
import { yieldSlice } from "../../kernel/store/pace.ts";
import {
  type FindItems,
  fingerprintOf,
  Header,
  hashItem,
  type Item,
  isSignedBy,
  keyOfRef,
  Ref,
  type SignedHeader,
  SnapshotIndex,
  sha256,
  signedPayload,
} from "./hash-tree.ts";
import { parseJson } from "./parse-json.ts";

const MAX_PROBLEMS = 20;
const ITEMS_AT_A_TIME = 100;

const ListedFile = HandoffFile.extend({ name: z.string().refine(isSafePath) });

export interface HashTreeCheck extends Pick<Verdict, "problems" | "signers" | "redacted"> {
  /** The numbers of the revisions that were imported from a bare record, and so are unsigned. */
  unsigned: number[];
  /** The files that its revisions name, by hash. Checking their bytes is up to the caller. */
  files: Map<string, HandoffFile>;
  /** Every item that its revisions reach, by `keyOfRef`. */
  visited: Set<string>;
}

function tryParse<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> | undefined {
  try {
    return parseJson(schema, text);
  } catch {
    return undefined;
  }
}

/**
 * Checks every hash from a handoff's signed headers, oldest first, down to each message. It reads items only through
 * `find`, so it works on both the store and a bundle. `seen` is called once for each item.
 */
export async function checkHashTree(
  revisions: SignedHeader[],
  find: FindItems,
  seen?: (item: Item) => void,
): Promise<HashTreeCheck> {
  const problems: string[] = [];
  const visited = new Set<string>();
  const files = new Map<string, HandoffFile>();
  const unsigned: number[] = [];
  let redacted = 0;

  /** Checks the items that have not been visited yet, and returns the contents of those that are valid. */
  async function check<Schema extends z.ZodType>(
    refs: (Ref | null)[],
    schema: Schema,
    mayBeRedacted = true,
  ): Promise<z.output<Schema>[]> {
    if (problems.length >= MAX_PROBLEMS) return [];
    const fresh = refs.filter((ref): ref is Ref => ref !== null && !visited.has(keyOfRef(ref)));
    const items = await find(fresh);
    return fresh.flatMap(([id, hash], index) => {
      const item = items[index];
      visited.add(keyOfRef([id, hash]));
      if (item) seen?.(item);
      if (item?.content === null && mayBeRedacted) redacted++;
      else if (!item?.content) problems.push(`${id} is missing.`);
      else if (hashItem(item.salt ?? "", item.content) !== hash) problems.push(`${id} does not match its hash.`);
      else {
        const content = tryParse(schema, item.content);
        if (content !== undefined) return [content];
        problems.push(`${id} is not of the form that its place needs.`);
      }
      return [];
    });
  }

  if (revisions.length === 0) problems.push("There is no revision.");
  let parentHash: string | null = null;
  for (const [index, { header: text, publicKey, signature }] of revisions.entries()) {
    if (problems.length >= MAX_PROBLEMS) break;
    await yieldSlice();
    const name = `Revision ${index + 1}`;
    if (!isSignedBy(publicKey, signature, signedPayload("revision", text)))
      problems.push(`${name} has a wrong signature.`);
    const header = tryParse(Header, text);
    if (header?.number !== index + 1 || header.parentHash !== parentHash)
      problems.push(`${name} does not follow from the one before it.`);
    parentHash = sha256(text);
    if (!header) continue;

    await check([header.record], HandoffRecord);
    await check([header.note], z.string());
    for (const file of await check(header.files, ListedFile)) {
      if ((files.get(file.sha256) ?? file).size !== file.size) problems.push(`${file.name} has the wrong size.`);
      files.set(file.sha256, file);
    }
    for (const snapshot of await check([header.snapshot], SnapshotIndex, false)) {
      // A first revision with no room was imported from a bare record, so no server has authenticated its author.
      if (index === 0 && snapshot.room === null) unsigned.push(1);
      await check([snapshot.room], Snapshot.shape.room);
      for (const part of SnapshotPart.options) {
        for (const page of snapshot.pages[part]) {
          for (const refs of await check([page], z.array(Ref), false)) {
            for (let start = 0; start < refs.length; start += ITEMS_AT_A_TIME)
              await check(refs.slice(start, start + ITEMS_AT_A_TIME), SnapshotPage.shape[part].element);
          }
        }
      }
    }
  }
  const signed = revisions.filter((_, index) => !unsigned.includes(index + 1));
  const signers = [...new Set(signed.map(({ publicKey }) => fingerprintOf(publicKey)))];
  return { problems: problems.slice(0, MAX_PROBLEMS), signers, unsigned, redacted, files, visited };
}
