import type { Message } from "../../../shared/entities/message.ts";
import { refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { answerToCard, isSomethingNew } from "../../../shared/questions.ts";
import { attachFiles } from "../../content/files/attach.ts";
import { addMessage } from "../../content/messages/add.ts";
import { isAgentIn } from "../../content/messages/addressing.ts";
import { findMessage } from "../../content/messages/rows.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { lockRoomToWrite } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { answersFromPerson } from "../answers/waits.ts";
import { type Cause, causeOfPost, firstInChain } from "../chains/cause.ts";
import { deliver, type PlannedDelivery, requestTo } from "../deliveries/create.ts";
import { turnHooks } from "../hooks.ts";
import { interruptRequest } from "../steering/interrupt.ts";
import { addressPost } from "./address.ts";

export async function postMessage(
  tx: Transaction,
  author: Caller,
  input: Parsed<"message.post">,
): Promise<Output<"message.post">> {
  if (!input.files?.length && !/\S/.test(input.text)) throw refuseField("invalid", "text", "must not be blank");
  const room = await lockRoomToWrite(tx, author, input.roomId);
  if (input.interrupt) assertPerson(author, "interrupt an agent");
  return post(tx, room, author, input);
}

/** Posts as a member of a locked room. `knownCause` is for a caller that knows which turn an agent posts from. */
export async function post(
  tx: Transaction,
  room: LockedRoom,
  author: Caller,
  input: Omit<Parsed<"message.post">, "roomId" | "key">,
  knownCause?: Cause,
): Promise<Output<"message.post">> {
  const repliedTo = input.replyTo ? await readRepliedTo(tx, room, input.replyTo) : undefined;
  const addressing = addressPost(room, author, input, repliedTo);

  const id = newId("msg");
  const { to, unresolved } = addressing;
  const { replyTo, during, answers, answering, interrupt } = input;
  const cardAnswer = repliedTo && answerToCard(author, input, repliedTo);
  // DEL-12: the card's author gets the answer inside its turn, and no delivery.
  const card = cardAnswer && repliedTo;
  const woken = card ? to.filter((handle) => handle !== card.author) : to;
  const about = { id, to: woken, replyTo, during, answers, answering, interrupt, chainId: card?.chainId };
  const { chainId, plans } = await planDeliveries(tx, room, author, about, knownCause);
  const message = addMessage(tx, room, {
    id,
    author: author.handle,
    text: input.text,
    ...addressing,
    givenTo: input.to,
    answering: isSomethingNew(input) ? [] : answering,
    replyTo,
    chainId,
    extras: {
      ...(input.files?.length && { files: await attachFiles(tx, room, author, id, input.files) }),
      ...(input.followUp && author.kind === "person" && { followUp: true }),
    },
  });
  if (card) {
    const answer = { ...cardAnswer, by: author.handle, messageId: id, answeredAt: message.createdAt };
    await turnHooks.of(tx.node).answerCard(tx, card, answer);
  }
  if (interrupt) {
    for (const planned of plans) {
      planned.interrupts = true;
      planned.interruptedId = await interruptRequest(tx, room, author.handle, planned.agent);
    }
  }
  return { message, deliveries: await deliver(tx, room, message, plans), unresolved };
}

interface PlannedMessage
  extends Pick<Parsed<"message.post">, "replyTo" | "during" | "answers" | "answering" | "interrupt"> {
  id: string;
  to: string[];
  /** The chain of the card that it answers. */
  chainId?: string | null | undefined;
}

/** Which chain a message belongs to (LOOP-1), and what each agent that it addresses is to get. */
export async function planDeliveries(
  tx: Transaction,
  room: LockedRoom,
  author: Caller,
  message: PlannedMessage,
  knownCause?: Cause,
): Promise<{ chainId: string; plans: PlannedDelivery[] }> {
  const agents = message.to.filter((handle) => isAgentIn(room, handle));
  if (author.kind === "agent") {
    const cause = knownCause ?? (await causeOfPost(tx, author, room.id, message));
    return { chainId: cause.chainId, plans: agents.map((agent) => requestTo(agent, cause)) };
  }
  const answers = agents.length > 0 ? await answersFromPerson(tx, room, author.handle, agents, message) : [];
  const cause = firstInChain(message.chainId ?? answers[0]?.chainId ?? message.id, author);
  const plans = agents.map((agent) => answers.find((answer) => answer.agent === agent) ?? requestTo(agent, cause));
  return { chainId: cause.chainId, plans };
}

async function readRepliedTo(tx: Transaction, room: LockedRoom, id: string): Promise<Message> {
  const message = await findMessage(tx, id);
  if (message?.roomId !== room.id) throw refuseField("not_found", "replyTo", "is not a message of this room.");
  return message;
}
