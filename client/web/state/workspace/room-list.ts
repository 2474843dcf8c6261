import { SECOND_MS } from "../../../../shared/limits.ts";
import type { Client, ListedRoom, Message, RoomEvent } from "../../../sdk/index.ts";
import { coalesce, inBatches, throttle } from "../../store/coalesce.ts";
import { Signal, Store } from "../../store/store.ts";
import { callAll } from "./pages.ts";
import { countEvents, needsRecount } from "./unread.ts";

const MAX_SEEN = 500;

interface Seen {
  /** The last message in view. */
  seq: number;
  /** No message follows it. */
  isLatest: boolean;
  mentions: Message[];
}

/** An edit can address someone anew. */
function keyOf({ id, editedAt }: Message): string {
  return `${id} ${editedAt}`;
}

/** The person's rooms with their unread counts, kept current by following each room. */
export class RoomList extends Store<ListedRoom[]> {
  /** The events of all these rooms, as they happen. */
  readonly events = new Signal<[roomId: string, events: RoomEvent[]]>();
  readonly #client: Client;
  readonly #followed = new Set<string>();
  #seenKeys: string[] = [];
  /** Events that arrive while the list is being read, which it may be too old to include. */
  #buffered: { roomId: string; events: RoomEvent[] }[] | undefined;

  constructor(client: Client) {
    super([]);
    this.#client = client;
    client.on("membership", this.refreshSoon);
    // Another tab or device has read on. In a busy room it does so all the time.
    const recount = throttle(2 * SECOND_MS, this.refreshSoon);
    client.on("read", ({ roomId, seq }) => {
      const room = this.find(roomId);
      if (room && (seq > room.readSeq || room.unreadMentions > 0)) recount();
    });
    addEventListener("focus", this.refreshSoon);
    client.onState((state) =>
      state === "closed" ? removeEventListener("focus", this.refreshSoon) : this.refreshSoon(),
    );
  }

  find(roomId: string): ListedRoom | undefined {
    return this.value.find(({ id }) => id === roomId);
  }

  readonly refresh = coalesce(async () => {
    this.#buffered = [];
    try {
      const { rooms } = await callAll(this.#client, "room.list", {});
      this.set(rooms.map((fresh) => this.#reconcile(fresh)));
    } finally {
      this.#buffered = undefined;
    }
    for (const room of this.value) this.#follow(room);
  });

  /** A failure can wait: every reconnection refreshes the list. */
  readonly refreshSoon = throttle(SECOND_MS / 2, () => {
    if (this.#client.state === "connected") this.refresh().catch(() => {});
  });

  /** Marks all as read up to a message, because the person said so. */
  async markRead(roomId: string, seq: number): Promise<void> {
    await this.#client.call("room.markRead", { roomId, seq }, { repeatable: true });
    await this.refresh();
  }

  /** Moves the read cursor to the last message in view. Of the mentions before it, only those in view become read. */
  markSeen(roomId: string, { seq, isLatest, mentions }: Seen): void {
    const room = this.find(roomId);
    if (!room) return;
    const mayBeUnread = (message: Message): boolean => message.seq > room.readSeq || room.unreadMentions > 0;
    const read = mentions.filter((message) => mayBeUnread(message) && !this.hasSeen(message));
    if (seq <= room.readSeq && read.length === 0) return;

    const keys = read.map(keyOf);
    this.#seenKeys = [...this.#seenKeys, ...keys].slice(-MAX_SEEN);
    // Only the server knows whether a mention behind the cursor was still unread.
    const counted = read.filter((message) => message.seq > room.readSeq && message.seq <= room.seq).length;
    const unreadMentions = Math.max(0, room.unreadMentions - counted);
    const readSeq = Math.max(seq, room.readSeq);
    this.#change(roomId, () => ({ ...room, readSeq, unreadMentions, ...(isLatest && { unread: 0 }) }));
    const mentionSeqs = read.map((message) => message.seq);
    this.#client.call("room.markRead", { roomId, seq, mentionSeqs }, { repeatable: true }).then(
      () => (!isLatest || counted < read.length) && this.refreshSoon(),
      // The cursor here stays ahead, and the next one sent covers this one.
      () => {
        this.#seenKeys = this.#seenKeys.filter((key) => !keys.includes(key));
      },
    );
  }

  /** Whether this page has shown a mention, which the server may not have heard yet. */
  hasSeen(mention: Message): boolean {
    return this.#seenKeys.includes(keyOf(mention));
  }

  #reconcile(fresh: ListedRoom): ListedRoom {
    const known = this.find(fresh.id);
    const missed = this.#buffered?.flatMap(({ roomId, events }) => (roomId === fresh.id ? events : [])) ?? [];
    const room = countEvents(fresh, missed, this.#client.actor.handle);
    const readOn = known && known.readSeq > fresh.readSeq && known.seq >= room.seq;
    return readOn ? known : room;
  }

  #follow({ id: roomId, seq }: ListedRoom): void {
    if (this.#followed.has(roomId)) return;
    this.#followed.add(roomId);
    const onEnd = (): void => {
      this.#followed.delete(roomId);
      this.refreshSoon();
    };
    this.#client
      .subscribe(roomId, { after: seq, onEvents: inBatches((events) => this.#count(roomId, events)), onEnd })
      .catch(onEnd);
  }

  #count(roomId: string, events: RoomEvent[]): void {
    this.#buffered?.push({ roomId, events });
    const room = this.find(roomId);
    if (!room || events.some((event) => needsRecount(room, event, this.#client.actor.handle))) this.refreshSoon();
    this.#change(roomId, (listed) => countEvents(listed, events, this.#client.actor.handle));
    this.events.emit(roomId, events);
  }

  #change(roomId: string, change: (room: ListedRoom) => ListedRoom): void {
    this.update((rooms) => rooms.map((room) => (room.id === roomId ? change(room) : room)));
  }
}
