import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { KIB, MIB, SECOND_MS } from "../../../shared/limits.ts";
import { FairPool, type Share } from "../../kernel/fair-pool.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { defineSlot } from "../../kernel/slots.ts";
import { Bodies } from "./bodies.ts";

/** How long a connection has to say who it is. */
export const SIGN_IN_MS = 20 * SECOND_MS;
export const CHECK_WIRES_MS = 5 * SECOND_MS;
/** What is no larger than this is not counted, and is all that may be sent without a credential. */
export const SMALL_BYTES = 16 * KIB;

const MAX_ANONYMOUS = 4096;
const MAX_PIPELINED = 64;
const MAX_UNSENT_BYTES = 64 * MIB;

/** A connection that is not serving a signed-in caller just now. */
interface Anonymous {
  share: Share;
  /** Its latest request, once it has sent the headers of one. */
  request?: IncomingMessage | undefined;
  checks: number;
}

/** What this node's TCP connections may hold, whichever route or transport they are for. */
export class Wires {
  /** Connections and Socket.IO sessions that have not signed in, by address. */
  readonly anonymous = new FairPool(MAX_ANONYMOUS);
  readonly #bodies = new Bodies();
  /** Bodies and packets that have begun to arrive. */
  readonly arriving = this.#bodies.pool;
  /** Answers that their clients have not read. */
  readonly unsent = new FairPool(MAX_UNSENT_BYTES);
  readonly #anonymous = new Map<Socket, Anonymous>();
  readonly #handles = new WeakMap<IncomingMessage, string>();
  readonly #pipelined = new WeakMap<Socket, number>();

  watchServer(server: Server): void {
    const forget = (wire: Socket): void => this.#forget(wire);
    // One listener for all, since an idle connection should cost as little as it can.
    function onClose(this: Socket): void {
      forget(this);
    }
    server.on("connection", (wire) => this.#admit(wire.on("close", onClose)));
  }

  /**
   * Begins a pipelined request only once the one before it has been answered. Until then its answer could only pile up,
   * and it would never hear that the connection had closed.
   */
  serveInOrder(request: IncomingMessage, response: ServerResponse, serve: () => void): void {
    const wire = request.socket;
    const count = (change: number): void => void this.#pipelined.set(wire, (this.#pipelined.get(wire) ?? 0) + change);
    if (response.socket) serve();
    else if (this.#pipelined.get(wire) === MAX_PIPELINED) wire.destroy();
    else {
      count(1);
      // Node is still handing the connection over when it says so.
      response.once("socket", () =>
        setImmediate(() => {
          count(-1);
          if (!wire.destroyed) serve();
        }),
      );
    }
  }

  watchRequest(request: IncomingMessage, response: ServerResponse): void {
    const wire = request.socket;
    Object.assign(this.#admit(wire) ?? {}, { request, checks: 0 });
    if (hasLargeBody(request)) this.#bodies.watch(request, response, () => this.#ownerOf(request));
    this.#countUnsent(request, response);
    response.once("close", () => Object.assign(this.#admit(wire) ?? {}, { request }));
  }

  /** The request's connection is free of the limits on anonymous ones until it has been answered. */
  noteSignedIn(request: IncomingMessage, handle: string): void {
    this.#handles.set(request, handle);
    this.#forget(request.socket);
  }

  /** A Socket.IO session is counted and timed by itself. */
  noteUpgraded(wire: Socket): void {
    this.#forget(wire);
  }

  /** Comes before a signed-in caller's body is read. At most `maxBytes` of that will be in memory. */
  admitBody(request: IncomingMessage, handle: string, maxBytes: number): void {
    this.noteSignedIn(request, handle);
    this.#bodies.admit(request, handle, maxBytes);
  }

  /** Closes the anonymous connections whose request is overdue. It counts checks, so a pause of the server costs none. */
  closeOverdue(): void {
    for (const [wire, entry] of this.#anonymous) {
      if (!entry.request?.complete && ++entry.checks > SIGN_IN_MS / CHECK_WIRES_MS) wire.destroy();
    }
  }

  #admit(wire: Socket): Anonymous | undefined {
    let entry = this.#anonymous.get(wire);
    if (entry || wire.destroyed) return entry;
    entry = { share: this.anonymous.share(wire.remoteAddress ?? "", () => wire.destroy()), checks: 0 };
    this.#anonymous.set(wire, entry);
    entry.share.add(1);
    return entry;
  }

  #forget(wire: Socket): void {
    this.#anonymous.get(wire)?.share.release();
    this.#anonymous.delete(wire);
  }

  #ownerOf(request: IncomingMessage): string {
    return this.#handles.get(request) ?? request.socket.remoteAddress ?? "";
  }

  /** Counts what a client has yet to read of an answer, whether that is sent whole or streamed. */
  #countUnsent(request: IncomingMessage, response: ServerResponse): void {
    const wire = request.socket;
    let share: Share | undefined;
    const count = (): void => {
      if (wire.writableLength <= SMALL_BYTES || response.closed) return;
      if (!share) {
        share = this.unsent.share(this.#ownerOf(request), () => wire.destroy());
        response.on("drain", share.release).once("close", share.release);
      }
      share.release();
      share.add(wire.writableLength);
    };
    // A stream that waits for its reader never ends, and Node has no event for that wait.
    const write = response.write;
    response.write = (...args: unknown[]): boolean => {
      const hasRoom: boolean = Reflect.apply(write, response, args);
      // Node holds a write back until the next tick, even for a client that is ready for it.
      if (!hasRoom) setImmediate(count);
      return hasRoom;
    };
    response.once("prefinish", count);
  }
}

export const wiresOf = defineSlot((_node: ServerNode) => new Wires());

export function hasLargeBody({ headers }: IncomingMessage): boolean {
  if (headers["transfer-encoding"] !== undefined || headers["content-encoding"] !== undefined) return true;
  return Number(headers["content-length"] ?? 0) > SMALL_BYTES;
}
