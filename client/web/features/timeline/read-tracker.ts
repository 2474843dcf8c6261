import { SECOND_MS } from "../../../../shared/limits.ts";
import type { Message } from "../../../sdk/index.ts";
import type { OpenRoom, Target } from "../../state/room/open-room.ts";
import { isUnread } from "../../state/workspace/unread.ts";
import type { Workspace } from "../../state/workspace/workspace.ts";
import { throttle } from "../../store/coalesce.ts";
import { overlays } from "../../ui/overlays.ts";
import { ScrollKeeper, type View } from "./scroll.ts";

const RETRY_AFTER_MS = 2 * SECOND_MS;
const GLANCE_MS = 400;

/** What follows from where someone is in a timeline: more history is fetched, and what they have seen is read. */
export class ReadTracker {
  readonly #scroller: HTMLElement;
  readonly #room: OpenRoom;
  readonly #workspace: Workspace;
  readonly #keeper: ScrollKeeper;
  readonly #stopped = new AbortController();
  #seen: { lastSeq: number; mentions: Message[]; following: boolean } | undefined;
  /** The mentions that were in view at the look before. */
  #glimpsedIds: string[] = [];
  #centredOn: number | undefined;

  constructor(scroller: HTMLElement, room: OpenRoom, workspace: Workspace) {
    this.#scroller = scroller;
    this.#room = room;
    this.#workspace = workspace;
    this.#keeper = new ScrollKeeper(scroller, () => room.state.value?.hasLater ?? false);

    const { signal } = this.#stopped;
    const sizes = new ResizeObserver(() => this.settle());
    for (const element of [scroller, ...scroller.children]) sizes.observe(element);
    signal.addEventListener("abort", () => sizes.disconnect());
    scroller.addEventListener("scroll", () => this.#see(this.#keeper.scrolled()), { passive: true, signal });
    document.addEventListener("visibilitychange", () => this.settle(), { signal });
    addEventListener("focus", () => this.settle(), { signal });
  }

  stop(): void {
    this.#stopped.abort();
  }

  /** Call after each change to the content. */
  settle(target?: Target): void {
    if (!this.#stopped.signal.aborted) this.#see(target ? this.#goTo(target) : this.#keeper.restore());
  }

  #goTo(target: Target): View {
    this.#centredOn = undefined;
    if (target.at === "end") return this.#keeper.toEnd();
    const selector = target.at === "unread" ? ".unread-line" : `[data-id="${CSS.escape(target.messageId)}"]`;
    const element = this.#scroller.querySelector<HTMLElement>(selector);
    if (!element) return this.#keeper.toEnd();
    if (target.at === "unread") return this.#keeper.to(element, 0.1);
    element.focus({ preventScroll: true });
    element.animate({ backgroundColor: ["var(--attention-wash)", "var(--attention-wash)", "transparent"] }, 2500);
    return this.#keeper.to(element, 0.3);
  }

  #see(view: View): void {
    this.#room.following.set(view.following);
    this.#fetchMore(view);
    if (!isWatching(this.#scroller)) this.#noteAbsence();
    else if (view.lastSeq !== undefined) {
      const me = this.#workspace.client.actor.handle;
      const messages = this.#room.state.value?.messages ?? [];
      const mentions = messages.filter(({ seq, to }) => to.includes(me) && view.shownSeqs.includes(seq));
      this.#seen = { lastSeq: view.lastSeq, mentions, following: view.following };
      this.#markRead();
    }
  }

  #fetchMore({ nearTop, nearBottom, firstSeq, lastSeq }: View): void {
    const state = this.#room.state.value;
    const seq = nearTop && state?.hasEarlier ? firstSeq : nearBottom && state?.hasLater ? lastSeq : undefined;
    const again = seq === this.#centredOn;
    this.#centredOn = seq;
    if (seq === undefined || again) return;
    this.#room.centreOn(seq).catch(() => {
      this.#centredOn = undefined;
      setTimeout(() => this.settle(), RETRY_AFTER_MS);
    });
  }

  readonly #markRead = throttle(GLANCE_MS, () => {
    const state = this.#room.state.value;
    if (!state || !this.#seen) return;
    const { lastSeq, mentions, following } = this.#seen;
    // A mention that only flew past, in a scroll to somewhere else, was not seen.
    const stayed = mentions.filter(({ id }) => following || this.#glimpsedIds.includes(id));
    this.#glimpsedIds = mentions.map(({ id }) => id);
    if (stayed.length < mentions.length) setTimeout(() => this.settle());
    // The room may have moved on since the view was taken, and the list may have heard of that first.
    const { rooms } = this.#workspace;
    const isCurrent = !state.hasLater && state.seq >= (rooms.find(this.#room.id)?.seq ?? 0);
    const isLatest = isCurrent && lastSeq === state.messages.at(-1)?.seq;
    rooms.markSeen(this.#room.id, { seq: lastSeq, isLatest, mentions: stayed });
  });

  /** Moves the "New" line to what has come while the person was looking elsewhere. */
  #noteAbsence(): void {
    const { rooms, client } = this.#workspace;
    const readSeq = rooms.find(this.#room.id)?.readSeq;
    const latest = this.#room.state.value?.messages.at(-1);
    if (readSeq !== undefined && latest && isUnread(latest, readSeq, client.actor.handle))
      this.#room.unreadAfter.set(readSeq);
  }
}

/** On a narrow screen a panel hides the timeline, and a dialog or the drawer covers it. */
function isWatching(timeline: HTMLElement): boolean {
  const isCovered = overlays.value.length > 0 || getComputedStyle(timeline).visibility === "hidden";
  return !document.hidden && document.hasFocus() && !isCovered;
}
