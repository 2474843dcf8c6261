import { LRUCache } from "lru-cache";
import type { Actor } from "../../../shared/entities/actor.ts";
import { DEFAULT_ROOM_SETTINGS, type Member, type Role, type Room } from "../../../shared/entities/room.ts";
import { newId } from "../../../shared/ids.ts";
import { DEFAULT_ROOM_LIMITS } from "../../../shared/limits.ts";
import { type Flag, isoTime, type Reader } from "../../kernel/store/store.ts";
import { ACTOR_COLUMNS, type ActorRow, toActor } from "../identity/actors.ts";

export interface Membership {
  readonly actor: Actor;
  readonly role: Role;
  /** The agent's team has allowed other teams' work in this room (ACC-4). */
  readonly takesAnyWork: boolean;
}

/** A room and who is in it, as of one seq. */
export interface Roster {
  readonly id: string;
  seq: number;
  /** Changes, to a value never used before, whenever `details` or `members` do. */
  stamp: string;
  details: Room;
  /** Keyed by handle, and sorted by it. */
  members: ReadonlyMap<string, Membership>;
  /** A deleted room stays as an archived one with no name and no members, since other rooms' work may refer to it. */
  isDeleted: boolean;
  /** Whether all its messages are in the search index. */
  isIndexed: Flag;
}

export type RoomRow = Omit<Room, "archived" | "limits" | "settings" | "createdAt"> & {
  archived: Flag;
  limits: string;
  settings: string;
  deletedAt: number | null;
  createdAt: number;
};

export function toRoom(row: RoomRow): Room {
  return {
    id: row.id,
    kind: row.kind,
    name: row.name,
    objective: row.objective,
    owner: row.owner,
    status: row.status,
    reference: row.reference,
    visibility: row.visibility,
    team: row.team,
    archived: row.archived === 1,
    limits: { ...DEFAULT_ROOM_LIMITS, ...JSON.parse(row.limits) },
    settings: { ...DEFAULT_ROOM_SETTINGS, ...JSON.parse(row.settings) },
    createdBy: row.createdBy,
    createdAt: isoTime(row.createdAt),
  };
}

export function toMember({ actor, role }: Membership): Member {
  return { handle: actor.handle, kind: actor.kind, role };
}

// Rosters are cached because nearly every operation needs one. An entry is used only if its stamp equals the stamp in
// the store, so a change on another node, or a rollback, cannot leave a stale entry in use.
const rosters = new LRUCache<string, Pick<Roster, "stamp" | "details" | "members" | "isDeleted">>({
  maxSize: 100_000,
  sizeCalculation: ({ members }) => members.size + 2,
});

export type RoomHead = Pick<Roster, "seq" | "stamp" | "isIndexed">;

export const HEAD_COLUMNS = "seq, stamp, is_indexed";
const READ_HEAD = `SELECT ${HEAD_COLUMNS} FROM room_heads WHERE room_id = $1`;
export const LOCK_HEAD = `${READ_HEAD} FOR UPDATE`;

export async function readRoom(
  db: Reader,
  id: string,
  lock: "lock" | "no lock" = "no lock",
  lockedHead?: RoomHead,
): Promise<Roster | undefined> {
  const head = lockedHead ?? (await db.get<RoomHead>(lock === "lock" ? LOCK_HEAD : READ_HEAD, id));
  if (!head) return undefined;
  let cached = rosters.get(id);
  if (cached?.stamp !== head.stamp) {
    cached = { stamp: head.stamp, ...(await loadRoom(db, id)) };
    rosters.set(id, cached);
  }
  const { details, members, isDeleted } = cached;
  return { id, seq: head.seq, stamp: head.stamp, details, members, isDeleted, isIndexed: head.isIndexed };
}

async function loadRoom(db: Reader, id: string): Promise<Pick<Roster, "details" | "members" | "isDeleted">> {
  const room = (await db.get<RoomRow>("SELECT * FROM rooms WHERE id = $1", id)) as RoomRow;
  const memberships = await db.all<ActorRow & { role: Role; takesAnyWork: Flag }>(
    `SELECT ${ACTOR_COLUMNS}, role, takes_any_work FROM members JOIN actors ON actors.handle = members.handle
     WHERE room_id = $1 ORDER BY members.handle`,
    id,
  );
  const members = new Map<string, Membership>();
  for (const row of memberships)
    members.set(row.handle, { actor: toActor(row), role: row.role, takesAnyWork: row.takesAnyWork === 1 });
  return { details: toRoom(room), members, isDeleted: room.deletedAt !== null };
}

export function newStamp(): string {
  return newId("s");
}
