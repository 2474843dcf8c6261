import type { Actor } from "../../../shared/entities/actor.ts";
import type { Role } from "../../../shared/entities/room.ts";
import { refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { MAX_MEMBERS } from "../../../shared/limits.ts";
import { announceChange } from "../../kernel/changes.ts";
import { lockIfFree, takeWait } from "../../kernel/lock-order.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { appendEvent } from "../events/append.ts";
import { overseersOf, readActor } from "../identity/actors.ts";
import type { Caller } from "../identity/caller.ts";
import { readRoomAs } from "./access.ts";
import type { LockedRoom } from "./lock.ts";
import { type Membership, newStamp, toMember } from "./roster.ts";

// The map in a roster is shared with other transactions, so a change makes a copy.
function changeMembers(room: LockedRoom, change: (members: Map<string, Membership>) => void): void {
  const members = new Map(room.members);
  change(members);
  room.members = members;
  room.stamp = newStamp();
}

function pushMembershipChange(tx: Transaction, handle: string, roomId: string, change: "added" | "removed"): void {
  tx.announce({ type: "pushToActor", handle, push: { name: "membership", payload: { roomId, change } } });
}

/**
 * Reads an actor who is about to join a room, under a shared lock. A concurrent update of the actor therefore waits,
 * and then invalidates this room's roster along with the others.
 */
export async function lockJoiningActor(tx: Transaction, handle: string): Promise<Actor> {
  const locking = takeWait(tx, "actor")
    ? tx.lock("SELECT 1 FROM actors WHERE handle = $1 FOR SHARE", handle)
    : lockIfFree(tx, "actor", handle);
  // Sent together, the two queries share one round trip.
  const [, actor] = await Promise.all([locking, readActor(tx, handle)]);
  return actor;
}

export function addMembers(tx: Transaction, room: LockedRoom, newcomers: { actor: Actor; role: Role }[]): void {
  if (room.members.size + newcomers.length > MAX_MEMBERS) {
    throw refuseField("too_large", "members", `is over the limit of ${MAX_MEMBERS} members a room`);
  }
  changeMembers(room, (members) => {
    for (const { actor, role } of newcomers) {
      const membership = { actor, role, takesAnyWork: false };
      members.set(actor.handle, membership);
      appendEvent(room, { type: "member.added", member: toMember(membership) });
      const sql = "INSERT INTO members (room_id, handle, role, takes_any_work, read_seq) VALUES ($1, $2, $3, 0, $4)";
      tx.run(sql, room.id, actor.handle, role, room.seq);
      pushMembershipChange(tx, actor.handle, room.id, "added");
    }
  });
}

export function updateMembership(tx: Transaction, room: LockedRoom, membership: Membership): void {
  tx.run(
    "UPDATE members SET role = $3 WHERE room_id = $1 AND handle = $2",
    room.id,
    membership.actor.handle,
    membership.role,
  );
  changeMembers(room, (members) => members.set(membership.actor.handle, membership));
  appendEvent(room, { type: "member.updated", member: toMember(membership) });
}

/** Allows an agent to take any member's work in the room (ACC-4). Passing null withdraws that. */
export function setAllowance(
  tx: Transaction,
  room: LockedRoom,
  membership: Membership,
  given: { by: string; sender: string | null } | null,
): void {
  const takesAnyWork = given !== null;
  if (membership.takesAnyWork === takesAnyWork) return;
  tx.run(
    `UPDATE members SET takes_any_work = $3, allowance_id = $4, allowed_for = $5, allowed_by = $6, allowed_at = $7
     WHERE room_id = $1 AND handle = $2`,
    room.id,
    membership.actor.handle,
    takesAnyWork,
    given && newId("alw"),
    given?.sender ?? null,
    given?.by ?? null,
    given && tx.now,
  );
  updateMembership(tx, room, { ...membership, takesAnyWork });
  announceChange(tx, "allowances", overseersOf(membership.actor));
}

export function removeMembership(tx: Transaction, room: LockedRoom, membership: Membership): void {
  const { handle } = membership.actor;
  tx.run("DELETE FROM members WHERE room_id = $1 AND handle = $2", room.id, handle);
  changeMembers(room, (members) => members.delete(handle));
  appendEvent(room, { type: "member.removed", member: toMember(membership) });
  pushMembershipChange(tx, handle, room.id, "removed");
  if (membership.takesAnyWork) announceChange(tx, "allowances", overseersOf(membership.actor));
}

/** A read cursor is private to its member, so moving it adds no event to the room. */
export async function moveReadCursor(tx: Transaction, caller: Caller, roomId: string, seq: number): Promise<number> {
  const room = await readRoomAs(tx, caller, roomId);
  const moved = await tx.get<{ readSeq: number }>(
    `UPDATE members SET read_seq = CASE WHEN read_seq > $3 THEN read_seq ELSE $3 END
     WHERE room_id = $1 AND handle = $2 RETURNING read_seq`,
    room.id,
    caller.handle,
    Math.min(seq, room.seq),
  );
  const readSeq = moved?.readSeq ?? 0;
  if (caller.kind === "person") {
    const push = { name: "read", payload: { roomId: room.id, seq: readSeq } } as const;
    tx.announce({ type: "pushToActor", handle: caller.handle, push });
  }
  return readSeq;
}
