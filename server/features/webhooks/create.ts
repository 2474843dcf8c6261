import { RoomcallError } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { newSigningSecret } from "../../kernel/outbound/signing.ts";
import { checkUrl } from "../../kernel/outbound/target.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { lockRoomToWrite } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { saveWebhook, toWebhook, type WebhookRow } from "./rows.ts";
import { assertGoverns, assertKnownEvents, newAddress, storedRecipients } from "./settings.ts";

const MAX_WEBHOOKS_PER_ROOM = 200;

async function lockRoomToAdd(tx: Transaction, caller: Caller, roomId: string): Promise<LockedRoom> {
  const room = await lockRoomToWrite(tx, caller, roomId);
  assertGoverns(room, caller, "create a webhook");
  if (await tx.get(`SELECT 1 FROM webhooks WHERE room_id = $1 LIMIT 1 OFFSET ${MAX_WEBHOOKS_PER_ROOM - 1}`, room.id)) {
    throw new RoomcallError("too_large", `A room has at most ${MAX_WEBHOOKS_PER_ROOM} webhooks. Delete one first.`);
  }
  return room;
}

function blankRow(
  tx: Transaction,
  room: LockedRoom,
  owner: Caller,
  events: string[],
): Omit<WebhookRow, "direction" | "name" | "format" | "passwordCredentialId"> {
  return {
    ...{ id: newId("hook"), roomId: room.id, owner: owner.handle, events: JSON.stringify(events), createdAt: tx.now },
    ...{ offReason: null, revoked: 0, secret: null, tokenHash: null, recipients: "[]", instruction: null },
    ...{ url: null, oldSecret: null, rotatedAt: null, sentSeq: room.seq, callId: null, callSeq: null },
    ...{ failures: 0, failingSince: null, dueAt: null },
  };
}

export async function createIncoming(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"webhook.createIncoming">,
  passwordCredentialId: string | null,
): Promise<Output<"webhook.createIncoming">> {
  const room = await lockRoomToAdd(tx, caller, input.roomId);
  const { url, tokenHash } = newAddress(tx.node);
  const row: WebhookRow = {
    ...blankRow(tx, room, caller, input.events),
    passwordCredentialId,
    direction: "incoming",
    name: input.name,
    format: input.format,
    secret: input.secret ?? null,
    tokenHash,
    recipients: storedRecipients(room, input.to),
    instruction: input.instruction || null,
  };
  saveWebhook(tx, row);
  return { webhook: toWebhook(row), url };
}

export async function createOutgoing(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"webhook.createOutgoing">,
  passwordCredentialId: string | null,
): Promise<Output<"webhook.createOutgoing">> {
  const room = await lockRoomToAdd(tx, caller, input.roomId);
  const url = checkUrl(input.url, tx.node.settings.outboundAllow);
  const secret = newSigningSecret();
  const row: WebhookRow = {
    ...blankRow(tx, room, caller, input.events),
    passwordCredentialId,
    direction: "outgoing",
    name: input.name ?? url.host,
    format: input.format,
    secret,
    url: url.href,
    dueAt: tx.now,
  };
  assertKnownEvents(row);
  saveWebhook(tx, row);
  return { webhook: toWebhook(row), secret };
}
