import type { ListedRoom } from "../../../shared/entities/room.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { readCursor, toPage } from "../../kernel/store/paging.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { visibleDetails } from "../../workspace/identity/caller.ts";
import { readableRoomIds } from "../../workspace/rooms/access.ts";
import { type RoomRow, toRoom } from "../../workspace/rooms/roster.ts";

type Row = RoomRow &
  Pick<ListedRoom, "role" | "seq" | "readSeq" | "unread" | "unreadMentions"> & { pair: string | null };

export async function listRooms(db: Reader, caller: Caller, input: Parsed<"room.list">): Promise<Output<"room.list">> {
  const [after] = readCursor(input.cursor, "");
  const found = await db.all<Row>(
    `SELECT rooms.*, role, read_seq, room_heads.seq,
       (SELECT COUNT(*) FROM (
          SELECT 1 FROM messages WHERE messages.room_id = rooms.id AND messages.seq > read_seq
            AND COALESCE(author, '') <> $1 AND deleted_at IS NULL LIMIT 100) AS capped) AS unread,
       (SELECT COUNT(*) FROM mentions
        WHERE mentions.handle = $1 AND mentions.room_id = rooms.id AND mentions.unread = 1) AS unread_mentions
     FROM members JOIN rooms ON rooms.id = members.room_id JOIN room_heads ON room_heads.room_id = rooms.id
     WHERE members.handle = $1 AND members.room_id > $2 AND archived = $3 AND kind = ANY($4)
       ${caller.reach ? "AND members.room_id = ANY($6)" : ""}
     ORDER BY members.room_id LIMIT $5`,
    caller.handle,
    after,
    input.archived,
    input.kind ? [input.kind] : ["direct", "group", "task"],
    input.limit + 1,
    ...(caller.reach ? [await readableRoomIds(db, caller)] : []),
  );
  const { rows, nextCursor } = toPage(found, input.limit, (row) => [row.id]);
  const rooms = rows.map((row) => {
    const { role, seq, readSeq, unread, unreadMentions } = row;
    const peer = row.pair?.split(" ").find((handle) => handle !== caller.handle) ?? null;
    return { ...visibleDetails(caller, toRoom(row)), role, peer, seq, readSeq, unread, unreadMentions };
  });
  return { rooms, nextCursor };
}

export async function browseRooms(
  db: Reader,
  caller: Caller,
  input: Parsed<"room.browse">,
): Promise<Output<"room.browse">> {
  const [after] = readCursor(input.cursor, "");
  const found = await db.all<RoomRow>(
    `SELECT * FROM rooms WHERE id > $1 AND archived = 0 AND (visibility = 'workspace' OR team = ANY($2))
       AND NOT EXISTS (SELECT 1 FROM members WHERE room_id = rooms.id AND handle = $3)
     ORDER BY id LIMIT $4`,
    after,
    caller.teams,
    caller.handle,
    input.limit + 1,
  );
  const { rows, nextCursor } = toPage(found, input.limit, (row) => [row.id]);
  return { rooms: rows.map(toRoom), nextCursor };
}
