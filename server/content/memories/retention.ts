import { HOUR_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertAdmin, assertPerson } from "../../workspace/identity/rights.ts";
import { assertOwner, lockRoomAs } from "../../workspace/rooms/access.ts";
import { isLive, type MemoryRow, readRows } from "./rows.ts";
import { announceScope, chooseScope, lockScope, parseScopeKey } from "./scopes.ts";
import { eraseMemory } from "./store.ts";

const ERASED_AT_A_TIME = 100;
const UNFINISHED_IMPORT_MS = HOUR_MS;

export async function expiryByNamespace(
  db: Reader,
  { scopeKey, namespace, updatedAt }: MemoryRow,
): Promise<number | null> {
  const sql = "SELECT ttl_ms FROM memory_retentions WHERE scope_key = $1 AND namespace = $2";
  const retention = await db.get<{ ttlMs: number }>(sql, scopeKey, namespace);
  return retention ? updatedAt + retention.ttlMs : null;
}

export async function setRetention(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"memory.setRetention">,
): Promise<Output<"memory.setRetention">> {
  const scopeKey = await chooseScope(tx, caller, input);
  const { scope, roomId } = parseScopeKey(scopeKey);
  const action = `set how long a ${scope}'s Memories are kept`;
  if (roomId !== null) assertOwner(await lockRoomAs(tx, caller, roomId), caller.handle, action);
  if (scope === "team") assertPerson(caller, action);
  if (scope === "workspace") assertAdmin(caller, action);
  await lockScope(tx, scopeKey);

  const values = [scopeKey, input.namespace, input.ttlMs];
  announceScope(tx, scopeKey);
  tx.run("DELETE FROM memory_retentions WHERE scope_key = $1 AND namespace = $2", scopeKey, input.namespace);
  if (input.ttlMs)
    tx.run("INSERT INTO memory_retentions (scope_key, namespace, ttl_ms) VALUES ($1, $2, $3)", ...values);
  // A Memory that has already expired is left alone, so that a longer retention does not bring it back.
  tx.run(
    `UPDATE memories SET expires_at = updated_at + $3 WHERE scope_key = $1 AND namespace = $2
       AND own_expiry = 0 AND forgotten_at IS NULL AND (expires_at IS NULL OR expires_at > $4)`,
    ...values,
    tx.now,
  );
  return {};
}

/** MEM-3: erases what has expired, and the parts of imports that were never finished. */
export async function eraseExpired(node: ServerNode): Promise<void> {
  const sql = `SELECT id, scope_key FROM memories WHERE expires_at <= $1 ORDER BY expires_at LIMIT ${ERASED_AT_A_TIME}`;
  while (!node.stopping) {
    const due = await node.store.read((db) => db.all<Pick<MemoryRow, "id" | "scopeKey">>(sql, db.now));
    if (due.length === 0) break;
    await node.write(async (tx) => {
      for (const scopeKey of [...new Set(due.map((row) => row.scopeKey))].sort()) await lockScope(tx, scopeKey);
      const rows = await readRows(
        tx,
        due.map(({ id }) => id),
      );
      for (const row of rows) if (row.forgottenAt === null && !isLive(row, tx.now)) eraseMemory(tx, row);
    });
  }
  const staleAt = node.store.now() - UNFINISHED_IMPORT_MS;
  if (await node.store.read((db) => db.get("SELECT 1 FROM import_parts WHERE created_at < $1", staleAt))) {
    await node.write(async (tx) => {
      const stale = "SELECT import_id FROM import_parts WHERE created_at < $1";
      tx.run(`DELETE FROM import_parts WHERE import_id IN (${stale})`, staleAt);
      tx.markErasure();
    });
  }
}
