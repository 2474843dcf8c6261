import { createCipheriv, createDecipheriv, createHmac, hash, randomBytes } from "node:crypto";
import type { Message } from "../../../shared/entities/message.ts";
import type { Question } from "../../../shared/entities/question.ts";
import { type RoomcallError, refuseField } from "../../../shared/errors.ts";
import { messageForReplay } from "../../content/messages/replay.ts";
import { filterHandoffReplay, type HandoffResult } from "../../features/handoffs/replay.ts";
import { readQuestionAs } from "../../features/questions/rows.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { lockName } from "../../kernel/store/locks.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { toReferences, withContent } from "../../workspace/events/references.ts";
import type { Call, StreamCall } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import type { Identity } from "../../workspace/identity/credentials.ts";

interface KeyedCall {
  identity: Identity;
  caller: Caller;
  operation: string;
  input: object;
  key: string | undefined;
  /** The result holds a secret. */
  secret?: boolean | undefined;
}

type Work<Result> = (tx: Transaction) => Promise<Result>;

/** LOG-3: does the work the first time that an actor uses a key, and gives that same result ever after. */
export function oncePerKey<Result extends object>(call: KeyedCall, work: Work<Result>): Work<Result> {
  const { turn } = call.identity;
  // A model must not be given the result of what its agent did elsewhere under the same key (ACC-8).
  const key = turn && call.key ? `${turn.deliveryId} ${call.key}` : call.key;
  if (key === undefined) return work;
  // Hashed here, so that the transaction, which other writes wait for, does not have to.
  const fingerprint = fingerprintOf(call.operation, withSortedJson(call.input));
  return (tx) => doOrRecall(tx, key, fingerprint, call, work);
}

/** Whether a call of an actor's own, and not a turn's, has been done under a key. */
export async function hasUsedKey(db: Reader, handle: string, key: string): Promise<boolean> {
  return (await db.get("SELECT 1 AS used FROM receipts WHERE key = $1 AND handle = $2", key, handle)) !== undefined;
}

async function doOrRecall<Result extends object>(
  tx: Transaction,
  key: string,
  fingerprint: string,
  { identity, caller, operation, input, secret }: KeyedCall,
  work: Work<Result>,
): Promise<Result> {
  const { handle } = identity.actor;
  lockName(tx, "key", `${handle} ${key}`);
  const receipt = await tx.get<{ fingerprint: string; result: string }>(
    "SELECT fingerprint, result FROM receipts WHERE key = $1 AND handle = $2",
    key,
    handle,
  );
  if (receipt) {
    // A receipt from release 0.1.0 has the members in the order they were sent.
    if (receipt.fingerprint !== fingerprint && receipt.fingerprint !== fingerprintOf(operation, input)) {
      throw refuseField("conflict", "key", "was already used for a call with other content. Use a new key.");
    }
    if (receipt.result === "") throw resultWasDeleted();
    return repeatResult<Result>(tx, caller, secret ? unseal(identity, receipt.result) : receipt.result);
  }

  const result = await work(tx);
  const kept = JSON.stringify(toReferences(result));
  tx.run(
    "INSERT INTO receipts (key, handle, fingerprint, result) VALUES ($1, $2, $3, $4)",
    key,
    handle,
    fingerprint,
    secret ? seal(identity, kept) : kept,
  );
  return result;
}

async function repeatResult<Result>(tx: Transaction, caller: Caller, kept: string): Promise<Result> {
  const [first = {}] = await withContent<HandoffResult & { message?: Message | null; question?: Question }>(
    tx.node,
    tx,
    [JSON.parse(kept)],
  );
  if (first.message) first.message = await messageForReplay(tx, caller.handle, first.message);
  if (first.question) await readQuestionAs(tx, caller, first.question.id);
  await filterHandoffReplay(tx, caller, first);
  if (Object.values(first).includes(undefined)) throw resultWasDeleted();
  return first as Result;
}

function resultWasDeleted(): RoomcallError {
  return refuseField("not_found", "key", "was used for a call whose result has since been deleted.");
}

function fingerprintOf(operation: string, input: object): string {
  return hash("sha256", operation + JSON.stringify(input, withoutPasswords(operation)), "base64url");
}

/** Parsing puts an input's own fields in order, but not the members of any JSON that they hold. */
function withSortedJson(input: object): object {
  if (Object.values(input).every((value) => typeof value !== "object")) return input;
  return Object.fromEntries(Object.entries(input).map(([field, value]) => [field, sortMembers(value)]));
}

function sortMembers(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(sortMembers);
  return withSortedJson(Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))));
}

/** A quick hash of a password would be easier to guess from than its scrypt. */
function withoutPasswords(operation: string): string[] | undefined {
  return operation.startsWith("password.") ? [] : undefined;
}

// The store holds only a hash of the caller's token, so it cannot open what is sealed with the token itself.
function sealingKey(identity: Identity): Buffer {
  return createHmac("sha256", identity.token).update("receipt").digest();
}

function seal(identity: Identity, text: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", sealingKey(identity), nonce);
  const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64");
}

function unseal(identity: Identity, text: string): string {
  const bytes = Buffer.from(text, "base64");
  const decipher = createDecipheriv("aes-256-gcm", sealingKey(identity), bytes.subarray(0, 12));
  decipher.setAuthTag(bytes.subarray(12, 28));
  try {
    return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
  } catch {
    throw refuseField("conflict", "key", "made a secret that only the credential which first used it can read.");
  }
}

export function streamCall(
  node: ServerNode,
  { identity, caller }: Pick<Call, "identity" | "caller">,
  operation: string,
  key: string | undefined,
): StreamCall {
  return {
    node,
    caller,
    writeOnce: (input, work) => node.write(oncePerKey({ identity, caller, operation, input, key }, work)),
  };
}
