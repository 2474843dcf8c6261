import { listHandles } from "../../../../shared/handles.ts";
import type { Actor, Memory } from "../../../sdk/index.ts";

const MAX_NAMED = 3;

/** MEM-1: why a team's Memories are not recalled among these members of a room, if they are not. */
export function describeUnrecalled(team: string, members: Actor[]): string | undefined {
  const outsiders = members.filter(({ teams }) => !teams.includes(team)).map(({ handle }) => handle);
  if (outsiders.length === 0) return undefined;
  const who = outsiders.length > MAX_NAMED ? `${outsiders.length} of its members` : listHandles(outsiders);
  return `Agents do not recall the team's Memories in this room, because ${who} ${outsiders.length === 1 ? "is" : "are"} not in ${team}.`;
}

/** Which turns a pin puts a Memory in. */
export function describePin({ scope, team }: Pick<Memory, "scope" | "team">): string {
  if (scope === "private") return "It stays at the top of your list. No agent gets a Memory that only you can read.";
  const where = { room: "in its room", team: `in rooms where everyone is in ${team}`, workspace: "in every room" }[
    scope
  ];
  return `Agents get it ${where}, whatever they are asked, as long as it fits in their turn.`;
}
