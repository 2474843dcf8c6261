import { DEFAULT_ROOM_SETTINGS, type Room, type RoomLimits } from "../../../shared/entities/room.ts";
import { refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { DEFAULT_ROOM_LIMITS } from "../../../shared/limits.ts";
import type { Parsed } from "../../../shared/operations/index.ts";
import { announceChange } from "../../kernel/changes.ts";
import { isoTime, type Value } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { appendEvent } from "../events/append.ts";
import type { Caller } from "../identity/caller.ts";
import { assertPerson } from "../identity/rights.ts";
import { chooseTeam } from "../identity/teams.ts";
import type { LockedRoom } from "./lock.ts";
import { lockedRooms } from "./lock.ts";
import { newStamp } from "./roster.ts";

export type RoomChanges = Omit<Parsed<"room.update">, "roomId" | "key">;

export function blankRoom(kind: Room["kind"], name: string, creator: string, now: number): Room {
  return {
    id: newId("room"),
    kind,
    name,
    objective: null,
    owner: kind === "task" ? creator : null,
    status: kind === "task" ? "open" : null,
    reference: null,
    visibility: "private",
    team: null,
    archived: false,
    limits: DEFAULT_ROOM_LIMITS,
    settings: DEFAULT_ROOM_SETTINGS,
    createdBy: creator,
    createdAt: isoTime(now),
  };
}

/** Returns the room with these changes applied, or throws if the caller may not make them. Nothing is stored. */
export async function withRoomChanges(
  tx: Transaction,
  caller: Caller,
  room: Room,
  changes: RoomChanges,
): Promise<Room> {
  const { limits, settings, team, ...plain } = changes;
  const next = {
    ...room,
    ...plain,
    limits: { ...room.limits, ...limits },
    settings: { ...room.settings, ...settings },
  } as Room;
  if (JSON.stringify(next.settings) !== JSON.stringify(room.settings)) assertPerson(caller, "change a room's settings");
  for (const name of Object.keys(limits ?? {}) as (keyof RoomLimits)[]) {
    // LOOP-4: an agent may lower a limit, but not raise it.
    if ((next.limits[name] ?? Infinity) > (room.limits[name] ?? Infinity))
      assertPerson(caller, `raise ${name} above ${room.limits[name]}`);
  }
  if (room.kind !== "task" && (plain.status ?? plain.owner) !== undefined) {
    throw refuseField("invalid", plain.status ? "status" : "owner", "is only for a task room.");
  }
  if (room.kind === "direct" && next.visibility !== "private") {
    throw refuseField("invalid", "visibility", "a direct room is always private.");
  }
  if (room.kind === "direct" && (next.settings.retentionDays ?? Infinity) < (room.settings.retentionDays ?? Infinity)) {
    const message = "The two in a direct room are equals, so neither can have the other's messages erased.";
    throw refuseField("forbidden", "settings.retentionDays", message);
  }
  if (next.visibility !== "team") next.team = null;
  else if (team !== undefined || room.team === null) next.team = await chooseTeam(tx, caller, team);
  return next;
}

function changeableValues(room: Room): Value[] {
  const { name, objective, owner, status, reference, visibility, team, archived, limits, settings } = room;
  return [
    name,
    objective,
    owner,
    status,
    reference,
    visibility,
    team,
    archived,
    JSON.stringify(limits),
    JSON.stringify(settings),
  ];
}

/** Members follow a room by its events. This is for those who only see it listed, as a room to join or under Manage. */
function announceListing(tx: Transaction, { visibility, team }: Room): void {
  announceChange(tx, "rooms", { everyone: visibility === "workspace", admins: true, teams: team ? [team] : [] });
}

/** Stores a room that has no members yet. `pair` is unique, which keeps two actors from having two direct rooms. */
export function insertRoom(tx: Transaction, details: Room, pair: string | null = null): LockedRoom {
  const room: LockedRoom = {
    id: details.id,
    seq: 0,
    stamp: newStamp(),
    details,
    members: new Map(),
    isDeleted: false,
    isIndexed: 1,
    events: [],
  };
  tx.run(
    `INSERT INTO rooms (name, objective, owner, status, reference, visibility, team, archived, limits, settings,
       id, kind, pair, created_by, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
    ...changeableValues(details),
    room.id,
    details.kind,
    pair,
    details.createdBy,
    tx.now,
  );
  tx.run("INSERT INTO room_heads (room_id, seq, stamp) VALUES ($1, 0, $2)", room.id, room.stamp);
  announceListing(tx, details);
  lockedRooms(tx).set(room.id, room);
  appendEvent(room, { type: "room.created", room: details });
  return room;
}

export function saveDetails(tx: Transaction, room: LockedRoom, details: Room): void {
  tx.run(
    `UPDATE rooms SET name = $1, objective = $2, owner = $3, status = $4, reference = $5, visibility = $6, team = $7,
       archived = $8, limits = $9, settings = $10 WHERE id = $11`,
    ...changeableValues(details),
    room.id,
  );
  announceListing(tx, room.details);
  announceListing(tx, details);
  // A client need not follow the events of an archived room.
  if (room.details.archived || details.archived) announceChange(tx, "archive", { handles: [...room.members.keys()] });
  room.details = details;
  room.stamp = newStamp();
  appendEvent(room, { type: "room.updated", room: details });
}

/** Empties the row of a room that has lost its members. Clearing `pair` lets the two of a direct room start a new one. */
export function saveRoomTombstone(tx: Transaction, room: LockedRoom): void {
  const { id, kind, createdBy, createdAt, limits } = room.details;
  const { handoffsMayLeave } = room.details.settings;
  const blank = blankRoom(kind, "", createdBy, Date.parse(createdAt));
  // Its handoffs outlast it, and so must the rule on who may be given them.
  const settings = { ...blank.settings, handoffsMayLeave };
  saveDetails(tx, room, { ...blank, id, limits, settings, owner: null, archived: true });
  tx.run("UPDATE rooms SET pair = NULL, deleted_at = $2 WHERE id = $1", id, tx.now);
  room.isDeleted = true;
}
