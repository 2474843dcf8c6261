import { type Command, SqliteWriter, type Step } from "./sqlite-command.ts";
import type { SqliteConnection } from "./sqlite-connection.ts";
import type { Value } from "./store.ts";

// One command's code is larger than a processor's caches, so commands that take turns at every query, each step run
// for all of them while it is warm, cost less than the same commands one after another.
//
// They take the locks that they would on Postgres, and keep them until all are done. The terms for such a command:
// each lock is named by its statement's first value, and what it reads under no lock may be another's half-done work.

const MOST_ABREAST = 32;

/** The commands, from `start` on, that can run abreast. A caller has one among them, which keeps its own in order. */
export function nextAbreast(queue: Command[], start: number): Command[] {
  const callers = new Set<string>();
  for (const { caller } of queue.slice(start, start + MOST_ABREAST)) {
    if (caller === undefined || callers.has(caller)) break;
    callers.add(caller);
  }
  return queue.slice(start, start + callers.size);
}

/** A command that fails, if only to get a lock, is left to run alone, and is refused then if it is to be. */
export async function runAbreast(connection: SqliteConnection, commands: Command[], now: number): Promise<Step> {
  const locks: Locks = new Map();
  const writers = commands.map(() => new LockingWriter(connection, now, locks));
  const results = await Promise.allSettled(commands.map(({ work }, index) => work(writers[index] as LockingWriter)));

  const done: Command[] = [];
  const left: Command[] = [];
  const settlements: (() => void)[] = [];
  let spoilt = !connection.database.isTransaction;
  for (const [index, result] of results.entries()) {
    const [command, writer] = [commands[index] as Command, writers[index] as LockingWriter];
    // None runs abreast twice, so that a rerun cannot fail in the same way.
    command.caller = undefined;
    if (result.status === "fulfilled") {
      done.push(command);
      settlements.push(() => command.resolve(result.value as never, writer.erased));
    } else {
      left.push(command);
      spoilt ||= writer.wrote;
    }
  }
  return spoilt ? { spoiltBy: MUST_RUN_ALONE } : { order: [...done, ...left], settlements };
}

type Locks = Map<string, LockingWriter>;

/** Made once, since nobody sees it and a stack is slow to make. */
const MUST_RUN_ALONE = new Error("This command must run alone.");

class LockingWriter extends SqliteWriter {
  wrote = false;
  readonly #locks: Locks;

  constructor(connection: SqliteConnection, now: number, locks: Locks) {
    super(connection, now);
    this.#locks = locks;
  }

  override lock(_sql: string, name?: Value): void {
    if (typeof name !== "string" || (this.#locks.get(name) ?? this) !== this) throw MUST_RUN_ALONE;
    this.#locks.set(name, this);
  }

  protected override admit(sql: string, values: Value[]): void {
    const { locks, writes } = this.connection.describe(sql);
    if (locks) this.lock(sql, values[0]);
    if (!writes) return;
    // After some faults, such as a full disk, SQLite rolls back by itself, and would commit each further statement.
    if (!this.connection.database.isTransaction) throw MUST_RUN_ALONE;
    this.wrote = true;
  }
}
