import type { SqliteConnection } from "./sqlite-connection.ts";
import type { Reader, Value, Writer } from "./store.ts";

/** A write that waits its turn. */
export interface Command {
  work(tx: Writer): Promise<unknown>;
  /** Set while it may run abreast of other callers' commands. */
  caller: string | undefined;
  resolve(result: never, erased: boolean): void;
  reject(error: unknown): void;
}

/**
 * What running some commands came to. Those that are done come first in `order`, each with its settlement, and the rest
 * have yet to run. If one failed after writing, the transaction is spoilt, and must be rolled back.
 */
export type Step = { order: Command[]; settlements: (() => void)[] } | { spoiltBy: unknown };

export class SqliteReader implements Reader {
  readonly dialect = "sqlite";
  readonly now: number;
  protected readonly connection: SqliteConnection;

  constructor(connection: SqliteConnection, now: number) {
    this.connection = connection;
    this.now = now;
  }

  async all<Row>(sql: string, ...values: Value[]): Promise<Row[]> {
    this.admit(sql, values);
    return this.connection.all<Row>(sql, values);
  }

  async get<Row>(sql: string, ...values: Value[]): Promise<Row | undefined> {
    this.admit(sql, values);
    return this.connection.get<Row>(sql, values);
  }

  /** Sees each statement before it runs, and may refuse it by throwing. */
  protected admit(_sql: string, _values: Value[]): void {}
}

export class SqliteWriter extends SqliteReader implements Writer {
  erased = false;

  run(sql: string, ...values: Value[]): void {
    this.admit(sql, values);
    this.connection.run(sql, values);
  }

  lock(_sql: string, ..._values: Value[]): void {}

  async script(sql: string): Promise<void> {
    this.connection.writes++;
    this.connection.database.exec(sql);
  }

  scrub(): void {
    this.erased = true;
  }
}
