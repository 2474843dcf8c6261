import type { Grant } from "../../../shared/entities/handoff.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { lockHandoffToManage } from "./access.ts";
import { audit } from "./audit.ts";
import { announceOutsideReader, readNextReceiver } from "./offer.ts";
import { findLatestOfferTo } from "./offer-rows.ts";
import { pushHandoffChange, type StoredHandoff, saveGrant, saveHandoff } from "./rows.ts";

export function listGrants(db: Reader, handoffId: string): Promise<Grant[]> {
  return db.all("SELECT handle, access FROM handoff_grants WHERE handoff_id = $1 ORDER BY handle", handoffId);
}

async function saveGrants(tx: Transaction, handoff: StoredHandoff, changed: string): Promise<{ grants: Grant[] }> {
  saveHandoff(tx, handoff);
  pushHandoffChange(tx, handoff, changed);
  return { grants: await listGrants(tx, handoff.id) };
}

export async function grantAccess(
  tx: Transaction,
  caller: Caller,
  { handoffId, handle, access }: Parsed<"handoff.grant">,
): Promise<Output<"handoff.grant">> {
  const locked = await lockHandoffToManage(tx, caller, handoffId, "grant access");
  const { handoff } = locked;
  if (handle === handoff.owner) throw refuseField("invalid", "handle", `@${handle} owns the handoff.`);
  await readNextReceiver(tx, locked, handle);
  const grants = await listGrants(tx, handoff.id);
  const before = grants.find((grant) => grant.handle === handle);
  if (before?.access === access) return { grants };
  if (!before) announceOutsideReader(tx, locked, caller.handle, handle);
  saveGrant(tx, handoff, handle, access);
  audit(tx, handoff.id, caller.handle, "granted", { subject: `${access} access to @${handle}` });
  return saveGrants(tx, handoff, handle);
}

export async function revokeAccess(
  tx: Transaction,
  caller: Caller,
  { handoffId, handle }: Parsed<"handoff.revoke">,
): Promise<Output<"handoff.revoke">> {
  const { handoff } = await lockHandoffToManage(tx, caller, handoffId, "revoke access");
  const sql = "DELETE FROM handoff_grants WHERE handoff_id = $1 AND handle = $2 RETURNING handle";
  const hadGrant = await tx.get(sql, handoff.id, handle);
  // A receiver who declined has no access left, but revoking it is not an error, since a program may do so to be sure.
  const declined = (await findLatestOfferTo(tx, handoff.id, handle))?.state === "declined";
  if (!hadGrant && !declined) {
    const advice = "The room's members, the owner and the receiver of an offer read it without one.";
    throw new RoomcallError("not_found", `@${handle} has no grant to revoke. ${advice}`);
  }
  if (declined && handoff.receiver === handle) handoff.receiver = null;
  audit(tx, handoff.id, caller.handle, "revoked", { subject: `access of @${handle}` });
  return saveGrants(tx, handoff, handle);
}
