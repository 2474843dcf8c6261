import type { Actor } from "../../shared/entities/actor.ts";
import type { Memory, MemoryScope } from "../../shared/entities/memory.ts";
import { RoomcallError } from "../../shared/errors.ts";
import { clearWay } from "../core/lock-order.ts";
import type { Transaction } from "../core/transaction.ts";
import { readTeamName } from "../identity/teams.ts";
import { lockRoomToWrite, readRoomAs } from "../rooms/access.ts";
import { lockRoom } from "../rooms/lock.ts";
import { newStamp, type Roster, readRoom } from "../rooms/roster.ts";
import type { Reader } from "../store/store.ts";

/**
 * The Memories that have the same readers. Every query names the shelves that it reads, and this file alone says
 * whose those are (MEM-1).
 */
export type Shelf = `${MemoryScope}:${string}`;

const WORKSPACE: Shelf = "workspace:";

interface Place {
  scope: MemoryScope;
  roomId?: string | null | undefined;
  team?: string | null | undefined;
}

export function placeOf(shelf: Shelf): Pick<Memory, "scope" | "roomId" | "team"> {
  const colon = shelf.indexOf(":");
  const scope = shelf.slice(0, colon) as MemoryScope;
  const holder = shelf.slice(colon + 1);
  return { scope, roomId: scope === "room" ? holder : null, team: scope === "team" ? holder : null };
}

/** The shelf that the caller means, which it may read. */
export async function chooseShelf(db: Reader, caller: Actor, { scope, roomId, team }: Place): Promise<Shelf> {
  if (scope === "workspace") return WORKSPACE;
  if (scope === "private") return `private:${caller.handle}`;
  if (scope === "room") {
    if (!roomId) throw new RoomcallError("invalid", "roomId: is required for the scope room");
    return `room:${(await readRoomAs(db, caller.handle, roomId)).id}`;
  }
  const name = team ? await readTeamName(db, team) : caller.teams[0];
  if (name !== undefined && caller.teams.includes(name)) return `team:${name}`;
  throw new RoomcallError("forbidden", `You are not in the team ${name}, so its Memories are closed to you.`);
}

function shelvesOutsideRooms(actor: Actor, teams: string[]): Shelf[] {
  return [`private:${actor.handle}`, ...teams.map((team): Shelf => `team:${team}`), WORKSPACE];
}

export async function mayRead(db: Reader, caller: Actor, shelf: Shelf): Promise<boolean> {
  const { roomId } = placeOf(shelf);
  if (roomId === null) return shelvesOutsideRooms(caller, caller.teams).includes(shelf);
  return (await readRoom(db, roomId))?.members.has(caller.handle) === true;
}

/** What a member may recall in a room: its own, and what everyone there may read. */
export function shelvesInRoom(room: Roster, member: Actor): Shelf[] {
  const sharedByAll = (team: string): boolean => {
    for (const { actor } of room.members.values()) if (!actor.teams.includes(team)) return false;
    return true;
  };
  return [`room:${room.id}`, ...shelvesOutsideRooms(member, member.teams.filter(sharedByAll))];
}

/** All that the caller may read, or may recall in one room, narrowed to a scope or a team. */
export async function readShelves(
  db: Reader,
  caller: Actor,
  { roomId, scope, team }: Omit<Place, "scope"> & { scope?: MemoryScope | undefined },
): Promise<Shelf[]> {
  let shelves: Shelf[];
  if (roomId) {
    shelves = shelvesInRoom(await readRoomAs(db, caller.handle, roomId), caller);
  } else {
    const rooms = await db.all<{ roomId: string }>("SELECT room_id FROM members WHERE handle = $1", caller.handle);
    shelves = [...rooms.map((room): Shelf => `room:${room.roomId}`), ...shelvesOutsideRooms(caller, caller.teams)];
  }
  const only = team ? `team:${await readTeamName(db, team)}` : undefined;
  return shelves.filter((shelf) => (!scope || placeOf(shelf).scope === scope) && (!only || shelf === only));
}

/**
 * Lets this transaction alone change the shelf, and gives it a new stamp, which retires whatever any node has
 * cached of it. Its room is locked first; a `writer` must be able to write there.
 */
export async function lockShelf(tx: Transaction, shelf: Shelf, writer?: Actor): Promise<void> {
  const { roomId } = placeOf(shelf);
  if (roomId !== null) await (writer ? lockRoomToWrite(tx, writer.handle, roomId) : lockRoom(tx, roomId));
  await clearWay(tx, "shelf", shelf);
  tx.run(
    `INSERT INTO shelves (shelf, stamp, memories, words) VALUES ($1, $2, 0, 0)
     ON CONFLICT (shelf) DO UPDATE SET stamp = $2`,
    shelf,
    newStamp(),
  );
}
