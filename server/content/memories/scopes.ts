import type { Actor } from "../../../shared/entities/actor.ts";
import type { Memory, MemoryScope } from "../../../shared/entities/memory.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { announceChange, announceChangeInRoom } from "../../kernel/changes.ts";
import { lockInOrder } from "../../kernel/lock-order.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { lockTeamName, readTeamName } from "../../workspace/identity/teams.ts";
import { canRead, lockRoomToWrite, readRoomAs } from "../../workspace/rooms/access.ts";
import { lockRoom } from "../../workspace/rooms/lock.ts";
import { narrowRoomIds, type RoomsOfRows } from "../../workspace/rooms/narrow.ts";
import { newStamp, type Roster, readRoom } from "../../workspace/rooms/roster.ts";

/**
 * Identifies a set of Memories that have the same readers. Every query names the scopes that it reads, and only this
 * file decides who may read a scope (MEM-1).
 */
export type ScopeKey = `${MemoryScope}:${string}`;

const WORKSPACE: ScopeKey = "workspace:";

interface ScopeChoice {
  scope: MemoryScope;
  roomId?: string | null | undefined;
  team?: string | null | undefined;
}

export function parseScopeKey(scopeKey: ScopeKey): Pick<Memory, "scope" | "roomId" | "team"> {
  const colon = scopeKey.indexOf(":");
  const scope = scopeKey.slice(0, colon) as MemoryScope;
  const holder = scopeKey.slice(colon + 1);
  return { scope, roomId: scope === "room" ? holder : null, team: scope === "team" ? holder : null };
}

/** Resolves the scope that the caller names, and throws unless the caller may read it. */
export async function chooseScope(db: Reader, caller: Caller, { scope, roomId, team }: ScopeChoice): Promise<ScopeKey> {
  if (scope === "workspace") return WORKSPACE;
  if (scope === "private") return `private:${caller.handle}`;
  if (scope === "room") {
    if (!roomId) throw refuseField("invalid", "roomId", "is required for the scope room");
    return `room:${(await readRoomAs(db, caller, roomId)).id}`;
  }
  const name = team ? await readTeamName(db, team) : caller.teams[0];
  const scopeKey: ScopeKey = `team:${name}`;
  if (await mayRead(db, caller, scopeKey)) return scopeKey;
  const who = caller.teams.includes(name ?? "") ? "Whoever began this work is" : "You are";
  throw new RoomcallError("forbidden", `${who} not in the team ${name}, so its Memories are closed to you.`);
}

function scopesOutsideRooms(actor: Actor, teams: string[]): ScopeKey[] {
  return [`private:${actor.handle}`, ...teams.map((team): ScopeKey => `team:${team}`), WORKSPACE];
}

export async function mayRead(db: Reader, caller: Caller, scopeKey: ScopeKey): Promise<boolean> {
  const { roomId } = parseScopeKey(scopeKey);
  if (roomId === null)
    return (await scopesWithinReach(db, caller, scopesOutsideRooms(caller, caller.teams))).includes(scopeKey);
  const room = await readRoom(db, roomId);
  return room !== undefined && canRead(room, caller);
}

/**
 * ACC-8: drops the team scopes that a model may not use. It may use one that its turn would recall anyway, or one whose
 * team includes everyone who began the work.
 */
export async function scopesWithinReach(db: Reader, caller: Caller, scopeKeys: ScopeKey[]): Promise<ScopeKey[]> {
  const { reach } = caller;
  if (!reach) return scopeKeys;
  const recalled = scopesInRoom((await readRoom(db, reach.roomId)) as Roster, caller);
  return scopeKeys.filter((scopeKey) => {
    const { team } = parseScopeKey(scopeKey);
    if (team === null || recalled.includes(scopeKey)) return true;
    return reach.principals.every(({ active, teams }) => active && teams.includes(team));
  });
}

export type ScopeFilters = Omit<ScopeChoice, "scope"> & { scope?: MemoryScope | undefined };

/** The scopes that a member may recall in a room: its private scope, and those that everyone in the room may read. */
export function scopesInRoom(room: Roster, member: Actor): ScopeKey[] {
  const sharedByAll = (team: string): boolean => {
    for (const { actor } of room.members.values()) if (!actor.teams.includes(team)) return false;
    return true;
  };
  return [`room:${room.id}`, ...scopesOutsideRooms(member, member.teams.filter(sharedByAll))];
}

/**
 * The scopes that the caller may read or, given `roomId`, may recall in that room. `scope` and `team` narrow them
 * further. Rooms that `inUse` does not give may be left out.
 */
export async function readScopes(
  db: Reader,
  caller: Caller,
  { roomId, scope, team }: ScopeFilters,
  inUse: RoomsOfRows[] = [],
): Promise<ScopeKey[]> {
  let scopeKeys: ScopeKey[];
  if (roomId) {
    scopeKeys = scopesInRoom(await readRoomAs(db, caller, roomId), caller);
  } else {
    const roomIds = await narrowRoomIds(db, caller, inUse);
    scopeKeys = [...roomIds.map((id): ScopeKey => `room:${id}`), ...scopesOutsideRooms(caller, caller.teams)];
  }
  const only = team ? `team:${await readTeamName(db, team)}` : undefined;
  return (await scopesWithinReach(db, caller, scopeKeys)).filter(
    (scopeKey) => (!scope || parseScopeKey(scopeKey).scope === scope) && (!only || scopeKey === only),
  );
}

/** Tells a scope's readers that something in it has changed which no room's event tells of. */
export function announceScope(tx: Transaction, scopeKey: ScopeKey): void {
  const { scope, roomId, team } = parseScopeKey(scopeKey);
  if (roomId !== null) announceChangeInRoom(tx, "memories", roomId);
  else if (team !== null) announceChange(tx, "memories", { teams: [team] });
  else if (scope === "private") announceChange(tx, "memories", { handles: [scopeKey.slice("private:".length)] });
  else announceChange(tx, "memories", { everyone: true });
}

/**
 * Locks a scope for this transaction and gives it a new stamp, so that no node uses what it has cached of it. For a
 * room's scope the room is locked first, and `writer`, if given, must be able to write there.
 */
export async function lockScope(tx: Transaction, scopeKey: ScopeKey, writer?: Caller): Promise<void> {
  const { roomId, team } = parseScopeKey(scopeKey);
  if (team !== null && (await lockTeamName(tx, team)) !== team)
    throw new RoomcallError("conflict", `The team ${team} has just been renamed. Try again.`);
  if (roomId !== null) await (writer ? lockRoomToWrite(tx, writer, roomId) : lockRoom(tx, roomId));
  await lockInOrder(tx, "memoryScope", scopeKey);
  tx.run(
    `INSERT INTO memory_scopes (scope_key, stamp, memories, words) VALUES ($1, $2, 0, 0)
     ON CONFLICT (scope_key) DO UPDATE SET stamp = $2`,
    scopeKey,
    newStamp(),
  );
}
