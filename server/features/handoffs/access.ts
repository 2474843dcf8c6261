import type { HandoffAccess } from "../../../shared/entities/handoff.ts";
import { hasCode, RoomcallError } from "../../../shared/errors.ts";
import type { Output } from "../../../shared/operations/index.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { StoredDelivery } from "../../turns/deliveries/delivery.ts";
import { findDelivery } from "../../turns/deliveries/rows.ts";
import { lacksConsent } from "../../turns/holds/consent.ts";
import type { Caller, Reach } from "../../workspace/identity/caller.ts";
import { canWrite, isOwner } from "../../workspace/rooms/access.ts";
import { type Roster, readRoom } from "../../workspace/rooms/roster.ts";
import { readOffers } from "./offer-rows.ts";
import { findHandoff, type LockedHandoff, offeredTo, type StoredHandoff, tryLockHandoff } from "./rows.ts";

export type Access = Output<"handoff.get">["access"];

/** A handoff that the caller may not see gets the same error as one that does not exist. */
export function noSuchHandoff(): RoomcallError {
  return new RoomcallError("not_found", "There is no such handoff among those that you can read.");
}

function isOfTurn(reach: Reach, handoff: StoredHandoff): boolean {
  return handoff.id === reach.handoffId || handoff.roomId === reach.roomId;
}

/** ACC-6: whether the caller is a model whose team has not allowed this offer with its present record. */
export async function isOfferWithheld(db: Reader, caller: Caller, handoff: StoredHandoff): Promise<boolean> {
  if (!caller.reach || offeredTo(handoff) !== caller.handle || handoff.offerDeliveryId === null) return false;
  return lacksConsent((await findDelivery(db, handoff.offerDeliveryId)) as StoredDelivery);
}

/**
 * ACC-8: finds one who began a model's work and may only read the handoff, so that the model may not change it either.
 * Anyone who can continue it, has offered it, or can write in its room could direct its owner anyway.
 */
export async function findReadOnlyPrincipal(
  db: Reader,
  { reach }: Caller,
  { handoff, room }: { handoff: StoredHandoff; room: Roster | undefined },
): Promise<string | undefined> {
  if (!reach || isOfTurn(reach, handoff)) return undefined;
  const senders = (await readOffers(db, handoff.id, "open", "accepted")).map(({ sender }) => sender);
  for (const { handle } of reach.principals) {
    if (senders.includes(handle) || (room && canWrite(room, handle))) continue;
    if ((await findAccess(db, handle, handoff, room)) !== "write") return handle;
  }
  return undefined;
}

export async function assertPrincipalsMayChange(db: Reader, caller: Caller, locked: LockedHandoff): Promise<void> {
  const reader = await findReadOnlyPrincipal(db, caller, locked);
  if (reader) throw new RoomcallError("forbidden", `@${reader}, who began this work, can only read the handoff.`);
}

/** ACC-8: a model reaches the handoffs of its turn, and others only if those who began the work can read them too. */
export async function reachesHandoff(db: Reader, reach: Reach, handoff: StoredHandoff): Promise<boolean> {
  if (isOfTurn(reach, handoff)) return true;
  const room = handoff.roomId === null ? undefined : await readRoom(db, handoff.roomId);
  for (const { handle, active } of reach.principals) {
    if (!active || !(await findAccess(db, handle, handoff, room))) return false;
  }
  return true;
}

/**
 * HAND-3: returns an actor's access to a handoff, if it has any. Every reader may annotate, except an observer of the
 * room who has no other access.
 */
export async function findAccess(
  db: Reader,
  handle: string,
  handoff: StoredHandoff,
  room: Roster | undefined,
): Promise<Access | undefined> {
  if (handoff.owner === handle) return "write";
  const sql = "SELECT access FROM handoff_grants WHERE handoff_id = $1 AND handle = $2";
  const grant = await db.get<{ access: HandoffAccess }>(sql, handoff.id, handle);
  if (grant?.access === "write") return "write";
  if (grant || offeredTo(handoff) === handle) return "comment";
  const membership = room?.members.get(handle);
  return membership && (membership.role === "observer" ? "read" : "comment");
}

async function accessOf(db: Reader, caller: Caller, handoff: StoredHandoff, room: Roster | undefined): Promise<Access> {
  const access = await findAccess(db, caller.handle, handoff, room);
  if (!access || (caller.reach && !(await reachesHandoff(db, caller.reach, handoff)))) throw noSuchHandoff();
  if (await isOfferWithheld(db, caller, handoff))
    throw new RoomcallError("forbidden", "Your team has not allowed this offer as it now reads. Leave it for now.");
  const reader = await findReadOnlyPrincipal(db, caller, { handoff, room });
  return reader && access !== "read" ? ((await findAccess(db, reader, handoff, room)) as Access) : access;
}

export function assertNotPurged(handoff: StoredHandoff): void {
  if (handoff.status !== "purged") return;
  throw new RoomcallError("not_found", "The handoff was purged. handoff.audit says when, and by whom.", {
    purged: true,
  });
}

/** Also finds a purged handoff, whose audit trail can still be read. */
export async function findHandoffAs(
  db: Reader,
  caller: Caller,
  id: string,
): Promise<{ handoff: StoredHandoff; access: Access }> {
  const handoff = await findHandoff(db, id);
  if (!handoff) throw noSuchHandoff();
  const room = handoff.roomId === null ? undefined : await readRoom(db, handoff.roomId);
  return { handoff, access: await accessOf(db, caller, handoff, room) };
}

export async function readHandoffAs(db: Reader, caller: Caller, id: string): ReturnType<typeof findHandoffAs> {
  const found = await findHandoffAs(db, caller, id);
  assertNotPurged(found.handoff);
  return found;
}

export function mayReadHandoff(db: Reader, caller: Caller, id: string): Promise<boolean> {
  return readHandoffAs(db, caller, id).then(
    () => true,
    (error: unknown) => (hasCode(error, "not_found") ? false : Promise.reject(error)),
  );
}

export async function lockHandoffAs(
  tx: Transaction,
  caller: Caller,
  id: string,
): Promise<LockedHandoff & { access: Access }> {
  const locked = await tryLockHandoff(tx, id);
  if (!locked) throw noSuchHandoff();
  const access = await accessOf(tx, caller, locked.handoff, locked.room);
  assertNotPurged(locked.handoff);
  return { ...locked, access };
}

export function assertNotArchived(handoff: StoredHandoff): void {
  if (handoff.archived)
    throw new RoomcallError("conflict", `The handoff is archived. @${handoff.owner} can bring it back.`);
}

export function assertUnfinished(handoff: StoredHandoff): void {
  assertNotArchived(handoff);
  if (handoff.status === "completed") throw new RoomcallError("conflict", "The handoff is completed.");
}

function onlyOwner({ owner }: StoredHandoff, action: string): RoomcallError {
  return new RoomcallError("forbidden", `Only the handoff's owner can ${action}. Ask @${owner}.`, { ask: [owner] });
}

/** A room's owners can manage its handoffs too, so that a handoff is not stuck when its own owner is away. */
export async function lockHandoffToManage(
  tx: Transaction,
  caller: Caller,
  id: string,
  action: string,
): Promise<LockedHandoff> {
  const locked = await lockHandoffAs(tx, caller, id);
  const { handoff, room } = locked;
  if (handoff.owner !== caller.handle && !(room && isOwner(room, caller.handle))) throw onlyOwner(handoff, action);
  await assertPrincipalsMayChange(tx, caller, locked);
  return locked;
}
