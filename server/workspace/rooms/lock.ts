import { lockFirst, lockIfFree, takeWait } from "../../kernel/lock-order.ts";
import { defineSlot } from "../../kernel/slots.ts";
import type { Flag } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { EventStream } from "../events/append.ts";
import { saveEvents } from "../events/append.ts";
import { HEAD_COLUMNS, newStamp, type RoomHead, type Roster, readRoom } from "./roster.ts";

/** A room whose lock this transaction holds. The lock also covers its events, members, messages and deliveries. */
export interface LockedRoom extends Roster, EventStream {}

/**
 * The rooms that a transaction has locked, by id. Their events are stored last, since any earlier step may add more.
 */
export const lockedRooms = defineSlot((tx: Transaction) => {
  const rooms = new Map<string, LockedRoom>();
  tx.beforeCommit(() => {
    for (const room of rooms.values()) {
      if (room.events.length === 0) continue;
      saveEvents(tx, room);
      tx.run("UPDATE room_heads SET seq = $2, stamp = $3 WHERE room_id = $1", room.id, room.seq, room.stamp);
    }
  }, "last");
  return rooms;
});

/** Pass `head` if it has just been read under the lock, to save reading it again. */
export async function tryLockRoom(tx: Transaction, id: string, head?: RoomHead): Promise<LockedRoom | undefined> {
  const locked = lockedRooms(tx).get(id);
  if (locked) return locked;
  const lockedHead =
    head ?? (takeWait(tx, "room") ? undefined : await lockIfFree<RoomHead>(tx, "room", id, HEAD_COLUMNS));
  const roster = await readRoom(tx, id, "lock", lockedHead);
  if (!roster) return undefined;
  const room = Object.assign(roster, { events: [] });
  lockedRooms(tx).set(id, room);
  lockFirst(tx, "room", [id]);
  return room;
}

/** For a room that a stored row refers to, and which therefore exists. */
export function lockRoom(tx: Transaction, id: string): Promise<LockedRoom> {
  return tryLockRoom(tx, id) as Promise<LockedRoom>;
}

/** Lets a search of many rooms find those whose index is behind. Only the first message since the last indexing writes. */
export function setIndexed(tx: Transaction, room: LockedRoom, isIndexed: Flag): void {
  if (room.isIndexed === isIndexed) return;
  room.isIndexed = isIndexed;
  tx.run("UPDATE room_heads SET is_indexed = $2 WHERE room_id = $1", room.id, isIndexed);
}

export async function lockRooms(tx: Transaction, ids: string[]): Promise<void> {
  lockFirst(tx, "room", ids);
  for (const id of ids.toSorted()) await tryLockRoom(tx, id);
}

/** Locks the room of a row, if it has one, so that the row can then be read under that lock. */
export async function lockRoomOf(tx: Transaction, table: "messages" | "files" | "handoffs", id: string): Promise<void> {
  const roomOfRow = `SELECT room_id FROM ${table} WHERE id = $1`;
  if (takeWait(tx, "room")) return tx.lock(`SELECT 1 FROM room_heads WHERE room_id = (${roomOfRow}) FOR UPDATE`, id);
  const row = await tx.get<{ roomId: string | null }>(roomOfRow, id);
  if (row?.roomId) await tryLockRoom(tx, row.roomId);
}

/**
 * Changes the stamp of these actors' rooms, so that every node reloads its cached rosters. Call it after locking the
 * actors' rows, which keeps them from joining another room meanwhile, and before locking any room.
 */
export async function invalidateRostersOf(tx: Transaction, handles: string[]): Promise<void> {
  const sql = "SELECT DISTINCT room_id FROM members WHERE handle = ANY($1)";
  const roomIds = (await tx.all<{ roomId: string }>(sql, handles)).map(({ roomId }) => roomId).sort();
  lockFirst(tx, "room", roomIds);
  takeWait(tx, "room");
  tx.run("UPDATE room_heads SET stamp = $2 WHERE room_id = ANY($1)", roomIds, newStamp());
}

/** Locks the rooms that an actor is in, and the task rooms whose task it owns without being a member. */
export async function lockRoomsOf(tx: Transaction, handle: string): Promise<LockedRoom[]> {
  const sql = "SELECT room_id FROM members WHERE handle = $1 UNION SELECT id FROM rooms WHERE owner = $1 ORDER BY 1";
  const rooms: LockedRoom[] = [];
  for (const { roomId } of await tx.all<{ roomId: string }>(sql, handle)) rooms.push(await lockRoom(tx, roomId));
  return rooms;
}
