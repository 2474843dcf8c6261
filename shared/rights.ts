import type { Actor } from "./entities/actor.ts";

export function shareTeam(a: Actor, b: Actor): boolean {
  return a.teams.some((team) => b.teams.includes(team));
}

/** An agent answers to the people of its team, and to admins. */
export function looksAfter(caller: Actor, actor: Actor): boolean {
  return caller.admin || (caller.kind === "person" && actor.kind === "agent" && shareTeam(caller, actor));
}

/** ACC-3: who may bring an agent into a room. */
export function mayBring(caller: Actor, actor: Actor): boolean {
  return actor.kind === "person" || actor.access === "workspace" || caller.admin || shareTeam(caller, actor);
}

/** ACC-7: a token reads all of an agent's rooms, so only its keepers and admins make one, or say who keeps it. */
export function keeps(caller: Actor, agent: Actor): boolean {
  return caller.admin || agent.keepers.includes(caller.handle);
}
