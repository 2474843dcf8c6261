import { SECOND_MS } from "../../../../shared/limits.ts";
import type { Client, ListedRoom, RoomEvent } from "../../../sdk/index.ts";
import { coalesce, inBatches, throttle } from "../../store/coalesce.ts";
import { Signal, Store } from "../../store/store.ts";
import { callAll } from "./pages.ts";
import { countEvents, needsRecount } from "./unread.ts";

/** The person's rooms with their unread counts, kept current by following each room. */
export class RoomList extends Store<ListedRoom[]> {
  /** The events of all these rooms, as they happen. */
  readonly events = new Signal<[roomId: string, events: RoomEvent[]]>();
  readonly #client: Client;
  readonly #followed = new Set<string>();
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

  /** Moves the read cursor to a message. `isLatest` says that no message follows it. */
  markRead(roomId: string, seq: number, isLatest: boolean): void {
    const room = this.find(roomId);
    if (!room || seq <= room.readSeq) return;
    this.#change(roomId, () => ({ ...room, readSeq: seq, ...(isLatest && { unread: 0, unreadMentions: 0 }) }));
    this.#client.call("room.markRead", { roomId, seq }, { repeatable: true }).then(
      () => isLatest || this.refreshSoon(),
      // The cursor here stays ahead, and the next one sent covers this one.
      () => {},
    );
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
    if (!room || events.some((event) => needsRecount(room, event))) this.refreshSoon();
    this.#change(roomId, (listed) => countEvents(listed, events, this.#client.actor.handle));
    this.events.emit(roomId, events);
  }

  #change(roomId: string, change: (room: ListedRoom) => ListedRoom): void {
    this.update((rooms) => rooms.map((room) => (room.id === roomId ? change(room) : room)));
  }
}
