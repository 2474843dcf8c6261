import type { Client, DeliverySummary, Message, RoomEvent, RoomState } from "../../../sdk/index.ts";
import { Store } from "../../store/store.ts";
import { callAll } from "../workspace/pages.ts";

const OPEN_STATES = ["processing", "held", "queued"] as const;

export function isOpen({ state }: DeliverySummary): boolean {
  return OPEN_STATES.some((open) => open === state);
}

export function hasOpenCard({ id }: DeliverySummary, messages: Message[]): boolean {
  return messages.some(({ question }) => question?.deliveryId === id && question.state === "open");
}

/** A room's deliveries that have not ended, oldest first, whether or not their messages are on screen. */
export class OpenWork extends Store<DeliverySummary[]> {
  readonly #client: Client;
  /** While a list is on its way, the deliveries that events have told of, which it may show as they were before. */
  #changed: Set<string> | undefined;

  constructor(client: Client) {
    super([]);
    this.#client = client;
  }

  /** Starts from the state whose later events will be applied. Beyond it, all held work and the newest other is read. */
  async load({ room, deliveries, hasEarlier, hasLater }: RoomState): Promise<void> {
    this.set(deliveries.filter(isOpen));
    this.#changed = undefined;
    if (!hasEarlier && !hasLater) return;
    const changed = new Set<string>();
    this.#changed = changed;
    try {
      const pages = await Promise.all(
        OPEN_STATES.map((state) => {
          const input = { roomId: room.id, state };
          return state === "held"
            ? callAll(this.#client, "delivery.list", input)
            : this.#client.call("delivery.list", input);
        }),
      );
      if (this.#changed === changed)
        this.#merge(pages.flatMap((page) => page.deliveries).filter(({ id }) => !changed.has(id)));
    } finally {
      if (this.#changed === changed) this.#changed = undefined;
    }
  }

  apply(events: RoomEvent[]): void {
    const deliveries = events.flatMap((event) => ("delivery" in event ? [event.delivery] : []));
    for (const { id } of deliveries) this.#changed?.add(id);
    if (deliveries.length > 0) this.#merge(deliveries);
  }

  #merge(deliveries: DeliverySummary[]): void {
    const byId = new Map([...this.value, ...deliveries].map((delivery) => [delivery.id, delivery]));
    this.set([...byId.values()].filter(isOpen).sort((a, b) => a.seq - b.seq));
  }
}
