import type { IncomingMessage } from "node:http";
import type { Socket as Wire } from "node:net";
import type { Server, Socket } from "socket.io";
import { KIB, MAX_REQUEST_BYTES, MIB, SECOND_MS } from "../../../shared/limits.ts";
import type { Share } from "../../kernel/fair-pool.ts";
import { SIGN_IN_MS, SMALL_BYTES, type Wires } from "./wires.ts";

/** Even a call that is refused must be put together and parsed, so a socket is read slowly after a large packet. */
const LARGE_BYTES = 128 * KIB;
const LARGE_BYTES_A_SECOND = 32 * MIB;
/** For packets that are sure or likely to be refused. */
const REFUSED_BYTES_A_SECOND = 8 * MIB;
const SLOW_MS = 5 * SECOND_MS;

type Connection = Socket["conn"];

/**
 * Counts what one Engine.IO session sends before it is parsed. Until it has signed in, it may send little and stay
 * briefly. After that, a large packet takes a share of what may be arriving at once.
 */
class Gate {
  handle: string | undefined;
  slowUntil = 0;
  readonly #connection: Connection;
  readonly #wires: Wires;
  /** Since the session began or, once it has signed in, since its last packet. */
  #bytes = 0;
  /** Its place among the anonymous, or the part of a large packet that has arrived. */
  #share: Share | undefined;
  #wire: Wire | undefined;
  #deadline: NodeJS.Timeout | undefined;

  constructor(connection: Connection, wires: Wires) {
    this.#connection = connection;
    this.#wires = wires;
    this.signOut();
  }

  signIn(handle: string): void {
    this.reset();
    this.handle = handle;
  }

  signOut(): void {
    this.reset();
    this.handle = undefined;
    if (this.#connection.readyState !== "open") return;
    this.#deadline = setTimeout(() => this.#connection.close(true), SIGN_IN_MS).unref();
    this.#share = this.#wires.anonymous.share(this.#connection.remoteAddress, () => this.#connection.close(true));
    this.#share.add(1);
  }

  endPacket(): void {
    if (this.handle === undefined) return;
    const wire = this.#wire;
    if (wire && this.#bytes > LARGE_BYTES && this.#connection.transport.name === "websocket") {
      const isRefused = this.#bytes > 2 * MAX_REQUEST_BYTES || performance.now() < this.slowUntil;
      const pace = isRefused ? REFUSED_BYTES_A_SECOND : LARGE_BYTES_A_SECOND;
      wire.pause();
      setTimeout(() => wire.resume(), (this.#bytes * SECOND_MS) / pace).unref();
    }
    this.reset();
  }

  reset(): void {
    clearTimeout(this.#deadline);
    this.#share?.release();
    this.#share = this.#deadline = undefined;
    this.#bytes = 0;
  }

  /** Destroys the wire, since a WebSocket that is closed in good order goes on reading. */
  count(bytes: number, wire: Wire): void {
    this.#bytes += bytes;
    if (this.#bytes <= SMALL_BYTES) return;
    if (this.handle === undefined) return void wire.destroy();
    this.#wire = wire;
    this.#share ??= this.#wires.arriving.share(this.handle, () => wire.destroy());
    this.#share.add(bytes);
  }
}

const gates = new WeakMap<Connection, Gate>();

function onPacket(this: Connection): void {
  gates.get(this)?.endPacket();
}

function onClose(this: Connection): void {
  gates.get(this)?.reset();
}

function onDisconnect(this: Socket): void {
  gates.get(this.conn)?.signOut();
}

export function gateSockets(io: Server, wires: Wires): void {
  function countOn(connection: Connection, request: IncomingMessage, stream: IncomingMessage | Wire): void {
    const gate = gates.get(connection) as Gate;
    const wire = request.socket;
    // Unlike `on`, this does not start the stream before Engine.IO listens to it.
    stream.prependListener("data", ({ length }: Buffer) => gate.count(length, wire));
  }

  io.engine.on("connection", (connection: Connection) => {
    gates.set(connection, new Gate(connection, wires));
    connection.on("packet", onPacket).on("close", onClose);
    if (connection.transport.name !== "websocket") return;
    wires.noteUpgraded(connection.request.socket);
    countOn(connection, connection.request, connection.request.socket);
  });

  // The later requests of a session that began by polling, and its upgrade to a WebSocket.
  io.engine.use((request: IncomingMessage & { _query: { sid?: string } }, response: unknown, next: () => void) => {
    // biome-ignore lint/complexity/useLiteralKeys: Engine.IO has no public way to find a session, so its version is pinned
    const connection: Connection | undefined = io.engine["clients"][request._query.sid ?? ""];
    const gate = connection && gates.get(connection);
    const isUpgrade = request.headers.upgrade !== undefined;
    if (!isUpgrade) wires.watchRequest(request, response as Parameters<Wires["watchRequest"]>[1]);
    if (connection && gate) {
      if (isUpgrade) connection.once("upgrade", () => wires.noteUpgraded(request.socket));
      else if (gate.handle !== undefined) wires.noteSignedIn(request, gate.handle);
      countOn(connection, request, isUpgrade ? request.socket : request);
    }
    next();
  });
}

/** A socket that is past its rate limit is read no faster than that limit, for a while. */
export function noteRateLimited(socket: Socket): void {
  const gate = gates.get(socket.conn);
  if (gate) gate.slowUntil = performance.now() + SLOW_MS;
}

/** Lifts the limits on an anonymous session, until the socket disconnects. */
export function openGate(socket: Socket, handle: string): void {
  gates.get(socket.conn)?.signIn(handle);
  socket.on("disconnect", onDisconnect);
}
