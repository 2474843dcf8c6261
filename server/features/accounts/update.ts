import type { Actor } from "../../../shared/entities/actor.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { shareTeam } from "../../../shared/rights.ts";
import { lockWorkspace } from "../../kernel/store/locks.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { reconsiderAgentHolds } from "../../turns/holds/agent-holds.ts";
import { dropAllowances } from "../../turns/holds/allowances.ts";
import { announceActor, readActor, readPeople, saveActor } from "../../workspace/identity/actors.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { dropInvitationsBy } from "../../workspace/identity/invitations.ts";
import { assertKeeper, dropKeeper, keepersAfter } from "../../workspace/identity/keepers.ts";
import { assertAdmin, assertStillActive, looksAfter } from "../../workspace/identity/rights.ts";
import { lockTeamNames } from "../../workspace/identity/teams.ts";
import { invalidateRostersOf, lockRoomsOf } from "../../workspace/rooms/lock.ts";
import { ensureOwner } from "../../workspace/rooms/members.ts";
import { withdrawTeamQuestions } from "../questions/unanswerable.ts";
import { deactivate } from "./deactivate.ts";

type Changes = Partial<Omit<Actor, "handle" | "kind" | "createdAt">>;

const AGENT_ONLY = [
  "access",
  "takesWorkFrom",
  "paused",
  "maxTurnsPerDay",
  "maxCostUsdPerDay",
  "startsChains",
  "keepers",
];

/** Any actor may change its own name and description. An agent may also restrict whose work it takes (ACC-4). */
function isSelfService(field: string, value: unknown): boolean {
  return field === "displayName" || field === "description" || (field === "takesWorkFrom" && value === "team");
}

function assertMayChange(caller: Caller, actor: Actor, changes: Changes): void {
  const isManager = looksAfter(caller, actor);
  const refusal = `Only ${actor.kind === "agent" ? `a person of the team ${actor.teams[0]} or ` : ""}an admin can change`;
  if (!isManager && caller.handle !== actor.handle)
    throw new RoomcallError("forbidden", `${refusal} @${actor.handle}.`);
  for (const [field, value] of Object.entries(changes)) {
    if (field === "teams" || field === "admin" || field === "startsChains") assertAdmin(caller, `change \`${field}\``);
    if (!isManager && !isSelfService(field, value)) throw new RoomcallError("forbidden", `${refusal} \`${field}\`.`);
    if (actor.kind === "person" && AGENT_ONLY.includes(field)) throw refuseField("invalid", field, `is for agents.`);
  }
  if (actor.kind !== "agent") return;
  if (changes.keepers) assertKeeper(caller, actor, `change who keeps @${actor.handle}`);
  if (changes.admin) throw refuseField("invalid", "admin", "an agent cannot be an admin.");
  if (changes.teams && changes.teams.length > 1) throw refuseField("invalid", "teams", "an agent has one team.");
}

async function assertAnAdminRemains(tx: Transaction): Promise<void> {
  lockWorkspace(tx, "admins");
  if ((await readPeople(tx)).some(({ admin }) => admin)) return;
  throw new RoomcallError("conflict", "That would leave no admin. Make someone else an admin first.");
}

export async function updateActor(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"actor.update">,
): Promise<Output<"actor.update">> {
  const { handle, key: _key, keepTokens = false, ...given } = input;
  const changes = given as Changes;
  tx.lock("SELECT 1 FROM actors WHERE handle = $1 FOR UPDATE", handle);
  const before = await readActor(tx, handle);
  assertMayChange(caller, before, changes);
  if (changes.active || changes.admin) await assertStillActive(tx, caller);
  const actor = { ...before, ...changes, teams: await lockTeamNames(tx, changes.teams ?? before.teams) };
  actor.keepers = await keepersAfter(tx, actor, changes.keepers);
  saveActor(tx, actor);

  if (before.admin && !(actor.admin && actor.active)) await assertAnAdminRemains(tx);
  // Lock invitations before rooms, as accepting an invitation does, or the two transactions could deadlock.
  if (!actor.admin || !actor.active) dropInvitationsBy(tx, handle);
  announceActor(tx, handle);
  if (actor.active) await applyChange(tx, actor, before);
  else if (before.active) await deactivate(tx, actor, { by: caller, keepTokens });
  else await invalidateRostersOf(tx, [handle]);
  // `applyChange` does this for an active agent. An inactive one must not come back with its old team's allowances.
  if (!actor.active && actor.kind === "agent" && !shareTeam(actor, before)) await dropAllowances(tx, actor);
  return { actor };
}

/** Applies an update of an active actor to its rooms, the agents that it keeps, and its open work. */
export async function applyChange(tx: Transaction, actor: Actor, before: Actor): Promise<void> {
  const changedAgents = actor.kind === "person" ? await dropKeeper(tx, actor) : [];
  await invalidateRostersOf(tx, [actor.handle, ...changedAgents]);
  // A room that had no active member when this actor was deactivated is still without an owner.
  if (!before.active) for (const room of await lockRoomsOf(tx, actor.handle)) ensureOwner(tx, room);
  if (actor.kind === "person")
    return withdrawTeamQuestions(
      tx,
      before.teams.filter((team) => !actor.teams.includes(team)),
    );
  if (!shareTeam(actor, before)) await dropAllowances(tx, actor);
  await reconsiderAgentHolds(tx, actor, before);
}
