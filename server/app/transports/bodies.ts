import type { IncomingMessage, ServerResponse } from "node:http";
import { LRUCache } from "lru-cache";
import { RoomcallError } from "../../../shared/errors.ts";
import { describeBytes, MAX_REQUEST_BYTES, MIB, SECOND_MS } from "../../../shared/limits.ts";
import { FairPool, type Share } from "../../kernel/fair-pool.ts";

const MAX_ARRIVING_BYTES = 48 * MIB;
const RETRY_MS = SECOND_MS;

interface Body {
  /** The most of it that is ever in memory. */
  maxBytes: number;
  /** Takes so many bytes of the pool in all. */
  hold(bytes: number): void;
}

/** Bounds the large request bodies that have begun to arrive. */
export class Bodies {
  /** Sockets' large packets take from it too. */
  readonly pool = new FairPool(MAX_ARRIVING_BYTES);
  readonly #bodies = new WeakMap<IncomingMessage, Body>();
  /** Those who have just had a body cut off. Reading more of theirs would only displace the rest, without end. */
  readonly #cutOff = new LRUCache<string, true>({ max: 1000, ttl: RETRY_MS });

  watch(request: IncomingMessage, response: ServerResponse, ownerOf: () => string): void {
    let share: Share | undefined;
    let [held, arrived] = [0, 0];
    const evict = (): void => {
      this.#cutOff.set(ownerOf(), true);
      cutOff(request, response);
    };
    const body: Body = {
      maxBytes: Infinity,
      hold: (bytes) => {
        const more = Math.min(bytes, body.maxBytes) - held;
        if (more <= 0 || response.headersSent || request.destroyed) return;
        held += more;
        share ??= this.pool.share(ownerOf(), evict);
        share.add(more);
      },
    };
    this.#bodies.set(request, body);
    // Unlike `on`, this does not start the stream, so it sees just what a route reads.
    request.prependListener("data", ({ length }: Buffer) => {
      arrived += length;
      body.hold(request.headers["content-encoding"] === undefined ? arrived : MAX_REQUEST_BYTES);
    });
    const release = (): void => share?.release();
    request.once("close", release);
    response.once("close", release);
  }

  /** Takes the room for a body before any of it is read, or refuses it. */
  admit(request: IncomingMessage, owner: string, maxBytes: number): void {
    const body = this.#bodies.get(request);
    if (!body) return;
    if (this.#cutOff.has(owner)) throw tooManyBodies();
    body.maxBytes = maxBytes;
    body.hold(Number(request.headers["content-length"] ?? 0));
  }
}

function tooManyBodies(): RoomcallError {
  const message = `The server receives ${describeBytes(MAX_ARRIVING_BYTES)} of calls at a time. Send fewer at once.`;
  return new RoomcallError("rate_limited", message, { retryAfterMs: RETRY_MS });
}

function cutOff(request: IncomingMessage, response: ServerResponse): void {
  if (!response.headersSent) {
    response.writeHead(429, { "Content-Type": "application/json", "Retry-After": 1, Connection: "close" });
    response.end(JSON.stringify({ ok: false, error: tooManyBodies() }));
  }
  request.destroy();
}
