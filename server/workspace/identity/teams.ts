import type { Team } from "../../../shared/entities/actor.ts";
import { RoomcallError } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { announceChange } from "../../kernel/changes.ts";
import { readFact, setFact } from "../../kernel/store/facts.ts";
import { readCursor, toPage } from "../../kernel/store/paging.ts";
import { isoTime, type Reader, type Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readPeople, refreshInbox } from "./actors.ts";
import type { Caller } from "./caller.ts";
import { assertAdmin } from "./rights.ts";

const DEFAULT_TEAM = "default";
/** A fact that begins with this, and ends with a team's former name, holds its present one. */
const RENAMED = "renamed team ";

/** For a name in the settings or the code, which goes on meaning a renamed team until another team takes it. */
export async function followRenames(db: Reader, name: string): Promise<string> {
  return (await readFact(db, RENAMED + fold(name))) ?? name;
}

/** The team of those who are given no other. */
export function defaultTeamName(db: Reader): Promise<string> {
  return followRenames(db, DEFAULT_TEAM);
}

function fold(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

/** Looks a team up in any letter case, and returns its name as it was created. */
export async function readTeamName(db: Reader, name: string): Promise<string> {
  const team = await db.get<{ name: string }>("SELECT name FROM teams WHERE folded_name = $1", fold(name));
  if (!team)
    throw new RoomcallError(
      "not_found",
      `There is no team "${name}". An admin makes one under Manage, or with \`roomcall team create\`.`,
    );
  return team.name;
}

/** For a name that is about to be stored. A concurrent renaming either comes first, or waits and changes that too. */
export function lockTeamName(tx: Writer, name: string): Promise<string> {
  tx.lock("SELECT 1 FROM teams WHERE folded_name = $1 FOR SHARE", fold(name));
  return readTeamName(tx, name);
}

export async function lockTeamNames(tx: Writer, names: string[]): Promise<string[]> {
  const found = new Set<string>();
  for (const name of names) found.add(await lockTeamName(tx, name));
  return [...found];
}

/**
 * Returns the named team, or the caller's first team if none is named. Only an admin can name a team that it is not in.
 */
export async function chooseTeam(tx: Writer, caller: Caller, name: string | undefined): Promise<string> {
  const team = await lockTeamName(tx, name ?? (caller.teams[0] as string));
  if (caller.admin || caller.teams.includes(team)) return team;
  throw new RoomcallError("forbidden", `You are not in the team ${team}. Ask one of its people, or an admin.`);
}

/** Returns undefined if the name is taken. */
export async function insertTeam(tx: Transaction, name: string): Promise<Team | undefined> {
  const sql =
    "INSERT INTO teams (folded_name, name, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name";
  if (!(await tx.get(sql, fold(name), name, tx.now))) return undefined;
  setFact(tx, RENAMED + fold(name), null);
  announceChange(tx, "actors", { everyone: true });
  return { name, createdAt: isoTime(tx.now) };
}

function nameIsTaken(name: string): RoomcallError {
  return new RoomcallError("conflict", `There is already a team "${name}".`);
}

/** Changes the team's own row, and returns the name that it had. The caller must change the rows that refer to it. */
export async function saveTeamName(
  tx: Transaction,
  given: string,
  name: string,
): Promise<{ team: Team; from: string }> {
  tx.lock("SELECT 1 FROM teams WHERE folded_name = $1 FOR UPDATE", fold(given));
  const from = await readTeamName(tx, given);
  const [oldKey, newKey] = [fold(from), fold(name)];
  if (oldKey !== newKey) {
    if (!(await insertTeam(tx, name))) throw nameIsTaken(name);
    // The new row only reserved the name against a concurrent `team.create`.
    tx.run("DELETE FROM teams WHERE folded_name = $1", newKey);
    setFact(tx, RENAMED + oldKey, name);
  }
  const formerNames = `SELECT name FROM facts WHERE name LIKE '${RENAMED}%' AND value = $1`;
  for (const fact of await tx.all<{ name: string }>(formerNames, from)) setFact(tx, fact.name, name);
  const sql = "UPDATE teams SET folded_name = $2, name = $3 WHERE folded_name = $1 RETURNING created_at";
  const { createdAt } = (await tx.get(sql, oldKey, newKey, name)) as { createdAt: number };
  announceChange(tx, "actors", { everyone: true });
  return { team: { name, createdAt: isoTime(createdAt) }, from };
}

export async function createTeam(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"team.create">,
): Promise<Output<"team.create">> {
  assertAdmin(caller, "create a team");
  const team = await insertTeam(tx, input.name);
  if (!team) throw nameIsTaken(input.name);
  return { team };
}

export async function listTeams(db: Reader, _caller: Caller, input: Parsed<"team.list">): Promise<Output<"team.list">> {
  const [after] = readCursor(input.cursor, "");
  const found = await db.all<{ foldedName: string; name: string; createdAt: number }>(
    "SELECT * FROM teams WHERE folded_name > $1 ORDER BY folded_name LIMIT $2",
    after,
    input.limit + 1,
  );
  const { rows, nextCursor } = toPage(found, input.limit, (row) => [row.foldedName]);
  return { teams: rows.map(({ name, createdAt }) => ({ name, createdAt: isoTime(createdAt) })), nextCursor };
}

/**
 * Refreshes the inboxes of a team's people. They may not be in the room concerned, so its events would not reach them.
 */
export async function refreshTeamInboxes(tx: Transaction, team: string | null): Promise<void> {
  if (team === null) return;
  for (const { handle, teams } of await readPeople(tx)) {
    if (teams.includes(team)) refreshInbox(tx, handle);
  }
}
