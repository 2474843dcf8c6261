import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "../../../shared/entities/message.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { readAllowancesStart } from "../../kernel/store/allowances-start.ts";
import { yieldBeforeWrite, yieldSlice } from "../../kernel/store/pace.ts";
import type { Reader, Store } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { lockRoom, setIndexed } from "../../workspace/rooms/lock.ts";
import { type RoomsOfRows, roomsOfRows } from "../../workspace/rooms/narrow.ts";
import { chargeTo } from "../../workspace/storage/use.ts";
import { eraseVector, queueVectors, vectorKeyAt } from "../embeddings/vectors.ts";
import { sourceIn } from "../messages/extras.ts";
import type { MessageRow } from "../messages/rows.ts";
import { pairsOfFirstParameter } from "./pairs.ts";
import { addPostings, BLOCK_PLACES, blockOf, removePostings } from "./postings.ts";
import { searchableText, searchableTextOfRow } from "./searchable.ts";
import { countTerms, findWordsPaced, type TermCounts } from "./words.ts";

// Posting a message does not index it. A search first brings its rooms' index up to date, and an idle server indexes
// ahead so that this is quick. An edit or a deletion updates the index at once, so that erased words remain in no file
// (LOG-5).

export interface IndexHead {
  roomId: string;
  /** The room's messages are indexed up to this seq. */
  seq: number;
  messages: number;
  words: number;
}

type IndexedRow = Pick<MessageRow, "seq" | "text" | "extras" | "createdAt"> & { author: string };

interface Counted {
  text: string;
  counts: TermCounts;
}

/** How much one transaction indexes. */
interface Batch {
  messages: number;
  bytes: number;
}

const FULL_BATCH: Batch = { messages: 64, bytes: 8 * 1024 };
/** For work that goes on however busy the server is, and that nobody waits for. */
const SMALL_BATCH: Batch = { messages: 16, bytes: 2 * 1024 };
const ROOMS_AT_A_TIME = 4;
/** A room that is fewer events behind than this is left for the next search, which indexes it in a few steps. */
const LAG_WORTH_INDEXING = 256;
const STEPS_PER_IDLE_CHECK = 8;
const BUSY_UTILIZATION = 0.3;

export function readHeads(db: Reader, roomIds: string[]): Promise<IndexHead[]> {
  return db.all("SELECT * FROM index_heads WHERE room_id = ANY($1)", roomIds);
}

export function roomsBehind(db: Reader): RoomsOfRows {
  return roomsOfRows(db, "SELECT room_id FROM room_heads WHERE is_indexed = 0 LIMIT $1");
}

function findBehind(node: ServerNode, roomIds: string[]): Promise<{ roomId: string; seq: number }[]> {
  return node.store.read((db) =>
    db.all(
      `SELECT room_id, room_heads.seq FROM room_heads LEFT JOIN index_heads USING (room_id)
       WHERE room_id = ANY($1)
         AND (SELECT MAX(seq) FROM messages WHERE messages.room_id = room_heads.room_id) > COALESCE(index_heads.seq, 0)`,
      roomIds,
    ),
  );
}

/** Indexes a room's next batch of messages, if it has any. Returns whether more are left. */
export async function indexOneStep(node: ServerNode, roomId: string): Promise<boolean> {
  await yieldSlice();
  const [behind] = await findBehind(node, [roomId]);
  return behind !== undefined && (await indexStep(node, roomId, SMALL_BATCH)) < behind.seq;
}

/** Indexes whatever has been posted in these rooms so far, in steps that let other work through. */
export async function updateIndex(node: ServerNode, roomIds: string[]): Promise<void> {
  const behind = await findBehind(node, roomIds);
  const queue = behind.values();
  const drain = async (): Promise<void> => {
    for (const { roomId, seq } of queue) {
      for (let reached = 0; reached < seq; ) reached = await indexStep(node, roomId);
    }
  };
  await Promise.all(behind.slice(0, ROOMS_AT_A_TIME).map(drain));
}

const lastSamples = new WeakMap<ServerNode, ReturnType<typeof performance.eventLoopUtilization>>();

/** Indexes the rooms that are far behind, but only while the node is idle. */
export async function indexWhileIdle(node: ServerNode): Promise<void> {
  const lastSample = lastSamples.get(node);
  lastSamples.set(node, performance.eventLoopUtilization());
  if (!lastSample || performance.eventLoopUtilization(lastSample).utilization > BUSY_UTILIZATION) return;
  const behind = await node.store.read((db) =>
    db.all<{ roomId: string; seq: number }>(
      `SELECT room_id, room_heads.seq FROM room_heads LEFT JOIN index_heads USING (room_id)
       WHERE room_heads.seq - COALESCE(index_heads.seq, 0) > ${LAG_WORTH_INDEXING} LIMIT 100`,
    ),
  );
  for (const { roomId, seq } of behind) {
    for (let reached = 0; reached < seq; ) {
      if (node.stopping || node.store.disk?.shortage || (await isBusy())) return;
      for (let step = 0; step < STEPS_PER_IDLE_CHECK && reached < seq; step++) reached = await indexStep(node, roomId);
    }
  }
  lastSamples.set(node, performance.eventLoopUtilization());
}

/** Sleeps briefly and measures whether other work uses the event loop meanwhile. */
async function isBusy(): Promise<boolean> {
  const before = performance.eventLoopUtilization();
  await sleep(20);
  return performance.eventLoopUtilization(before).utilization > BUSY_UTILIZATION;
}

async function indexStep(node: ServerNode, roomId: string, batch = FULL_BATCH): Promise<number> {
  const counted = await countLongText(node.store, roomId, batch);
  await yieldBeforeWrite();
  return node.write((tx) => indexNext(tx, roomId, batch, counted));
}

/**
 * Counts the terms of the next batch's long text, if it has one. This is done beforehand because a transaction cannot
 * yield to other work. A long text ends its batch, so there is at most one.
 */
async function countLongText(store: Store, roomId: string, batch: Batch): Promise<Counted | undefined> {
  const long = await store.read((db) =>
    db.get<Pick<MessageRow, "text" | "extras">>(
      `SELECT text, extras FROM messages WHERE room_id = $1 AND seq = (
       SELECT MIN(seq) FROM (
         SELECT seq, OCTET_LENGTH(text) AS bytes FROM messages
         WHERE room_id = $1 AND seq > COALESCE((SELECT seq FROM index_heads WHERE room_id = $1), 0)
         ORDER BY seq LIMIT ${batch.messages}
       ) AS coming WHERE bytes >= ${batch.bytes})`,
      roomId,
    ),
  );
  if (!long) return undefined;
  const text = searchableTextOfRow(long);
  return { text, counts: countTerms(text, await findWordsPaced(text, yieldSlice)) };
}

/** Indexes a room's next batch of messages, and returns the seq that it reached. */
async function indexNext(tx: Transaction, roomId: string, batch: Batch, counted: Counted | undefined): Promise<number> {
  // The room's lock prevents an edit between reading a text and indexing it.
  const room = await lockRoom(tx, roomId);
  const [head = { seq: 0, messages: 0, words: 0 }] = await readHeads(tx, [roomId]);
  const messages = Math.min(batch.messages, BLOCK_PLACES - (head.messages % BLOCK_PLACES));
  const seq = (await endOfBatch(tx, roomId, head.seq, { ...batch, messages })) ?? room.seq;
  const rows = await tx.all<IndexedRow>(
    `SELECT seq, COALESCE(author, '') AS author, text, extras, created_at FROM messages
     WHERE room_id = $1 AND seq > $2 AND seq <= $3 AND kind = 'text' AND deleted_at IS NULL ORDER BY seq`,
    roomId,
    head.seq,
    seq,
  );
  const placed = rows.map((row, index) => {
    const text = searchableTextOfRow(row);
    return { ...row, text, place: head.messages + index, counts: text === counted?.text ? counted.counts : undefined };
  });
  await chargeAuthors(tx, rows);
  queueVectors(
    tx,
    placed.map(({ place, createdAt }) => ({ ...vectorKeyAt("message", roomId, place), writtenAt: createdAt })),
  );
  const words = addPostings(tx, roomId, blockOf(head.messages), placed);
  tx.run(
    `INSERT INTO message_places (room_id, place, seq)
     SELECT $2, CAST(key AS BIGINT), CAST(value AS BIGINT) FROM ${pairsOfFirstParameter(tx)}`,
    JSON.stringify(Object.fromEntries(placed.map((message) => [message.place, message.seq]))),
    roomId,
  );
  tx.run(
    `INSERT INTO index_heads (room_id, seq, messages, words) VALUES ($1, $2, $3, $4)
     ON CONFLICT (room_id) DO UPDATE SET seq = $2, messages = $3, words = $4`,
    roomId,
    seq,
    head.messages + placed.length,
    head.words + words,
  );
  const later = "SELECT 1 AS found FROM messages WHERE room_id = $1 AND seq > $2 LIMIT 1";
  if (seq === room.seq || !(await tx.get(later, roomId, seq))) setIndexed(tx, room, 1);
  return seq;
}

/** An index can be several times as large as its texts. A search must miss nothing, so it is counted and never refused. */
async function chargeAuthors(tx: Transaction, rows: IndexedRow[]): Promise<void> {
  const start = await readAllowancesStart(tx);
  const chars = rows.reduce((sum, { text }) => sum + text.length + 1, 0);
  for (const { author, text, extras, createdAt } of rows) {
    const payer = author || sourceIn(extras)?.source?.owner;
    if (payer && createdAt >= start) chargeTo(tx, payer, (text.length + 1) / chars);
  }
}

/** The seq of the last message in the next batch, or undefined if all the remaining messages fit in it. */
async function endOfBatch(db: Reader, roomId: string, after: number, batch: Batch): Promise<number | undefined> {
  const sql =
    "SELECT seq, OCTET_LENGTH(text) AS bytes FROM messages WHERE room_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
  const sizes = await db.all<{ seq: number; bytes: number }>(sql, roomId, after, batch.messages);
  let total = 0;
  for (const { seq, bytes } of sizes) {
    total += bytes;
    if (total >= batch.bytes) return seq;
  }
  return sizes[batch.messages - 1]?.seq;
}

/** Updates the index for a message that is being edited or erased, if it was indexed. The room must be locked. */
export async function reindexMessage(tx: Transaction, before: Message, after: Message): Promise<void> {
  const { roomId, seq } = before;
  const author = before.author ?? "";
  const sql = "SELECT place FROM message_places WHERE room_id = $1 AND seq = $2";
  const found = await tx.get<{ place: number }>(sql, roomId, seq);
  if (!found || before.kind === "notice") return;
  const { place } = found;
  if (after.text !== before.text) {
    const key = vectorKeyAt("message", roomId, place);
    eraseVector(tx, key);
    if (after.text !== "") queueVectors(tx, [{ ...key, writtenAt: tx.now }]);
  }
  const text = searchableText(after);
  const removed = await removePostings(tx, roomId, { place, author, text: searchableText(before) });
  const added = after.deletedAt ? 0 : addPostings(tx, roomId, blockOf(place), [{ place, author, text }]);
  tx.run("UPDATE index_heads SET words = words + $2 WHERE room_id = $1", roomId, added - removed);
}
