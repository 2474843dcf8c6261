import type { Actor } from "../../../shared/entities/actor.ts";
import type { ChangedSubject, Push } from "../../../shared/pushes.ts";
import type { Audience, Bus } from "../../kernel/bus/bus.ts";

const GATHER_MS = 200;

interface Recipient {
  identity: { actor: Actor };
  push?(push: Push): void;
}

interface Gathered {
  everyone: boolean;
  admins: boolean;
  teams: Set<string>;
  handles: Set<string>;
}

function includes({ everyone, admins, teams, handles }: Gathered, actor: Actor): boolean {
  return (
    everyone || (admins && actor.admin) || handles.has(actor.handle) || actor.teams.some((team) => teams.has(team))
  );
}

/**
 * Pushes `changed` to the people among a node's connections. Changes are gathered for a moment, so that a script that
 * makes thousands visits each connection a few times a second, and not once for each.
 */
export function pushChanges(bus: Bus, connections: Iterable<Recipient>): void {
  const pending = new Map<ChangedSubject, Gathered>();

  function gather(subject: ChangedSubject, { everyone, admins, teams = [], handles = [] }: Audience): void {
    if (pending.size === 0) setTimeout(flush, GATHER_MS).unref();
    const gathered = pending.get(subject) ?? { everyone: false, admins: false, teams: new Set(), handles: new Set() };
    pending.set(subject, gathered);
    if (everyone) gathered.everyone = true;
    if (admins) gathered.admins = true;
    for (const team of teams) gathered.teams.add(team);
    for (const handle of handles) gathered.handles.add(handle);
  }

  function flush(): void {
    const changes = [...pending];
    pending.clear();
    for (const connection of connections) {
      const { actor } = connection.identity;
      if (actor.kind !== "person") continue;
      for (const [subject, audience] of changes) {
        if (includes(audience, actor)) connection.push?.({ name: "changed", payload: { subject } });
      }
    }
  }

  bus.on("changed", ({ subject, audience }) => gather(subject, audience));
}
