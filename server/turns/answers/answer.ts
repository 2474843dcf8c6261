import type { RequestOutcome } from "../../../shared/entities/delivery.ts";
import type { Message } from "../../../shared/entities/message.ts";
import { addNotice } from "../../content/messages/add.ts";
import { readMessage } from "../../content/messages/rows.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { canWrite } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { isStopped } from "../chains/chains.ts";
import { deliver, type PlannedDelivery } from "../deliveries/create.ts";
import type { StoredDelivery } from "../deliveries/delivery.ts";
import { isOpen } from "../deliveries/delivery.ts";
import type { LockedDelivery } from "../deliveries/lock.ts";
import { lockDelivery } from "../deliveries/lock.ts";
import { saveWithoutEvent } from "../deliveries/save.ts";
import { endAsk, endWait, type Wait } from "./waits.ts";

interface Answer {
  room: LockedRoom;
  message: Message;
  /** The delivery whose end gave the answer. */
  from: StoredDelivery;
  outcome?: RequestOutcome;
}

/** Records a message as the answer to a request. Returns the delivery for its asker, unless that waits inside its turn. */
export async function answerRequest(
  tx: Transaction,
  request: StoredDelivery,
  answer: Answer,
): Promise<PlannedDelivery[]> {
  if (!request.fromAgent || request.externalAnswer?.state === "given" || answer.from.externalAnswer?.state === "given")
    return [];
  if (request.externalAnswer?.state === "unwanted") return [];
  const asker = request.sender as string;
  request.answered = true;
  saveWithoutEvent(tx, request);
  // DEL-7: an asker that still waits inside its turn gets the answer there, and no delivery.
  if (!canWrite(answer.room, asker) || (await endAsk(tx, request.id, answer.outcome ?? "answered", answer.message))) {
    endWait(tx, request.id);
    return [];
  }
  const { parentId, depth } = request;
  const { chainId, id: causeId } = answer.from;
  return [
    {
      agent: asker,
      kind: "answer",
      chainId,
      causeId,
      parentId,
      depth: depth - 1,
      waitId: request.id,
      outcome: answer.outcome,
    },
  ];
}

/** DEL-8: tells the agent that asked when its request has ended unanswered, with no work for it still open. */
export async function settleRequest(
  tx: Transaction,
  requestId: string | null,
  outcome: RequestOutcome,
  lastTurn?: StoredDelivery,
): Promise<void> {
  if (requestId === null) return;
  const locked = await lockDelivery(tx, requestId);
  const request = locked.delivery;
  if (!request.fromAgent || request.answered || isOpen(request)) return;
  if (request.externalAnswer?.state === "expected" && outcome === "processed") return;
  const pending = await tx.get(
    `SELECT 1 FROM waits WHERE parent_id = $1
     UNION ALL SELECT 1 FROM deliveries WHERE parent_id = $1 AND ended_at IS NULL
       AND (kind = 'answer' OR transfer_id IS NOT NULL) LIMIT 1`,
    request.id,
  );
  if (!pending) await tellNoAnswer(tx, locked, outcome, lastTurn);
}

export async function tellNoAnswer(
  tx: Transaction,
  { room, delivery: request }: LockedDelivery,
  outcome: RequestOutcome,
  lastTurn: StoredDelivery = request,
): Promise<void> {
  if (!canWrite(room, request.sender as string) || (await isStopped(tx, request.chainId))) {
    endWait(tx, request.id);
    return;
  }
  if (request.externalAnswer?.messageId) {
    const message = await readMessage(tx, request.externalAnswer.messageId);
    const plans = await answerRequest(tx, request, { room, message, from: lastTurn });
    return void (await deliver(tx, room, message, plans));
  }
  const about = { chainId: lastTurn.chainId, replyTo: request.messageId, to: [request.sender as string] };
  const message = addNotice(tx, room, describeOutcome(request, outcome, lastTurn), about);
  await deliver(tx, room, message, await answerRequest(tx, request, { room, message, from: lastTurn, outcome }));
}

/**
 * DEL-8: an agent whose question was put to someone who can no longer answer gets a notice as its answer, so that it
 * can ask another or reply to its own asker. Like a person's answer, one notice ends all that was asked for a request.
 */
export async function tellPersonLeft(tx: Transaction, room: LockedRoom, waits: Wait[]): Promise<void> {
  const told = new Set<string>();
  for (const { asker, awaited, messageId, chainId, causeId, parentId, depth } of waits) {
    const request = [asker, chainId, parentId].join(" ");
    if (told.has(request) || !canWrite(room, asker) || (await isStopped(tx, chainId))) continue;
    told.add(request);
    const text = `The question from @${asker} to @${awaited} gets no answer: @${awaited} no longer takes part here.`;
    const message = addNotice(tx, room, text, { chainId, replyTo: messageId, to: [asker] });
    const cause = { chainId, causeId, parentId, depth: depth - 1 };
    await deliver(tx, room, message, [{ ...cause, agent: asker, kind: "answer", outcome: "cancelled" }]);
  }
}

function describeOutcome(request: StoredDelivery, outcome: RequestOutcome, lastTurn: StoredDelivery): string {
  const subject = `The request from @${request.sender} to @${request.agent}`;
  if (outcome === "processed") return `${subject} was finished without a reply.`;
  if (lastTurn.consent?.state === "refused") return `${subject} was refused by @${lastTurn.agent}'s team.`;
  if (outcome === "cancelled") return `${subject} was cancelled.`;
  // An error from a turn in another room is not for this one's members.
  const error = lastTurn.roomId === request.roomId ? lastTurn.status.lastAttempt?.error : undefined;
  return error ? `${subject} failed: ${error}` : `${subject} failed.`;
}
