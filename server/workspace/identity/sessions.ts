import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { spendOrRefuse } from "../../kernel/rate-limit.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { recordAction } from "../audit/record.ts";
import { announceActor, readActor } from "./actors.ts";
import type { Call, Origin } from "./call.ts";
import { type Identity, issueCredential, revokeCredentials } from "./credentials.ts";
import { identityHooks } from "./hooks.ts";
import { dropResetLinks } from "./invitations.ts";
import { hashPassword, verifyPassword } from "./passwords.ts";
import { assertPerson } from "./rights.ts";
import { findLinkOf } from "./sso-links.ts";

const TOO_MANY = "There have been too many tries at signing in.";

export function assertPasswordsOn({ settings }: ServerNode): void {
  if (settings.passwords === "on") return;
  const advice = "Use single sign-on in a browser or, in a terminal, `roomcall login` with no handle.";
  throw new RoomcallError("forbidden", `Passwords are turned off on this server. ${advice}`);
}

/** Limits the calls that store something or reach the OpenID provider before anyone is signed in. */
export function throttleSignOn(node: ServerNode, address: string): Promise<void> {
  return spendOrRefuse(node.bus, `sign-on from ${address}`, { perSecond: 2, burst: 200 }, TOO_MANY);
}

/** For what gives out a new way to sign in, which a token that was handed to a program must not do. */
export function assertSession({ actor, expiresAt }: Identity, action: string): void {
  assertPerson(actor, action);
  if (expiresAt === null) throw new RoomcallError("forbidden", `Sign in with a browser to ${action}. A token cannot.`);
}

/** The tightest limit is per address, so that someone guessing from elsewhere cannot easily lock the person out. */
async function throttleGuesses(node: ServerNode, address: string, handle: string): Promise<void> {
  await spendOrRefuse(node.bus, `guess ${address} ${handle}`, { perSecond: 1 / 30, burst: 10 }, TOO_MANY);
  await spendOrRefuse(node.bus, `guess from ${address}`, { perSecond: 1, burst: 100 }, TOO_MANY);
  await spendOrRefuse(node.bus, `guess at ${handle}`, { perSecond: 1 / 5, burst: 100 }, TOO_MANY);
}

export async function readPasswordHash(db: Reader, handle: string): Promise<string | null | undefined> {
  const sql = "SELECT password_hash FROM actors WHERE handle = $1 AND active = 1";
  return (await db.get<{ passwordHash: string | null }>(sql, handle))?.passwordHash;
}

/**
 * Verifying a password is slow, so it may have been changed or reset in the meantime. This checks again, and locks the
 * actor's row so that it cannot change before the commit.
 */
async function isStillPassword(tx: Transaction, handle: string, checked: string | null | undefined): Promise<boolean> {
  tx.lock("SELECT 1 FROM actors WHERE handle = $1 FOR UPDATE", handle);
  return (await readPasswordHash(tx, handle)) === checked;
}

/**
 * Sets a password. It revokes the sessions and tokens that were obtained with the old one, and any reset links (ACC-9).
 */
export async function setPassword(
  tx: Transaction,
  handle: string,
  passwordHash: string,
  keepId?: string,
): Promise<void> {
  tx.run("UPDATE actors SET password_hash = $2 WHERE handle = $1", handle, passwordHash);
  await revokeCredentials(tx, handle, ({ id, byPassword }) => byPassword === 1 && id !== keepId);
  // A first token that a departed admin made was spared only because the person had no other way in.
  const departed = (await tx.all<{ handle: string }>("SELECT handle FROM actors WHERE active = 0")).map(
    (row) => row.handle,
  );
  await revokeCredentials(tx, handle, ({ id, createdBy }) => departed.includes(createdBy ?? "") && id !== keepId);
  dropResetLinks(tx, handle);
  await identityHooks.of(tx.node).passwordReplaced(tx, handle, keepId);
  // This also updates `changed_at`, which is how a restore knows to keep the newer password.
  announceActor(tx, handle);
}

export async function openSession(
  tx: Transaction,
  handle: string,
  name = "sign-in",
): Promise<Output<"session.signIn">> {
  const { token } = issueCredential(tx, {
    handle,
    kind: "session",
    name,
    createdBy: handle,
    byPassword: true,
  });
  return { actor: await readActor(tx, handle), token };
}

export async function signIn(
  node: ServerNode,
  origin: Origin,
  input: Parsed<"session.signIn">,
): Promise<Output<"session.signIn">> {
  assertPasswordsOn(node);
  await throttleGuesses(node, origin.address, input.handle);
  const stored = await node.store.read((db) => readPasswordHash(db, input.handle));
  const wrong = new RoomcallError("unauthenticated", "The handle or the password is wrong.");
  if (!(await verifyPassword(input.password, stored))) throw wrong;
  return node.write(async (tx) => {
    if (!(await isStillPassword(tx, input.handle, stored))) throw wrong;
    const details = { method: "password" };
    recordAction(tx, { actor: input.handle, action: "session.signIn", address: origin.address, details });
    return openSession(tx, input.handle);
  });
}

export function signOut({ write, caller, identity }: Call): Promise<Output<"session.signOut">> {
  return write(async (tx) => {
    await revokeCredentials(tx, caller.handle, ({ id, kind }) => id === identity.credentialId && kind === "session");
    return {};
  });
}

export async function changePassword(call: Call, input: Parsed<"password.change">): Promise<Output<"password.change">> {
  const { node, caller } = call;
  assertPerson(caller, "have a password");
  assertPasswordsOn(node);
  await throttleGuesses(node, call.origin.address, caller.handle);
  const stored = await node.store.read((db) => readPasswordHash(db, caller.handle));
  if (!stored && (await node.store.read((db) => findLinkOf(db, caller.handle)))) {
    // A password would go on working after the provider has shut the person out.
    throw new RoomcallError("forbidden", "You sign in with single sign-on. For a password, ask an admin for a link.");
  }
  const allowed = !stored || (await verifyPassword(input.current, stored));
  const passwordHash = await hashPassword(input.password);
  return call.write(async (tx) => {
    if (!allowed || !(await isStillPassword(tx, caller.handle, stored)))
      throw refuseField("forbidden", "current", "is not your password.");
    await setPassword(tx, caller.handle, passwordHash, call.identity.credentialId);
    return {};
  });
}
