import { hash, randomBytes } from "node:crypto";
import type { Actor, Credential } from "../../../shared/entities/actor.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import type { Flag } from "../../kernel/store/store.ts";
import { isoTime, type Reader, type Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { ACTOR_COLUMNS, type ActorRow, announceActor, announceCredentials, toActor } from "./actors.ts";
import { identityHooks } from "./hooks.ts";

export const SESSION_MS = 30 * DAY_MS;

/** Who is calling, and by which credential (ACC-1). */
export interface Identity {
  actor: Actor;
  credentialId: string;
  token: string;
  expiresAt: number | null;
  /** True for a session, and for a token that was created with one. A new password revokes these (ACC-9). */
  byPassword: boolean;
  /** Set for a token that serves one turn (ACC-8). */
  turn: { deliveryId: string; attempt: number } | undefined;
}

/** ACC-9: what is set up under this credential records it, and stops when the password that bought it is replaced. */
export function passwordCredentialOf({ byPassword, credentialId }: Identity): string | null {
  return byPassword ? credentialId : null;
}

export function newSecret(prefix: string): string {
  return `${prefix}_${randomBytes(24).toString("base64url")}`;
}

/** A secret is long and random, so it cannot be guessed from a fast hash and needs no slow one. */
export function hashSecret(secret: string): string {
  return hash("sha256", secret, "base64url");
}

export function notSignedIn(): RoomcallError {
  return new RoomcallError("unauthenticated", "This needs a token, as `Authorization: Bearer …` or `auth: { token }`.");
}

export function badCredential(): RoomcallError {
  return new RoomcallError("unauthenticated", "The token is unknown, expired or revoked. Sign in or get a new one.");
}

interface CredentialRow extends ActorRow {
  id: string;
  expiresAt: number | null;
  byPassword: Flag;
  deliveryId: string | null;
  attempt: number;
}

export async function authenticate(db: Reader, token: unknown): Promise<Identity> {
  if (typeof token !== "string" || token === "") throw notSignedIn();
  const row = await db.get<CredentialRow>(
    `SELECT ${ACTOR_COLUMNS}, id, expires_at, by_password, delivery_id, attempt
     FROM credentials AS given JOIN actors ON actors.handle = given.handle
     WHERE hash = $1 AND active = 1 AND (expires_at IS NULL OR expires_at > $2)
       AND (parent_id IS NULL OR EXISTS (SELECT 1 FROM credentials WHERE id = given.parent_id))`,
    hashSecret(token),
    db.now,
  );
  if (!row) throw badCredential();
  const { id, expiresAt, deliveryId, attempt } = row;
  const turn = deliveryId === null ? undefined : { deliveryId, attempt };
  return { actor: toActor(row), credentialId: id, token, expiresAt, byPassword: row.byPassword === 1, turn };
}

/** Returns whose session this is, unless it has ended. */
export async function findSessionHolder(db: Reader, sessionId: string): Promise<string | undefined> {
  const sql = "SELECT handle FROM credentials WHERE id = $1 AND kind = 'session' AND expires_at > $2";
  return (await db.get<{ handle: string }>(sql, sessionId, db.now))?.handle;
}

interface NewCredential extends Pick<Credential, "handle" | "kind" | "name" | "createdBy"> {
  byPassword?: boolean;
}

export function issueCredential(
  tx: Transaction,
  { handle, kind, name, createdBy, byPassword = false }: NewCredential,
  token = newSecret("rc"),
): { credential: Credential; token: string } {
  const id = newId("cred");
  const expiresAt = kind === "session" ? tx.now + SESSION_MS : null;
  tx.run(
    `INSERT INTO credentials (id, hash, handle, kind, name, created_at, expires_at, created_by, by_password)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    id,
    hashSecret(token),
    handle,
    kind,
    name,
    tx.now,
    expiresAt,
    createdBy,
    byPassword,
  );
  announceCredentials(tx, handle);
  const times = { createdAt: isoTime(tx.now), expiresAt: isoTime(expiresAt) };
  return { credential: { id, handle, kind, name, createdBy, ...times }, token };
}

export function extendCredential(tx: Writer, id: string, expiresAt: number): void {
  tx.run("UPDATE credentials SET expires_at = $2 WHERE id = $1", id, expiresAt);
}

/**
 * Issues a token that works during one attempt, and only while the credential that requested it is valid. If `token` is
 * an earlier turn token of the same credential, it is reassigned to this attempt.
 */
export async function issueTurnToken(
  tx: Writer,
  { actor, credentialId }: Identity,
  { deliveryId, attempt }: { deliveryId: string; attempt: number },
  token = newSecret("rc"),
): Promise<string> {
  const stored = await tx.get(
    `INSERT INTO credentials (id, hash, handle, kind, name, created_at, expires_at, delivery_id, attempt, parent_id)
     VALUES ($1, $2, $3, 'turn', '', $4, $5, $6, $7, $8)
     ON CONFLICT (hash) DO UPDATE SET expires_at = $5, delivery_id = $6, attempt = $7
       WHERE credentials.parent_id = $8 RETURNING id`,
    newId("cred"),
    hashSecret(token),
    actor.handle,
    tx.now,
    tx.now + SESSION_MS,
    deliveryId,
    attempt,
    credentialId,
  );
  if (stored) return token;
  throw refuseField("invalid", "token", "is not a turn's token that this credential made. Leave it out.");
}

/** Revokes the actor's credentials that match `which`, and closes their connections. */
export async function revokeCredentials(
  tx: Transaction,
  handle: string,
  which: (
    credential: Pick<Credential, "id" | "kind" | "name" | "createdBy"> & { hash: string; byPassword: Flag },
  ) => boolean,
): Promise<void> {
  const all = await tx.all<Parameters<typeof which>[0]>(
    "SELECT id, kind, name, created_by, hash, by_password FROM credentials WHERE handle = $1 AND parent_id IS NULL",
    handle,
  );
  const revoked = all.filter(which);
  const ids = revoked.map(({ id }) => id);
  if (ids.length === 0) return;
  tx.run("DELETE FROM credentials WHERE id = ANY($1)", ids);
  announceActor(tx, handle, ids);
  await identityHooks.of(tx.node).credentialsRevoked(tx, handle, revoked);
}

export async function dropExpired(tx: Writer): Promise<void> {
  tx.run("DELETE FROM credentials WHERE expires_at <= $1", tx.now);
  tx.run("DELETE FROM invitations WHERE expires_at <= $1", tx.now);
}
