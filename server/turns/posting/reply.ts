import type { Actor } from "../../../shared/entities/actor.ts";
import { newId } from "../../../shared/ids.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { attachFiles } from "../../content/files/attach.ts";
import { addMessage } from "../../content/messages/add.ts";
import {
  type Addressing,
  alsoAddress,
  isAgentIn,
  resolveAsking,
  resolveNames,
} from "../../content/messages/addressing.ts";
import { namesIn } from "../../content/messages/names.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { canWrite } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { answerRequest } from "../answers/answer.ts";
import { addWait, endAsk } from "../answers/waits.ts";
import { causedBy } from "../chains/cause.ts";
import { deliver, requestTo } from "../deliveries/create.ts";
import { replyIdOf, servedIdOf } from "../deliveries/delivery.ts";
import type { LockedDelivery } from "../deliveries/lock.ts";
import { lockDelivery } from "../deliveries/lock.ts";
import { askedByReply } from "./address.ts";

interface Route {
  room: LockedRoom;
  addressing: Addressing;
  /** Those who get a new request or, if they are people, a question. */
  asked: string[];
  /** Whether the reply answers the request that the turn serves. */
  answers: boolean;
}

type Reply = Pick<Parsed<"delivery.complete">, "text" | "files" | "question" | "to">;

/** DEL-6: where a reply goes, and what it is to each of its recipients. */
function routeReply(turn: LockedDelivery, served: LockedDelivery | undefined, agent: Actor, reply: Reply): Route {
  const { question } = reply;
  const names = namesIn(reply.text ?? "");
  const askedNames = askedByReply(names, reply);
  const asker = served?.delivery.sender;
  const askedIn = (room: LockedRoom): string[] =>
    resolveNames(room, agent, askedNames).to.filter(
      (handle) => question || (handle !== asker && isAgentIn(room, handle)),
    );

  let { room } = turn;
  let asked = askedIn(room);
  const asksAskerHere = question && canWrite(room, asker ?? "");
  // If the reply asks nobody here, post it in the request's room, and resolve its names against that room's members.
  if (served && served.room !== room && asked.length === 0 && !asksAskerHere) {
    room = served.room;
    asked = askedIn(room);
  }

  const addressing = resolveAsking(room, agent, { named: names.named, asked: askedNames }, question ? null : asker);
  const asksNobody = asked.length === 0;
  if (asksNobody) alsoAddress(addressing, room, agent, asker);
  const addressesAsker = addressing.to.includes(asker ?? "");
  if (question && asksNobody && addressesAsker) asked = [asker as string];
  const answers = !question && served !== undefined && (asksNobody || addressesAsker);
  return { room, addressing, asked, answers };
}

export async function postReply(
  tx: Transaction,
  turn: LockedDelivery,
  agent: Actor,
  reply: Reply,
): Promise<Output<"message.post">> {
  const { files } = reply;
  const text = reply.text ?? "";
  const servedId = servedIdOf(turn.delivery);
  const request = servedId === null ? undefined : await lockDelivery(tx, servedId);
  // An agent that has left the request's room cannot post its reply there.
  const served = request && canWrite(request.room, agent.handle) ? request : undefined;
  const { room, addressing, asked, answers } = routeReply(turn, served, agent, reply);

  const repliesToRequest = served?.room === room && (answers || room !== turn.room);
  const id = replyIdOf(turn.delivery);
  const message = addMessage(tx, room, {
    id,
    author: agent.handle,
    text,
    ...addressing,
    givenTo: reply.to,
    isQuestion: reply.question,
    replyTo: (repliesToRequest ? served : turn).delivery.messageId,
    chainId: turn.delivery.chainId,
    deliveryId: turn.delivery.id,
    extras: files?.length ? { files: await attachFiles(tx, room, agent, id, files) } : undefined,
  });

  const cause = causedBy(turn.delivery);
  const plans =
    served && answers ? await answerRequest(tx, served.delivery, { room, message, from: turn.delivery }) : [];
  // End the asker's wait inside its turn, or that turn would block the one that brings it this question.
  if (served?.delivery.fromAgent && asked.includes(served.delivery.sender ?? "")) {
    await endAsk(tx, served.delivery.id, "timed_out");
  }
  for (const handle of asked) {
    if (isAgentIn(room, handle)) plans.push(requestTo(handle, cause));
    else if (canWrite(room, handle)) addWait(tx, { ...cause, id: newId("wait"), awaited: handle, message });
  }
  return { message, deliveries: await deliver(tx, room, message, plans), unresolved: addressing.unresolved };
}
