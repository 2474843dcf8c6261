import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { maySeeMessage, nextVersion } from "./revise.ts";
import { findExistingOrBlank, saveIfChanged } from "./save.ts";
import { chooseScope, lockScope } from "./scopes.ts";
import { storeMemory } from "./store.ts";

type Imported = Parsed<"memory.import">["memories"][number];

/** An import is limited because it runs in one transaction, which other writes wait for. */
const MAX_IMPORTED = 10_000;

export async function importMemories(
  tx: Transaction,
  author: Caller,
  input: Parsed<"memory.import">,
): Promise<Output<"memory.import">> {
  const parts = input.importId === undefined ? [] : await readParts(tx, author, input.importId);
  const memories = [...parts.flat(), ...input.memories];
  if (memories.length > MAX_IMPORTED) {
    throw refuseField("too_large", "memories", `is over the limit of ${MAX_IMPORTED} in one import. Split it.`);
  }
  const result = { importId: input.importId ?? newId("imp"), created: 0, updated: 0, unchanged: 0 };
  if (input.more) {
    const sql = "INSERT INTO import_parts (import_id, part, handle, created_at, memories) VALUES ($1, $2, $3, $4, $5)";
    tx.run(sql, result.importId, parts.length, author.handle, tx.now, JSON.stringify(input.memories));
    return result;
  }

  for (const [index, memory] of memories.entries()) {
    try {
      result[await importOne(tx, author, memory)]++;
    } catch (error) {
      if (!(error instanceof RoomcallError) || error.code === "unavailable") throw error;
      const line = memory.line ?? index + 1;
      throw new RoomcallError(error.code, `Nothing was imported. Line ${line}: ${error.message}`, { line });
    }
  }
  tx.run("DELETE FROM import_parts WHERE import_id = $1", result.importId);
  return result;
}

async function readParts(tx: Transaction, author: Caller, importId: string): Promise<Imported[][]> {
  const sql = "SELECT memories FROM import_parts WHERE import_id = $1 AND handle = $2 ORDER BY part FOR UPDATE";
  const parts = await tx.all<{ memories: string }>(sql, importId, author.handle);
  if (parts.length === 0) throw refuseField("not_found", "importId", "is not an unfinished import of yours.");
  return parts.map(({ memories }) => JSON.parse(memories));
}

async function importOne(
  tx: Transaction,
  author: Caller,
  line: Imported,
): Promise<"created" | "updated" | "unchanged"> {
  const scopeKey = await chooseScope(tx, author, line);
  await lockScope(tx, scopeKey, author);
  const ttlMs = line.expiresAt ? Date.parse(line.expiresAt) - tx.now : line.ttlMs;
  if (typeof ttlMs === "number" && ttlMs <= 0) return "unchanged";
  // An export from another workspace names source messages that do not exist here, so such a source is dropped.
  const hasSource = line.sourceMessageId && (await maySeeMessage(tx, author, line.sourceMessageId));
  const text = line.text?.trim() === "" ? "" : line.text;
  const changes = { ...line, text, ttlMs, sourceMessageId: hasSource ? line.sourceMessageId : null };

  const { row, exists } = await findExistingOrBlank(tx, author, scopeKey, changes);
  if (exists) return (await saveIfChanged(tx, author, row, changes)).version > row.version ? "updated" : "unchanged";
  storeMemory(tx, undefined, await nextVersion(tx, author, row, changes));
  return "created";
}
