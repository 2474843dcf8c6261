import type { Logger } from "pino";
import type { Bus, Signal } from "../bus/bus.ts";
import { Dispatcher } from "../deliveries/dispatcher.ts";
import { Connections } from "../identity/connections.ts";
import { saveEvents } from "../log/append.ts";
import { Feeds } from "../log/feeds.ts";
import type { Settings } from "../settings.ts";
import type { Store } from "../store/store.ts";
import { RowIsBusy, type RowLock } from "./lock-order.ts";
import { Transaction } from "./transaction.ts";
import { Waiters } from "./waiters.ts";
import { WriteSlots } from "./write-slots.ts";

interface Parts {
  settings: Settings;
  store: Store;
  bus: Bus;
  log: Logger;
}

interface WriteOptions {
  /** As for `Store.write`. */
  caller?: string | undefined;
  foreseen?: RowLock[];
}

/** One running server, less its transports. */
export class ServerNode {
  readonly settings: Settings;
  readonly store: Store;
  readonly bus: Bus;
  readonly log: Logger;
  readonly connections: Connections;
  readonly feeds: Feeds;
  readonly dispatcher: Dispatcher;
  readonly waiters: Waiters;
  readonly writeSlots = new WriteSlots();
  /** Where people reach this server, for links. Known once it listens. */
  url = "";
  stopping = false;
  /** Set when metrics are collected. */
  onCommit: ((signals: Signal[], tookMs: number) => void) | undefined;

  constructor({ settings, store, bus, log }: Parts) {
    this.settings = settings;
    this.store = store;
    this.bus = bus;
    this.log = log;
    this.connections = new Connections(this);
    this.feeds = new Feeds(this);
    this.dispatcher = new Dispatcher(this);
    this.waiters = new Waiters(bus);
  }

  /** The one way through: change rows, start the turns that became possible, append events, commit, announce. */
  async write<Result>(
    work: (tx: Transaction) => Promise<Result>,
    { caller, foreseen }: WriteOptions = {},
  ): Promise<Result> {
    let tx: Transaction | undefined;
    let committed = false;
    const askedAt = performance.now();
    try {
      const result = await this.store.write(async (writer) => {
        for (const end of tx?.endings ?? []) end(false);
        tx = new Transaction(writer, foreseen);
        const outcome = await work(tx);
        for (const followUp of tx.followUps) await followUp();
        if (tx.stirredLanes.size > 0) await this.dispatcher.startTurns(tx);
        saveEvents(tx);
        return outcome;
      }, caller);
      committed = true;
      this.onCommit?.(tx?.signals ?? [], performance.now() - askedAt);
      for (const signal of tx?.signals ?? []) this.bus.publish(signal);
      return tx?.sequels.length ? this.#finish(tx, result) : result;
    } catch (error) {
      if (error instanceof RowIsBusy) return this.write(work, { foreseen: error.needed });
      throw error;
    } finally {
      for (const end of tx?.endings ?? []) end(committed);
    }
  }

  /** The change stands whatever becomes of its sequels, so a periodic check makes up for one that fails. */
  async #finish<Result>(tx: Transaction, result: Result): Promise<Result> {
    const running = (async () => {
      for (const sequel of tx.sequels) await sequel(this.store);
    })();
    this.inBackground("finishing a change", running);
    await running.catch(() => {});
    return result;
  }

  /** Owns a promise that no caller waits for. A periodic check makes up for whatever it failed to do. */
  inBackground(what: string, work: Promise<unknown>): void {
    work.catch((error: unknown) => {
      if (!this.stopping) this.log.warn({ err: error }, `${what} failed`);
    });
  }
}
