import type { Memory } from "../../../shared/entities/memory.ts";
import { refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { STATE_NAMESPACE } from "../../../shared/memory-state.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertMayPin, assertVersion } from "./access.ts";
import { originsAfter } from "./origins.ts";
import { type Changes, changesContent, nextVersion, withChanges, withExpiry } from "./revise.ts";
import { findByIdentity, identityOf, isLive, type MemoryRow, NO_CONTENT, toMemory } from "./rows.ts";
import { chooseScope, lockScope, parseScopeKey, type ScopeKey } from "./scopes.ts";
import { eraseMemory, storeMemory } from "./store.ts";
import { inherit, readReplaced } from "./supersede.ts";
import { isWithinReach } from "./visible.ts";

type Saved = Changes & Pick<Parsed<"memory.save">, "namespace" | "name">;

export async function saveMemory(
  tx: Transaction,
  author: Caller,
  input: Parsed<"memory.save">,
): Promise<Output<"memory.save">> {
  const scopeKey = await chooseScope(tx, author, input);
  await lockScope(tx, scopeKey, author);
  let { row, exists } = await findExistingOrBlank(tx, author, scopeKey, input);
  assertVersion(exists ? row : undefined, input.expectedVersion);
  let changes: Changes = input;
  if (input.supersedes !== undefined) {
    const replaced = await readReplaced(tx, author, row, input.supersedes);
    // A replacement with the same name is a new Memory, which takes the name from the old one.
    if (replaced.id === row.id) [row, exists] = [blankMemory(tx, author, scopeKey, input), false];
    changes = inherit(input, replaced, exists);
    storeMemory(tx, replaced, { ...replaced, supersededBy: row.id, pinned: 0 });
  }

  // A named Memory always gets a new version, so that only one of two writers who expect the same version succeeds.
  const memory =
    exists && row.name === null
      ? await saveIfChanged(tx, author, row, changes)
      : storeMemory(tx, exists ? row : undefined, await nextVersion(tx, author, row, changes));
  return { memory, created: !exists };
}

/**
 * Finds the Memory with this name or, if there is no name, with this content. Otherwise returns a blank one at version
 * 0.
 */
export async function findExistingOrBlank(
  tx: Transaction,
  author: Caller,
  scopeKey: ScopeKey,
  input: Saved,
): Promise<{ row: MemoryRow; exists: boolean }> {
  const blank = blankMemory(tx, author, scopeKey, input);
  const found = await findByIdentity(tx, scopeKey, identityOf(withChanges(blank, input)));
  if (author.reach && parseScopeKey(scopeKey).scope === "private" && input.namespace.startsWith(STATE_NAMESPACE))
    throw refuseField("forbidden", "namespace", `${STATE_NAMESPACE} holds a program's own state. Choose another.`);
  if (found && isLive(found, tx.now)) {
    if (repeatsExactly(found, input) || (await isWithinReach(tx, author, found))) return { row: found, exists: true };
    const field = found.name === null ? "text" : "name";
    throw refuseField("conflict", field, `belongs to a Memory that this turn cannot reach. Choose another.`);
  }
  if (found) eraseMemory(tx, found);
  return { row: blank, exists: false };
}

/** Whether a save sends all that an unnamed Memory holds and changes none of it, so that it reveals nothing (ACC-8). */
function repeatsExactly(found: MemoryRow, input: Saved): boolean {
  const sent = withChanges({ ...found, tags: "[]", subject: null }, input);
  const isSame = (["tags", "subject", "kind", "pinned"] as const).every((field) => sent[field] === found[field]);
  return found.name === null && input.ttlMs === undefined && isSame;
}

function blankMemory(tx: Transaction, author: Caller, scopeKey: ScopeKey, input: Saved): MemoryRow {
  return {
    ...NO_CONTENT,
    id: newId("mem"),
    scopeKey,
    namespace: input.namespace,
    name: input.name ?? null,
    kind: "fact",
    version: 0,
    author: author.handle,
    pinned: 0,
    supersededBy: null,
    createdBy: author.handle,
    createdAt: tx.now,
    updatedAt: tx.now,
    expiresAt: null,
    ownExpiry: 0,
    forgottenAt: null,
    origins: null,
  };
}

/** Saves over an existing Memory, and adds a version only if the content differs. */
export async function saveIfChanged(tx: Transaction, author: Caller, row: MemoryRow, input: Changes): Promise<Memory> {
  // A match without a name has the same text apart from surrounding whitespace, which does not count as a change.
  const changes = row.name === null ? { ...input, text: undefined } : input;
  if (changesContent(row, changes)) return storeMemory(tx, row, await nextVersion(tx, author, row, changes));
  const origins = await originsAfter(tx, author, row, "repeated", changes);
  const after = await withExpiry(tx, author, { ...withChanges(row, changes), origins }, changes.ttlMs);
  if (after.pinned === row.pinned && after.expiresAt === row.expiresAt && origins === row.origins) return toMemory(row);
  assertMayPin(author, row, changes.pinned);
  return storeMemory(tx, row, after);
}
