import type { Actor, Client, Input } from "../../../sdk/index.ts";
import { useActors, useWorkspace } from "../../state/workspace/workspace.ts";

export type Change = (changes: Omit<Input<"actor.update">, "handle">) => Promise<void>;

/** Gives a function that changes an actor, and resolves once the page shows it. */
export function useChange(handle: string): Change {
  const { client, actors } = useWorkspace();
  return async (changes) => {
    await client.call("actor.update", { handle, ...changes });
    await actors.refresh();
  };
}

/** For changing one of an actor's lists. Those are replaced whole, and the page's copy may be seconds old. */
export async function readLatest(client: Client, handle: string): Promise<Actor> {
  return (await client.call("actor.get", { handle })).actor;
}

/** The server keeps one active admin, so this person can be neither deactivated nor demoted. */
export function useIsOnlyAdmin(handle: string): boolean {
  const admins = [...useActors().values()].filter(({ admin, active }) => admin && active);
  return admins.length === 1 && admins[0]?.handle === handle;
}
