import type { Actor } from "../../shared/entities/actor.ts";
import { RoomcallError } from "../../shared/errors.ts";
import type { Output, Parsed } from "../../shared/operations/index.ts";
import type { Transaction } from "../core/transaction.ts";
import { withdrawFromRoom } from "../deliveries/withdraw.ts";
import { reconsiderAgentHolds } from "../loops/agent-holds.ts";
import { lockRoom, restampRoomsOf } from "../rooms/lock.ts";
import { lockWorkspace } from "../store/locks.ts";
import { announceActor, readActor, readPeople } from "./actors.ts";
import { assertAdmin, looksAfter } from "./rights.ts";
import { readTeamNames } from "./teams.ts";

type Changes = Partial<Omit<Actor, "handle" | "kind" | "createdAt">>;

const AGENT_ONLY = ["access", "takesWorkFrom", "paused", "maxTurnsPerDay", "startsChains"];

/** What anyone may do to themselves: describe themselves and, as an agent, tighten whose work they take (ACC-4). */
function isOwnBusiness(field: string, value: unknown): boolean {
  return field === "displayName" || field === "description" || (field === "takesWorkFrom" && value === "team");
}

function assertMayChange(caller: Actor, actor: Actor, changes: Changes): void {
  const keeper = looksAfter(caller, actor);
  const refusal = `Only ${actor.kind === "agent" ? `a person of the team ${actor.teams[0]} or ` : ""}an admin can change`;
  if (!keeper && caller.handle !== actor.handle) throw new RoomcallError("forbidden", `${refusal} @${actor.handle}.`);
  for (const [field, value] of Object.entries(changes)) {
    if (field === "teams" || field === "admin" || field === "startsChains") assertAdmin(caller, `change \`${field}\``);
    if (!keeper && !isOwnBusiness(field, value)) throw new RoomcallError("forbidden", `${refusal} \`${field}\`.`);
    if (actor.kind === "person" && AGENT_ONLY.includes(field))
      throw new RoomcallError("invalid", `${field}: is for agents.`);
  }
  if (actor.kind !== "agent") return;
  if (changes.admin) throw new RoomcallError("invalid", "admin: an agent cannot be an admin.");
  if (changes.teams && changes.teams.length > 1) throw new RoomcallError("invalid", "teams: an agent has one team.");
}

async function assertAnAdminRemains(tx: Transaction): Promise<void> {
  lockWorkspace(tx, "admins");
  if ((await readPeople(tx)).some(({ admin }) => admin)) return;
  throw new RoomcallError("conflict", "That would leave no admin. Make someone else an admin first.");
}

export async function updateActor(
  tx: Transaction,
  caller: Actor,
  input: Parsed<"actor.update">,
): Promise<Output<"actor.update">> {
  const { handle, key: _key, ...given } = input;
  const changes = given as Changes;
  tx.lock("SELECT 1 FROM actors WHERE handle = $1 FOR UPDATE", handle);
  const before = await readActor(tx, handle);
  assertMayChange(caller, before, changes);
  const actor = { ...before, ...changes, teams: await readTeamNames(tx, changes.teams ?? before.teams) };
  tx.run(
    `UPDATE actors SET display_name = $2, description = $3, teams = $4, admin = $5, active = $6, access = $7,
       takes_work_from = $8, starts_chains = $9, paused = $10, max_turns_per_day = $11 WHERE handle = $1`,
    handle,
    actor.displayName,
    actor.description,
    JSON.stringify(actor.teams),
    actor.admin,
    actor.active,
    actor.access,
    actor.takesWorkFrom,
    actor.startsChains,
    actor.paused,
    actor.maxTurnsPerDay,
  );
  if (before.admin && !(actor.admin && actor.active)) await assertAnAdminRemains(tx);
  // Before the rooms, as accepting an invitation takes it and then the Welcome room.
  if (!actor.admin || !actor.active) tx.run("DELETE FROM invitations WHERE created_by = $1", handle);
  const roomIds = await restampRoomsOf(tx, handle);

  if (actor.active) {
    announceActor(tx, handle);
    const held = ["paused", "maxTurnsPerDay", "takesWorkFrom"] as const;
    if (held.some((field) => actor[field] !== before[field])) await reconsiderAgentHolds(tx, actor, before);
  } else {
    const credentials = await tx.all<{ id: string }>("SELECT id FROM credentials WHERE handle = $1", handle);
    announceActor(
      tx,
      handle,
      credentials.map(({ id }) => id),
    );
    for (const roomId of roomIds) await withdrawFromRoom(tx, await lockRoom(tx, roomId), handle);
  }
  return { actor };
}
