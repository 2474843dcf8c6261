import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { readCursor, toPage } from "../../kernel/store/paging.ts";
import type { Reader, Writer } from "../../kernel/store/store.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { eitherOf, roomsOfRows } from "../../workspace/rooms/narrow.ts";
import { isCurrent, type MemoryRow } from "./rows.ts";
import { parseScopeKey, readScopes, type ScopeKey } from "./scopes.ts";

/** Keeps each namespace's count through a change of one Memory, so that listing them reads no Memories. */
export function countInNamespace(tx: Writer, before: MemoryRow | undefined, after: MemoryRow): void {
  const [from, to] = [before, after].map((row) => (row && isCurrent(row) ? row.namespace : undefined));
  if (from === to) return;
  if (from !== undefined) {
    const where = "WHERE scope_key = $1 AND namespace = $2";
    tx.run(`UPDATE memory_namespaces SET memories = memories - 1 ${where}`, after.scopeKey, from);
    tx.run(`DELETE FROM memory_namespaces ${where} AND memories = 0`, after.scopeKey, from);
  }
  if (to === undefined) return;
  tx.run(
    `INSERT INTO memory_namespaces (scope_key, namespace, memories) VALUES ($1, $2, 1)
     ON CONFLICT (scope_key, namespace) DO UPDATE SET memories = memory_namespaces.memories + 1`,
    after.scopeKey,
    to,
  );
}

/** Those that have expired are counted until they are erased, a few seconds later, so they are taken off here. */
const NAMESPACES = `WITH expired AS MATERIALIZED (
    SELECT scope_key, namespace FROM memories WHERE expires_at <= $2 AND forgotten_at IS NULL AND superseded_by IS NULL)
  SELECT scope_key, namespace, CAST(SUM(held) AS BIGINT) AS memories, MAX(ttl_ms) AS ttl_ms FROM (
    SELECT scope_key, namespace, 0 AS held, ttl_ms FROM memory_retentions WHERE scope_key = ANY($1)
    UNION ALL SELECT scope_key, namespace, memories, NULL FROM memory_namespaces WHERE scope_key = ANY($1)
    UNION ALL SELECT scope_key, namespace, -1, NULL FROM expired WHERE scope_key = ANY($1)) AS known
  WHERE (scope_key, namespace) > ($3, $4) GROUP BY scope_key, namespace
  HAVING SUM(held) > 0 OR MAX(ttl_ms) IS NOT NULL ORDER BY scope_key, namespace LIMIT $5`;

export async function listNamespaces(
  db: Reader,
  caller: Caller,
  input: Parsed<"memory.namespaces">,
): Promise<Output<"memory.namespaces">> {
  const inUse = ["memory_namespaces", "memory_retentions"].map((table) =>
    roomsOfRows(
      db,
      `SELECT SUBSTR(scope_key, 6) AS room_id FROM ${table} WHERE scope_key > 'room:' AND scope_key < 'room;' LIMIT $1`,
    ),
  );
  const found = await db.all<{ scopeKey: ScopeKey; namespace: string; memories: number; ttlMs: number | null }>(
    NAMESPACES,
    await readScopes(db, caller, input, [eitherOf(inUse)]),
    db.now,
    ...readCursor(input.cursor, "", ""),
    input.limit + 1,
  );
  const { rows, nextCursor } = toPage(found, input.limit, ({ scopeKey, namespace }) => [scopeKey, namespace]);
  return { namespaces: rows.map(({ scopeKey, ...rest }) => ({ ...parseScopeKey(scopeKey), ...rest })), nextCursor };
}
