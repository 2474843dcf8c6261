import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { describeBytes, KIB, MIB, SECOND_MS } from "../../../shared/limits.ts";
import type { Operation } from "../../../shared/operations/define.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { refuseForNow } from "../../kernel/rate-limit.ts";
import { defineSlot } from "../../kernel/slots.ts";
import { yieldSlice } from "../../kernel/store/pace.ts";
import type { Origin } from "../../workspace/identity/call.ts";
import { TaskQueue } from "./queue.ts";
import { sizeOf } from "./size.ts";

/** What a call holds besides its input. */
const BYTES_A_CALL = 2 * KIB;
const MAX_ACTOR_BYTES = 16 * MIB;
/** Past this, the node takes calls only from actors who have little under way. */
const BUSY_NODE_BYTES = 48 * MIB;
const MAX_ACTOR_BYTES_WHEN_BUSY = 128 * KIB;
const RETRY_MS = 250;

/** A burst that went to the store all at once would have every other actor wait behind the whole of it. */
const AT_A_TIME = 8;
const READ_BYTES_A_SECOND = 16 * MIB;
const BURST_MS = 250;
const LARGE_RESULT_BYTES = 64 * KIB;

/** One actor's calls that have yet to be answered. */
export class ActorCalls {
  /** Ending and renewing turns is counted apart, so that a flood of posts costs no lease. */
  readonly bytes = { inTurn: 0, other: 0 };
  readonly writes = new TaskQueue(AT_A_TIME);
  readonly #reads = new TaskQueue(AT_A_TIME);
  readonly #largeReads = new TaskQueue(1);
  readonly #handle: string;
  readonly #paidAt: LRUCache<string, number>;

  constructor(handle: string, paidAt: LRUCache<string, number>) {
    this.#handle = handle;
    this.#paidAt = paidAt;
  }

  /**
   * Large reads are slowed rather than refused, so that an export needs no retries. `read` may tell `noteLoaded` of
   * texts that it loads, since those cost as much whether or not it returns them.
   */
  read(
    origin: Origin,
    isList: boolean,
    read: (noteLoaded: (bytes: number) => void) => Promise<object>,
  ): Promise<object> {
    const readAndPay = async (): Promise<object> => {
      let loaded = 0;
      const result = await read((bytes) => {
        loaded += bytes;
      });
      this.#charge(Math.max(loaded, sizeOf(result)));
      return result;
    };
    return this.#reads.run(async () => {
      // Lists that were asked for together would otherwise all run before anything else could.
      if (isList && this.#reads.running > 1) await this.#pace(origin);
      if (this.#owedMs() <= 0) return readAndPay();
      // A read's size is known only afterwards, so those of an actor that reads much go one at a time.
      return this.#largeReads.run(() => this.#pace(origin).then(readAndPay));
    });
  }

  #charge(bytes: number): void {
    if (bytes < LARGE_RESULT_BYTES) return;
    const from = Math.max(this.#paidAt.get(this.#handle) ?? 0, performance.now());
    this.#paidAt.set(this.#handle, from + (bytes * SECOND_MS) / READ_BYTES_A_SECOND);
  }

  async #pace(origin: Origin): Promise<void> {
    do {
      if (this.#owedMs() > BURST_MS) await sleep(this.#owedMs() - BURST_MS);
      await yieldSlice();
    } while (this.#owedMs() > BURST_MS);
    origin.signal.throwIfAborted();
  }

  #owedMs(): number {
    return (this.#paidAt.get(this.#handle) ?? 0) - performance.now();
  }
}

/** Bounds, in bytes, the calls that wait on this node: for a slot, the disk, a turn or an answer. */
class OpenCalls {
  readonly #byHandle = new Map<string, ActorCalls>();
  /** For each actor, when its large results are paid for. */
  readonly #paidAt = new LRUCache<string, number>({ max: 1000 });
  #bytes = 0;

  async run(
    handle: string,
    { inTurn }: Operation,
    inputBytes: number,
    call: (actor: ActorCalls) => Promise<object>,
  ): Promise<object> {
    const actor = this.#byHandle.get(handle) ?? new ActorCalls(handle, this.#paidAt);
    const kind = inTurn ? "inTurn" : "other";
    const limit = this.#bytes > BUSY_NODE_BYTES ? MAX_ACTOR_BYTES_WHEN_BUSY : MAX_ACTOR_BYTES;
    if (actor.bytes[kind] >= limit) {
      const reason = `The limit on your unanswered calls is ${describeBytes(limit)}, at 2 KiB a call plus its size.`;
      return refuseForNow(reason, RETRY_MS);
    }
    const bytes = BYTES_A_CALL + inputBytes;
    this.#byHandle.set(handle, actor);
    actor.bytes[kind] += bytes;
    this.#bytes += bytes;
    try {
      return await call(actor);
    } finally {
      actor.bytes[kind] -= bytes;
      this.#bytes -= bytes;
      if (actor.bytes.inTurn + actor.bytes.other === 0) this.#byHandle.delete(handle);
    }
  }
}

export const openCallsOf = defineSlot((_node: ServerNode) => new OpenCalls());
