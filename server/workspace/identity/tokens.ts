import type { Credential } from "../../../shared/entities/actor.ts";
import { RoomcallError } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { readCursor, toPage } from "../../kernel/store/paging.ts";
import { isoTime, type Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readActor } from "./actors.ts";
import type { Call } from "./call.ts";
import type { Caller } from "./caller.ts";
import { issueCredential, revokeCredentials } from "./credentials.ts";
import { assertKeeper } from "./keepers.ts";
import { withListening } from "./listening.ts";
import { assertPerson, lockGrantee, looksAfter } from "./rights.ts";

async function assertMayManageTokens(db: Reader, caller: Caller, handle: string): Promise<void> {
  assertPerson(caller, "manage tokens");
  if (caller.handle === handle || looksAfter(caller, await readActor(db, handle))) return;
  throw new RoomcallError("forbidden", "You can manage only your own tokens and those of your teams' agents.");
}

export function createToken(
  { caller, identity, write }: Call,
  { handle, name, revokeOthers }: Parsed<"token.create">,
): Promise<Output<"token.create">> {
  return write(async (tx) => {
    await assertMayManageTokens(tx, caller, handle);
    const isOwn = handle === caller.handle;
    const actor = await lockGrantee(tx, identity, handle);
    if (!isOwn) assertKeeper(caller, actor, `make a token for @${handle}, which would read all of its rooms`);
    if (actor.kind === "person" && !actor.active) throw new RoomcallError("conflict", `@${handle} is deactivated.`);
    if (revokeOthers) await revokeCredentials(tx, handle, ({ kind }) => kind === "token" || kind === "connection");
    const byPassword = isOwn && identity.byPassword;
    return issueCredential(tx, { handle, kind: "token", name, createdBy: caller.handle, byPassword });
  });
}

export async function listTokens({ node, caller }: Call, input: Parsed<"token.list">): Promise<Output<"token.list">> {
  const { credentials, nextCursor } = await node.store.read(async (db) => {
    await assertMayManageTokens(db, caller, input.handle);
    return listCredentials(db, "handle = $1 AND parent_id IS NULL", input.handle, input);
  });
  return { credentials: await withListening(node.bus, credentials), nextCursor };
}

export async function listConnections(
  db: Reader,
  caller: Caller,
  input: Parsed<"connection.list">,
): Promise<Output<"connection.list">> {
  const { credentials, nextCursor } = await listCredentials(
    db,
    "created_by = $1 AND kind = 'connection'",
    caller.handle,
    input,
  );
  return { connections: credentials, nextCursor };
}

async function listCredentials(
  db: Reader,
  condition: string,
  handle: string,
  input: Parsed<"connection.list">,
): Promise<Output<"token.list">> {
  const [after] = readCursor(input.cursor, "");
  const found = await db.all<
    Omit<Credential, "createdAt" | "expiresAt"> & { createdAt: number; expiresAt: number | null }
  >(
    `SELECT id, handle, kind, name, created_by, created_at, expires_at FROM credentials
     WHERE ${condition} AND id > $2 AND (expires_at IS NULL OR expires_at > $3) ORDER BY id LIMIT $4`,
    handle,
    after,
    db.now,
    input.limit + 1,
  );
  const { rows, nextCursor } = toPage(found, input.limit, (row) => [row.id]);
  const credentials = rows.map((row) => ({
    ...row,
    createdAt: isoTime(row.createdAt),
    expiresAt: isoTime(row.expiresAt),
  }));
  return { credentials, nextCursor };
}

export async function revokeToken(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"token.revoke">,
): Promise<Output<"token.revoke">> {
  const sql = "SELECT handle, kind, created_by FROM credentials WHERE id = $1";
  const found = await tx.get<Pick<Credential, "handle" | "kind" | "createdBy">>(sql, input.credentialId);
  if (!found) throw new RoomcallError("not_found", "There is no such credential. token.list gives their ids.");
  const isOwnConnection = found.kind === "connection" && found.createdBy === caller.handle;
  if (!isOwnConnection) await assertMayManageTokens(tx, caller, found.handle);
  await revokeCredentials(tx, found.handle, ({ id }) => id === input.credentialId);
  return {};
}
