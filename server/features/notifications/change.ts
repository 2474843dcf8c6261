import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { announceChange } from "../../kernel/changes.ts";
import { newSigningSecret } from "../../kernel/outbound/signing.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { assertStillSubscribed } from "./push.ts";
import { type ChannelRow, lockOwnChannel, readChannels, readMutedRoomIds, saveChannel, toChannel } from "./rows.ts";

export function listChannels({ node, caller }: Call): Promise<Output<"notification.list">> {
  assertPerson(caller, "be notified");
  return node.store.read(async (db) => ({
    channels: (await readChannels(db, caller.handle)).map(toChannel),
    mutedRoomIds: await readMutedRoomIds(db, caller.handle),
    mail: node.settings.smtpUrl !== undefined,
  }));
}

/** An address that resets the password is a way to sign in, which a token that was handed to a program must not make. */
export function turnOn(tx: Transaction, { identity }: Call, row: ChannelRow): ChannelRow {
  assertStillSubscribed(row);
  const isSession = identity.expiresAt !== null;
  return {
    ...row,
    dueAt: row.dueAt ?? tx.now,
    failures: 0,
    problem: null,
    resetsPassword: row.kind === "mail" && isSession ? 1 : row.resetsPassword,
    credentialId: row.kind === "push" ? row.credentialId : identity.credentialId,
  };
}

export function updateChannel(
  call: Call,
  input: Parsed<"notification.update">,
): Promise<Output<"notification.update">> {
  return call.write(async (tx) => {
    let row = await lockOwnChannel(tx, call.caller.handle, input.channelId);
    if (input.on && row.codeHash !== null)
      throw new RoomcallError("conflict", "Confirm the address first, with the code that it was sent.");
    if (input.on) row = turnOn(tx, call, row);
    if (input.on === false) row.dueAt = null;
    return saveChannel(tx, { ...row, delayMs: input.delayMs ?? row.delayMs });
  });
}

export async function rotateChannel(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"notification.rotate">,
): Promise<Output<"notification.rotate">> {
  const row = await lockOwnChannel(tx, caller.handle, input.channelId);
  if (row.kind !== "url") throw refuseField("invalid", "channelId", "only a URL has a signing secret.");
  const secret = newSigningSecret();
  return { ...saveChannel(tx, { ...row, secret, oldSecret: row.secret, rotatedAt: tx.now }), secret };
}

export async function removeChannel(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"notification.remove">,
): Promise<Output<"notification.remove">> {
  const { id } = await lockOwnChannel(tx, caller.handle, input.channelId);
  tx.run("DELETE FROM notification_channels WHERE id = $1", id);
  announceChange(tx, "notifications", { handles: [caller.handle] });
  return {};
}
