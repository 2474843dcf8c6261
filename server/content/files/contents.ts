import { createHash } from "node:crypto";
import { RoomcallError } from "../../../shared/errors.ts";
import { assertFileFits } from "../../../shared/files.ts";
import { newId } from "../../../shared/ids.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { lockInOrder } from "../../kernel/lock-order.ts";
import { yieldBeforeWrite, yieldSlice } from "../../kernel/store/pace.ts";
import type { Reader, Store } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";

// File contents are stored once per SHA-256, and kept for as long as something holds them. A holder is the id of
// whatever needs the bytes, such as a file or a handoff. Nothing in this file checks access.

/**
 * Small enough that writing one chunk does not delay other commands. Do not change it: stored content is read by it.
 */
export const CHUNK_BYTES = 256 * 1024;

export interface Content {
  sha256: string;
  size: number;
}

/** Content whose chunks are written, and which nothing holds yet. */
interface Upload extends Content {
  uploadId: string;
}

export type ByteSource = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const HOLD = "INSERT INTO content_holds (sha256, holder) VALUES ($1, $2) ON CONFLICT DO NOTHING";
const INSERT_CHUNK = "INSERT INTO chunks (upload_id, number, bytes) VALUES ($1, $2, $3)";

/**
 * Writes a stream with one transaction per chunk, and then calls `work`. That may keep the upload by calling
 * `commitUpload` in a transaction of its own. If it does not, the chunks are deleted before this returns.
 */
export async function storeStream<Result>(
  store: Store,
  source: ByteSource,
  work: (upload: Upload) => Promise<Result>,
  assertFits: (bytes: number) => void = assertFileFits,
): Promise<Result> {
  const uploadId = newId("upl");
  await store.write(async (tx) => tx.run("INSERT INTO uploads (id, started_at) VALUES ($1, $2)", uploadId, tx.now));
  try {
    const hash = createHash("sha256");
    let size = 0;
    for await (const chunk of inChunks(source)) {
      const number = size / CHUNK_BYTES;
      size += chunk.length;
      assertFits(size);
      await yieldSlice();
      hash.update(chunk);
      await yieldBeforeWrite(chunk.length);
      await store.write(async (tx) => tx.run(INSERT_CHUNK, uploadId, number, chunk));
    }
    return await work({ uploadId, size, sha256: hash.digest("hex") });
  } finally {
    // If this fails, `dropAbandonedUploads` deletes the chunks later.
    await dropUpload(store, uploadId).catch(() => {});
  }
}

/** For the `work` of `storeStream`, which may read its upload back. */
export async function readUploadChunk(store: Store, uploadId: string, number: number): Promise<Uint8Array> {
  const sql = "SELECT bytes FROM chunks WHERE upload_id = $1 AND number = $2";
  const chunk = await store.read((db) => db.get<{ bytes: Uint8Array }>(sql, uploadId, number));
  if (!chunk) throw new RoomcallError("unavailable", "The upload took too long, and was dropped. Send it again.");
  return chunk.bytes;
}

/** Turns an upload into stored content, unless the same bytes are stored already, and adds `holder` as a holder. */
export async function commitUpload(tx: Transaction, upload: Upload, holder: string): Promise<Content> {
  if (await upsertContent(tx, upload, holder)) tx.run("DELETE FROM uploads WHERE id = $1", upload.uploadId);
  return { sha256: upload.sha256, size: upload.size };
}

/** Stores and holds bytes inside one transaction. Use it only for small content, since other writes wait meanwhile. */
export async function storeBytes(tx: Transaction, bytes: Uint8Array, holder: string): Promise<Content> {
  assertFileFits(bytes.length);
  const content = { sha256: createHash("sha256").update(bytes).digest("hex"), size: bytes.length };
  const uploadId = newId("upl");
  if (await upsertContent(tx, { ...content, uploadId }, holder)) {
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      tx.run(INSERT_CHUNK, uploadId, start / CHUNK_BYTES, bytes.subarray(start, start + CHUNK_BYTES));
    }
  }
  return content;
}

/**
 * Returns whether this upload is the first with its hash. In both cases the content's row is locked and gets the
 * holder.
 */
async function upsertContent(tx: Transaction, { sha256, uploadId, size }: Upload, holder: string): Promise<boolean> {
  await lockInOrder(tx, "content", sha256);
  const stored = await tx.get<{ uploadId: string }>(
    `INSERT INTO contents (sha256, upload_id, size) VALUES ($1, $2, $3)
     ON CONFLICT (sha256) DO UPDATE SET size = $3 RETURNING upload_id`,
    sha256,
    uploadId,
    size,
  );
  tx.run(HOLD, sha256, holder);
  return stored?.uploadId === uploadId;
}

/** Keeps content until `holder` releases it. Returns undefined if the content is not stored. */
export async function holdContent(tx: Transaction, sha256: string, holder: string): Promise<Content | undefined> {
  await lockInOrder(tx, "content", sha256);
  const content = await tx.get<Content>("SELECT sha256, size FROM contents WHERE sha256 = $1 FOR UPDATE", sha256);
  if (content) tx.run(HOLD, sha256, holder);
  return content;
}

/** LOG-5: the content is erased when its last holder releases it. */
export async function releaseContent(tx: Transaction, sha256: string, holder: string): Promise<void> {
  await lockInOrder(tx, "content", sha256);
  const content = await tx.get<Upload>("SELECT * FROM contents WHERE sha256 = $1 FOR UPDATE", sha256);
  tx.run("DELETE FROM content_holds WHERE sha256 = $1 AND holder = $2", sha256, holder);
  if (!content || (await tx.get("SELECT 1 FROM content_holds WHERE sha256 = $1 LIMIT 1", sha256))) return;
  tx.run("DELETE FROM contents WHERE sha256 = $1", sha256);
  tx.markErasure();
  if (content.size <= CHUNK_BYTES) return tx.run("DELETE FROM chunks WHERE upload_id = $1", content.uploadId);
  // Record the chunks as a long-abandoned upload, so that they are still deleted if the server stops partway through.
  tx.run("INSERT INTO uploads (id, started_at) VALUES ($1, 0)", content.uploadId);
  tx.afterCommit.push((store) => dropUpload(store, content.uploadId));
}

/**
 * Streams the bytes from `start` up to `end`, with one read per chunk. `check` runs in each read, and may throw to
 * stop.
 */
export async function* readContent(
  store: Store,
  { sha256, size }: Content,
  { start = 0, end = size, check }: { start?: number; end?: number; check?(db: Reader): Promise<unknown> } = {},
): AsyncGenerator<Uint8Array> {
  const sql = "SELECT bytes FROM contents JOIN chunks USING (upload_id) WHERE sha256 = $1 AND number = $2";
  for (let position = start; position < Math.min(end, size); ) {
    const number = Math.floor(position / CHUNK_BYTES);
    if (position > start) await yieldSlice();
    const chunk = await store.read(async (db) => {
      await check?.(db);
      return db.get<{ bytes: Uint8Array }>(sql, sha256, number);
    });
    if (!chunk) throw new RoomcallError("not_found", "The file was deleted.");
    yield chunk.bytes.subarray(position % CHUNK_BYTES, end - number * CHUNK_BYTES);
    position = (number + 1) * CHUNK_BYTES;
  }
}

/** Deletes the chunks of unfinished uploads and of erased content, which remain if a server stops partway through. */
export async function dropAbandonedUploads(store: Store): Promise<void> {
  const sql = "SELECT id FROM uploads WHERE started_at < $1";
  for (const { id } of await store.read((db) => db.all<{ id: string }>(sql, db.now - DAY_MS)))
    await dropUpload(store, id);
}

async function dropUpload(store: Store, id: string): Promise<void> {
  for (let more = true; more; ) {
    more = await store.write(async (tx) => {
      if (!(await tx.get("SELECT 1 FROM uploads WHERE id = $1 FOR UPDATE", id))) return false;
      const sql = `DELETE FROM chunks WHERE upload_id = $1
        AND number = (SELECT MAX(number) FROM chunks WHERE upload_id = $1) RETURNING number`;
      if (await tx.get(sql, id)) return true;
      tx.run("DELETE FROM uploads WHERE id = $1", id);
      // Scrub even a duplicate upload, because its bytes may be those of a file that has since been deleted.
      tx.markErasure();
      return false;
    });
    if (more) await yieldBeforeWrite();
  }
}

/** Every chunk reuses one buffer, because allocating a new one at an upload's rate keeps the garbage collector busy. */
async function* inChunks(source: ByteSource): AsyncGenerator<Buffer> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let filled = 0;
  for await (let piece of source) {
    while (piece.length > 0) {
      const taken = piece.subarray(0, CHUNK_BYTES - filled);
      chunk.set(taken, filled);
      filled += taken.length;
      piece = piece.subarray(taken.length);
      if (filled < CHUNK_BYTES) continue;
      yield chunk;
      filled = 0;
    }
  }
  if (filled > 0) yield chunk.subarray(0, filled);
}
