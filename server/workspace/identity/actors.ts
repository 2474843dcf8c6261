import type { Actor } from "../../../shared/entities/actor.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { EVERYONE } from "../../../shared/handles.ts";
import type { Audience } from "../../kernel/bus/bus.ts";
import { announceChange } from "../../kernel/changes.ts";
import { type Flag, isoTime, type Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";

type Flags = "admin" | "active" | "startsChains" | "paused";
export type ActorRow = Omit<Actor, Flags | "teams" | "keepers" | "createdAt"> &
  Record<Flags, Flag> & { teams: string; keepers: string; createdAt: number };

export const ACTOR_COLUMNS = `actors.handle, actors.kind, display_name, description, teams, admin, active, access,
  takes_work_from, starts_chains, paused, max_turns_per_day, max_cost_usd_per_day, keepers, actors.created_at`;

export function toActor(row: ActorRow): Actor {
  return {
    handle: row.handle,
    kind: row.kind,
    displayName: row.displayName,
    description: row.description,
    teams: JSON.parse(row.teams),
    admin: row.admin === 1,
    active: row.active === 1,
    access: row.access,
    takesWorkFrom: row.takesWorkFrom,
    startsChains: row.startsChains === 1,
    paused: row.paused === 1,
    maxTurnsPerDay: row.maxTurnsPerDay,
    maxCostUsdPerDay: row.maxCostUsdPerDay,
    keepers: JSON.parse(row.keepers),
    createdAt: isoTime(row.createdAt),
  };
}

function noSuchActor(handle: string): RoomcallError {
  return new RoomcallError("not_found", `There is no @${handle}. actor.list says who there is.`);
}

export async function findActor(db: Reader, handle: string): Promise<Actor | undefined> {
  const row = await db.get<ActorRow>(`SELECT ${ACTOR_COLUMNS} FROM actors WHERE handle = $1`, handle);
  return row && toActor(row);
}

export async function readActor(db: Reader, handle: string): Promise<Actor> {
  const actor = await findActor(db, handle);
  if (!actor) throw noSuchActor(handle);
  return actor;
}

/** Reads every person who is not deactivated. */
export async function readPeople(db: Reader): Promise<Actor[]> {
  const sql = `SELECT ${ACTOR_COLUMNS} FROM actors WHERE kind = 'person' AND active = 1 ORDER BY handle`;
  return (await db.all<ActorRow>(sql)).map(toActor);
}

/** Reads a team's people and agents, except those who are deactivated. */
export async function readTeam(db: Reader, team: string): Promise<Actor[]> {
  const sql = `SELECT ${ACTOR_COLUMNS} FROM actors WHERE active = 1 ORDER BY handle`;
  return (await db.all<ActorRow>(sql)).map(toActor).filter(({ teams }) => teams.includes(team));
}

export async function insertActor(
  tx: Transaction,
  fields: Pick<Actor, "handle" | "kind" | "teams"> & { [Field in keyof Actor]?: Actor[Field] | undefined },
): Promise<Actor> {
  const { handle } = fields;
  if (handle === EVERYONE) throw refuseField("invalid", "handle", `"${EVERYONE}" is reserved. Choose another.`);
  const row = await tx.get<ActorRow>(
    `INSERT INTO actors (handle, kind, display_name, description, teams, admin, active, access, takes_work_from,
       starts_chains, paused, created_at, changed_at, keepers)
     VALUES ($1, $2, $3, $4, $5, $6, 1, $7, $8, $9, 0, $10, $10, $11) ON CONFLICT DO NOTHING RETURNING *`,
    handle,
    fields.kind,
    fields.displayName ?? handle,
    fields.description ?? "",
    JSON.stringify(fields.teams),
    fields.admin ?? false,
    fields.access ?? "team",
    fields.takesWorkFrom ?? "room",
    fields.startsChains ?? false,
    tx.now,
    JSON.stringify(fields.keepers ?? []),
  );
  if (!row) throw new RoomcallError("conflict", `The handle @${handle} is taken. Choose another.`);
  announceChange(tx, "actors", { everyone: true });
  return toActor(row);
}

export function saveActor(tx: Transaction, actor: Actor): void {
  announceChange(tx, "actors", { everyone: true });
  tx.run(
    `UPDATE actors SET display_name = $2, description = $3, teams = $4, admin = $5, active = $6, access = $7,
       takes_work_from = $8, starts_chains = $9, paused = $10, max_turns_per_day = $11, keepers = $12,
       max_cost_usd_per_day = $13
     WHERE handle = $1`,
    actor.handle,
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
    JSON.stringify(actor.keepers),
    actor.maxCostUsdPerDay,
  );
}

/** Makes every node authenticate this actor's open connections again, and close those that use a revoked credential. */
export function announceActor(tx: Transaction, handle: string, revoked: string[] = []): void {
  tx.run("UPDATE actors SET changed_at = $2 WHERE handle = $1", handle, tx.now);
  tx.announce({ type: "actor", handle, revoked });
  announceCredentials(tx, handle);
}

/** The actor itself and those who look after it. */
export function overseersOf({ handle, kind, teams }: Actor): Audience {
  return { admins: true, handles: [handle], teams: kind === "agent" ? teams : [] };
}

/** Tells those who can list an actor's tokens and sessions that they have changed. */
export function announceCredentials(tx: Transaction, handle: string): void {
  tx.beforeCommit(async () => announceChange(tx, "credentials", overseersOf(await readActor(tx, handle))));
}

/** Makes the person's open clients read their inbox again. */
export function refreshInbox(tx: Transaction, handle: string): void {
  tx.announce({ type: "pushToActor", handle, push: { name: "inbox", payload: {} } });
}
