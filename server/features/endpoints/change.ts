import type { Actor } from "../../../shared/entities/actor.ts";
import { ContextOptions } from "../../../shared/entities/turn.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { DEFAULT_CONCURRENCY, DEFAULT_LEASE_MS, MINUTE_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { newSigningSecret } from "../../kernel/outbound/signing.ts";
import { checkUrl } from "../../kernel/outbound/target.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readActor } from "../../workspace/identity/actors.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { issueCredential, revokeCredentials } from "../../workspace/identity/credentials.ts";
import { assertKeeper } from "../../workspace/identity/keepers.ts";
import { lockGrantee, looksAfter } from "../../workspace/identity/rights.ts";
import { type EndpointOptions, type EndpointRow, findEndpoint, optionsOf, toEndpoint } from "./rows.ts";

const DEFAULTS: EndpointOptions = {
  concurrency: DEFAULT_CONCURRENCY,
  leaseMs: DEFAULT_LEASE_MS,
  timeoutMs: 5 * MINUTE_MS,
  batch: false,
  context: ContextOptions.parse({}),
};

function assertLooksAfter(caller: Caller, agent: Actor): void {
  if (looksAfter(caller, agent)) return;
  throw new RoomcallError("forbidden", `Only a person of @${agent.handle}'s own team, or an admin, can do this.`);
}

async function lockAsKeeper(
  tx: Transaction,
  { caller, identity }: Call,
  handle: string,
): Promise<EndpointRow | undefined> {
  const agent = await lockGrantee(tx, identity, handle);
  assertKeeper(caller, agent, `send @${handle}'s turns to a URL, which would read all of its rooms`);
  if (agent.kind !== "agent") throw refuseField("invalid", "handle", `@${handle} is a person, and takes no turns.`);
  return findEndpoint(tx, handle);
}

function save(tx: Transaction, row: EndpointRow): Output<"endpoint.set">["endpoint"] {
  tx.run(
    `INSERT INTO endpoints (agent, credential_id, url, secret, old_secret, rotated_at, options)
     VALUES ($1, $2, $3, $4, $5, $6, $7)
     ON CONFLICT (agent) DO UPDATE SET credential_id = $2, url = $3, secret = $4, old_secret = $5, rotated_at = $6, options = $7`,
    ...[row.agent, row.credentialId, row.url, row.secret, row.oldSecret, row.rotatedAt, row.options],
  );
  tx.announce({ type: "endpoints" });
  return toEndpoint(row);
}

export function setEndpoint(call: Call, input: Parsed<"endpoint.set">): Promise<Output<"endpoint.set">> {
  const { handle, url: given, key: _key, ...changes } = input;
  return call.write(async (tx) => {
    const before = await lockAsKeeper(tx, call, handle);
    const url = given === undefined ? undefined : checkUrl(given, tx.node.settings.outboundAllow);
    const options = JSON.stringify({ ...(before ? optionsOf(before) : DEFAULTS), ...changes });
    if (before && (url?.href ?? before.url) === before.url) return { endpoint: save(tx, { ...before, options }) };
    if (!url) throw refuseField("invalid", "url", "is required");

    await revokeCredentials(tx, handle, ({ kind }) => kind === "endpoint");
    const createdBy = call.caller.handle;
    const { credential } = issueCredential(tx, { handle, kind: "endpoint", name: `Turns to ${url.origin}`, createdBy });
    const secrets = { secret: newSigningSecret(), oldSecret: null, rotatedAt: null };
    const row = { agent: handle, credentialId: credential.id, url: url.href, options, createdBy, createdAt: tx.now };
    return { endpoint: save(tx, { ...row, ...secrets }), secret: secrets.secret };
  });
}

export function rotateEndpoint(call: Call, { handle }: Parsed<"endpoint.rotate">): Promise<Output<"endpoint.rotate">> {
  return call.write(async (tx) => {
    const before = await lockAsKeeper(tx, call, handle);
    if (!before) throw new RoomcallError("not_found", `@${handle} has no endpoint. endpoint.set gives it one.`);
    const secret = newSigningSecret();
    return { endpoint: save(tx, { ...before, secret, oldSecret: before.secret, rotatedAt: tx.now }), secret };
  });
}

export async function getEndpoint(
  db: Reader,
  caller: Caller,
  { handle }: Parsed<"endpoint.get">,
): Promise<Output<"endpoint.get">> {
  assertLooksAfter(caller, await readActor(db, handle));
  const row = await findEndpoint(db, handle);
  return { endpoint: row ? toEndpoint(row) : null };
}

export async function removeEndpoint(
  tx: Transaction,
  caller: Caller,
  { handle }: Parsed<"endpoint.remove">,
): Promise<Output<"endpoint.remove">> {
  tx.lock("SELECT 1 FROM actors WHERE handle = $1 FOR UPDATE", handle);
  assertLooksAfter(caller, await readActor(tx, handle));
  await revokeCredentials(tx, handle, ({ kind }) => kind === "endpoint");
  tx.run("DELETE FROM endpoints WHERE agent = $1", handle);
  tx.announce({ type: "endpoints" });
  return {};
}
