import type { Credential } from "../../../shared/entities/actor.ts";
import type { Bus } from "../../kernel/bus/bus.ts";
import type { Identity } from "./credentials.ts";

/** No handle has a colon, so tokens can share the actors' presence. */
function presenceNameOf(credentialId: string): string {
  return `token:${credentialId}`;
}

/** Shows an agent as listening, and by which token, until the function that it returns is called. */
export function markListening(bus: Bus, { actor, credentialId }: Identity, lingerMs?: number): () => void {
  const leaves = [actor.handle, presenceNameOf(credentialId)].map((name) => bus.markPresent(name, lingerMs));
  return () => {
    for (const leave of leaves) leave();
  };
}

export async function withListening(bus: Bus, credentials: Credential[]): Promise<Credential[]> {
  const present = await bus.present(credentials.map(({ id }) => presenceNameOf(id)));
  return credentials.map((each) => (present.has(presenceNameOf(each.id)) ? { ...each, listening: true } : each));
}
