import { takeWait } from "../../kernel/lock-order.ts";
import { defineSlot } from "../../kernel/slots.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { lockedRooms, tryLockRoom } from "../../workspace/rooms/lock.ts";
import { HEAD_COLUMNS, type RoomHead } from "../../workspace/rooms/roster.ts";
import type { StoredDelivery } from "./delivery.ts";
import { findDelivery } from "./rows.ts";

export interface LockedDelivery {
  room: LockedRoom;
  delivery: StoredDelivery;
}

/** The deliveries that a transaction has locked, so that each is one object however often it is reached. */
export const lockedDeliveries = defineSlot((_tx: Transaction) => new Map<string, StoredDelivery>());

const LOCK_ROOMS_OF_TURN = `SELECT room_id, ${HEAD_COLUMNS} FROM room_heads WHERE room_id = ANY(ARRAY(
    SELECT unnest(ARRAY[room_id, (SELECT room_id FROM deliveries WHERE id = turn.parent_id)])
    FROM deliveries AS turn WHERE id = $1))
  ORDER BY room_id FOR UPDATE`;

/** A delivery is guarded by its room's lock. The room that its reply may go to is locked by the same statement, in id order. */
export async function tryLockDelivery(tx: Transaction, id: string): Promise<LockedDelivery | undefined> {
  let delivery = lockedDeliveries(tx).get(id);
  let head: RoomHead | undefined;
  if (!delivery && !takeWait(tx, "room")) {
    delivery = await findDelivery(tx, id);
    if (!delivery) return undefined;
    // What was read before its room was locked may be stale.
    if (!lockedRooms(tx).has(delivery.roomId))
      return tryLockRoom(tx, delivery.roomId).then(() => tryLockDelivery(tx, id));
    lockedDeliveries(tx).set(id, delivery);
  } else if (!delivery) {
    // On Postgres the locking statement also returns the heads. SQLite needs no lock, and reads a head faster by its id.
    const [heads, found] = await Promise.all([
      tx.dialect === "postgres" ? tx.all<RoomHead & { roomId: string }>(LOCK_ROOMS_OF_TURN, id) : [],
      findDelivery(tx, id),
    ]);
    delivery = found;
    head = heads.find(({ roomId }) => roomId === found?.roomId);
    if (!delivery) return undefined;
    lockedDeliveries(tx).set(id, delivery);
  }
  return { room: (await tryLockRoom(tx, delivery.roomId, head)) as LockedRoom, delivery };
}

/** For a delivery that a stored row refers to, and which therefore exists. */
export function lockDelivery(tx: Transaction, id: string): Promise<LockedDelivery> {
  return tryLockDelivery(tx, id) as Promise<LockedDelivery>;
}
