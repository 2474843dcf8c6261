import type { Actor } from "../../../shared/entities/actor.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { listHandles } from "../../../shared/handles.ts";
import { keeps, looksAfter } from "../../../shared/rights.ts";
import { announceChange } from "../../kernel/changes.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { ActorRow } from "./actors.ts";
import { ACTOR_COLUMNS, announceActor, readActor, toActor } from "./actors.ts";
import type { Caller } from "./caller.ts";

// ACC-7. A keeper is an active person of the agent's team, or an admin. An agent with none is left to the admins.

function canKeep(person: Actor, agent: Actor): boolean {
  return person.active && looksAfter(person, agent);
}

export function assertKeeper(caller: Caller, agent: Actor, action: string): void {
  if (keeps(caller, agent)) return;
  const message = `Only a keeper or an admin can ${action}. Ask ${listHandles(agent.keepers) || "an admin"}.`;
  throw new RoomcallError("forbidden", message, { ask: agent.keepers });
}

/**
 * Returns the agent's keepers after an update. Everyone in `named` must qualify. Without `named`, the present keepers
 * who no longer qualify are dropped.
 */
export async function keepersAfter(db: Reader, agent: Actor, named: string[] | undefined): Promise<string[]> {
  const keepers: string[] = [];
  for (const handle of new Set(named ?? agent.keepers)) {
    if (canKeep(await readActor(db, handle), agent)) keepers.push(handle);
    else if (named)
      throw refuseField("invalid", "keepers", `@${handle} is not an active person of the team ${agent.teams[0]}.`);
  }
  return keepers;
}

/**
 * Removes a person as keeper of the agents that they no longer qualify for, and returns those agents' handles. An agent
 * that is left with no keeper gets `successor`, if one is given.
 */
export async function dropKeeper(tx: Transaction, person: Actor, successor?: string): Promise<string[]> {
  const sql = `SELECT ${ACTOR_COLUMNS} FROM actors WHERE keepers LIKE $1 ORDER BY handle FOR UPDATE`;
  const agents = (await tx.all<ActorRow>(sql, `%"${person.handle}"%`))
    .map(toActor)
    .filter((agent) => agent.keepers.includes(person.handle) && !canKeep(person, agent));
  for (const agent of agents) {
    const others = agent.keepers.filter((handle) => handle !== person.handle);
    const keepers = others.length === 0 && successor ? [successor] : others;
    tx.run("UPDATE actors SET keepers = $2 WHERE handle = $1", agent.handle, JSON.stringify(keepers));
    announceActor(tx, agent.handle);
    announceChange(tx, "actors", { everyone: true });
  }
  return agents.map(({ handle }) => handle);
}
