import { RoomcallError } from "../../../../shared/errors.ts";
import { writeBrief } from "../../../../shared/handoff-brief.ts";
import { readContent } from "../../../content/files/contents.ts";
import { yieldSlice } from "../../../kernel/store/pace.ts";
import { isoTime } from "../../../kernel/store/store.ts";
import { closedToModels } from "../../../turns/context/turn-token.ts";
import { readHandoffAs } from "../access.ts";
import { annotationsOf } from "../annotations.ts";
import { auditReading, listAudit } from "../audit.ts";
import { readHiddenMemoryIds } from "../hidden-memories.ts";
import type { ReadCall } from "../read.ts";
import { presentRevision, readRevision } from "../revisions.ts";
import { loadSigner } from "../signer.ts";
import { checkStoredHashTree, readAllRevisions } from "../verify.ts";
import { assertBundleFits, pack } from "./archive.ts";
import { FORMAT, type Manifest, PATHS, toPortableRecord, VERSION } from "./format.ts";
import { hashPieces, inPieces, PIECE_BYTES, sizeOf } from "./pieces.ts";

const MAX_AUDIT_ENTRIES = 10_000;

function json(value: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
}

/** Returns the bundle as a list of pieces, since joining them would copy all of it. */
export async function exportBundle(call: ReadCall, handoffId: string): Promise<Uint8Array[]> {
  const { node, caller } = call;
  const { handoff, revisions, head, annotations, trail, hiddenIds } = await node.store.read(async (db) => {
    const { handoff } = await readHandoffAs(db, caller, handoffId);
    // A bundle has every item, including those that a turn may not see (ACC-6).
    if (caller.reach) throw closedToModels("export a handoff");
    return {
      handoff,
      revisions: await readAllRevisions(db, handoffId),
      head: await presentRevision(db, await readRevision(db, handoff)),
      annotations: await annotationsOf(db, handoffId),
      hiddenIds: await readHiddenMemoryIds(db, caller, handoffId),
      trail: (await listAudit(db, caller, { handoffId, limit: MAX_AUDIT_ENTRIES })).entries,
    };
  });

  let bytes = 0;
  const items: Uint8Array[] = [];
  let lines = "";
  const { files, problems } = await checkStoredHashTree(node.store, handoffId, revisions, (item) => {
    const line = `${JSON.stringify(hiddenIds.has(item.id) ? { ...item, salt: null, content: null } : item)}\n`;
    bytes += Buffer.byteLength(line);
    assertBundleFits(bytes);
    lines += line;
    if (lines.length < PIECE_BYTES) return;
    items.push(Buffer.from(lines));
    lines = "";
  });
  if (problems.length > 0) throw new RoomcallError("conflict", `The handoff does not verify. ${problems.join(" ")}`);

  const stillOpen = annotations.filter(({ resolvedIn }) => resolvedIn === null);
  const texts: [string, Buffer][] = [
    [PATHS.brief, Buffer.from(writeBrief(handoff.title, head, stillOpen))],
    [PATHS.record, json(toPortableRecord(head.record, annotations))],
    [PATHS.revisions, json(revisions.map(({ header, publicKey, signature }) => ({ header, publicKey, signature })))],
    [PATHS.annotations, json(annotations)],
    [PATHS.audit, json(trail.reverse())],
  ];
  const entries = new Map(texts.map(([path, text]) => [path, inPieces(text)]));
  entries.set(PATHS.items, [...items, Buffer.from(lines)]);
  for (const file of head.files) files.delete(file.sha256);
  const placed = [
    ...head.files.map((file) => ({ file, path: `files/${file.name}` })),
    ...Array.from(files.values(), (file) => ({ file, path: `replaced/${file.sha256}` })),
  ];
  assertBundleFits(placed.reduce((sum, { file }) => sum + file.size, bytes));
  for (const { file, path } of placed) {
    const chunks: Uint8Array[] = [];
    for await (const chunk of readContent(node.store, file)) chunks.push(chunk);
    entries.set(path, chunks);
  }
  const listed: Manifest["files"] = [];
  for (const [path, pieces] of entries)
    listed.push({ path, size: sizeOf(pieces), sha256: (await hashPieces(pieces)).digest("hex") });

  const signer = await node.write(loadSigner);
  const { id, title, status, owner } = handoff;
  const manifest = json({
    format: FORMAT,
    version: VERSION,
    exportedAt: isoTime(node.store.now()),
    exportedBy: caller.handle,
    publicKey: signer.publicKey,
    handoff: { id, title, status, owner, head: head.hash },
    files: listed,
  } satisfies Manifest);
  entries.set(PATHS.manifest, [manifest]).set(PATHS.signature, [Buffer.from(signer.sign("manifest", manifest))]);
  const bundle: Uint8Array[] = [];
  const executablePaths = new Set(placed.filter(({ file }) => file.executable).map(({ path }) => path));
  for (const packed of pack(entries, signer, executablePaths)) {
    bundle.push(...packed);
    await yieldSlice();
  }
  await node.store.read((db) => readHandoffAs(db, caller, handoffId));
  await auditReading(call, handoffId, "exported", `revision ${head.number}`);
  return bundle;
}
