import type { Actor } from "../../../shared/entities/actor.ts";
import type { Message } from "../../../shared/entities/message.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { HOUR_MS, MAX_WAIT_MS, MINUTE_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { addMessage } from "../../content/messages/add.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { waitsFor } from "../../turns/answers/ask.ts";
import { causedBy } from "../../turns/chains/cause.ts";
import { lockOwnDelivery } from "../../turns/deliveries/access.ts";
import { assertMayFinish, endedAs } from "../../turns/deliveries/attempts.ts";
import { deliver, requestTo } from "../../turns/deliveries/create.ts";
import type { StoredDelivery } from "../../turns/deliveries/delivery.ts";
import { servedIdOf } from "../../turns/deliveries/delivery.ts";
import type { LockedDelivery } from "../../turns/deliveries/lock.ts";
import { lockDelivery } from "../../turns/deliveries/lock.ts";
import type { Call } from "../../workspace/identity/call.ts";
import { assertCanWrite, canWrite } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { makeOffer, openOffer, readReceiver } from "../handoffs/offer.ts";
import { saveHandoff } from "../handoffs/rows.ts";
import { type TakeSnapshot, withSnapshot } from "../handoffs/snapshot.ts";
import { acceptByActing, closeOffer, endSendersTurn } from "./clarity.ts";
import { chooseMode, type ModeChoice } from "./mode.ts";
import { deferRecord, writeRecord } from "./record.ts";
import { insertTransfer, readTransfer, type StoredTransfer, toTransfer } from "./rows.ts";

type Input = Parsed<"delivery.transfer">;
type Result = Output<"delivery.transfer">;

/** Adaptive mode always checks after this long, or it would never notice a receiver that takes no turns. */
const ADAPTIVE_CHECK_MS = MINUTE_MS;

/** The offer is in the store, so repeating the call with its key, on any node, resumes waiting for the decision. */
export async function transferDelivery(call: Call, input: Input): Promise<Result> {
  const { node, caller, origin } = call;
  const { transfer } = await withSnapshot(call, async (tx, take) => ({
    transfer: toTransfer(await startTransfer(tx, caller, input, take)),
  }));
  if (transfer.state !== "offered") return { transferred: true, transfer, declinedBecause: null };
  return node.waiters.until(transfer.id, origin.signal, () => lookForDecision(node, transfer.id));
}

function lookForDecision(node: ServerNode, id: string): Promise<Result | undefined> {
  return node.store.read(async (db) => {
    const transfer = await readTransfer(db, id);
    if (transfer.state === "offered") return undefined;
    const sql = "SELECT reason FROM handoff_audit WHERE handoff_id = $1 AND deed = 'declined' ORDER BY number LIMIT 1";
    const declined =
      transfer.failure === "declined" && (await db.get<{ reason: string | null }>(sql, transfer.handoffId));
    const declinedBecause = declined ? declined.reason : null;
    return { transferred: transfer.takenAt !== null, transfer: toTransfer(transfer), declinedBecause };
  });
}

async function startTransfer(
  tx: Transaction,
  sender: Actor,
  input: Input,
  take: TakeSnapshot,
): Promise<StoredTransfer> {
  const turn = await lockOwnDelivery(tx, sender, input.deliveryId);
  const from = turn.delivery;
  const servedId = servedIdOf(from);
  const served = servedId === null ? undefined : await lockDelivery(tx, servedId);
  const { room } = served ?? turn;
  const earlier = await findEarlier(tx, room, from, input);
  if (earlier) return earlier;
  if (!room.members.has(sender.handle))
    throw new RoomcallError("forbidden", "You have left the room of the request, so you cannot pass it on.");
  assertCanWrite(room, sender.handle);
  const receiver = room.members.get(input.to)?.actor ?? (await readReceiver(tx, room, input.to));
  await assertMayReceive(tx, room, receiver, from, served);
  const inherited = from.transferId ? await acceptByActing(tx, from) : undefined;

  const choice = await chooseMode(tx, room, sender, receiver, input.mode);
  const about = { author: sender.handle, chainId: from.chainId, replyTo: served?.delivery.messageId };
  const addressed = room.members.has(receiver.handle) ? [receiver.handle] : [];
  const say = (text: string): Message =>
    addMessage(tx, room, { ...about, id: newId("msg"), text, mentioned: addressed, to: addressed });
  const note = input.note === undefined ? undefined : say(input.note);
  const filtered = input.input === undefined ? undefined : say(input.input);
  const message = filtered ?? note ?? say(`Passing this to @${receiver.handle}.`);
  const transfer: StoredTransfer = {
    ...choice,
    id: newId("trf"),
    roomId: room.id,
    sender: sender.handle,
    receiver: receiver.handle,
    fromDeliveryId: from.id,
    noteId: note?.id ?? null,
    // If an earlier sender replaced the request with an `input`, later receivers get that too, and never the original.
    inputId: filtered?.id ?? inherited?.inputId ?? null,
    patient: input.timeoutMs === undefined ? 1 : 0,
    createdAt: tx.now,
    usage: input.usage ? JSON.stringify(input.usage) : null,
    toDeliveryId: null,
    handoffId: null,
    state: choice.mode === "clarity" ? "offered" : "passed",
    failure: null,
    recovered: 0,
    takenAt: null,
    dueAt: dueAtOf(choice, receiver, input, tx.now),
    settledAt: null,
  };

  const parties = { sender, receiver, room };
  const handoff =
    choice.mode === "clarity"
      ? await writeRecord(tx, take, transfer, parties, input.record ?? {}, room.seq)
      : undefined;
  transfer.handoffId = handoff?.id ?? null;
  if (receiver.kind === "agent" && canWrite(room, receiver.handle)) {
    const cause = { ...causedBy(from), depth: from.depth };
    const planned = { ...requestTo(receiver.handle, cause), transferId: transfer.id, handoffId: handoff?.id };
    transfer.toDeliveryId = (await deliver(tx, room, message, [planned]))[0]?.id ?? null;
    if (handoff) {
      openOffer(tx, { handoff, room }, sender, receiver, { byTransfer: true });
      handoff.offerDeliveryId = transfer.toDeliveryId;
    }
  } else if (handoff) {
    await makeOffer(tx, { handoff, room }, sender, receiver, {
      cause: { ...causedBy(from), parentId: null },
      byTransfer: true,
    });
  }
  insertTransfer(tx, transfer);
  if (handoff) saveHandoff(tx, handoff);
  else await endSendersTurn(tx, turn, transfer);
  if (choice.mode === "tiered") deferRecord(tx, transfer, input.record ?? {}, room.seq);
  return transfer;
}

/**
 * Finds the transfer that this call repeats, because the sender missed the acknowledgement or crashed and got the turn
 * again. An open offer to a different receiver is closed.
 */
async function findEarlier(
  tx: Transaction,
  room: LockedRoom,
  from: StoredDelivery,
  input: Input,
): Promise<StoredTransfer | undefined> {
  if (endedAs(from, input.attempt, "transferred")) {
    const sql = `SELECT * FROM transfers WHERE room_id = $1 AND from_delivery_id = $2 AND receiver = $3
      AND (mode <> 'clarity' OR taken_at IS NOT NULL) ORDER BY id DESC LIMIT 1`;
    const done = await tx.get<StoredTransfer>(sql, room.id, from.id, input.to);
    if (done) return done;
  }
  assertMayFinish(from, input.attempt);
  const sql = "SELECT * FROM transfers WHERE from_delivery_id = $1 AND state = 'offered'";
  const open = await tx.get<StoredTransfer>(sql, from.id);
  if (open?.receiver === input.to) return open;
  if (open) await closeOffer(tx, open, null, "The sender chose another receiver.");
  return undefined;
}

async function assertMayReceive(
  tx: Transaction,
  room: LockedRoom,
  receiver: Actor,
  from: StoredDelivery,
  served: LockedDelivery | undefined,
): Promise<void> {
  const { handle } = receiver;
  if (handle === from.agent) throw refuseField("invalid", "to", "is you. Name someone else.");
  if (!receiver.active) throw new RoomcallError("conflict", `@${handle} is deactivated.`);
  if (receiver.kind === "person") return;
  if (room.members.get(handle)?.role === "observer")
    throw refuseField("invalid", "to", `@${handle} is an observer in the room, and takes no work there.`);
  if (handle === served?.delivery.sender)
    throw refuseField("invalid", "to", `@${handle} is the one who asked. Reply to it instead.`);
  // Only an agent's request can have a turn waiting for it.
  if (served?.delivery.fromAgent && (await waitsFor(tx, { agent: handle, roomId: room.id }, from)))
    throw new RoomcallError(
      "would_deadlock",
      `@${handle} is waiting for this very request. Answer with what you have.`,
    );
}

function dueAtOf({ mode, requestedMode }: ModeChoice, receiver: Actor, input: Input, now: number): number | null {
  if (mode === "clarity") return now + (input.timeoutMs ?? (receiver.kind === "person" ? HOUR_MS : MAX_WAIT_MS));
  const checkAfterMs = input.checkAfterMs ?? (requestedMode === "adaptive" ? ADAPTIVE_CHECK_MS : undefined);
  return checkAfterMs === undefined ? null : now + checkAfterMs;
}
