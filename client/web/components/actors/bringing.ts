import type { Actor } from "../../../sdk/index.ts";

/** ACC-3: said in place of an offer to add an agent that this person may not add. */
export function describeWhoMayBring({ handle, teams }: Actor): string {
  return `Only the team ${teams[0]} or an admin can bring @${handle} into a room.`;
}
