import { NEWEST } from "../../kernel/store/paging.ts";
import { isoTime, type Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";

// DEL-5: a failure with `retryAfterMs` postpones all of its agent's work.

export async function postpone(tx: Transaction, agent: string, until: number): Promise<void> {
  const sql = `INSERT INTO postponements (agent, until, since) VALUES ($1, $2, $3)
    ON CONFLICT (agent) DO UPDATE SET until = $2, since = $3 WHERE postponements.until < $2 RETURNING agent`;
  if (await tx.get(sql, agent, until, tx.now)) await tellRooms(tx, agent, until);
}

/** Counts a postponement from now, if it began later than that by a clock that has since been set back. */
export async function restartPostponement(tx: Transaction, agent: string): Promise<void> {
  const sql = `UPDATE postponements SET until = until - since + $2, since = $2
    WHERE agent = $1 AND since > $2 RETURNING until`;
  const moved = await tx.get<{ until: number }>(sql, agent, tx.now);
  if (moved) await tellRooms(tx, agent, moved.until);
}

/** Lifts an agent's postponement, unless it lasts past `dueBy`. */
export async function liftPostponement(tx: Transaction, agent: string, dueBy = NEWEST): Promise<void> {
  const sql = "DELETE FROM postponements WHERE agent = $1 AND until <= $2 RETURNING agent";
  if (!(await tx.get(sql, agent, dueBy))) return;
  tx.announce({ type: "work", agent });
  await tellRooms(tx, agent, null);
}

/** When each of these agents that is postponed may work again. */
export async function readPostponements(db: Reader, agents: string[]): Promise<Map<string, string>> {
  const sql = "SELECT agent, until FROM postponements WHERE agent = ANY($1) AND until > $2";
  const rows = await db.all<{ agent: string; until: number }>(sql, agents, db.now);
  return new Map(rows.map(({ agent, until }) => [agent, isoTime(until)]));
}

async function tellRooms(tx: Transaction, handle: string, until: number | null): Promise<void> {
  for (const { roomId } of await tx.all<{ roomId: string }>("SELECT room_id FROM members WHERE handle = $1", handle)) {
    const payload = { roomId, handle, until: isoTime(until) };
    tx.announce({ type: "pushToRoom", roomId, push: { name: "postponement", payload } });
  }
}
