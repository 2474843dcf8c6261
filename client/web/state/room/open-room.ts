import { DAY_MS } from "../../../../shared/limits.ts";
import {
  applyEvents,
  type CallOptions,
  type Client,
  hasCode,
  type Message,
  type RoomEvent,
  type RoomState,
  type Subscription,
} from "../../../sdk/index.ts";
import { inBatches } from "../../store/coalesce.ts";
import { Signal, Store } from "../../store/store.ts";
import { toast } from "../../ui/toasts.tsx";
import { LiveDrafts } from "./live-drafts.ts";
import { OPENING_MESSAGES, PAGING_MESSAGES, trim } from "./message-range.ts";
import { OpenWork } from "./open-work.ts";
import { UnsavedEdits } from "./unsaved-edits.ts";

/** Where the timeline should scroll to. */
export type Target = { at: "end" } | { at: "unread" } | { at: "message"; messageId: string };

interface OpenOptions {
  /** The read cursor, when anything lies unread past it. */
  unreadAfter: number | undefined;
  messageId: string | undefined;
}

/** The room on screen: a range of its messages, kept current by the shared reducer. */
export class OpenRoom {
  readonly id: string;
  readonly state = new Store<RoomState | undefined>(undefined);
  /** Whether `state` only stands in for the room, and so has none of its messages and few of its members. */
  readonly isPlaceholder = new Store(false);
  /** Why the room cannot be shown, or no longer. */
  readonly failure = new Store<unknown>(undefined);
  readonly events = new Signal<[events: RoomEvent[]]>();
  readonly drafts = new LiveDrafts();
  readonly work: OpenWork;
  /** Set with the state that holds it, and cleared by the timeline once it has scrolled there. */
  readonly target = new Store<Target | undefined>(undefined);
  /** Where the "New" line goes. It stays put while the person reads on. */
  readonly unreadAfter = new Store<number | undefined>(undefined);
  readonly replyingTo = new Store<Message | undefined>(undefined);
  readonly editingId = new Store<string | undefined>(undefined);
  readonly unsavedEdits: UnsavedEdits;
  readonly composerWanted = new Signal();
  /** Whether the reader is at the end, as the timeline last saw. */
  readonly following = new Store(true);

  readonly #client: Client;
  #subscription: Promise<Subscription | undefined> | undefined;
  #stopDrafts: (() => void) | undefined;
  readonly #closing = new AbortController();
  /** The latest read, with the events that have come since it was asked for. */
  #reading: RoomEvent[] | undefined;

  constructor(client: Client, id: string) {
    this.#client = client;
    this.id = id;
    this.unsavedEdits = new UnsavedEdits(client.actor.handle, id);
    this.work = new OpenWork(client);
  }

  async open({ unreadAfter, messageId }: OpenOptions): Promise<void> {
    this.failure.set(undefined);
    this.unreadAfter.set(unreadAfter);
    try {
      if (messageId) await this.reveal(messageId).catch(() => this.#showLatestInstead());
      else if (unreadAfter === undefined) await this.#readLatest();
      else await this.#read({ around: unreadAfter + 1, limit: 2 * OPENING_MESSAGES }, { at: "unread" });
      if (!this.#closing.signal.aborted) this.#follow();
    } catch (error) {
      this.failure.set(error);
    }
  }

  close(): void {
    this.#closing.abort();
    this.unsavedEdits.close();
    this.#stopDrafts?.();
    void this.#subscription?.then((subscription) => subscription?.stop());
  }

  /** Lets the person write before the room has been read. */
  showPlaceholder(state: RoomState): void {
    if (this.state.value) return;
    this.isPlaceholder.set(true);
    this.state.set(state);
  }

  async showLatest(): Promise<void> {
    if (this.isPlaceholder.value) return;
    if (this.#subscription && this.state.value?.hasLater === false && !this.#reading) this.target.set({ at: "end" });
    else await this.#readLatest();
  }

  /** Scrolls to a message, however far back it is. */
  async reveal(messageId: string): Promise<void> {
    const target = { at: "message", messageId } as const;
    if (this.state.value?.messages.some(({ id }) => id === messageId)) return this.target.set(target);
    const { message } = await this.#client.call("message.get", { messageId }, this.#callOptions());
    if (message.roomId !== this.id) throw new Error("That message is in another room.");
    await this.#read({ around: message.seq, limit: 2 * OPENING_MESSAGES }, target);
  }

  /** Moves the range so that it reaches well to both sides of a message. */
  async centreOn(seq: number): Promise<void> {
    if (!this.#reading) await this.#read({ around: seq, limit: PAGING_MESSAGES });
  }

  #readLatest(): Promise<void> {
    return this.#read({ limit: OPENING_MESSAGES }, { at: "end" });
  }

  /** Until the room is followed, a read waits for the server for as long as the room is on screen. */
  #callOptions(): CallOptions {
    return this.#subscription ? {} : { timeoutMs: DAY_MS, signal: this.#closing.signal };
  }

  async #showLatestInstead(): Promise<void> {
    await this.#readLatest();
    toast("The linked message was not found, so these are the latest.", "danger");
  }

  /** Reads a whole range afresh. Joining a page to the old range would mix two moments of the room. */
  async #read(range: { around?: number; limit: number }, target?: Target): Promise<void> {
    const buffered: RoomEvent[] = [];
    this.#reading = buffered;
    try {
      const fresh = await this.#client.call("room.get", { roomId: this.id, ...range }, this.#callOptions());
      if (this.#reading !== buffered) return;
      this.state.set(applyEvents(fresh, buffered));
      this.isPlaceholder.set(false);
      if (target) this.target.set(target);
    } finally {
      if (this.#reading === buffered) this.#reading = undefined;
    }
  }

  #follow(): void {
    const onEnd = (error: unknown): undefined => {
      this.#subscription = undefined;
      if (this.#closing.signal.aborted) return;
      if (hasCode(error, "cursor_expired", "unavailable"))
        void this.open({ unreadAfter: undefined, messageId: undefined });
      else this.failure.set(error);
    };
    const { seq: after, epoch } = this.state.value ?? {};
    // If the list cannot be read, the work of the messages on screen and all that changes from now on still show.
    if (!this.#subscription && this.state.value) this.work.load(this.state.value).catch(() => {});
    this.#subscription ??= this.#client
      .subscribe(this.id, { after, epoch, onEvents: inBatches((events) => this.#apply(events)), onEnd })
      .catch(onEnd);
    this.#stopDrafts ??= this.#client.on("draft", (piece) => {
      if (piece.roomId === this.id) this.drafts.add(piece, this.state.value?.deliveries ?? []);
    });
  }

  #apply(events: RoomEvent[]): void {
    this.#reading?.push(...events);
    this.state.update((state) => state && trim(applyEvents(state, events), this.following.value));
    this.drafts.settle(events);
    this.work.apply(events);
    for (const event of events) {
      if (event.type === "message.deleted") this.unsavedEdits.finish(event.message.id);
      if (!("message" in event) || event.message.id !== this.replyingTo.value?.id) continue;
      this.replyingTo.set(event.message.deletedAt ? undefined : event.message);
    }
    this.events.emit(events);
  }
}
