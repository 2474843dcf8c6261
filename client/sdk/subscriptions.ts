import { RoomcallError } from "../../shared/errors.ts";
import type { RoomEvent } from "../../shared/events.ts";
import type { Connection } from "./connection.ts";

export interface SubscriptionOptions {
  /** The last seq already seen. Left out, the subscription starts from now. */
  after?: number | undefined;
  /** The epoch that `after` comes from. */
  epoch?: string | undefined;
  /** Gets each event once, in order, across reconnections. */
  onEvents(events: RoomEvent[]): void;
  /** The subscription is over: `not_found` after leaving the room, `cursor_expired` when it must be read afresh. */
  onEnd?(error: RoomcallError): void;
}

export interface Subscription {
  stop(): void;
}

interface Follower {
  options: SubscriptionOptions;
  after: number;
  epoch: string | undefined;
}

/** Shares the server's one subscription per room among any number of followers, each with its own cursor. */
export class Subscriptions {
  readonly #connection: Connection;
  readonly #report: (error: unknown) => void;
  readonly #rooms = new Map<string, Set<Follower>>();

  constructor(connection: Connection, report: (error: unknown) => void) {
    this.#connection = connection;
    this.#report = report;
    connection.on("events", ({ roomId, events }) => this.#deliver(roomId, events));
    connection.on("unsubscribed", ({ roomId, error }) => this.#end(roomId, RoomcallError.from(error)));
    connection.onState((state, error) => {
      for (const roomId of this.#rooms.keys()) {
        if (state === "connected") this.#resubscribe(roomId);
        else if (error) this.#end(roomId, error);
      }
    });
  }

  async add(roomId: string, options: SubscriptionOptions): Promise<Subscription> {
    // A cursor is fixed first, so that nothing can pass between the server's answer and its first push.
    const { seq, epoch } =
      options.after === undefined ? await this.#readHead(roomId) : { seq: options.after, epoch: options.epoch };
    const follower: Follower = { options, after: seq, epoch };
    const followers = this.#rooms.get(roomId) ?? new Set();
    this.#rooms.set(roomId, followers.add(follower));
    const stop = (): void => {
      if (!followers.delete(follower) || followers.size > 0 || this.#rooms.get(roomId) !== followers) return;
      this.#rooms.delete(roomId);
      if (this.#connection.state !== "connected") return;
      // One try only: a repeat could overtake a new subscription, and a dropped connection has none left.
      this.#connection.call("room.unsubscribe", { roomId }, { once: true }).catch(() => {});
    };
    try {
      await this.#subscribe(roomId, follower.epoch);
    } catch (error) {
      stop();
      // Reading the head may have moved the cursor of a follower that came meanwhile.
      this.#resubscribe(roomId);
      throw error;
    }
    return { stop };
  }

  /** Reading the room would bring all its members. Subscribing from now does not, but would move others' cursors. */
  #readHead(roomId: string): Promise<{ seq: number; epoch: string }> {
    return this.#rooms.has(roomId)
      ? this.#connection.call("room.get", { roomId, limit: 0 })
      : this.#connection.call("room.subscribe", { roomId }, { repeatable: true });
  }

  async #subscribe(roomId: string, knownEpoch?: string): Promise<void> {
    const followers = [...(this.#rooms.get(roomId) ?? [])];
    const after = Math.min(...followers.map((follower) => follower.after));
    const input = { roomId, after, epoch: knownEpoch ?? followers.find((follower) => follower.epoch)?.epoch };
    const { epoch } = await this.#connection.call("room.subscribe", input, { repeatable: true });
    for (const follower of followers) follower.epoch = epoch;
  }

  #resubscribe(roomId: string): void {
    if (!this.#rooms.has(roomId) || this.#connection.state !== "connected") return;
    this.#subscribe(roomId).catch((error: RoomcallError) => {
      if (error.code === "unavailable" || error.code === "rate_limited") this.#resubscribe(roomId);
      else this.#end(roomId, error);
    });
  }

  #deliver(roomId: string, events: RoomEvent[]): void {
    for (const follower of this.#rooms.get(roomId) ?? []) {
      // A push that starts past this follower's cursor belongs to an older subscription; its own is on the way.
      const start = follower.after + 1 - (events[0]?.seq ?? Infinity);
      if (start < 0 || start >= events.length) continue;
      follower.after += events.length - start;
      this.#tell(() => follower.options.onEvents(start === 0 ? events : events.slice(start)));
    }
  }

  #end(roomId: string, error: RoomcallError): void {
    const followers = this.#rooms.get(roomId) ?? [];
    this.#rooms.delete(roomId);
    for (const { options } of followers) this.#tell(() => options.onEnd?.(error));
  }

  /** One follower that throws or rejects must not keep the others, or the process, from going on. */
  #tell(listener: () => unknown): void {
    try {
      const result = listener();
      if (result !== undefined) Promise.resolve(result).catch(this.#report);
    } catch (error) {
      this.#report(error);
    }
  }
}
