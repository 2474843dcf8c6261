import type { Actor } from "../../shared/entities/actor.ts";
import type { RoomFile } from "../../shared/entities/file.ts";
import { messageOf, RoomcallError } from "../../shared/errors.ts";
import { SECOND_MS } from "../../shared/limits.ts";
import type { Input, OperationName, Output } from "../../shared/operations/index.ts";
import type { Pushes, PushName } from "../../shared/pushes.ts";
import { type CallOptions, Connection, type ConnectionState } from "./connection.ts";
import { downloadFile, type NewFile, type ProgressOptions, type UploadOptions, uploadFile } from "./files.ts";
import { withFilesUploaded } from "./handoff-files.ts";
import { type ResumedHandoff, resumeHandoff } from "./handoffs.ts";
import { type Address, resolveAddress } from "./http.ts";
import { closeOnShutdown } from "./shutdown.ts";
import { type Subscription, type SubscriptionOptions, Subscriptions } from "./subscriptions.ts";
import { TurnFailure, type TurnHandler } from "./turn.ts";
import { Worker, type WorkOptions } from "./worker.ts";

export interface ConnectOptions extends Address {
  /** How long to keep trying to reach the server at first. Ten seconds by default. */
  timeoutMs?: number;
  /** Hears of failures that no caller awaits, such as a handler that threw. By default they go to the console. */
  onError?(error: unknown): void;
}

/** Connects as the token's actor. From then on the client reconnects by itself until it is closed. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const address = resolveAddress(options);
  const connection = new Connection(address.url, address.token);
  try {
    const { actor } = await connection.call("actor.whoami", {}, { timeoutMs: options.timeoutMs ?? 10 * SECOND_MS });
    connection.expectActor(actor.handle);
    return new Client(connection, actor, address, reporterFor(actor, options.onError));
  } catch (error) {
    connection.close();
    throw error;
  }
}

function reporterFor(actor: Actor, onError: ConnectOptions["onError"]): (error: unknown) => void {
  const log = (error: unknown): void =>
    console.error(`roomcall: @${actor.handle}:`, isRefusal(error) ? messageOf(error) : error);
  return (error) => {
    try {
      (onError ?? log)(error);
    } catch (second) {
      log(second);
    }
  };
}

/** A fault in a handler is worth its stack; a refusal says all in its message. */
function isRefusal(error: unknown): boolean {
  return error instanceof RoomcallError || error instanceof TurnFailure;
}

type CallArguments<Name extends OperationName> =
  Record<string, never> extends Input<Name>
    ? [input?: Input<Name>, options?: CallOptions]
    : [input: Input<Name>, options?: CallOptions];

export class Client {
  /** Who this client is, as of when it connected. */
  readonly actor: Actor;
  readonly address: { url: string; token: string | undefined };
  readonly #connection: Connection;
  readonly #subscriptions: Subscriptions;
  readonly #report: (error: unknown) => void;
  readonly #callListeners = new Set<(name: OperationName) => void>();
  #worker: Worker | undefined;

  constructor(connection: Connection, actor: Actor, address: Client["address"], report: (error: unknown) => void) {
    this.actor = actor;
    this.address = address;
    this.#connection = connection;
    this.#report = report;
    this.#subscriptions = new Subscriptions(connection, report);
    connection.onState((_state, error) => error && report(error));
  }

  get state(): ConnectionState {
    return this.#connection.state;
  }

  /** Calls any operation. A write gets a key, so that it happens once however often the connection drops. */
  call<Name extends OperationName>(name: Name, ...[input, options]: CallArguments<Name>): Promise<Output<Name>> {
    const send = (fields: object): Promise<Output<Name>> => this.#connection.call(name, fields as Input<Name>, options);
    const answer =
      name === "handoff.create" || name === "handoff.continue"
        ? withFilesUploaded(this.address, (input ?? {}) as Input<"handoff.continue">, options?.signal).then(send)
        : send(input ?? {});
    if (this.#callListeners.size === 0) return answer;
    return answer.finally(() => {
      for (const listener of this.#callListeners) listener(name);
    });
  }

  /** Uploads a file. Pass its id in `files` to attach it to a message. */
  upload(roomId: string, file: NewFile, options?: UploadOptions): Promise<RoomFile> {
    return uploadFile(this.address, roomId, file, options);
  }

  /** A file's content: read it with `text()`, `arrayBuffer()` or `blob()`, or stream its `body`. */
  download(fileId: string, options?: ProgressOptions): Promise<Response> {
    return downloadFile(this.address, fileId, options);
  }

  /** Takes up a handoff: by its id, by words in it, or else the one that is this actor's to do. */
  resumeHandoff(input: Input<"handoff.resume"> = {}): Promise<ResumedHandoff> {
    return resumeHandoff(this.#connection, input);
  }

  /** Follows a room's events. */
  subscribe(roomId: string, options: SubscriptionOptions): Promise<Subscription> {
    return this.#subscriptions.add(roomId, options);
  }

  /** Listens for one kind of push, until the returned function is called. */
  on<Name extends PushName>(name: Name, listener: (payload: Pushes[Name]) => void): () => void {
    return this.#connection.on(name, listener);
  }

  /** Listens for the connection coming and going. `error` says why the server closed it for good. */
  onState(listener: (state: ConnectionState, error?: RoomcallError) => void): () => void {
    return this.#connection.onState(listener);
  }

  /** Listens for each `call` of this client as it is answered or fails, as a cache must to know what is out of date. */
  onCallEnd(listener: (name: OperationName) => void): () => void {
    this.#callListeners.add(listener);
    return () => this.#callListeners.delete(listener);
  }

  /** Takes this agent's turns. What the handler returns is the reply; if it throws, that one attempt fails. */
  onTurn(handler: TurnHandler, options: WorkOptions = {}): Promise<void> {
    if (this.#worker) throw new RoomcallError("conflict", "This client already has a turn handler.");
    this.#worker = new Worker(this.#connection, handler, options, this.#report);
    if (options.handleSignals !== false) {
      const undo = closeOnShutdown(() => this.close());
      this.onState((state) => state === "closed" && undo());
    }
    return this.#worker.listen();
  }

  /** Releases any running turns, and disconnects. */
  async close(): Promise<void> {
    await this.#worker?.stop();
    this.#connection.close();
  }
}
