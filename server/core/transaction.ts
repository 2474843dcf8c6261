import type { Signal } from "../bus/bus.ts";
import type { StoredDelivery } from "../deliveries/rows.ts";
import type { LockedRoom } from "../rooms/lock.ts";
import type { Dialect, Store, Value, Writer } from "../store/store.ts";
import type { RowLock } from "./lock-order.ts";

/** One command's change: the store's transaction, what it has locked, and what to say once it has committed. */
export class Transaction implements Writer {
  readonly dialect: Dialect;
  readonly now: number;
  /** The rooms locked so far, with the events added to them. */
  readonly rooms = new Map<string, LockedRoom>();
  /** Rows that it is known to need, and how far it has come through the kinds of row: see lock-order.ts. */
  foreseen: readonly RowLock[];
  kindsPassed = 0;
  /** The deliveries locked so far, so that each is one object however often it is reached. */
  readonly deliveries = new Map<string, StoredDelivery>();
  /** Where an agent may now have a turn to start. */
  readonly stirredLanes = new Map<string, { agent: string; room: LockedRoom }>();
  /** Run after the command's own work, for a step that must read and arises where nothing can be awaited. */
  readonly followUps: (() => Promise<void>)[] = [];
  readonly signals: Signal[] = [];
  /** Run when the transaction is over, after its signals. */
  readonly endings: ((committed: boolean) => void)[] = [];
  /** Run after the commit and before the caller is answered: for what is too much for one transaction. */
  readonly sequels: ((store: Store) => Promise<void>)[] = [];
  readonly #writer: Writer;

  constructor(writer: Writer, foreseen: readonly RowLock[] = []) {
    this.foreseen = foreseen;
    this.#writer = writer;
    this.dialect = writer.dialect;
    this.now = writer.now;
  }

  /** Publishes a signal after the commit, and never without one. */
  announce(signal: Signal): void {
    this.signals.push(signal);
  }

  all<Row>(sql: string, ...values: Value[]): Promise<Row[]> {
    return this.#writer.all(sql, ...values);
  }

  get<Row>(sql: string, ...values: Value[]): Promise<Row | undefined> {
    return this.#writer.get(sql, ...values);
  }

  run(sql: string, ...values: Value[]): void {
    this.#writer.run(sql, ...values);
  }

  lock(sql: string, ...values: Value[]): void {
    this.#writer.lock(sql, ...values);
  }

  expect(sql: string, ...values: Value[]): void {
    this.#writer.expect?.(sql, ...values);
  }

  script(sql: string): Promise<void> {
    return this.#writer.script(sql);
  }

  scrub(): void {
    this.#writer.scrub();
  }
}
