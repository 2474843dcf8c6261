import type { Output } from "../../../shared/operations/index.ts";
import { type Embedder, embedderOf } from "../../content/embeddings/embedder.ts";
import { toBytes } from "../../content/embeddings/encoding.ts";
import {
  countVectors,
  type QueuedVector,
  queueVectors,
  readQueue,
  saveVector,
  type VectorKey,
} from "../../content/embeddings/vectors.ts";
import { indexOneStep } from "../../content/search/indexing.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { defineSlot } from "../../kernel/slots.ts";
import { PacedReader, yieldBeforeWrite, yieldSlice } from "../../kernel/store/pace.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Call } from "../../workspace/identity/call.ts";
import { assertAdmin } from "../../workspace/identity/rights.ts";
import { type ListedText, SOURCES } from "./sources.ts";

// Indexing a text queues it. Each start also looks through the store for texts with no vector of this model, which
// covers a new model, and whatever was written while there was none.

interface Backlog {
  /** Rooms that may have messages to index. A lost signal is made up for by the room's next recall. */
  changedRooms: Set<string>;
  scan: AsyncGenerator<void> | undefined;
  isScanned: boolean;
}

const backlogOf = defineSlot((node: ServerNode): Backlog => {
  const changedRooms = new Set<string>();
  node.bus.on("room", ({ roomId }) => changedRooms.add(roomId));
  return { changedRooms, scan: undefined, isScanned: false };
});

/** Works until nothing is left, the model is away or the disk is nearly full. Its three parts take turns, so that none starves another. */
export async function embedBacklog(node: ServerNode): Promise<void> {
  const embedder = embedderOf(node);
  if (!embedder) return;
  const backlog = backlogOf(node);
  for (let hasMore = true; hasMore && !node.stopping && !node.store.disk?.shortage; ) {
    const isScanning = await continueScan(node, backlog, embedder);
    const isIndexing = await indexChangedRoom(node, backlog);
    const hasEmbedded = embedder.isAnswering && (await embedNext(node, embedder));
    hasMore = isScanning || isIndexing || hasEmbedded;
  }
}

/** Takes one step in the room that has waited longest. Returns whether there was one. */
async function indexChangedRoom(node: ServerNode, { changedRooms }: Backlog): Promise<boolean> {
  const [roomId] = changedRooms;
  if (roomId === undefined) return false;
  changedRooms.delete(roomId);
  if (await indexOneStep(node, roomId)) changedRooms.add(roomId);
  return true;
}

async function continueScan(node: ServerNode, backlog: Backlog, { modelId }: Embedder): Promise<boolean> {
  if (backlog.isScanned) return false;
  const scan = backlog.scan ?? scanStore(node, backlog, modelId);
  // After a failure it starts again.
  backlog.scan = undefined;
  backlog.isScanned = (await scan.next()).done === true;
  backlog.scan = scan;
  return true;
}

async function* scanStore(node: ServerNode, { changedRooms }: Backlog, modelId: string): AsyncGenerator<void> {
  const db = new PacedReader(node.store);
  for (const source of Object.values(SOURCES)) {
    for (let page = await source.list(db, undefined); page.length > 0; page = await source.list(db, page.at(-1))) {
      for (const [scope, texts] of groupBy(page, (text) => text.scope)) {
        const missing = await findMissing(db, modelId, scope, texts);
        if (missing.length === 0) continue;
        await yieldBeforeWrite();
        await node.write(async (tx) => {
          await source.lock(tx, scope);
          queueVectors(tx, missing);
        });
      }
      yield;
    }
  }
  for (const { id } of await db.all<{ id: string }>("SELECT id FROM rooms")) changedRooms.add(id);
}

async function findMissing(db: Reader, modelId: string, scope: string, texts: ListedText[]): Promise<ListedText[]> {
  const rows = await db.all<Pick<VectorKey, "item">>(
    "SELECT item FROM vectors WHERE scope = $1 AND block = ANY($2) AND item = ANY($3) AND model_id = $4",
    scope,
    [...new Set(texts.map(({ block }) => block))],
    texts.map(({ item }) => item),
    modelId,
  );
  const known = new Set(rows.map(({ item }) => item));
  return texts.filter(({ item, isWanted }) => isWanted && !known.has(item));
}

/** Returns whether it did anything. */
async function embedNext(node: ServerNode, embedder: Embedder): Promise<boolean> {
  const db = new PacedReader(node.store);
  const queued = await readQueue(db, embedder.modelId, embedder.batchSize);
  const texts = new Map<QueuedVector, string>();
  for (const key of queued) {
    const text = await SOURCES[key.kind].read(db, key);
    if (text?.trim()) texts.set(key, text);
  }
  const vectors = texts.size > 0 ? await embedder.embedBacklog([...texts.values()]) : [];
  if (!vectors) return false;
  // Reading an endpoint's answer was a slice of its own.
  await yieldSlice();
  const bytes = new Map([...texts.keys()].map((key, index) => [key, toBytes(vectors[index] ?? [])]));
  // A transaction that locks one block cannot deadlock with one that erases from several.
  const saving = [...groupBy(queued, ({ scope, block }) => `${scope} ${block}`).values()].map(async (ofBlock) => {
    await yieldBeforeWrite();
    await node.write(async (tx) => {
      for (const key of ofBlock) saveVector(tx, key, bytes.get(key));
    });
  });
  await Promise.all(saving);
  return queued.length > 0;
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

export async function getRecallStatus({ node, caller }: Call): Promise<Output<"recall.status">> {
  assertAdmin(caller, "see how far embedding has come");
  const embedder = embedderOf(node);
  if (!embedder) return { model: null, state: "off", problem: null, embedded: 0, pending: 0, counting: false };
  const { isScanned, changedRooms } = backlogOf(node);
  const counting = !isScanned || changedRooms.size > 0;
  const { state, problem } = embedder;
  return {
    model: node.settings.embeddingsModel ?? null,
    state,
    problem,
    ...(await node.store.read(countVectors)),
    counting,
  };
}
