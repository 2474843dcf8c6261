import { bounds } from "./migrations/015-bounds.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import type { Reader } from "./store.ts";

/** When allowances of storage came to this store. Nobody is charged for indexing what was stored before. */
export async function readAllowancesStart(db: Reader): Promise<number> {
  const sql = "SELECT applied_at FROM migrations WHERE number = $1";
  return (await db.get<{ appliedAt: number }>(sql, MIGRATIONS.indexOf(bounds) + 1))?.appliedAt ?? 0;
}
