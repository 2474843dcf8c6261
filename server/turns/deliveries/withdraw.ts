import type { Message } from "../../../shared/entities/message.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { settleRequest, tellNoAnswer, tellPersonLeft } from "../answers/answer.ts";
import { dropWait, endAsk, isForPerson, readQuestionWaits, type Wait } from "../answers/waits.ts";
import { cancelDelivery } from "./end.ts";
import { lockDelivery, tryLockDelivery } from "./lock.ts";

/**
 * DEL-8: ends the deliveries and waits of someone who can no longer write in a room, and tells their askers.
 * Call it after the roster has changed, so that it makes no new delivery for them.
 */
export async function withdrawFromRoom(tx: Transaction, room: LockedRoom, handle: string): Promise<void> {
  const waits = await tx.all<Wait>(
    "SELECT * FROM waits WHERE room_id = $1 AND (awaited = $2 OR asker = $2) ORDER BY id",
    room.id,
    handle,
  );
  await tellPersonLeft(tx, room, waits.filter(isForPerson));
  for (const wait of waits) {
    const request = wait.awaited === handle ? await tryLockDelivery(tx, wait.id) : undefined;
    if (request && !request.delivery.answered) await tellNoAnswer(tx, request, "cancelled");
    else if (!request) await dropWait(tx, wait);
    await endAsk(tx, wait.id, "cancelled");
  }
  const open = await tx.all<{ id: string }>(
    "SELECT id FROM deliveries WHERE agent = $1 AND room_id = $2 AND ended_at IS NULL ORDER BY seq",
    handle,
    room.id,
  );
  for (const { id } of open) await cancelDelivery(tx, await lockDelivery(tx, id));
  for (const { parentId } of waits) await settleRequest(tx, parentId, "cancelled");
}

/** Ends the work that a deleted message asked for, and the wait for a person's answer to it. */
export async function withdrawMessage(tx: Transaction, room: LockedRoom, message: Message): Promise<void> {
  const sql = `SELECT id FROM deliveries WHERE room_id = $1 AND seq = $2 AND ended_at IS NULL
    UNION ALL SELECT id FROM deliveries WHERE transfer_id IS NOT NULL AND ended_at IS NULL
      AND parent_id IN (SELECT id FROM deliveries WHERE room_id = $1 AND seq = $2)`;
  for (const { id } of await tx.all<{ id: string }>(sql, room.id, message.seq)) {
    await cancelDelivery(tx, await lockDelivery(tx, id));
  }
  await withdrawWaits(tx, await readQuestionWaits(tx, message));
}

/** Ends waits for people whose question was taken back. */
export async function withdrawWaits(tx: Transaction, waits: Wait[]): Promise<void> {
  for (const wait of waits) await dropWait(tx, wait);
  for (const { parentId } of waits) await settleRequest(tx, parentId, "cancelled");
}
