import { RoomcallError } from "../../../shared/errors.ts";
import { DAY_MS, DEFAULT_BYTES_PER_DAY, describeBytes } from "../../../shared/limits.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { defineSlot } from "../../kernel/slots.ts";
import type { Transaction } from "../../kernel/transaction.ts";

export interface UseRow {
  handle: string;
  day: number;
  bytes: number;
  /** Null for the default. */
  bytesPerDay: number | null;
}

/** An actor that has stored less than this is far from the default allowance, so its row need not be kept in memory. */
const WORTH_WATCHING_BYTES = DEFAULT_BYTES_PER_DAY / 16;

const ADD = `INSERT INTO storage_use (handle, day, bytes) VALUES ($1, $2, $3) ON CONFLICT (handle) DO UPDATE
  SET bytes = $3 + CASE WHEN storage_use.day = $2 THEN storage_use.bytes ELSE 0 END, day = $2`;

/** Counts what each actor stores in a UTC day. Calls go by memory alone, and a periodic job adds up the nodes' counts. */
class StorageUse {
  readonly #node: ServerNode;
  #saved = new Map<string, UseRow>();
  #unsaved = new Map<string, number>();
  #unsavedDay = 0;
  #syncing: Promise<unknown> = Promise.resolve();

  constructor(node: ServerNode) {
    this.#node = node;
  }

  /** What an actor has stored today, given its row. */
  bytesOf(handle: string, row: UseRow | undefined, now: number): number {
    const day = dayOf(now);
    return (row?.day === day ? row.bytes : 0) + (this.#unsavedDay === day ? (this.#unsaved.get(handle) ?? 0) : 0);
  }

  allows(handle: string, bytes: number, now = this.#node.store.now()): boolean {
    return this.bytesOf(handle, this.#saved.get(handle), now) + bytes <= this.#allowanceOf(handle);
  }

  #allowanceOf(handle: string): number {
    return this.#saved.get(handle)?.bytesPerDay ?? DEFAULT_BYTES_PER_DAY;
  }

  /** Refuses new content that is past the actor's allowance, or would go into the disk's reserve. */
  assertRoom(handle: string, bytes: number, now = this.#node.store.now()): void {
    this.#node.store.disk?.assertRoom(bytes);
    if (this.allows(handle, bytes, now)) return;
    const allowance = this.#allowanceOf(handle);
    const limit = `@${handle} may store ${describeBytes(allowance)} a day, and this would be more.`;
    const advice = "An admin can raise that with storage.setAllowance. It starts afresh at midnight UTC.";
    throw new RoomcallError("too_large", `${limit} ${advice}`, { bytesPerDay: allowance });
  }

  add(handle: string, bytes: number, now = this.#node.store.now()): void {
    if (dayOf(now) > this.#unsavedDay) [this.#unsaved, this.#unsavedDay] = [new Map(), dayOf(now)];
    this.#unsaved.set(handle, (this.#unsaved.get(handle) ?? 0) + bytes);
  }

  /** Stores this node's counts, and reads those of all nodes. */
  sync(): Promise<void> {
    const syncing = this.#syncing.then(() => this.#sync());
    this.#syncing = syncing.catch(() => {});
    return syncing;
  }

  /** For a node that is stopping. */
  async save(): Promise<void> {
    if (this.#unsaved.size > 0) await this.sync();
  }

  async #sync(): Promise<void> {
    const [unsaved, day] = [this.#unsaved, this.#unsavedDay];
    // In one order, so that two nodes cannot deadlock.
    const counts = [...unsaved].sort(([a], [b]) => (a < b ? -1 : 1));
    const sql = "SELECT * FROM storage_use WHERE bytes_per_day IS NOT NULL OR (day = $1 AND bytes > $2)";
    const { store } = this.#node;
    const rows = await (counts.length === 0
      ? store.read((db) => db.all<UseRow>(sql, dayOf(db.now), WORTH_WATCHING_BYTES))
      : store.write((tx) => {
          for (const [handle, bytes] of counts) tx.run(ADD, handle, day, bytes);
          return tx.all<UseRow>(sql, dayOf(tx.now), WORTH_WATCHING_BYTES);
        }));
    this.#saved = new Map(rows.map((row) => [row.handle, row]));
    for (const [handle, bytes] of counts) {
      const since = (unsaved.get(handle) as number) - bytes;
      if (since > 0) unsaved.set(handle, since);
      else unsaved.delete(handle);
    }
  }
}

export const storageUseOf = defineSlot((node: ServerNode) => new StorageUse(node));

export function dayOf(now: number): number {
  return Math.floor(now / DAY_MS);
}

/** Makes a transaction store its content at this actor's expense. It is expected to store about `bytes`. */
export function storeAs(tx: Transaction, handle: string, bytes: number): void {
  storageUseOf(tx.node).assertRoom(handle, bytes, tx.now);
  chargeTo(tx, handle);
}

/** Counts what a transaction stores, or a share of that, against this actor. It refuses nothing. */
export function chargeTo(tx: Transaction, handle: string, share = 1): void {
  tx.onSettled.push((committed) => {
    if (committed && tx.writtenBytes > 0) storageUseOf(tx.node).add(handle, Math.ceil(share * tx.writtenBytes), tx.now);
  });
}

/** Counts an upload as it comes, so that many at once cannot all pass one check. */
export async function* streamAs(
  node: ServerNode,
  handle: string,
  source: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  for await (const piece of source) {
    storageUseOf(node).assertRoom(handle, piece.length);
    storageUseOf(node).add(handle, piece.length);
    yield piece;
  }
}
