import type { Reader, Value } from "../../kernel/store/store.ts";
import { type RoomReader, readableRoomIds } from "./access.ts";

/** Gives the room of each row in the whole store that may matter, or else at least `max` of them. */
export type RoomsOfRows = (max: number) => Promise<string[]>;

const FIRST_LOOK = 32;
const GROWTH = 8;

/** `sql` selects `room_id`, and takes its LIMIT from the parameter after `values`. */
export function roomsOfRows(db: Reader, sql: string, ...values: Value[]): RoomsOfRows {
  return async (max) => (await db.all<{ roomId: string }>(sql, ...values, max)).map(({ roomId }) => roomId);
}

export function eitherOf(sources: RoomsOfRows[]): RoomsOfRows {
  return async (max) => {
    let roomIds: string[] = [];
    for (const source of sources) if (roomIds.length < max) roomIds = roomIds.concat(await source(max));
    return roomIds;
  };
}

/**
 * The caller's rooms that are worth a look: at least those that every one of `sources` gives. A planner cannot know
 * whether the caller's rooms or the rows are fewer, so this reads ever more of each until one of them runs out.
 */
export async function narrowRoomIds(db: Reader, caller: RoomReader, sources: RoomsOfRows[]): Promise<string[]> {
  const sql = "SELECT COUNT(*) AS rooms FROM (SELECT 1 FROM members WHERE handle = $1 LIMIT $2) AS mine";
  for (let max = FIRST_LOOK; sources.length > 0; max *= GROWTH) {
    if ((await db.get<{ rooms: number }>(sql, caller.handle, max))?.rooms !== max) break;
    for (const source of sources) {
      const roomIds = await source(max);
      if (roomIds.length < max) return roomIds.length > 0 ? readableRoomIds(db, caller, [...new Set(roomIds)]) : [];
    }
  }
  return readableRoomIds(db, caller);
}
