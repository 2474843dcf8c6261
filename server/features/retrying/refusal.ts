import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { readMessage } from "../../content/messages/rows.ts";
import type { Reader } from "../../kernel/store/store.ts";
import { isObsolete } from "../../turns/answers/external-answer.ts";
import { getDelivery } from "../../turns/answers/progress.ts";
import type { StoredDelivery } from "../../turns/deliveries/delivery.ts";
import { wasWithdrawn } from "../../turns/deliveries/restore.ts";
import { findDelivery } from "../../turns/deliveries/rows.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { canWrite } from "../../workspace/rooms/access.ts";
import { type Roster, readRoom } from "../../workspace/rooms/roster.ts";
import { findRolledBackTransfer } from "../transfers/receive.ts";

/** Why nobody can retry a delivery that has failed or was cancelled, if that is so. */
export async function findRetryRefusal(
  db: Reader,
  room: Roster,
  delivery: StoredDelivery,
): Promise<string | undefined> {
  const transfer = await findRolledBackTransfer(db, delivery);
  if (transfer) return `This transfer was not accepted, so the work went back to @${transfer.sender}.`;
  if (isObsolete(delivery)) return "The handoff or its offer has ended, so there is nothing to retry.";
  if (room.details.archived) return "The room is archived.";
  if (!canWrite(room, delivery.agent)) return `@${delivery.agent} no longer works in this room.`;
  const message = await readMessage(db, delivery.messageId);
  if (message.deletedAt) return "The message was deleted.";
  return wasWithdrawn(delivery, message) ? `The message was edited, and no longer asks @${delivery.agent}.` : undefined;
}

/** The field by which a screen knows not to offer a retry. */
export async function readRetryRefusal(db: Reader, delivery: StoredDelivery): Promise<{ retryRefusal?: string }> {
  const retryRefusal = await findRetryRefusal(db, (await readRoom(db, delivery.roomId)) as Roster, delivery);
  return retryRefusal ? { retryRefusal } : {};
}

export async function getDeliveryWithRetryRefusal(
  db: Reader,
  caller: Caller,
  input: Parsed<"delivery.get">,
): Promise<Output<"delivery.get">> {
  const found = await getDelivery(db, caller, input);
  const { id, state } = found.delivery;
  if (state !== "failed" && state !== "cancelled") return found;
  return { ...found, ...(await readRetryRefusal(db, (await findDelivery(db, id)) as StoredDelivery)) };
}
