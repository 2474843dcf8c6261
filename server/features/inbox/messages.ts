import type { Actor } from "../../../shared/entities/actor.ts";
import type { InboxItem } from "../../../shared/entities/inbox.ts";
import type { Message } from "../../../shared/entities/message.ts";
import { mayAnswer } from "../../../shared/questions.ts";
import { roomsMentioning } from "../../content/messages/mentions.ts";
import { readMessage, readMessages } from "../../content/messages/rows.ts";
import type { Reader } from "../../kernel/store/store.ts";
import { canWrite } from "../../workspace/rooms/access.ts";
import { type Roster, readRoom } from "../../workspace/rooms/roster.ts";
import type { QuestionMessage } from "../questions/rows.ts";

/** The questions put to the person or their team, and those whose addressees can no longer answer. */
export async function openQuestions(db: Reader, person: Actor, limit: number): Promise<InboxItem[]> {
  const open = await db.all<{ id: string }>(
    `SELECT id FROM questions WHERE state = 'open'
       AND (team = ANY($2) OR EXISTS (SELECT 1 FROM members WHERE members.room_id = questions.room_id AND handle = $1))
     ORDER BY id DESC`,
    person.handle,
    person.teams,
  );
  const items: InboxItem[] = [];
  for (const { id } of open) {
    const { roomId, author: agent, text, question, to, createdAt } = (await readMessage(db, id)) as QuestionMessage;
    const room = (await readRoom(db, roomId)) as Roster;
    const isOthers = question.team === null && !to.includes(person.handle) && to.some((other) => canWrite(room, other));
    if (isOthers || !mayAnswer(person, question, canWrite(room, person.handle))) continue;
    const place = room.members.has(person.handle)
      ? { roomId: room.id, messageId: id }
      : { roomId: null, messageId: null };
    if (items.push({ type: "question", id: `question:${id}`, createdAt, ...place, agent, text, question }) === limit)
      break;
  }
  return items;
}

/** Leaves out questions and the notices of a held chain, which are items of their own while they matter. */
export async function unreadMentions(db: Reader, person: Actor, limit: number): Promise<InboxItem[]> {
  // Sorting whole rows would read the text of every unread mention.
  const newest = await db.all<{ id: string }>(
    `SELECT messages.id FROM members
     JOIN mentions ON mentions.handle = members.handle AND mentions.room_id = members.room_id AND mentions.unread = 1
     JOIN messages ON messages.room_id = mentions.room_id AND messages.seq = mentions.seq
     WHERE members.handle = $1 AND members.room_id = ANY($3) AND (messages.kind = 'text' OR chain_id IS NULL)
       AND NOT EXISTS (SELECT 1 FROM questions WHERE questions.id = messages.id)
       AND NOT EXISTS (SELECT 1 FROM rooms WHERE rooms.id = members.room_id AND archived = 1)
     ORDER BY mentions.created_at DESC, mentions.seq DESC LIMIT $2`,
    person.handle,
    limit,
    await roomsMentioning(db, person.handle, true),
  );
  const ids = newest.map(({ id }) => id);
  const messages = new Map((await readMessages(db, ids)).map((message) => [message.id, message]));
  return ids.map((id) => {
    const message = messages.get(id) as Message;
    const { roomId, createdAt } = message;
    return { type: "mention", id: `mention:${id}`, createdAt, roomId, messageId: id, message };
  });
}
