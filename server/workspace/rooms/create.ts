import type { Actor } from "../../../shared/entities/actor.ts";
import type { Role } from "../../../shared/entities/room.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { listHandles } from "../../../shared/handles.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { lockName } from "../../kernel/store/locks.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readActor } from "../identity/actors.ts";
import type { Caller, Reach } from "../identity/caller.ts";
import { assertMayBring } from "../identity/rights.ts";
import { blankRoom, insertRoom, type RoomChanges, saveDetails, withRoomChanges } from "./details.ts";
import { type LockedRoom, lockRoom } from "./lock.ts";
import { addMembers, lockJoiningActor } from "./memberships.ts";
import { type Roster, readRoom } from "./roster.ts";

export async function createRoom(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"room.create">,
): Promise<Output<"room.create">> {
  const { kind, members, key: _key, ...changes } = input;
  // Those who began the work become members, since the model could not use the room otherwise (ACC-8).
  const principals = caller.reach?.principals.map(({ handle }) => handle) ?? [];
  if (kind === "direct" && principals.some((handle) => !members.includes(handle)))
    throw new RoomcallError(
      "forbidden",
      `A direct room would leave out ${listHandles(principals)}, who began this work.`,
    );
  const others = [...new Set([...members, ...principals, input.owner ?? caller.handle])].filter(
    (handle) => handle !== caller.handle,
  );
  if (kind === "direct") {
    const [other] = others;
    if (!other || others.length > 1)
      throw refuseField("invalid", "members", "a direct room is for you and exactly one other.");
    return { room: (await openDirectRoom(tx, caller, other, changes)).details };
  }
  if (caller.reach) await assertPrincipalsMayBring(tx, caller.reach, others);
  const firstLine = input.objective?.trim().split(/[\r\n]/, 1)[0];
  const name = Array.from(firstLine ?? listHandles([caller.handle, ...others.slice(0, 4)]))
    .slice(0, 80)
    .join("");
  const details = await withRoomChanges(tx, caller, blankRoom(kind, name, caller.handle, tx.now), changes);
  const memberships = await initialMembers(tx, caller, "owner", others);
  addMembers(tx, insertRoom(tx, details), memberships);
  return { room: details };
}

/**
 * Those who began a model's work become members of its new room, and can then address every agent in it. So they must
 * be allowed to bring those agents themselves (ACC-3), unless the agents are in the turn's room already.
 */
async function assertPrincipalsMayBring(tx: Transaction, reach: Reach, handles: string[]): Promise<void> {
  const { members } = (await readRoom(tx, reach.roomId)) as Roster;
  for (const handle of handles.filter((handle) => !members.has(handle))) {
    const actor = await readActor(tx, handle);
    for (const principal of reach.principals) await assertMayBring(tx, principal, actor);
  }
}

/** Returns the one direct room of two actors. It is created if there is none, and unarchived if it was archived. */
export async function openDirectRoom(
  tx: Transaction,
  caller: Caller,
  other: string,
  changes: RoomChanges = {},
): Promise<LockedRoom> {
  const both = [caller.handle, other].sort();
  const pair = both.join(" ");
  const existing = await reopenDirectRoom(tx, caller, other, pair);
  if (existing) return existing;
  const details = await withRoomChanges(
    tx,
    caller,
    blankRoom("direct", listHandles(both), caller.handle, tx.now),
    changes,
  );
  const memberships = await initialMembers(tx, caller, "member", [other]);
  // Take this lock as late as possible, because other transactions may wait for it while they hold room locks.
  lockName(tx, "pair", pair);
  const madeMeanwhile = await reopenDirectRoom(tx, caller, other, pair);
  if (madeMeanwhile) return madeMeanwhile;
  const room = insertRoom(tx, details, pair);
  addMembers(tx, room, memberships);
  return room;
}

async function reopenDirectRoom(
  tx: Transaction,
  caller: Caller,
  other: string,
  pair: string,
): Promise<LockedRoom | undefined> {
  const found = await tx.get<{ id: string }>("SELECT id FROM rooms WHERE pair = $1", pair);
  const room = found && (await lockRoom(tx, found.id));
  if (room?.details.archived) {
    await assertMayBring(tx, caller, await lockJoiningActor(tx, other));
    saveDetails(tx, room, { ...room.details, archived: false });
  }
  return room;
}

async function initialMembers(
  tx: Transaction,
  creator: Actor,
  role: Role,
  others: string[],
): Promise<Parameters<typeof addMembers>[2]> {
  const memberships: Parameters<typeof addMembers>[2] = [{ actor: await lockJoiningActor(tx, creator.handle), role }];
  for (const handle of others) {
    const actor = await lockJoiningActor(tx, handle);
    await assertMayBring(tx, creator, actor);
    memberships.push({ actor, role: "member" });
  }
  return memberships;
}
