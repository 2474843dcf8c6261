import { defineSlot } from "../../kernel/slots.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { newStamp } from "../../workspace/rooms/roster.ts";
import { embedderOf } from "./embedder.ts";

// A row with no vector yet is the queue. Changing a text replaces its row under a new ticket and erasing it deletes the
// row, so a vector that was being computed meanwhile finds no row to go into, and takes no lock on the text.

/** A scope is a set of texts with the same readers: a room's messages, a scope's Memories, or one document. */
export interface VectorKey {
  kind: "message" | "memory" | "passage";
  scope: string;
  /** A scope's vectors are read and cached a block at a time. */
  block: number;
  item: string;
}

export interface QueuedVector extends VectorKey {
  ticket: string;
}

const BLOCK_ITEMS = 256;

/** The key of a text that is numbered within its scope. */
export function vectorKeyAt(kind: VectorKey["kind"], scope: string, number: number): VectorKey {
  return { kind, scope, block: Math.floor(number / BLOCK_ITEMS), item: String(number) };
}

const touchedBlocks = defineSlot((_tx: Transaction) => new Set<string>());

/** Gives a block a new stamp, which also locks it, and counts its rows before the commit. */
function touchBlock(tx: Transaction, { scope, block }: VectorKey, why: "to add" | "to change"): void {
  const key = `${scope} ${block} ${why}`;
  if (touchedBlocks(tx).has(key)) return;
  touchedBlocks(tx).add(key);
  const sql =
    why === "to add"
      ? `INSERT INTO vector_blocks (scope, block, stamp, items, pending) VALUES ($1, $2, $3, 0, 0)
         ON CONFLICT (scope, block) DO UPDATE SET stamp = $3`
      : "UPDATE vector_blocks SET stamp = $3 WHERE scope = $1 AND block = $2";
  tx.run(sql, scope, block, newStamp());
  const recount = `UPDATE vector_blocks SET (items, pending) =
    (SELECT COUNT(*), COUNT(*) - COUNT(vector) FROM vectors WHERE scope = $1 AND block = $2) WHERE scope = $1 AND block = $2`;
  tx.beforeCommit(() => {
    tx.run(recount, scope, block);
    tx.run("DELETE FROM vector_blocks WHERE scope = $1 AND block = $2 AND items = 0", scope, block);
  }, "last");
}

/** Queues these texts to be embedded, newest first, if there is a model. The caller holds their lock. */
export function queueVectors(tx: Transaction, texts: (VectorKey & { writtenAt: number })[]): void {
  const embedder = embedderOf(tx.node);
  if (!embedder) return;
  const { modelId, vectorBytes } = embedder;
  // Whoever pays for this transaction pays for the vectors, which are stored later by nobody's call.
  tx.writtenBytes += texts.length * vectorBytes;
  for (const text of texts) {
    touchBlock(tx, text, "to add");
    tx.run(
      `INSERT INTO vectors (scope, block, item, kind, model_id, ticket, written_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
       ON CONFLICT (scope, block, item) DO UPDATE SET model_id = $5, ticket = $6, written_at = $7, vector = NULL`,
      ...[text.scope, text.block, text.item, text.kind, modelId, newStamp(), text.writtenAt],
    );
  }
}

/** Runs with or without a model, since there may have been one before. */
export function eraseVector(tx: Transaction, key: VectorKey): void {
  touchBlock(tx, key, "to change");
  tx.run("DELETE FROM vectors WHERE scope = $1 AND block = $2 AND item = $3", key.scope, key.block, key.item);
}

export function eraseVectorsOf(tx: Transaction, scope: string): void {
  tx.run("DELETE FROM vector_blocks WHERE scope = $1", scope);
  tx.run("DELETE FROM vectors WHERE scope = $1", scope);
}

export function readQueue(db: Reader, modelId: string, max: number): Promise<QueuedVector[]> {
  const sql = `SELECT kind, scope, block, item, ticket FROM vectors WHERE vector IS NULL AND model_id = $1
    ORDER BY written_at DESC LIMIT $2`;
  return db.all(sql, modelId, max);
}

/** Stores a vector or, given none because its text is gone, takes it off the queue. */
export function saveVector(tx: Transaction, queued: QueuedVector, bytes: Uint8Array | undefined): void {
  const { scope, block, item, ticket } = queued;
  const where = "WHERE scope = $1 AND block = $2 AND item = $3 AND ticket = $4";
  touchBlock(tx, queued, "to change");
  if (bytes) tx.run(`UPDATE vectors SET vector = $5 ${where}`, scope, block, item, ticket, bytes);
  else tx.run(`DELETE FROM vectors ${where}`, scope, block, item, ticket);
}

export async function countVectors(db: Reader): Promise<{ embedded: number; pending: number }> {
  const sql = `SELECT CAST(COALESCE(SUM(items - pending), 0) AS BIGINT) AS embedded,
    CAST(COALESCE(SUM(pending), 0) AS BIGINT) AS pending FROM vector_blocks`;
  return (await db.get(sql)) as { embedded: number; pending: number };
}
