import type { Message } from "../../../shared/entities/message.ts";
import { newId } from "../../../shared/ids.ts";
import { isoTime } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { appendEvent, nextSeq } from "../../workspace/events/append.ts";
import { type LockedRoom, setIndexed } from "../../workspace/rooms/lock.ts";
import { type Extras, keptNames, storedExtras } from "./extras.ts";
import type { Intent } from "./rows.ts";

interface NewMessage extends Pick<Message, "id" | "author" | "text" | "chainId">, Intent {
  mentioned?: string[];
  to?: string[];
  missed?: string[];
  replyTo?: string | null | undefined;
  deliveryId?: string;
  extras?: Extras | undefined;
}

/**
 * Stores a message and adds it to the inboxes of the people it addresses. The caller creates any deliveries for agents.
 */
export function addMessage(tx: Transaction, room: LockedRoom, fields: NewMessage): Message {
  const { mentioned = [], to = [], missed = [] } = fields;
  const message: Message = {
    id: fields.id,
    roomId: room.id,
    seq: nextSeq(room),
    kind: fields.author === null && !fields.extras?.source ? "notice" : "text",
    author: fields.author,
    text: fields.text,
    mentions: mentioned.map((handle) => ({ handle })),
    to,
    replyTo: fields.replyTo ?? null,
    chainId: fields.chainId,
    deliveryId: fields.deliveryId ?? null,
    createdAt: isoTime(tx.now),
    editedAt: null,
    deletedAt: null,
    ...fields.extras,
    ...keptNames(missed),
  };
  tx.run(
    `INSERT INTO messages (id, room_id, seq, kind, author, mentions, recipients, reply_to, chain_id, delivery_id,
       created_at, text, extras, given_to, answering, is_question)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`,
    message.id,
    room.id,
    message.seq,
    message.kind,
    message.author,
    mentioned.join(" "),
    to.join(" "),
    message.replyTo,
    message.chainId,
    message.deliveryId,
    tx.now,
    message.text,
    storedExtras(message),
    fields.givenTo?.join(" ") ?? null,
    fields.answering?.join(" ") ?? null,
    fields.isQuestion ? 1 : null,
  );
  appendEvent(room, { type: "message.posted", message });
  setIndexed(tx, room, 0);
  addToInboxes(tx, room, message, to);
  return message;
}

/** Adds a message from the server. Names in its text are not resolved, so it wakes nobody (MEN-5). */
export function addNotice(
  tx: Transaction,
  room: LockedRoom,
  text: string,
  about: Partial<Pick<NewMessage, "chainId" | "replyTo" | "to" | "extras">> = {},
): Message {
  return addMessage(tx, room, { id: newId("msg"), author: null, text, chainId: null, ...about });
}

export function addToInboxes(tx: Transaction, room: LockedRoom, message: Message, handles: string[]): void {
  for (const handle of handles) {
    if (room.members.get(handle)?.actor.kind !== "person") continue;
    const sql = "INSERT INTO mentions (handle, room_id, seq, created_at, unread) VALUES ($1, $2, $3, $4, 1)";
    tx.run(sql, handle, room.id, message.seq, tx.now);
  }
}
