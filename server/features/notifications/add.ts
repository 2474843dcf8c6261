import { ECDH } from "node:crypto";
import type { NotificationChannel } from "../../../shared/entities/notification.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { newSigningSecret } from "../../kernel/outbound/signing.ts";
import { checkUrl } from "../../kernel/outbound/target.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call } from "../../workspace/identity/call.ts";
import { authenticate, hashSecret, newSecret } from "../../workspace/identity/credentials.ts";
import { assertPerson, assertStillActive } from "../../workspace/identity/rights.ts";
import { HOOKS_PATH } from "../webhooks/settings.ts";
import { throttleSending, tryChannel } from "./confirm.ts";
import { blankChannel, type ChannelRow, lockChannels, type NewChannel, saveChannel } from "./rows.ts";

const MAX_CHANNELS = 20;

export function assertMailIsOn({ settings }: ServerNode): void {
  if (settings.smtpUrl) return;
  const advice = "Its operator can set ROOMCALL_SMTP_URL and ROOMCALL_MAIL_FROM.";
  throw new RoomcallError("conflict", `This server sends no mail. ${advice}`);
}

/** ACC-9: a channel is lasting access, so the caller must not have been shut out since the call began. */
export async function assertMayBeNotified(tx: Transaction, { caller, identity }: Call): Promise<void> {
  assertPerson(caller, "be notified");
  await assertStillActive(tx, caller);
  await authenticate(tx, identity.token);
}

/** Adding an address again replaces its channel, so that nothing is sent there twice. */
async function storeChannel(
  tx: Transaction,
  call: Call,
  fields: Omit<NewChannel, "handle">,
): Promise<{ channel: NotificationChannel }> {
  await assertMayBeNotified(tx, call);
  const { handle } = call.caller;
  const existing = await lockChannels(tx, handle);
  const same = existing.find(({ kind, address }) => kind === fields.kind && address === fields.address);
  if (!same && existing.length >= MAX_CHANNELS)
    throw new RoomcallError("conflict", `You have ${MAX_CHANNELS} ways of being notified. Remove one first.`);
  if (same?.kind === "mail" && same.codeHash === null)
    throw new RoomcallError("conflict", "You have that address already. Turn it on, if it is off.");
  const kept: Partial<ChannelRow> = same ? { id: same.id, settled: same.settled } : {};
  return saveChannel(
    tx,
    blankChannel(tx.now, { ...fields, ...kept, handle, credentialId: call.identity.credentialId }),
  );
}

function assertPushKeys({ p256dh, auth }: Parsed<"notification.addPush">["keys"]): void {
  const point = Buffer.from(p256dh, "base64url");
  try {
    ECDH.convertKey(point, "prime256v1");
    if (point.length === 65 && Buffer.from(auth, "base64url").length >= 16) return;
  } catch {
    // It is no point of the curve, which is refused as a wrong length is.
  }
  throw refuseField("invalid", "keys", "must be those of a PushSubscription, as its toJSON() gives them.");
}

export function addPush(call: Call, input: Parsed<"notification.addPush">): Promise<Output<"notification.addPush">> {
  const { endpoint: address, keys, name, delayMs } = input;
  return call.write((tx) => {
    assertPerson(call.caller, "be notified");
    checkUrl(address, tx.node.settings.outboundAllow, "endpoint");
    assertPushKeys(keys);
    // A browser has one subscription, which must not go on serving whoever was signed in there before.
    const sql = "DELETE FROM notification_channels WHERE kind = 'push' AND address = $1 AND handle <> $2";
    tx.run(sql, address, call.caller.handle);
    return storeChannel(tx, call, {
      kind: "push",
      name,
      address,
      pushKeys: JSON.stringify(keys),
      delayMs,
      dueAt: tx.now,
    });
  });
}

export function addUrl(call: Call, input: Parsed<"notification.addUrl">): Promise<Output<"notification.addUrl">> {
  const { format, delayMs } = input;
  return call.write(async (tx) => {
    const url = checkUrl(input.url, tx.node.settings.outboundAllow);
    if (url.pathname.includes(`${HOOKS_PATH}/rcw_`))
      throw refuseField("invalid", "url", "is an incoming webhook, whose messages could notify you without end.");
    const secret = newSigningSecret();
    const fields = { name: url.origin, address: url.href, format, secret, delayMs, dueAt: tx.now };
    return { ...(await storeChannel(tx, call, { kind: "url", ...fields })), secret };
  });
}

export async function addMail(
  call: Call,
  { email, delayMs }: Parsed<"notification.addMail">,
): Promise<Output<"notification.addMail">> {
  assertMailIsOn(call.node);
  await throttleSending(call);
  // Nobody knows this code. `tryChannel` makes the one that is mailed.
  const fields = { name: email, address: email.toLowerCase(), codeHash: hashSecret(newSecret("code")), delayMs };
  const { channel } = await call.write((tx) => storeChannel(tx, call, { kind: "mail", ...fields }));
  return tryChannel(call, channel.id);
}
