import { RoomcallError } from "../../../shared/errors.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../identity/caller.ts";
import { type LockedRoom, tryLockRoom } from "./lock.ts";
import { type Roster, readRoom } from "./roster.ts";

/** ACC-2: something that the caller may not see gets the same error as something that does not exist. */
export function notFound(what: string): RoomcallError {
  return new RoomcallError("not_found", `There is no such ${what} in the rooms that you are a member of.`);
}

export function noSuchRoom(): RoomcallError {
  return new RoomcallError("not_found", "There is no such room among those that you are a member of.");
}

export type RoomReader = Pick<Caller, "handle" | "reach">;

/** Whether the caller is a member and, if it is a model, the room is within its turn's reach (ACC-8). */
export function canRead(room: Roster, { handle, reach }: RoomReader): boolean {
  if (!room.members.has(handle)) return false;
  if (!reach || reach.roomId === room.id) return true;
  return reach.principals.every((principal) => principal.active && room.members.has(principal.handle));
}

/** The ids of all the rooms for which `canRead` is true, or of those `among` some. */
export async function readableRoomIds(db: Reader, { handle, reach }: RoomReader, among?: string[]): Promise<string[]> {
  const handles = [handle, ...(reach?.principals.map((principal) => principal.handle) ?? [])];
  const rooms = await db.all<{ roomId: string }>(
    `SELECT room_id FROM members JOIN actors USING (handle) WHERE handle = ANY($1) AND active = 1
       ${among ? "AND room_id = ANY($5)" : ""}
     GROUP BY room_id HAVING COUNT(*) = $2 OR (room_id = $3 AND MAX(CASE WHEN handle = $4 THEN 1 ELSE 0 END) = 1)`,
    handles,
    handles.length,
    reach?.roomId ?? "",
    handle,
    ...(among ? [among] : []),
  );
  return rooms.map(({ roomId }) => roomId);
}

/** `what` names the thing in the room that was asked for, for the error message. Leave it out for the room itself. */
function requireMember<Found extends Roster>(room: Found | undefined, caller: RoomReader, what?: string): Found {
  if (room && canRead(room, caller)) return room;
  throw what ? notFound(what) : noSuchRoom();
}

export async function readRoomAs(db: Reader, caller: RoomReader, roomId: string, what?: string): Promise<Roster> {
  return requireMember(await readRoom(db, roomId), caller, what);
}

export async function lockRoomAs(
  tx: Transaction,
  caller: RoomReader,
  roomId: string,
  what?: string,
): Promise<LockedRoom> {
  return requireMember(await tryLockRoom(tx, roomId), caller, what);
}

/** For what an admin may do to a room from outside it (ACC-11). */
export async function lockRoomAsAdmin(tx: Transaction, roomId: string): Promise<LockedRoom> {
  const room = await tryLockRoom(tx, roomId);
  if (room && !room.isDeleted) return room;
  throw new RoomcallError("not_found", "There is no such room. room.listAll gives their ids.");
}

/** Whether an actor can say anything in the room now. An agent is woken there only if it can. */
export function canWrite(room: Roster, handle: string): boolean {
  const membership = room.members.get(handle);
  return (
    membership !== undefined && membership.role !== "observer" && membership.actor.active && !room.details.archived
  );
}

export function assertCanWrite(room: Roster, handle: string): void {
  if (canWrite(room, handle)) return;
  if (room.details.archived) throw new RoomcallError("forbidden", "The room is archived. An owner can bring it back.");
  throw new RoomcallError("forbidden", "You are an observer in this room. An owner can make you a member.");
}

export async function lockRoomToWrite(tx: Transaction, caller: RoomReader, roomId: string): Promise<LockedRoom> {
  const room = requireMember(await tryLockRoom(tx, roomId), caller);
  assertCanWrite(room, caller.handle);
  const { reach } = caller;
  const observer = reach?.roomId !== room.id && reach?.principals.find(({ handle }) => !canWrite(room, handle));
  if (observer) throw new RoomcallError("forbidden", `@${observer.handle}, who began this work, only observes there.`);
  return room;
}

/** A direct room has no owner (ACC-5), even where 0.1.0 stored that role for the member who created it. */
export function isOwner(room: Roster, handle: string): boolean {
  const membership = room.members.get(handle);
  return membership?.role === "owner" && membership.actor.active && room.details.kind !== "direct";
}

export function ownersOf(room: Roster): string[] {
  return [...room.members.keys()].filter((handle) => isOwner(room, handle));
}

export function assertOwner(room: Roster, handle: string, action: string): void {
  if (isOwner(room, handle)) return;
  if (room.details.kind === "direct")
    throw new RoomcallError("forbidden", `The two in a direct room are equals, so neither can ${action}.`);
  const owners = ownersOf(room);
  const advice = owners.length > 0 ? ` Ask @${owners[0]}.` : "";
  throw new RoomcallError("forbidden", `Only an owner of the room can ${action}.${advice}`, { ask: owners });
}
