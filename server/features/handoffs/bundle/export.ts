import { createHash } from "node:crypto";
import { RoomcallError } from "../../../../shared/errors.ts";
import { writeBrief } from "../../../../shared/handoff-brief.ts";
import { readContent } from "../../../content/files/contents.ts";
import { yieldSlice } from "../../../kernel/store/pace.ts";
import { countFilling } from "../../../kernel/store/paging.ts";
import { isoTime, type Reader, type Store } from "../../../kernel/store/store.ts";
import { closedToModels } from "../../../turns/context/turn-token.ts";
import { readHandoffAs } from "../access.ts";
import { annotationsOf } from "../annotations.ts";
import { auditReading, listAudit } from "../audit.ts";
import { type Item, keyOfRef, type Ref, refOf } from "../hash-tree.ts";
import { readHiddenMemoryIds } from "../hidden-memories.ts";
import { findItems } from "../items.ts";
import type { ReadCall } from "../read.ts";
import { presentRevision, readRevision } from "../revisions.ts";
import { loadSigner, type Signer } from "../signer.ts";
import { checkStoredHashTree, readAllRevisions } from "../verify.ts";
import { Packer } from "./archive.ts";
import { FORMAT, type Manifest, PATHS, toPortableRecord, VERSION } from "./format.ts";
import { assertBundleFits, assertPartFits, partLimitOf } from "./limits.ts";
import { inMemory, inPieces, PIECE_BYTES } from "./pieces.ts";

const MAX_AUDIT_ENTRIES = 10_000;
const ITEMS_AT_A_TIME = 100;
/** Generously, what the zip and the manifest add for each file besides its path, and for the whole. */
const BYTES_A_FILE = 300;
const BYTES_A_BUNDLE = 4096;
const ANNOTATION_BYTES = `SELECT CAST(COALESCE(SUM(OCTET_LENGTH(text)), 0) AS BIGINT) AS bytes
  FROM handoff_annotations WHERE handoff_id = $1`;

interface BundledFile {
  path: string;
  size: number;
  executable?: boolean | undefined;
  pieces(): AsyncIterable<Uint8Array>;
}

function json(value: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
}

function textFile(path: string, text: Buffer): BundledFile {
  return { path, size: text.length, pieces: () => inPieces(inMemory(text)) };
}

/**
 * Verifies and measures the handoff, so that a refusal comes before the first byte. It then reads it again as the
 * bundle is sent. That writes nothing, and so works on a full disk (LOG-1).
 */
export async function exportBundle(call: ReadCall, handoffId: string): Promise<AsyncIterable<Uint8Array>> {
  const { node, caller } = call;
  const limit = partLimitOf(caller);
  const { handoff, revisions, head, annotations, trail, hiddenIds } = await node.store.read(async (db) => {
    const { handoff } = await readHandoffAs(db, caller, handoffId);
    // A bundle has every item, including those that a turn may not see (ACC-6).
    if (caller.reach) throw closedToModels("export a handoff");
    assertPartFits((await db.get<{ bytes: number }>(ANNOTATION_BYTES, handoffId))?.bytes ?? 0, limit);
    return {
      handoff,
      revisions: await readAllRevisions(db, handoffId),
      head: await presentRevision(db, await readRevision(db, handoff)),
      annotations: await annotationsOf(db, handoffId),
      hiddenIds: await readHiddenMemoryIds(db, caller, handoffId),
      trail: (await listAudit(db, caller, { handoffId, limit: MAX_AUDIT_ENTRIES })).entries,
    };
  });

  const lineOf = (item: Item): string =>
    `${JSON.stringify(hiddenIds.has(item.id) ? { ...item, salt: null, content: null } : item)}\n`;
  let itemBytes = 0;
  const { files, problems, visited } = await checkStoredHashTree(node.store, handoffId, revisions, (item) => {
    itemBytes += Buffer.byteLength(lineOf(item));
    assertBundleFits(itemBytes);
  });
  if (problems.length > 0) throw new RoomcallError("conflict", `The handoff does not verify. ${problems.join(" ")}`);

  const check = (db: Reader): Promise<unknown> => readHandoffAs(db, caller, handoffId);
  const stillOpen = annotations.filter(({ resolvedIn }) => resolvedIn === null);
  for (const file of head.files) files.delete(file.sha256);
  const placed = [
    ...head.files.map((file) => ({ file, path: `files/${file.name}` })),
    ...Array.from(files.values(), (file) => ({ file, path: `replaced/${file.sha256}` })),
  ];
  const parts = [
    textFile(PATHS.brief, Buffer.from(writeBrief(handoff.title, head, stillOpen))),
    textFile(PATHS.record, json(toPortableRecord(head.record, annotations))),
    textFile(
      PATHS.revisions,
      json(revisions.map(({ header, publicKey, signature }) => ({ header, publicKey, signature }))),
    ),
    textFile(PATHS.annotations, json(annotations)),
    textFile(PATHS.audit, json(trail.reverse())),
  ];
  for (const { size } of parts) assertPartFits(size, limit);
  const bundled: BundledFile[] = [
    ...parts,
    {
      path: PATHS.items,
      size: itemBytes,
      pieces: () => inLines(readItems(node.store, handoffId, visited, check), lineOf),
    },
    ...placed.map(({ file, path }) => ({
      path,
      size: file.size,
      executable: file.executable,
      pieces: () => readContent(node.store, file, { check }),
    })),
  ];
  const bytes = bundled.reduce((sum, { path, size }) => sum + size + BYTES_A_FILE + 3 * Buffer.byteLength(path), 0);
  assertBundleFits(bytes + BYTES_A_BUNDLE, bundled.length + 2);

  const signer = await node.write(loadSigner);
  await node.store.read(check);
  await auditReading(call, handoffId, "exported", `revision ${head.number}`);
  const { id, title, status, owner } = handoff;
  return pack(bundled, signer, {
    format: FORMAT,
    version: VERSION,
    exportedAt: isoTime(node.store.now()),
    exportedBy: caller.handle,
    publicKey: signer.publicKey,
    handoff: { id, title, status, owner, head: head.hash },
  });
}

async function* pack(files: BundledFile[], signer: Signer, about: Omit<Manifest, "files">): AsyncGenerator<Uint8Array> {
  const packer = new Packer();
  const listed: Manifest["files"] = [];
  for (const { path, executable, pieces } of files) {
    const hash = createHash("sha256");
    let size = 0;
    await yieldSlice();
    yield* packer.beginFile(path, executable);
    for await (const piece of pieces()) {
      hash.update(piece);
      size += piece.length;
      yield* packer.append(piece);
    }
    listed.push({ path, size, sha256: hash.digest("hex") });
  }
  const manifest = json({ ...about, files: listed } satisfies Manifest);
  yield* [...packer.beginFile(PATHS.manifest), ...packer.append(manifest)];
  yield* [...packer.beginFile(PATHS.signature), ...packer.append(Buffer.from(signer.sign("manifest", manifest)))];
  yield* packer.seal(signer);
}

/** Gives the stored items that have these keys, and takes each out of `keys`. */
async function* readItems(
  store: Store,
  handoffId: string,
  keys: Set<string>,
  check: (db: Reader) => Promise<unknown>,
): AsyncGenerator<Item> {
  const sql = `SELECT id, hash, COALESCE(OCTET_LENGTH(content), 0) AS bytes FROM handoff_items
    WHERE handoff_id = $1 AND (id, hash) > ($2, $3) ORDER BY id, hash LIMIT ${ITEMS_AT_A_TIME}`;
  for (let after: Ref = ["", ""]; keys.size > 0; ) {
    await yieldSlice();
    const items = await store.read(async (db) => {
      await check(db);
      const next = await db.all<Item & { bytes: number }>(sql, handoffId, ...after);
      return (await findItems(db, handoffId, next.slice(0, countFilling(next)).map(refOf))).flatMap(
        (item) => item ?? [],
      );
    });
    const last = items.at(-1);
    if (!last) throw new RoomcallError("not_found", "The handoff was purged while it was being exported.");
    yield* items.filter((item) => keys.delete(keyOfRef(refOf(item))));
    after = refOf(last);
  }
}

async function* inLines(items: AsyncIterable<Item>, lineOf: (item: Item) => string): AsyncGenerator<Buffer> {
  let lines = "";
  for await (const item of items) {
    lines += lineOf(item);
    if (lines.length < PIECE_BYTES) continue;
    yield Buffer.from(lines);
    lines = "";
  }
  yield Buffer.from(lines);
}
