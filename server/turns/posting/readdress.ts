import type { Actor } from "../../../shared/entities/actor.ts";
import type { Message } from "../../../shared/entities/message.ts";
import type { Names } from "../../../shared/mentions.ts";
import { type Addressing, resolveAsking, resolveNames } from "../../content/messages/addressing.ts";
import { namesIn } from "../../content/messages/names.ts";
import { findMessage, type Intent } from "../../content/messages/rows.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { askedByReply, resolvePost } from "./address.ts";

interface Readdressing extends Omit<Addressing, "to"> {
  /** Those whom the new text addresses, and who were not recipients. */
  added: string[];
  /** The recipients who were addressed by their name alone, which is now gone. */
  dropped: string[];
}

/** MEN-2: how a new text changes whom a message addresses. */
export async function readdress(
  db: Reader,
  room: LockedRoom,
  author: Actor,
  message: Message,
  text: string,
  { givenTo, isQuestion = false }: Intent,
): Promise<Readdressing> {
  const repliedTo = message.replyTo ? await findMessage(db, message.replyTo) : undefined;
  const address = (names: Names): Addressing => {
    if (message.deliveryId === null) return resolvePost(room, author, names, givenTo, repliedTo);
    const asked = askedByReply(names, { to: givenTo, question: isQuestion });
    return resolveAsking(room, author, { named: names.named, asked });
  };
  const [namesBefore, namesNow] = [namesIn(message.text), namesIn(text)];
  const { to, ...addressing } = address(namesNow);
  const namedBefore = resolveNames(room, author, namesBefore.named).to;
  const namedNow = resolveNames(room, author, namesNow.named).to;
  // A name that reached nobody when it was written, and has not been touched since, does not wake a later member.
  const addressedBefore = address(namesBefore).to;
  // A turn's reply goes to its asker without a name.
  const asker = message.deliveryId === null ? null : repliedTo?.author;
  return {
    ...addressing,
    added: to.filter((handle) => namedNow.includes(handle) && ![...addressedBefore, ...message.to].includes(handle)),
    dropped: message.to.filter(
      (handle) => namedBefore.includes(handle) && ![...namedNow, ...to, asker].includes(handle),
    ),
  };
}
