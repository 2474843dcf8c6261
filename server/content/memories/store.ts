import type { Memory } from "../../../shared/entities/memory.ts";
import { STATE_NAMESPACE } from "../../../shared/memory-state.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { appendEvent } from "../../workspace/events/append.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { lockedRooms } from "../../workspace/rooms/lock.ts";
import { eraseVector, queueVectors } from "../embeddings/vectors.ts";
import { pairsOfFirstParameter } from "../search/pairs.ts";
import { countTerms } from "../search/words.ts";
import { memoryVectorKey } from "./meaning.ts";
import { countInNamespace } from "./namespaces.ts";
import { isCurrent, type MemoryRow, toMemory, toTombstone, versionOf, writeRow } from "./rows.ts";
import { announceScope } from "./scopes.ts";

/**
 * Every change to a Memory goes through here, with its scope locked. It updates the row, the history and the search
 * index, and adds the room's event.
 */
export function storeMemory(tx: Transaction, before: MemoryRow | undefined, after: MemoryRow): Memory {
  if (before && before.version < after.version) {
    const sql = "INSERT INTO earlier_versions (memory_id, version, content) VALUES ($1, $2, $3)";
    tx.run(sql, before.id, before.version, JSON.stringify(versionOf(before)));
  }
  writeRow(tx, after);
  countInNamespace(tx, before, after);
  const [oldText, newText] = [before && searchableText(before), searchableText(after)];
  if (oldText !== newText || before?.updatedAt !== after.updatedAt) {
    if (oldText !== undefined) {
      removeTerms(tx, after, oldText);
      eraseVector(tx, memoryVectorKey(after));
    }
    if (newText !== undefined) {
      addTerms(tx, after, newText);
      queueVectors(tx, [{ ...memoryVectorKey(after), writtenAt: after.updatedAt }]);
    }
  }
  const memory = toMemory(after);
  if (memory.roomId !== null) {
    const type = after.forgottenAt === null ? "memory.saved" : "memory.forgotten";
    appendEvent(lockedRooms(tx).get(memory.roomId) as LockedRoom, { type, memory });
  } else announceScope(tx, after.scopeKey);
  return memory;
}

/** MEM-3: events, repeated results and records of turns only refer to a Memory, so this erases it from them too. */
export function eraseMemory(tx: Transaction, row: MemoryRow): Memory {
  tx.run("DELETE FROM earlier_versions WHERE memory_id = $1", row.id);
  tx.markErasure();
  return storeMemory(tx, row, toTombstone(row, tx.now));
}

/** A release may index a text under more terms than the one before, and never under fewer, so this removes all it had. */
export function reindexMemory(tx: Transaction, row: MemoryRow): void {
  const text = searchableText(row);
  if (text === undefined) return;
  removeTerms(tx, row, text);
  addTerms(tx, row, text);
}

function searchableText(row: MemoryRow): string | undefined {
  if (!isCurrent(row) || row.namespace.startsWith(STATE_NAMESPACE)) return undefined;
  return [row.name, row.subject, row.text, ...wordsIn(JSON.parse(row.tags)), ...wordsIn(JSON.parse(row.value))].join(
    "\n",
  );
}

/**
 * Takes the strings out of a JSON value. Indexing the JSON text would hide a word after an escape, as in "one\ntwo".
 */
function wordsIn(value: unknown): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  return typeof value === "object" ? Object.entries(value).flatMap(wordsIn) : [String(value)];
}

function addTerms(tx: Transaction, { id, scopeKey, updatedAt }: MemoryRow, text: string): void {
  const { times, words } = countTerms(text);
  tx.run(
    `INSERT INTO memory_terms (scope_key, term, memory_id, times, words, updated_at)
     SELECT $2, key, $3, CAST(value AS BIGINT), $4, $5 FROM ${pairsOfFirstParameter(tx)}`,
    JSON.stringify(Object.fromEntries(times)),
    scopeKey,
    id,
    words,
    updatedAt,
  );
  tx.run("UPDATE memory_scopes SET memories = memories + 1, words = words + $2 WHERE scope_key = $1", scopeKey, words);
}

function removeTerms(tx: Transaction, { id, scopeKey }: MemoryRow, text: string): void {
  const { times, words } = countTerms(text);
  tx.run(
    "DELETE FROM memory_terms WHERE scope_key = $1 AND term = ANY($2) AND memory_id = $3",
    scopeKey,
    [...times.keys()],
    id,
  );
  tx.run("UPDATE memory_scopes SET memories = memories - 1, words = words - $2 WHERE scope_key = $1", scopeKey, words);
}
