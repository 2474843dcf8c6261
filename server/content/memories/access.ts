import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readActor } from "../../workspace/identity/actors.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson, looksAfter } from "../../workspace/identity/rights.ts";
import { findRow, isLive, type MemoryRow } from "./rows.ts";
import { lockScope, mayRead, parseScopeKey } from "./scopes.ts";
import { isWithinReach } from "./visible.ts";

/** MEM-1: a Memory that the caller may not read gets the same error as one that does not exist. */
export function noSuchMemory(): RoomcallError {
  return new RoomcallError("not_found", "There is no such Memory among those that you may read.");
}

export async function readMemoryAs(db: Reader, caller: Caller, id: string): Promise<MemoryRow> {
  const row = await findRow(db, id);
  if (!row || !isLive(row, db.now) || !(await mayRead(db, caller, row.scopeKey))) throw noSuchMemory();
  if (!(await isWithinReach(db, caller, row))) throw noSuchMemory();
  return row;
}

export async function lockMemoryAs(tx: Transaction, caller: Caller, id: string, why?: "to erase"): Promise<MemoryRow> {
  const { scopeKey, createdBy } = await readMemoryAs(tx, caller, id);
  // Whoever saved a Memory can erase it, even as an observer or in an archived room. A model cannot, since
  // it would be erasing for someone who cannot write there (ACC-8).
  const erasesOwn = why === "to erase" && createdBy === caller.handle && !caller.reach;
  await lockScope(tx, scopeKey, erasesOwn ? undefined : caller);
  // It may have changed while the lock was awaited.
  return readMemoryAs(tx, caller, id);
}

/** MEM-2: refuses a stale `expectedVersion`. A Memory that does not exist is at version 0. */
export function assertVersion(row: MemoryRow | undefined, expected: number | undefined): void {
  const version = row?.version ?? 0;
  if (expected === undefined || expected === version) return;
  const found = row ? `the Memory is at version ${version}, by @${row.author}` : "there is no such Memory yet";
  const problem = `is ${expected}, but ${found}. Read it again, and retry from that.`;
  throw refuseField("conflict", "expectedVersion", problem, { version, ...(row && { memoryId: row.id }) });
}

/** Anyone may add a version to a workspace Memory, because that can be undone. Erasing cannot, so it is restricted. */
export async function assertMayErase(db: Reader, caller: Caller, row: MemoryRow): Promise<void> {
  if (parseScopeKey(row.scopeKey).scope !== "workspace" || row.createdBy === caller.handle) return;
  if (looksAfter(caller, await readActor(db, row.createdBy))) return;
  const message = `Only @${row.createdBy}, who saved this workspace Memory, or an admin can forget or replace it, or set its expiry.`;
  throw new RoomcallError("forbidden", message, { ask: [row.createdBy] });
}

/**
 * A pinned workspace Memory goes into every turn of every agent, so an agent that was misled must not be able to write
 * one.
 */
export function assertMayPin(caller: Caller, row: MemoryRow, pinned: boolean | undefined): void {
  if ((row.pinned || pinned) && parseScopeKey(row.scopeKey).scope === "workspace") {
    assertPerson(caller, "pin a workspace Memory, or change a pinned one");
  }
}
