import { announceChange } from "../../kernel/changes.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { blankChannel, type ChannelRow, lockChannels, saveChannel } from "./rows.ts";

// ACC-9: a channel shows what its person can read, so it ends with the access that set it up.

function suspend(tx: Transaction, row: ChannelRow, problem: string): void {
  announceChange(tx, "notifications", { handles: [row.handle] });
  if (row.kind === "push") tx.run("DELETE FROM notification_channels WHERE id = $1", row.id);
  else saveChannel(tx, { ...row, dueAt: null, resetsPassword: 0, problem });
}

export function dropChannelsOf(tx: Transaction, handle: string): void {
  tx.run("DELETE FROM notification_channels WHERE handle = $1", handle);
}

/** Signing out ends that browser's push, and leaves the addresses that were added in it. */
export async function endChannelsOfCredentials(
  tx: Transaction,
  handle: string,
  revoked: { id: string; kind: string }[],
): Promise<void> {
  for (const row of await lockChannels(tx, handle)) {
    const credential = revoked.find(({ id }) => id === row.credentialId);
    if (credential && (row.kind === "push" || credential.kind === "token"))
      suspend(tx, row, "The token that added it was revoked. Turn it on again if it is yours.");
  }
}

/** Whoever knew the old password could have added an address of their own. */
export async function endChannelsOfPassword(
  tx: Transaction,
  handle: string,
  keptId: string | undefined,
): Promise<void> {
  for (const row of await lockChannels(tx, handle)) {
    // One with no credential is where an admin mailed a link, so the old password had no part in it.
    const isKept = keptId !== undefined && (row.credentialId === keptId || row.credentialId === null);
    if (!isKept) suspend(tx, row, "Your sign-in was changed or reset. Turn it on again if it is yours.");
  }
}

/** Using a mailed link shows that its address is the person's. They are notified there only if they chose that. */
export function keepProvenAddress(tx: Transaction, handle: string, email: string, before: ChannelRow[]): void {
  const address = email.toLowerCase();
  const known = before.find((row) => row.kind === "mail" && row.address === address);
  const row = known ?? blankChannel(tx.now, { handle, kind: "mail", name: email, address });
  saveChannel(tx, { ...row, codeHash: null, resetsPassword: 1 });
}
