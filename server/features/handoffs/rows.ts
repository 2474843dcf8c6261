import type { Handoff, HandoffAccess, HandoffStatus } from "../../../shared/entities/handoff.ts";
import type { Push } from "../../../shared/pushes.ts";
import { defineSlot } from "../../kernel/slots.ts";
import { type Flag, isoTime, type Reader, type Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { type LockedRoom, lockRoom, lockRoomOf } from "../../workspace/rooms/lock.ts";

export interface StoredHandoff {
  readonly id: string;
  readonly roomId: string | null;
  readonly createdBy: string;
  readonly createdAt: number;
  /** The secret from which its items' salts are derived. */
  saltKey: string;
  title: string;
  status: HandoffStatus;
  owner: string;
  /** The receiver of the latest offer, even if that has ended. For access checks, use `offeredTo`. */
  receiver: string | null;
  offeredBy: string | null;
  /** The delivery that carries the latest offer to an agent. */
  offerDeliveryId: string | null;
  /** The transfer that created the handoff, if one did. */
  transferId: string | null;
  headId: string;
  revisions: number;
  archived: Flag;
  updatedAt: number;
  /** The words that `handoff.list` searches. */
  words: string;
}

export interface LockedHandoff {
  handoff: StoredHandoff;
  room: LockedRoom | undefined;
}

/** The receiver of the open offer. */
export function offeredTo({ status, receiver }: StoredHandoff): string | null {
  return status === "offered" ? receiver : null;
}

export function toHandoff(row: StoredHandoff): Handoff {
  return {
    id: row.id,
    roomId: row.roomId,
    title: row.title,
    status: row.status,
    owner: row.owner,
    to: row.receiver,
    ...(row.status === "offered" && { offeredBy: row.offeredBy ?? row.owner }),
    headId: row.headId,
    revisions: row.revisions,
    archived: row.archived === 1,
    createdBy: row.createdBy,
    createdAt: isoTime(row.createdAt),
    updatedAt: isoTime(row.updatedAt),
  };
}

export function findHandoff(db: Reader, id: string): Promise<StoredHandoff | undefined> {
  return db.get("SELECT * FROM handoffs WHERE id = $1", id);
}

/**
 * Locks the room before the handoff. A delivery's transaction takes them in that order, so the other could deadlock.
 */
export async function tryLockHandoff(tx: Transaction, id: string): Promise<LockedHandoff | undefined> {
  await lockRoomOf(tx, "handoffs", id);
  const handoff = await tx.get<StoredHandoff>("SELECT * FROM handoffs WHERE id = $1 FOR UPDATE", id);
  return handoff && withLockedRoom(tx, handoff);
}

/** A handoff that was imported has no room, and neither has one whose room was deleted. */
export async function withLockedRoom(tx: Transaction, handoff: StoredHandoff): Promise<LockedHandoff> {
  const room = handoff.roomId === null ? undefined : await lockRoom(tx, handoff.roomId);
  return { handoff, room: room?.isDeleted ? undefined : room };
}

/** For a handoff that a stored row refers to, and which therefore exists. */
export function lockHandoff(tx: Transaction, id: string): Promise<LockedHandoff> {
  return tryLockHandoff(tx, id) as Promise<LockedHandoff>;
}

/** Inserts or updates a handoff, and pushes the change to the clients that may be showing it. */
export function saveHandoff(tx: Transaction, handoff: StoredHandoff): { handoff: Handoff } {
  handoff.updatedAt = tx.now;
  tx.run(
    `INSERT INTO handoffs (id, room_id, created_by, created_at, salt_key, title, status, owner, receiver,
       offer_delivery_id, transfer_id, head_id, revisions, archived, updated_at, words, offered_by)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
     ON CONFLICT (id) DO UPDATE SET salt_key = $5, title = $6, status = $7, owner = $8, receiver = $9,
       offer_delivery_id = $10, transfer_id = $11, head_id = $12, revisions = $13, archived = $14, updated_at = $15,
       words = $16, offered_by = $17`,
    handoff.id,
    handoff.roomId,
    handoff.createdBy,
    handoff.createdAt,
    handoff.saltKey,
    handoff.title,
    handoff.status,
    handoff.owner,
    handoff.receiver,
    handoff.offerDeliveryId,
    handoff.transferId,
    handoff.headId,
    handoff.revisions,
    handoff.archived,
    handoff.updatedAt,
    handoff.words,
    handoff.offeredBy,
  );
  if (handoff.roomId !== null) tx.announce({ type: "pushToRoom", roomId: handoff.roomId, push: pushOf(handoff) });
  for (const handle of new Set([handoff.owner, offeredTo(handoff) ?? handoff.owner]))
    pushHandoffChange(tx, handoff, handle);
  pushToOtherReaders(tx, handoff);
  return { handoff: toHandoff(handoff) };
}

const pushedToOthers = defineSlot((_tx: Transaction) => new Set<string>());

/** The room's push reaches neither those who hold a grant nor, since they do not follow it, an archived room's members. */
function pushToOtherReaders(tx: Transaction, handoff: StoredHandoff): void {
  if (pushedToOthers(tx).has(handoff.id)) return;
  pushedToOthers(tx).add(handoff.id);
  tx.beforeCommit(async () => {
    const readers = await tx.all<{ handle: string }>(
      `SELECT handle FROM handoff_grants WHERE handoff_id = $1
       UNION SELECT handle FROM members JOIN rooms ON rooms.id = room_id WHERE room_id = $2 AND archived = 1`,
      handoff.id,
      handoff.roomId,
    );
    for (const { handle } of readers) pushHandoffChange(tx, handoff, handle);
  });
}

function pushOf({ id, roomId }: StoredHandoff): Push {
  return { name: "handoff", payload: { handoffId: id, roomId } };
}

export function pushHandoffChange(tx: Transaction, handoff: StoredHandoff, handle: string): void {
  tx.announce({ type: "pushToActor", handle, push: pushOf(handoff) });
}

export function saveGrant(tx: Writer, handoff: StoredHandoff, handle: string, access: HandoffAccess): void {
  const sql = `INSERT INTO handoff_grants (handoff_id, handle, access) VALUES ($1, $2, $3)
    ON CONFLICT (handoff_id, handle) DO UPDATE SET access = $3`;
  tx.run(sql, handoff.id, handle, access);
}

/**
 * Schedules the deletion of the handoff's items at `dueAt`. They are kept if by then the handoff exists and is not
 * purged.
 */
export function scheduleCleanup(tx: Writer, handoffId: string, dueAt: number): void {
  const sql = `INSERT INTO handoff_leftovers (handoff_id, due_at) VALUES ($1, $2)
    ON CONFLICT (handoff_id) DO UPDATE SET due_at = $2`;
  tx.run(sql, handoffId, dueAt);
}
