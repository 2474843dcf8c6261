import { io, type Socket } from "socket.io-client";
import { type ErrorBody, hasCode, type Reply, RoomcallError } from "../../shared/errors.ts";
import { newId } from "../../shared/ids.ts";
import { describeBytes, fitsBytes, MAX_REQUEST_BYTES, MINUTE_MS, SECOND_MS } from "../../shared/limits.ts";
import type { Input, OperationName, Output } from "../../shared/operations/index.ts";
import type { Pushes, PushName } from "../../shared/pushes.ts";
import { unreachable, unwrap } from "./http.ts";

/** `closed` is final: the client was closed, or its credential is no longer good. */
export type ConnectionState = "connecting" | "connected" | "closed";

export interface CallOptions {
  /** How long to keep trying while the server is away or busy. One minute by default, plus any wait in the input. */
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
  /** The call is safe to repeat as it is, so it needs no key. */
  repeatable?: boolean;
  /** Fail rather than try again. */
  once?: boolean;
}

/** What a running turn needs of its connection. */
export type TurnConnection = Pick<Connection, "call" | "address" | "state" | "redialIfSilentSince">;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

type StateListener = (state: ConnectionState, error?: RoomcallError) => void;

/** A socket that comes back by itself, and calls that outlive its drops. */
export class Connection {
  state: ConnectionState = "connecting";
  readonly address: { url: string; token: string | undefined };
  readonly #socket: Socket;
  readonly #stateListeners = new Set<StateListener>();
  #closedBy: RoomcallError | undefined;
  #lastFailure: unknown = "no answer";
  #heardAt = 0;
  #redial: ReturnType<typeof setTimeout> | undefined;

  constructor(url: string, token: string | undefined) {
    this.address = { url, token };
    // Socket.IO would take a path in the address, as behind a reverse proxy, for a namespace.
    const { origin, pathname } = new URL(`${url}/socket.io/`);
    this.#socket = io(origin, {
      path: pathname,
      auth: token ? { token } : {},
      // Polling would need sticky sessions in front of several nodes.
      transports: ["websocket"],
      forceNew: true,
      reconnectionDelay: 200,
      reconnectionDelayMax: 3 * SECOND_MS,
    });
    this.#socket.on("connect", () => {
      this.#heardAt = Date.now();
      this.#enter("connected");
    });
    this.#socket.on("disconnect", () => this.#dropped());
    this.#socket.on("connect_error", (error: Error & { data?: ErrorBody; description?: Partial<Error> }) => {
      this.#lastFailure = error.description?.message ?? error;
      if (error.data?.code === "unauthenticated") this.close(RoomcallError.from(error.data));
      else this.#dropped();
    });
  }

  /** For a cookie, which can come to name someone else: the server then refuses the next reconnection. */
  expectActor(handle: string): void {
    if (!this.address.token) this.#socket.auth = { handle };
  }

  onState(listener: StateListener): () => void {
    this.#stateListeners.add(listener);
    return () => this.#stateListeners.delete(listener);
  }

  on<Name extends PushName>(name: Name, listener: (payload: Pushes[Name]) => void): () => void {
    this.#socket.on(name as string, listener);
    return () => this.#socket.off(name as string, listener);
  }

  /** Repeats the call, under one key, until it is answered, refused or out of time. */
  async call<Name extends OperationName>(
    name: Name,
    input: Input<Name>,
    options: CallOptions = {},
  ): Promise<Output<Name>> {
    const fields = input as { key?: string; waitMs?: number; timeoutMs?: number };
    const request =
      options.repeatable || fields.key !== undefined ? input : Object.assign({}, input, { key: newId("key") });
    // The server closes the connection on a packet that is far too large, and a repeat would too.
    if (!fitsBytes(JSON.stringify(request), MAX_REQUEST_BYTES)) {
      throw new RoomcallError("too_large", `The call is over the limit of ${describeBytes(MAX_REQUEST_BYTES)}.`);
    }
    const deadline = Date.now() + (options.timeoutMs ?? MINUTE_MS + (fields.waitMs ?? fields.timeoutMs ?? 0));
    for (let tries = 0; ; tries++) {
      try {
        if (this.state !== "connected") await this.#pause(deadline - Date.now(), options.signal);
        if (this.state !== "connected") throw unreachable(this.address.url, this.#lastFailure);
        return unwrap(await this.#send<Output<Name>>(name, request, deadline, options.signal));
      } catch (error) {
        if (this.#closedBy) throw this.#closedBy;
        if (options.once || !hasCode(error, "unavailable", "rate_limited")) throw error;
        const waitMs = Number(error.details?.retryAfterMs ?? Math.min(50 * 2 ** tries, 2 * SECOND_MS));
        if (Date.now() + waitMs >= deadline) throw error;
        await this.#pause(waitMs, options.signal);
      }
    }
  }

  /** A link can die with no word, and Socket.IO's own pings take longer to notice than a lease lasts. */
  redialIfSilentSince(time: number): void {
    if (this.state === "connected" && this.#heardAt < time) this.#socket.io.engine.close();
  }

  close(reason?: RoomcallError): void {
    if (this.#closedBy) return;
    this.#closedBy = reason ?? new RoomcallError("unavailable", "This client was closed.");
    clearTimeout(this.#redial);
    this.#enter("closed", reason);
    this.#socket.close();
  }

  #send<Data>(name: string, request: unknown, deadline: number, signal?: AbortSignal): Promise<Reply<Data>> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", abort, { once: true });
      const timeoutMs = Math.min(deadline - Date.now(), LONGEST_TIMER_MS);
      this.#socket.timeout(timeoutMs).emit(name, request, (error: Error | null, reply: Reply<Data>) => {
        signal?.removeEventListener("abort", abort);
        if (error) return reject(unreachable(this.address.url, error));
        this.#heardAt = Date.now();
        resolve(reply);
      });
    });
  }

  /** Waits for `waitMs`, or until the connection comes or goes. */
  #pause(waitMs: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      signal?.throwIfAborted();
      const settle = (): void => {
        clearTimeout(timer);
        stopListening();
        signal?.removeEventListener("abort", settle);
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      const timer = setTimeout(settle, Math.min(waitMs, LONGEST_TIMER_MS));
      const stopListening = this.onState(settle);
      signal?.addEventListener("abort", settle);
    });
  }

  #dropped(): void {
    if (this.#closedBy) return;
    this.#enter("connecting");
    // Socket.IO gives up when the server closed the connection or refused it. Dialling again shows which it meant.
    if (!this.#socket.active) this.#redial = setTimeout(() => this.#socket.connect(), 100 + Math.random() * 400);
  }

  #enter(state: ConnectionState, error?: RoomcallError): void {
    if (state === this.state) return;
    this.state = state;
    for (const listener of [...this.#stateListeners]) listener(state, error);
  }
}
