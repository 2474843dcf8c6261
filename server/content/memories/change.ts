import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertMayErase, assertMayPin, assertVersion, lockMemoryAs } from "./access.ts";
import { nextVersion } from "./revise.ts";
import { findByIdentity, identityOf, isLive, type MemoryRow } from "./rows.ts";
import { eraseMemory, storeMemory } from "./store.ts";

export function assertNotSuperseded({ supersededBy }: MemoryRow): void {
  if (supersededBy === null) return;
  throw new RoomcallError("conflict", `The Memory was superseded by ${supersededBy}. Use that one.`, { supersededBy });
}

export async function updateMemory(
  tx: Transaction,
  author: Caller,
  input: Parsed<"memory.update">,
): Promise<Output<"memory.update">> {
  const before = await lockMemoryAs(tx, author, input.memoryId);
  assertVersion(before, input.expectedVersion);
  assertNotSuperseded(before);
  // A correction keeps its source whatever it rewrites, even if its author cannot read that message.
  const { sourceMessageId = before.sourceMessageId } = input;
  const after = { ...(await nextVersion(tx, author, before, input)), sourceMessageId };
  const duplicate = await findByIdentity(tx, after.scopeKey, identityOf(after));
  if (duplicate && duplicate.id !== after.id) {
    if (isLive(duplicate, tx.now)) {
      throw refuseField("conflict", "text", "is what another Memory already says.", { memoryId: duplicate.id });
    }
    eraseMemory(tx, duplicate);
  }
  return { memory: storeMemory(tx, before, after) };
}

/** Pinning does not change the content, so it adds no version and cannot fail another writer's `expectedVersion`. */
export async function pinMemory(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"memory.pin">,
): Promise<Output<"memory.pin">> {
  const row = await lockMemoryAs(tx, caller, input.memoryId);
  assertNotSuperseded(row);
  assertMayPin(caller, row, input.pinned);
  return { memory: storeMemory(tx, row, { ...row, pinned: input.pinned ? 1 : 0 }) };
}

export async function forgetMemory(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"memory.forget">,
): Promise<Output<"memory.forget">> {
  const row = await lockMemoryAs(tx, caller, input.memoryId, "to erase");
  assertVersion(row, input.expectedVersion);
  await assertMayErase(tx, caller, row);
  assertMayPin(caller, row, false);
  return { memory: eraseMemory(tx, row) };
}
