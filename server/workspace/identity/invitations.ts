import type { Invitation } from "../../../shared/entities/actor.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { announceChange } from "../../kernel/changes.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { readCursor, toPage } from "../../kernel/store/paging.ts";
import { type Flag, isoTime, type Reader, type Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call, Origin } from "./call.ts";
import type { Caller } from "./caller.ts";
import { hashSecret, newSecret } from "./credentials.ts";
import { assertAdmin, assertStillActive, lockGrantee } from "./rights.ts";
import { lockTeamNames } from "./teams.ts";

const INVITATION_MS = 7 * DAY_MS;
const COLUMNS = "id, handle, teams, admin, created_by, expires_at, email";

type Row = Pick<Invitation, "id" | "handle" | "createdBy" | "email"> & {
  teams: string;
  admin: Flag;
  expiresAt: number;
};

function toInvitation(row: Row): Invitation {
  return { ...row, teams: JSON.parse(row.teams), admin: row.admin === 1, expiresAt: isoTime(row.expiresAt) };
}

/** The code is in the URL's fragment, which browsers do not send, so it cannot end up in a proxy's log. */
export function issueInvitation(
  tx: Writer,
  serverUrl: string,
  { email = null, ...fields }: Omit<Invitation, "id" | "expiresAt" | "email"> & { email?: string | null | undefined },
  lastsMs = INVITATION_MS,
): Output<"invitation.create"> {
  const id = newId("inv");
  const code = newSecret("inv");
  const expiresAt = tx.now + lastsMs;
  tx.run(
    `INSERT INTO invitations (${COLUMNS}, hash) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
    id,
    fields.handle,
    JSON.stringify(fields.teams),
    fields.admin,
    fields.createdBy,
    expiresAt,
    email,
    hashSecret(code),
  );
  return { invitation: { id, ...fields, email, expiresAt: isoTime(expiresAt) }, url: `${serverUrl}/join#${code}` };
}

export function createInvitation(
  { node, caller, identity, write }: Call,
  input: Parsed<"invitation.create">,
): Promise<Output<"invitation.create">> {
  return write(async (tx) => {
    assertAdmin(caller, "invite people");
    await assertStillActive(tx, caller);
    const person = input.handle === undefined ? undefined : await lockGrantee(tx, identity, input.handle);
    if (person?.kind === "agent") throw refuseField("invalid", "handle", "an agent has tokens, not a password.");
    if (person?.active === false) throw new RoomcallError("conflict", `@${person.handle} is deactivated.`);
    const teams = person?.teams ?? (await lockTeamNames(tx, input.teams ?? caller.teams.slice(0, 1)));
    const admin = person?.admin ?? input.admin;
    const fields = { handle: person?.handle ?? null, teams, admin, createdBy: caller.handle, email: input.email };
    // An admin makes another link when the first has gone astray.
    if (person) dropResetLinks(tx, person.handle);
    announceChange(tx, "invitations", { admins: true });
    return issueInvitation(tx, node.url, fields);
  });
}

export async function listInvitations(
  db: Reader,
  caller: Caller,
  input: Parsed<"invitation.list">,
): Promise<Output<"invitation.list">> {
  assertAdmin(caller, "list invitations");
  const [after] = readCursor(input.cursor, "");
  const sql = `SELECT ${COLUMNS} FROM invitations WHERE id > $1 AND expires_at > $2 ORDER BY id LIMIT $3`;
  const { rows, nextCursor } = toPage(await db.all<Row>(sql, after, db.now, input.limit + 1), input.limit, (row) => [
    row.id,
  ]);
  return { invitations: rows.map(toInvitation), nextCursor };
}

export async function revokeInvitation(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"invitation.revoke">,
): Promise<Output<"invitation.revoke">> {
  assertAdmin(caller, "withdraw an invitation");
  announceChange(tx, "invitations", { admins: true });
  if (await tx.get("DELETE FROM invitations WHERE id = $1 RETURNING id", input.invitationId)) return {};
  throw new RoomcallError("not_found", "There is no such invitation.");
}

function requireInvitation(row: Row | undefined): Invitation {
  if (row) return toInvitation(row);
  throw new RoomcallError(
    "not_found",
    "This link has been used, withdrawn or has expired. Ask an admin for a new one.",
  );
}

export function getInvitation(
  node: ServerNode,
  _origin: Origin,
  input: Parsed<"invitation.get">,
): Promise<Output<"invitation.get">> {
  const sql = `SELECT ${COLUMNS} FROM invitations WHERE hash = $1 AND expires_at > $2`;
  return node.store.read(async (db) => ({
    invitation: requireInvitation(await db.get(sql, hashSecret(input.code), db.now)),
  }));
}

/** Deletes the invitation as it reads it, so that it can be used only once. */
export async function consumeInvitation(tx: Transaction, code: string): Promise<Invitation> {
  announceChange(tx, "invitations", { admins: true });
  const sql = `DELETE FROM invitations WHERE hash = $1 AND expires_at > $2 RETURNING ${COLUMNS}`;
  return requireInvitation(await tx.get(sql, hashSecret(code), tx.now));
}

/** Like `consumeInvitation`, for one whose code was checked earlier. Returns undefined if it is no longer valid. */
export async function consumeInvitationById(tx: Transaction, id: string): Promise<Invitation | undefined> {
  announceChange(tx, "invitations", { admins: true });
  const row = await tx.get<Row>(
    `DELETE FROM invitations WHERE id = $1 AND expires_at > $2 RETURNING ${COLUMNS}`,
    id,
    tx.now,
  );
  return row && toInvitation(row);
}

/** Withdraws the links that set up the first admin. */
export function dropSetupLinks(tx: Writer): void {
  tx.run("DELETE FROM invitations WHERE created_by IS NULL AND handle IS NULL");
}

/** Withdraws the links with which a person could choose a new password. */
export function dropResetLinks(tx: Transaction, handle: string): void {
  announceChange(tx, "invitations", { admins: true });
  tx.run("DELETE FROM invitations WHERE handle = $1", handle);
}

export function dropInvitationsBy(tx: Writer, admin: string): void {
  tx.run("DELETE FROM invitations WHERE created_by = $1", admin);
}

/** For a link that did not reach its address, and so proves nothing about it. */
export async function forgetInvitedAddress(tx: Transaction, id: string): Promise<void> {
  announceChange(tx, "invitations", { admins: true });
  tx.run("UPDATE invitations SET email = NULL WHERE id = $1", id);
}
