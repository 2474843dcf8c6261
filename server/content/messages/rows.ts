import type { Message } from "../../../shared/entities/message.ts";
import { readTexts } from "../../kernel/store/paging.ts";
import { isoTime, type Reader } from "../../kernel/store/store.ts";
import type { Extras } from "./extras.ts";

export interface MessageRow
  extends Omit<Message, "mentions" | "to" | "createdAt" | "editedAt" | "deletedAt" | keyof Extras> {
  /** Handles, with a space between them. */
  mentions: string;
  recipients: string;
  extras: string | null;
  createdAt: number;
  editedAt: number | null;
  deletedAt: number | null;
}

function split(handles: string): string[] {
  return handles === "" ? [] : handles.split(" ");
}

export function toMessage(row: MessageRow): Message {
  return {
    id: row.id,
    roomId: row.roomId,
    seq: row.seq,
    kind: row.kind,
    author: row.author,
    text: row.text,
    mentions: split(row.mentions).map((handle) => ({ handle })),
    to: split(row.recipients),
    replyTo: row.replyTo,
    chainId: row.chainId,
    deliveryId: row.deliveryId,
    createdAt: isoTime(row.createdAt),
    editedAt: isoTime(row.editedAt),
    deletedAt: isoTime(row.deletedAt),
    ...(row.extras ? (JSON.parse(row.extras) as Extras) : undefined),
  };
}

export async function findMessage(db: Reader, id: string): Promise<Message | undefined> {
  const row = await db.get<MessageRow>("SELECT * FROM messages WHERE id = $1", id);
  return row && toMessage(row);
}

/** For a message that a stored row refers to, and which therefore exists, if only as a tombstone. */
export function readMessage(db: Reader, id: string): Promise<Message> {
  return findMessage(db, id) as Promise<Message>;
}

/** What a message was sent with besides its text, which no edit changes. */
export interface Intent {
  /** The `to` of its post or reply. */
  givenTo?: string[] | undefined;
  /** The only questions that it may answer (DEL-12). */
  answering?: string[] | undefined;
  /** The `question` of its reply. */
  isQuestion?: boolean | undefined;
}

export async function readIntent(db: Reader, id: string): Promise<Intent> {
  const sql = "SELECT given_to, answering, is_question FROM messages WHERE id = $1";
  const row = await db.get<{ givenTo: string | null; answering: string | null; isQuestion: number | null }>(sql, id);
  const list = (words?: string | null): string[] | undefined => (typeof words === "string" ? split(words) : undefined);
  return { givenTo: list(row?.givenTo), answering: list(row?.answering), isQuestion: row?.isQuestion === 1 };
}

export async function readMessages(db: Reader, ids: string[]): Promise<Message[]> {
  return (await db.all<MessageRow>("SELECT * FROM messages WHERE id = ANY($1)", ids)).map(toMessage);
}

interface MessagePage {
  messages: Message[];
  hasMore: boolean;
}

async function readPage(db: Reader, from: string, roomId: string, seq: number, max: number): Promise<MessagePage> {
  const { rows, hasMore } = await readTexts<MessageRow>(db, from, [roomId, seq], max);
  return { messages: rows.map(toMessage), hasMore };
}

/** Up to a page, newest first. */
export function messagesBefore(db: Reader, roomId: string, seq: number, max: number): Promise<MessagePage> {
  return readPage(db, "FROM messages WHERE room_id = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3", roomId, seq, max);
}

/** Up to a page, oldest first. */
export function messagesAfter(db: Reader, roomId: string, seq: number, max: number): Promise<MessagePage> {
  return readPage(db, "FROM messages WHERE room_id = $1 AND seq > $2 ORDER BY seq LIMIT $3", roomId, seq, max);
}
