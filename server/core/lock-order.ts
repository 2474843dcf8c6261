import type { Transaction } from "./transaction.ts";

// Postgres notices a deadlock only after a wait, in which the rooms in it stand still. So a transaction waits at most
// once for each kind of row below, in this order, and for the rows of one kind by their keys. It takes any other row
// only if that is free, and otherwise runs again with the row foreseen.

const ROWS = {
  actor: { table: "actors", key: "handle", mode: "SHARE" },
  room: { table: "room_heads", key: "room_id", mode: "UPDATE" },
  shelf: { table: "shelves", key: "shelf", mode: "UPDATE" },
  content: { table: "contents", key: "sha256", mode: "UPDATE" },
  chain: { table: "chains", key: "id", mode: "UPDATE" },
  dailyTurns: { table: "daily_turns", key: "agent", mode: "UPDATE" },
};

type Kind = keyof typeof ROWS;

const ORDER = Object.keys(ROWS) as Kind[];

export interface RowLock {
  kind: Kind;
  id: string;
}

export class RowIsBusy extends Error {
  /** What the next run should foresee: the busy row, and those that the transaction knew it needed. */
  readonly needed: RowLock[];

  constructor(tx: Transaction, busy: RowLock) {
    super("Another transaction holds a row that this one needs.");
    this.needed = [...tx.foreseen, ...roomLocks(tx.rooms.keys()), busy];
  }
}

export function roomLocks(ids: Iterable<string>): RowLock[] {
  return Array.from(ids, (id) => ({ kind: "room", id }));
}

/**
 * Whether the caller's next statement may wait for rows of this kind, which uses up the transaction's one wait.
 * Foreseen rows of this kind and earlier ones are locked first. SQLite never waits for a row.
 */
export function claimWait(tx: Transaction, kind: Kind): boolean {
  if (tx.dialect === "sqlite") return true;
  let unused = false;
  for (const passed of ORDER.slice(tx.kindsPassed, ORDER.indexOf(kind) + 1)) {
    const { table, key, mode } = ROWS[passed];
    const ids = tx.foreseen.filter((lock) => lock.kind === passed).map(({ id }) => id);
    unused = ids.length === 0;
    if (!unused) tx.lock(`SELECT 1 FROM ${table} WHERE ${key} = ANY($1) ORDER BY ${key} FOR ${mode}`, ids);
    tx.kindsPassed++;
  }
  return unused;
}

/** For when `claimWait` says no. Gives the row's `columns`, or undefined if there is no such row. */
export async function lockIfFree<Row>(
  tx: Transaction,
  kind: Kind,
  id: string,
  columns = "1",
): Promise<Row | undefined> {
  const { table, key, mode } = ROWS[kind];
  const sql = `SELECT ${columns} FROM ${table} WHERE ${key} = $1`;
  const row = await tx.get<Row>(`${sql} FOR ${mode} SKIP LOCKED`, id);
  if (row || !(await tx.get(sql, id))) return row;
  throw new RowIsBusy(tx, { kind, id });
}

/** For just before a statement that locks or writes this row, so that it cannot wait out of order. */
export async function clearWay(tx: Transaction, kind: Kind, id: string): Promise<void> {
  if (!claimWait(tx, kind)) await lockIfFree(tx, kind, id);
}
