import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";
import { RoomcallError } from "../../../shared/errors.ts";
import { camelCase, type Value } from "./store.ts";
import type { TextMeter } from "./text-meter.ts";

type Bound = string | number | null | Uint8Array;

interface Prepared {
  writes: boolean;
  hasText: boolean;
  statement: StatementSyncInstance;
  toRow(values: unknown[]): unknown;
}

/** What a checkpoint has done. */
export interface Progress {
  busy: number;
  /** Pages in the log, and how many of them are in the database too. */
  log: number;
  checkpointed: number;
}

const BUSY_TIMEOUT_MS = 5000;
const CHANGES_NOTHING = /^\s*(SELECT|BEGIN|COMMIT|SAVEPOINT|RELEASE|ROLLBACK)\b/;

const PASSING_FAULTS: Record<number, string> = {
  5: "Another program is writing to the database. Try again.",
  8: "The database is read-only. Check the permissions of the data folder.",
  10: "The database cannot be written or read. Check that its disk is healthy and not full.",
  13: "The server's disk is full, so nothing was stored. Free some space and try again.",
};

/** Names the cause of a failure that is the machine's rather than the program's. */
export function explainFault(error: unknown): unknown {
  const code = (error as { errcode?: number } | undefined)?.errcode;
  const message = code === undefined ? undefined : PASSING_FAULTS[code & 0xff];
  return message ? new RoomcallError("unavailable", message, undefined, { cause: error }) : error;
}

function toSqlite(sql: string): string {
  return sql
    .replace(/ FOR (UPDATE|SHARE)\b/g, "")
    .replace(/= ANY\((\$\d+)\)/g, "IN (SELECT value FROM json_each($1))")
    .replace(/unnest\((?:\(SELECT )?(\$\d+)::text\[\]\)+ AS value/g, "json_each($1)")
    .replace(/\$(\d+)/g, "?$1");
}

function bind(values: Value[]): Bound[] {
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (typeof value === "boolean") values[index] = Number(value);
    else if (Array.isArray(value)) values[index] = JSON.stringify(value);
  }
  return values as Bound[];
}

/** The driver gives arrays several times faster than objects, and a literal makes an object faster than a loop. */
function rowMaker(names: string[]): Prepared["toRow"] {
  const fields = names.map((name, index) => `${JSON.stringify(name)}: values[${index}]`);
  return new Function("values", `return { ${fields.join(", ")} };`) as Prepared["toRow"];
}

/** One SQLite connection and its prepared statements. */
export class SqliteConnection {
  readonly database: DatabaseSyncInstance;
  /** How many statements that may change something have been started. */
  writes = 0;
  readonly #prepared = new Map<string, Prepared>();

  constructor(path: string, pragmas: string) {
    this.database = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
    try {
      this.database.exec(pragmas);
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  all<Row>(sql: string, values: Value[]): Row[] {
    const { statement, toRow } = this.#start(sql);
    return (statement.all(...bind(values)) as unknown[][]).map(toRow) as Row[];
  }

  /** `all`, a row at a time, so that it can stop before it has loaded too much. */
  allMetered<Row>(sql: string, values: Value[], meter: TextMeter): Row[] {
    const { statement, toRow, hasText } = this.#start(sql);
    if (!hasText) return this.all(sql, values);
    const rows: Row[] = [];
    for (const columns of statement.iterate(...bind(values))) {
      const row = toRow(columns) as Row;
      if (!meter.admits(row)) break;
      rows.push(row);
    }
    meter.assertRoom();
    return rows;
  }

  get<Row>(sql: string, values: Value[]): Row | undefined {
    const { statement, toRow } = this.#start(sql);
    const row = statement.get(...bind(values)) as unknown[] | undefined;
    return row && (toRow(row) as Row);
  }

  run(sql: string, values: Value[] = []): void {
    // The driver's own `run` also builds a result, which nobody reads.
    this.#start(sql).statement.get(...bind(values));
  }

  /** Runs a checkpoint that waits for no reader, and gives nothing if it fails. */
  checkpoint(mode: "PASSIVE" | "TRUNCATE"): Progress | undefined {
    try {
      this.database.exec("PRAGMA busy_timeout = 0");
      return this.get(`PRAGMA wal_checkpoint(${mode})`, []);
    } catch {
      return undefined;
    } finally {
      this.database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  #start(sql: string): Prepared {
    const prepared = this.#prepare(sql);
    if (prepared.writes) this.writes++;
    return prepared;
  }

  #prepare(sql: string): Prepared {
    let prepared = this.#prepared.get(sql);
    if (!prepared) {
      const statement = this.database.prepare(toSqlite(sql));
      statement.setReturnArrays(true);
      const names = statement.columns().map((column) => camelCase(column.name));
      prepared = {
        statement,
        toRow: rowMaker(names),
        hasText: names.includes("text"),
        writes: !CHANGES_NOTHING.test(sql),
      };
      this.#prepared.set(sql, prepared);
    }
    return prepared;
  }
}
