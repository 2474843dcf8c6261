import { SECOND_MS } from "../../../../shared/limits.ts";
import type { Client, InboxItem, ListedRoom, Output, RoomEvent } from "../../../sdk/index.ts";
import { coalesce, throttle } from "../../store/coalesce.ts";
import { Signal, Store } from "../../store/store.ts";
import type { Change, Subject } from "./invalidation.ts";
import type { RoomList } from "./room-list.ts";

/** How soon a change is noticed that no event told of, as in a room that the person is not in. */
const POLL_MS = 30 * SECOND_MS;
const FOLLOWS: Subject[] = ["inbox", "membership", "handoffs", "actors"];

/** What waits for the person, read again whenever something may have changed it. Undefined until first read. */
export class Inbox extends Store<Output<"inbox.list"> | undefined> {
  /** Items that were not there at the reading before. */
  readonly arrived = new Signal<[item: InboxItem]>();
  readonly error = new Store<unknown>(undefined);
  readonly #client: Client;
  readonly #rooms: RoomList;

  constructor(client: Client, rooms: RoomList, changes: Signal<[Change]>) {
    super(undefined);
    this.#client = client;
    this.#rooms = rooms;
    const poll = setInterval(this.refreshSoon, POLL_MS);
    changes.subscribe(({ subject }) => FOLLOWS.includes(subject) && this.refreshSoon());
    client.on("read", ({ roomId }) => {
      if (this.value?.items.some((item) => item.type === "mention" && item.message.roomId === roomId))
        this.refreshSoon();
    });
    client.onState((state) => (state === "closed" ? clearInterval(poll) : this.refreshSoon()));
    rooms.events.subscribe((_roomId, events) => events.some((event) => this.#mayChange(event)) && this.refreshSoon());
    let mentions = countMentions(rooms.value);
    rooms.subscribe(() => {
      if (this.value?.items.some((item) => this.#isRead(item))) this.#show(this.value);
      // They may have been read in another tab, or edited or deleted away.
      const before = mentions;
      mentions = countMentions(rooms.value);
      if (mentions < before) this.refreshSoon();
    });
    this.refreshSoon();
  }

  readonly refresh = coalesce(async () => {
    try {
      const listed = await this.#client.call("inbox.list", {});
      const known = this.value && new Set(this.value.items.map(({ id }) => id));
      this.#show(listed);
      this.error.set(undefined);
      for (const item of this.value?.items ?? []) if (known && !known.has(item.id)) this.arrived.emit(item);
    } catch (error) {
      this.error.set(error);
    }
  });

  readonly refreshSoon = throttle(SECOND_MS / 2, () => {
    if (this.#client.state === "connected") void this.refresh();
  });

  #show(listed: Output<"inbox.list">): void {
    this.set({ ...listed, items: listed.items.filter((item) => !this.#isRead(item)) });
  }

  /** The page knows what has been read before the server does. */
  #isRead(item: InboxItem): boolean {
    return item.type === "mention" && this.#rooms.hasSeen(item.message);
  }

  #mayChange(event: RoomEvent): boolean {
    if ("message" in event) return event.message.to.includes(this.#client.actor.handle) || "question" in event.message;
    if (!("delivery" in event)) return "member" in event || "room" in event;
    const { id, chainId, state } = event.delivery;
    const isAbout = (item: InboxItem): boolean =>
      ("deliveryId" in item && item.deliveryId === id) || ("chainId" in item && item.chainId === chainId);
    return state === "failed" || (this.value?.items.some(isAbout) ?? false);
  }
}

function countMentions(rooms: ListedRoom[]): number {
  return rooms.reduce((sum, { unreadMentions }) => sum + unreadMentions, 0);
}
