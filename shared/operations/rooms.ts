import { z } from "zod";
import {
  ListedRoom,
  Member,
  Role,
  Room,
  RoomKind,
  RoomLimits,
  RoomSettings,
  TaskStatus,
  Visibility,
} from "../entities/room.ts";
import { RoomState } from "../entities/room-state.ts";
import { RoomEvent } from "../events.ts";
import { handle, handles, id, label, nextCursor, paging, seq } from "../fields.ts";
import { MAX_MEMBERS, MAX_PAGE_SIZE } from "../limits.ts";
import { read, write } from "./define.ts";

const objective = z.string().max(16_000).regex(/\S/, "must not be blank");
const reference = z.string().trim().min(1).max(2000);
const epoch = z.string().max(100).optional().describe("The epoch that `after` comes from");

const choices = {
  name: label.optional(),
  owner: handle.optional().describe("Who owns the task; by default the creator"),
  visibility: Visibility.optional(),
  team: label.optional().describe("For `team` visibility; by default your first"),
  limits: RoomLimits.partial().optional(),
  settings: RoomSettings.partial().optional(),
};

export const roomOperations = {
  "room.create": write(
    "Creates a room with you as its owner. Two actors have one direct room: asking again returns it.",
    {
      kind: RoomKind,
      members: handles(MAX_MEMBERS, "members").default([]),
      objective: objective.optional(),
      reference: reference.optional(),
      ...choices,
    },
    { room: Room },
  ),
  "room.get": read(
    "Reads a room with its members and a page of its messages: the latest, or those before, after or around a seq.",
    {
      roomId: id,
      before: seq.optional(),
      after: seq.optional(),
      around: seq.optional(),
      limit: z.int().min(0).max(MAX_PAGE_SIZE).default(50),
    },
    RoomState.shape,
  ),
  "room.list": read(
    "Lists your rooms, with unread counts.",
    { kind: RoomKind.optional(), archived: z.boolean().default(false), ...paging },
    { rooms: z.array(ListedRoom), nextCursor },
  ),
  "room.browse": read("Lists the rooms that you can join.", paging, { rooms: z.array(Room), nextCursor }),
  "room.update": write(
    "Changes a room. Members set a task's status; its owners change the rest.",
    {
      roomId: id,
      objective: objective.nullable().optional(),
      reference: reference.nullable().optional(),
      status: TaskStatus.optional(),
      archived: z.boolean().optional().describe("Archiving cancels open work and makes the room read-only"),
      ...choices,
    },
    { room: Room },
    { audit: ["limits", "settings", "visibility", "archived"] },
  ),
  "room.join": write("Joins a room that is open to your team or to the workspace.", { roomId: id }, { room: Room }),
  "room.addMember": write(
    "Brings someone into a room.",
    { roomId: id, handle, role: Role.default("member") },
    { member: Member },
  ),
  "room.setRole": write(
    "Changes a member's role. Owners only.",
    { roomId: id, handle, role: Role },
    { member: Member },
    { audit: ["handle", "role"] },
  ),
  "room.removeMember": write(
    "Leaves a room or, as an owner, removes someone. An agent's work there is cancelled.",
    { roomId: id, handle },
    {},
    { audit: ["handle"] },
  ),
  "room.markRead": write(
    "Moves your read cursor forward, and marks your mentions up to there as read.",
    {
      roomId: id,
      seq,
      mentionSeqs: z.array(seq).max(MAX_PAGE_SIZE).optional().describe("Marks only these mentions as read"),
    },
    { readSeq: seq },
  ),
  "room.events": read(
    "Reads a room's events after a seq, oldest first.",
    { roomId: id, after: seq.default(0), epoch, limit: paging.limit.unwrap().default(MAX_PAGE_SIZE) },
    { events: z.array(RoomEvent), hasMore: z.boolean(), epoch: z.string() },
  ),
  "room.subscribe": read(
    "Pushes `events` for each event after `after`, or from now on.",
    { roomId: id, after: seq.optional(), epoch },
    { seq, epoch: z.string() },
    { only: "socket" },
  ),
  "room.unsubscribe": read("Ends a subscription.", { roomId: id }, {}, { only: "socket" }),
};
