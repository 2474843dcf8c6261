import type { Actor } from "../../../shared/entities/actor.ts";
import { RoomcallError } from "../../../shared/errors.ts";
import { listHandles } from "../../../shared/handles.ts";
import { mayBring, shareTeam } from "../../../shared/rights.ts";
import type { Flag, Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readActor, readPeople } from "./actors.ts";
import type { Caller } from "./caller.ts";
import { authenticate, badCredential, type Identity } from "./credentials.ts";

export { keeps, looksAfter, mayBring, shareTeam } from "../../../shared/rights.ts";

export function assertAdmin(caller: Caller, action: string): void {
  if (!caller.admin) throw new RoomcallError("forbidden", `Only an admin can ${action}.`);
}

export function assertPerson(caller: Caller, action: string): void {
  if (caller.kind !== "person") throw new RoomcallError("forbidden", `Only a person can ${action}. Ask one.`);
}

export async function peopleOfTeam(db: Reader, agent: Actor): Promise<Actor[]> {
  return (await readPeople(db)).filter((person) => shareTeam(person, agent));
}

/** The error names people who could add the agent instead. */
export async function assertMayBring(db: Reader, caller: Caller, actor: Actor): Promise<void> {
  if (!actor.active) throw new RoomcallError("conflict", `@${actor.handle} is deactivated.`);
  if (mayBring(caller, actor)) return;
  const people = await readPeople(db);
  const own = people.filter((person) => shareTeam(person, actor));
  const ask = (own.length > 0 ? own : people.filter((person) => person.admin)).slice(0, 5).map(({ handle }) => handle);
  const rule = `Only the team ${actor.teams[0]} or an admin can bring @${actor.handle} into a room.`;
  throw new RoomcallError("forbidden", `${rule} Ask ${listHandles(ask) || "an admin"}.`, { team: actor.teams[0], ask });
}

/**
 * A caller is authenticated before its transaction begins, and may be deactivated or demoted in between. A call that
 * gives out lasting access therefore checks again, and locks the caller's row until it commits (ACC-9).
 */
export async function assertStillActive(tx: Transaction, caller: Caller): Promise<void> {
  const sql = "SELECT active, admin FROM actors WHERE handle = $1 FOR SHARE";
  const row = await tx.get<{ active: Flag; admin: Flag }>(sql, caller.handle);
  if (!row?.active) throw badCredential();
  if (caller.admin && !row.admin) throw new RoomcallError("forbidden", "You are no longer an admin.");
}

/**
 * Reads the actor for whom the caller is making a token or a link. The lock makes a concurrent deactivation either
 * come first or revoke what is made. The caller's credential is checked again too, or a session could outlive a
 * password reset by making a token just as it is revoked (ACC-9).
 */
export async function lockGrantee(tx: Transaction, identity: Identity, handle: string): Promise<Actor> {
  await assertStillActive(tx, identity.actor);
  await authenticate(tx, identity.token);
  if (handle !== identity.actor.handle) tx.lock("SELECT 1 FROM actors WHERE handle = $1 FOR UPDATE", handle);
  return readActor(tx, handle);
}
