import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { cursorAfter, LAST_ID, NEWEST, readCursor, readTexts } from "../../kernel/store/paging.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { moveReadCursor } from "../../workspace/rooms/memberships.ts";
import { narrowRoomIds, roomsOfRows } from "../../workspace/rooms/narrow.ts";
import { type MessageRow, toMessage } from "./rows.ts";

/** The caller's rooms, less some in which it has no mention, or no unread one. */
export function roomsMentioning(db: Reader, handle: string, unread: boolean): Promise<string[]> {
  const sql = `SELECT room_id FROM mentions WHERE handle = $1 ${unread ? "AND unread = 1" : ""} LIMIT $2`;
  return narrowRoomIds(db, { handle }, [roomsOfRows(db, sql, handle)]);
}

export async function listMentions(
  db: Reader,
  caller: Caller,
  input: Parsed<"mention.list">,
): Promise<Output<"mention.list">> {
  const before = readCursor(input.cursor, NEWEST, LAST_ID, NEWEST);
  const roomIds = input.roomId ? [input.roomId] : await roomsMentioning(db, caller.handle, input.unread);
  const page = await readTexts<MessageRow & { mentionedAt: number; unread: number }>(
    db,
    `FROM (
       SELECT mentions.room_id, seq, created_at AS mentioned_at, unread FROM members
       JOIN mentions ON mentions.handle = members.handle AND mentions.room_id = members.room_id
         ${input.unread ? "AND unread = 1" : ""}
       WHERE members.handle = $1 AND members.room_id = ANY($2) AND (created_at, mentions.room_id, seq) < ($3, $4, $5)
       ORDER BY created_at DESC, mentions.room_id DESC, seq DESC LIMIT $6) AS page
     JOIN messages ON messages.room_id = page.room_id AND messages.seq = page.seq
     ORDER BY mentioned_at DESC, page.room_id DESC, page.seq DESC`,
    [caller.handle, roomIds, ...before],
    input.limit,
  );
  return {
    mentions: page.rows.map((row) => ({ message: toMessage(row), read: !row.unread })),
    nextCursor: cursorAfter(page, (row) => [row.mentionedAt, row.roomId, row.seq]),
  };
}

/** Each mention is read by itself, since a reader can jump past one, and an edit can add one behind the cursor. */
export async function markRead(
  tx: Transaction,
  caller: Caller,
  { roomId, seq, mentionSeqs }: Parsed<"room.markRead">,
): Promise<Output<"room.markRead">> {
  // The member's row is locked first, so two of these calls cannot take the mentions in different orders.
  const readSeq = await moveReadCursor(tx, caller, roomId, seq);
  if (mentionSeqs?.length !== 0) {
    tx.run(
      `UPDATE mentions SET unread = 0
       WHERE handle = $1 AND room_id = $2 AND unread = 1 AND ${mentionSeqs ? "seq = ANY($3)" : "seq <= $3"}`,
      caller.handle,
      roomId,
      mentionSeqs ?? seq,
    );
  }
  return { readSeq };
}
