import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { announceChangeInRoom } from "../../kernel/changes.ts";
import { newSigningSecret } from "../../kernel/outbound/signing.ts";
import { checkUrl } from "../../kernel/outbound/target.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertCanWrite, lockRoomAs, notFound, readRoomAs } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { deleteWebhookRows } from "./end.ts";
import { findWebhook, lockWebhook, saveWebhook, toWebhook, turnedOff, turnedOn, type WebhookRow } from "./rows.ts";
import { assertGoverns, assertKnownEvents, newAddress, storedRecipients } from "./settings.ts";

const FIELDS_OF_OTHER_DIRECTION = { incoming: ["url"], outgoing: ["to", "instruction", "secret"] } as const;

export async function listWebhooks(
  db: Reader,
  caller: Caller,
  { roomId }: Parsed<"webhook.list">,
): Promise<Output<"webhook.list">> {
  await readRoomAs(db, caller, roomId);
  const rows = await db.all<WebhookRow>("SELECT * FROM webhooks WHERE room_id = $1 ORDER BY id", roomId);
  return { webhooks: rows.map(toWebhook) };
}

/** For its own owner, or one of the room's. */
async function lockToChange(tx: Transaction, caller: Caller, id: string): Promise<[LockedRoom, WebhookRow]> {
  const found = await findWebhook(tx, id);
  const room = found && (await lockRoomAs(tx, caller, found.roomId, "webhook"));
  const row = room && (await lockWebhook(tx, id));
  if (!room || !row) throw notFound("webhook");
  if (row.owner !== caller.handle || row.revoked) assertGoverns(room, caller, "change another's webhook");
  return [room, row];
}

export async function updateWebhook(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"webhook.update">,
  passwordCredentialId: string | null,
): Promise<Output<"webhook.update">> {
  const { webhookId, key: _key, enabled, ...changes } = input;
  const [room, before] = await lockToChange(tx, caller, webhookId);
  let row = before;
  if (enabled || Object.keys(changes).length > 0) {
    assertCanWrite(room, caller.handle);
    // It acts with its owner's reach, which nobody else may direct.
    if (row.owner !== caller.handle || row.revoked) {
      const why = row.revoked ? "Its secret is gone" : `It is @${row.owner}'s`;
      throw new RoomcallError("forbidden", `${why}. Rotate it first, which makes it yours.`);
    }
    row = withChanges(tx, room, row, changes);
    row.passwordCredentialId = passwordCredentialId ?? row.passwordCredentialId;
    // A receiver that has been mended need not wait out its backoff.
    if (enabled ? row.offReason !== null || row.failures > 0 : changes.url && !row.offReason)
      row = turnedOn(row, tx.now);
  }
  if (enabled === false && row.offReason === null) row = turnedOff(row, `@${caller.handle} turned it off.`);
  saveWebhook(tx, row);
  return { webhook: toWebhook(row) };
}

function withChanges(
  tx: Transaction,
  room: LockedRoom,
  before: WebhookRow,
  changes: Omit<Parsed<"webhook.update">, "webhookId">,
): WebhookRow {
  const stray = FIELDS_OF_OTHER_DIRECTION[before.direction].find((field) => changes[field] !== undefined);
  if (stray) throw refuseField("invalid", stray, `is not for an ${before.direction} webhook.`);
  const { name = before.name, secret = before.secret, events, to, instruction, url } = changes;
  const row = { ...before, name, secret };
  if (to) row.recipients = storedRecipients(room, to);
  if (instruction !== undefined) row.instruction = instruction || null;
  if (url) row.url = checkUrl(url, tx.node.settings.outboundAllow).href;
  if (events) row.events = JSON.stringify(events);
  if (row.direction === "outgoing") assertKnownEvents(row);
  // Other events or another receiver make it another call, which must not be dropped as a repeat.
  return row.events === before.events && row.url === before.url ? row : { ...row, callId: null, callSeq: null };
}

export async function rotateWebhook(
  tx: Transaction,
  caller: Caller,
  { webhookId }: Parsed<"webhook.rotate">,
  passwordCredentialId: string | null,
): Promise<Output<"webhook.rotate">> {
  const [room, before] = await lockToChange(tx, caller, webhookId);
  assertCanWrite(room, caller.handle);
  let row: WebhookRow = { ...before, owner: caller.handle, revoked: 0, passwordCredentialId };
  // What was said while it had no owner was never meant for its receiver.
  if (before.revoked) row = { ...turnedOn(row, tx.now), sentSeq: room.seq, callId: null, callSeq: null };
  if (row.direction === "incoming") {
    const { url, tokenHash } = newAddress(tx.node);
    saveWebhook(tx, { ...row, tokenHash });
    return { webhook: toWebhook(row), url };
  }
  const secret = newSigningSecret();
  saveWebhook(tx, { ...row, secret, oldSecret: before.revoked ? null : before.secret, rotatedAt: tx.now });
  return { webhook: toWebhook(row), secret };
}

export async function deleteWebhook(
  tx: Transaction,
  caller: Caller,
  { webhookId }: Parsed<"webhook.delete">,
): Promise<Output<"webhook.delete">> {
  const [room] = await lockToChange(tx, caller, webhookId);
  deleteWebhookRows(tx, webhookId);
  announceChangeInRoom(tx, "automations", room.id);
  return {};
}
