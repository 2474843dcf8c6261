import { randomBytes } from "node:crypto";
import { type Selection, SnapshotPart } from "../../../shared/entities/handoff.ts";
import { refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { HOUR_MS } from "../../../shared/limits.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { yieldBeforeWrite } from "../../kernel/store/pace.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller, Reach } from "../../workspace/identity/caller.ts";
import type { Roster } from "../../workspace/rooms/roster.ts";
import { storeAs } from "../../workspace/storage/use.ts";
import type { Ref } from "./hash-tree.ts";
import { type ItemStore, storeItem } from "./items.ts";
import { scheduleCleanup } from "./rows.ts";
import { emptyIndex } from "./snapshot-pages.ts";
import {
  type Batch,
  isNarrowed,
  PAGE_BYTES,
  PAGE_ITEMS,
  SCANS_PER_COPY,
  type SnapshotRange,
  SOURCES,
  STEP_BYTES,
  STEP_ITEMS,
} from "./sources.ts";

/** The most that one transaction copies. More would keep other rooms waiting for too long. */
const ONE_TRANSACTION_LIMIT = { items: 4 * STEP_ITEMS, bytes: 4 * STEP_BYTES };

export interface TakenSnapshot {
  itemStore: ItemStore;
  range: SnapshotRange;
  snapshot: Ref;
}

/** Copies a snapshot of a room into a handoff's items. Without `itemStore`, the items are for a new handoff. */
export type TakeSnapshot = (
  tx: Transaction,
  room: Roster,
  selection: Selection,
  itemStore?: ItemStore,
) => Promise<TakenSnapshot>;

type Step = <Result>(work: (tx: Transaction) => Promise<Result>) => Promise<Result>;

class TooLargeForOneStep extends Error {
  readonly itemStore: ItemStore;
  readonly range: SnapshotRange;

  constructor(itemStore: ItemStore, range: SnapshotRange) {
    super("The snapshot has to be taken in steps.");
    this.itemStore = itemStore;
    this.range = range;
  }
}

export function newItemStore(): ItemStore {
  return { id: newId("hnd"), saltKey: randomBytes(32).toString("hex") };
}

/**
 * Runs a transaction that takes a snapshot. A small room is copied inside it. For a large room, the transaction is
 * rolled back once its checks have passed, the room is copied in many short transactions, and then it runs again.
 */
export async function withSnapshot<Result extends object>(
  { node, write, caller }: Pick<Call, "node" | "write"> & { caller?: Caller },
  work: (tx: Transaction, take: TakeSnapshot) => Promise<Result>,
): Promise<Result> {
  try {
    return await write((tx) => work(tx, takeInOneTransaction(caller?.reach)));
  } catch (error) {
    if (!(error instanceof TooLargeForOneStep)) throw error;
    const { itemStore, range } = error;
    const step: Step = (copy) =>
      inSteps(
        node,
        itemStore.id,
      )((tx) => {
        if (caller) storeAs(tx, caller.handle, STEP_BYTES);
        return copy(tx);
      });
    const snapshot = await copyRoom(step, itemStore, range);
    return write((tx) => work(tx, async () => ({ itemStore, range, snapshot })));
  }
}

/**
 * Each step also schedules a cleanup, so that its items are deleted if a crash or an error prevents the final commit.
 */
export function inSteps(node: ServerNode, handoffId: string): Step {
  return async (work) => {
    await yieldBeforeWrite();
    return node.write((tx) => {
      scheduleCleanup(tx, handoffId, tx.now + HOUR_MS);
      return work(tx);
    });
  };
}

function takeInOneTransaction(reach: Reach | undefined): TakeSnapshot {
  return async (tx, room, selection, itemStore = newItemStore()) => {
    const range = { ...(await resolveRange(tx, room, selection)), reach };
    const left = { ...ONE_TRANSACTION_LIMIT };
    const snapshot = await copyRoom(
      (work) => work(tx),
      itemStore,
      range,
      (batch) => {
        left.items -= Math.max(batch.items.length, batch.scanned / SCANS_PER_COPY);
        left.bytes -= batch.items.reduce((sum, { bytes }) => sum + bytes, 0);
        if (left.items < 0 || left.bytes < 0) throw new TooLargeForOneStep(itemStore, range);
      },
    );
    return { itemStore, range, snapshot };
  };
}

async function resolveRange(tx: Transaction, room: Roster, selection: Selection): Promise<SnapshotRange> {
  const toSeq = Math.min(selection.toSeq ?? room.seq, room.seq);
  let fromSeq = selection.fromSeq ?? 0;
  if (fromSeq > toSeq) throw refuseField("invalid", "snapshot.fromSeq", `is past the snapshot's end, ${toSeq}.`);
  if (selection.chainId !== undefined) {
    const sql = "SELECT seq FROM messages WHERE id = $1 AND room_id = $2";
    const first = await tx.get<{ seq: number }>(sql, selection.chainId, room.id);
    const reaches = "SELECT 1 FROM deliveries WHERE chain_id = $1 AND room_id = $2 LIMIT 1";
    if (!first && !(await tx.get(reaches, selection.chainId, room.id)))
      throw refuseField("not_found", "snapshot.chainId", "is not a chain of this room.");
    fromSeq = Math.max(fromSeq, first?.seq ?? 0);
  }
  return { ...selection, room: { ...room }, fromSeq, toSeq, narrowed: isNarrowed(selection) };
}

async function copyRoom(
  step: Step,
  itemStore: ItemStore,
  range: SnapshotRange,
  onBatch?: (batch: Batch) => void,
): Promise<Ref> {
  const index = { ...emptyIndex(), fromSeq: range.fromSeq, seq: range.toSeq, chainId: range.chainId ?? null };
  for (const part of range.messagesOnly ? (["messages", "members"] as const) : SnapshotPart.options) {
    const pages = index.pages[part];
    let page = { refs: [] as Ref[], bytes: 0 };
    let after: Batch["next"];
    do {
      // A transaction may run twice, so the step returns its results instead of changing the variables outside it.
      const done = await step(async (tx) => {
        const batch = await SOURCES[part](tx, range, after);
        onBatch?.(batch);
        const full: Ref[] = [];
        let open = { ...page, refs: [...page.refs] };
        const closePage = (): void => {
          full.push(storeItem(tx, itemStore, `page:${part}:${pages.length + full.length}`, open.refs));
          open = { refs: [], bytes: 0 };
        };
        for (const { id, value, bytes } of batch.items) {
          open.refs.push(storeItem(tx, itemStore, id, value));
          open.bytes += bytes;
          if (open.refs.length === PAGE_ITEMS || open.bytes >= PAGE_BYTES) closePage();
        }
        if (batch.next === undefined && open.refs.length > 0) closePage();
        return { full, open, batch };
      });
      pages.push(...done.full);
      page = done.open;
      index.counts[part] += done.batch.items.length;
      after = done.batch.next;
    } while (after !== undefined);
  }
  const { id, kind, name, objective } = range.room.details;
  return step(async (tx) => {
    const room = storeItem(tx, itemStore, id, { id, kind, name, objective });
    return storeItem(tx, itemStore, "snapshot", { ...index, room });
  });
}
