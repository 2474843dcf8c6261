import type { Actor } from "../../../shared/entities/actor.ts";
import type { Delivery } from "../../../shared/entities/delivery.ts";
import type { Message } from "../../../shared/entities/message.ts";
import { RoomcallError } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { addToInboxes } from "../../content/messages/add.ts";
import { assertFewEnough, isAgentIn } from "../../content/messages/addressing.ts";
import { lockMessageAs, saveEdit } from "../../content/messages/change.ts";
import { keptNames } from "../../content/messages/extras.ts";
import { readIntent } from "../../content/messages/rows.ts";
import { reindexMessage } from "../../content/search/indexing.ts";
import { isoTime } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { assertCanWrite } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { findCauseAwaiting } from "../answers/waits.ts";
import type { Cause } from "../chains/cause.ts";
import { recordChange } from "../context/changes.ts";
import { deliver } from "../deliveries/create.ts";
import { cancelDelivery } from "../deliveries/end.ts";
import { toDeliveryResult } from "../deliveries/present.ts";
import { isWithdrawable, lockDeliveriesOf, restoreRequest } from "../deliveries/restore.ts";
import { withdrawWaits } from "../deliveries/withdraw.ts";
import { reconsiderAfterEdit } from "../holds/agent-holds.ts";
import { awaitPeople, planQuestionMove } from "./move-question.ts";
import { planDeliveries } from "./post.ts";
import { readdress } from "./readdress.ts";

export async function editMessage(
  tx: Transaction,
  author: Actor,
  input: Parsed<"message.edit">,
): Promise<Output<"message.edit">> {
  const { room, message: before } = await lockMessageAs(tx, author, input.messageId);
  assertCanWrite(room, author.handle);
  if (before.author !== author.handle) throw new RoomcallError("forbidden", "Only its author can edit a message.");
  if (before.deletedAt) throw new RoomcallError("conflict", "The message was deleted.");
  if (before.question) throw new RoomcallError("conflict", "A question cannot be edited. Withdraw it and ask again.");

  const intent = await readIntent(tx, before.id);
  const { mentioned, unresolved, missed, dropped, ...names } = await readdress(
    tx,
    room,
    author,
    before,
    input.text,
    intent,
  );
  // While a turn's reply awaits anyone, those whom an edit adds are asked for the same request.
  const cause = before.deliveryId === null ? undefined : await findCauseAwaiting(tx, before);
  const edit = { before, text: input.text, givenTo: intent.givenTo };
  const move = cause && intent.isQuestion ? await planQuestionMove(tx, room, author, edit, cause) : undefined;
  const added = [...new Set([...names.added, ...(move?.people ?? []).filter((handle) => !before.to.includes(handle))])];
  const withdrawn = (await lockDeliveriesOf(tx, before, dropped)).filter(({ delivery }) => isWithdrawable(delivery));
  // An agent whose turn has begun stays a recipient, so that putting its name back does not wake it twice.
  const removed = dropped.filter(
    (handle) => !isAgentIn(room, handle) || withdrawn.some(({ delivery }) => delivery.agent === handle),
  );
  const to = [...before.to.filter((handle) => !removed.includes(handle)), ...added];
  assertFewEnough(to);

  const { unresolved: _replaced, ...unchanged } = before;
  const message = {
    ...unchanged,
    text: input.text,
    mentions: mentioned.map((handle) => ({ handle })),
    to,
    editedAt: isoTime(tx.now),
    ...keptNames(missed),
  };
  saveEdit(tx, room, message, removed);
  if (message.text !== before.text) recordChange(tx, message, author.handle);
  await reindexMessage(tx, before, message);
  addToInboxes(tx, room, message, added);
  if (move) awaitPeople(tx, message, move);
  for (const locked of withdrawn) await cancelDelivery(tx, locked);
  if (message.text !== before.text) await reconsiderAfterEdit(tx, message.id);
  const deliveries = await deliverToAdded(tx, room, author, message, added, { cause, answering: intent.answering });
  if (move) await withdrawWaits(tx, move.stale);
  return { message, deliveries, unresolved };
}

/** A message has one delivery for an agent, so one that an earlier edit withdrew is opened again. */
async function deliverToAdded(
  tx: Transaction,
  room: LockedRoom,
  author: Actor,
  message: Message,
  added: string[],
  { cause, answering }: { cause: Cause | undefined; answering: string[] | undefined },
): Promise<Delivery[]> {
  const restored: Delivery[] = [];
  for (const locked of await lockDeliveriesOf(tx, message, added)) {
    await restoreRequest(tx, locked, message);
    restored.push((await toDeliveryResult(tx, locked.delivery)).delivery);
  }
  const to = added.filter((handle) => !restored.some(({ agent }) => agent === handle));
  const { plans } = await planDeliveries(tx, room, author, { id: message.id, to, answering }, cause);
  return [...restored, ...(await deliver(tx, room, message, plans))];
}
