import type { AttemptOutcome } from "./entities/delivery.ts";
import type { Draft } from "./entities/message.ts";
import type { Turn } from "./entities/turn.ts";
import type { ErrorBody } from "./errors.ts";
import type { RoomEvent } from "./events.ts";

/** What a `changed` push can be about. `actors` includes teams, and `archive` is the person's archived rooms. */
export type ChangedSubject =
  | "actors"
  | "allowances"
  | "archive"
  | "audit"
  | "automations"
  | "credentials"
  | "invitations"
  | "memories"
  | "notifications"
  | "rooms";

/** Everything that the server sends down a socket unasked, by Socket.IO event name. */
export interface Pushes {
  /** The next events of a subscribed room, in order and with no gap. */
  events: { roomId: string; events: RoomEvent[] };
  /** A subscription ended on the server's side: the actor left the room, or its cursor is too old. */
  unsubscribed: { roomId: string; error: ErrorBody };
  /** A piece of an agent's reply in a subscribed room. */
  draft: Draft;
  /** A member of a subscribed room is writing, or has stopped. A mark that is not repeated lapses in a few seconds. */
  typing: { roomId: string; handle: string; typing: boolean };
  /** An agent of a subscribed room takes no turn before `until`, as in a provider's outage. Null lifts that early. */
  postponement: { roomId: string; handle: string; until: string | null };
  /** Work for an agent that listens. */
  turn: Turn;
  /** An attempt ended without its worker ending it, so the worker should stop. */
  cancel: { deliveryId: string; attempt: number; outcome: AttemptOutcome };
  /** The actor was added to a room or removed from it. */
  membership: { roomId: string; change: "added" | "removed" };
  /** A handoff of a subscribed room, or one that the actor owns or is offered, has changed. */
  handoff: { handoffId: string; roomId: string | null };
  /** Something now waits for this person that no room's events tell them of. */
  inbox: Record<string, never>;
  /** Something that the actor can read has changed, and has no event. It says only what to read again. */
  changed: { subject: ChangedSubject; roomId?: string };
  /** This person's read cursor has moved, perhaps in another tab or on another device. */
  read: { roomId: string; seq: number };
  /** Why the server is about to close the connection, or ignored a call that had no ack callback. */
  refused: { operation?: string; error: ErrorBody };
}

export type PushName = keyof Pushes;
export type Push = { [Name in PushName]: { name: Name; payload: Pushes[Name] } }[PushName];
