/** This near the bottom, the reader counts as following the conversation. */
const FOLLOW_WITHIN_PX = 40;
/** This near an end of the messages held, more are fetched. */
const FETCH_WITHIN_PX = 500;

/** What the reader has in view. */
export interface View {
  firstSeq: number | undefined;
  lastSeq: number | undefined;
  /** The messages that show at least half of themselves, or fill half of the view. */
  shownSeqs: number[];
  following: boolean;
  nearTop: boolean;
  nearBottom: boolean;
}

/**
 * Keeps the reader's place while the content changes under them: at the end if they were following it, and
 * otherwise at the message they were reading. Messages are the elements with `data-seq`.
 */
export class ScrollKeeper {
  readonly #scroller: HTMLElement;
  readonly #hasLater: () => boolean;
  #following = true;
  #anchor: { row: HTMLElement; top: number } | undefined;
  #last = { top: 0, extent: 0 };

  /** `hasLater` says that the bottom of the content is not the end of the room. */
  constructor(scroller: HTMLElement, hasLater: () => boolean) {
    this.#scroller = scroller;
    this.#hasLater = hasLater;
  }

  /** Call on each scroll event. */
  scrolled(): View {
    if (this.#below() <= FOLLOW_WITHIN_PX) this.#following = true;
    return this.restore();
  }

  /** Call whenever the content or the scroller may have changed size. */
  restore(): View {
    const scroller = this.#scroller;
    // Growth also leaves the end out of view, so only a move upwards ends following. Its event may be yet to come.
    const movedUp = scroller.scrollTop < this.#last.top && this.#below() > FOLLOW_WITHIN_PX;
    if (this.#following && movedUp) this.#anchor = undefined;
    if (movedUp || this.#hasLater()) this.#following = false;

    const anchor = this.#anchor;
    if (this.#following) {
      if (this.#extent() !== this.#last.extent) this.#followEnd();
    } else if (anchor?.row.isConnected && anchor.row.offsetTop !== anchor.top) {
      // When content shrinks, the browser has already pulled the position back to the new end.
      const from = this.#below() < 1 ? this.#last.top : scroller.scrollTop;
      scroller.scrollTop = from + anchor.row.offsetTop - anchor.top;
    }
    return this.#remember();
  }

  toEnd(): View {
    return this.#jump(this.#scroller.scrollHeight);
  }

  /** Puts an element `fraction` of the way down the view. */
  to(element: HTMLElement, fraction: number): View {
    return this.#jump(element.offsetTop - fraction * this.#scroller.clientHeight);
  }

  /** Following stops short of pushing a field in which the reader is typing out of view. */
  #followEnd(): void {
    const scroller = this.#scroller;
    scroller.scrollTop = scroller.scrollHeight;
    const form = scroller.querySelector("form:focus-within");
    const hidden = form ? scroller.getBoundingClientRect().top - form.getBoundingClientRect().top : 0;
    if (hidden > 0) this.#jump(scroller.scrollTop - hidden);
  }

  #jump(top: number): View {
    this.#scroller.scrollTop = top;
    this.#following = this.#below() <= FOLLOW_WITHIN_PX && !this.#hasLater();
    return this.#remember();
  }

  #remember(): View {
    const { scrollTop, clientHeight } = this.#scroller;
    const rows = [...this.#scroller.querySelectorAll<HTMLElement>("[data-seq]")];
    const first = rows.findIndex((row) => row.offsetTop + row.offsetHeight > scrollTop);
    const last = rows.findLast((row) => row.offsetTop < scrollTop + clientHeight);
    // The very first row may lose its author's line when earlier ones load, which would shift its text.
    const row = rows[first === 0 && rows.length > 1 ? 1 : first];
    this.#anchor = row && { row, top: row.offsetTop };
    this.#last = { top: scrollTop, extent: this.#extent() };
    const isShown = ({ offsetTop: top, offsetHeight: height }: HTMLElement): boolean =>
      Math.min(top + height, scrollTop + clientHeight) - Math.max(top, scrollTop) >= Math.min(height, clientHeight) / 2;
    return {
      firstSeq: seqOf(rows[first]),
      lastSeq: seqOf(last),
      shownSeqs: rows.filter(isShown).map(({ dataset }) => Number(dataset.seq)),
      following: this.#following,
      nearTop: scrollTop < FETCH_WITHIN_PX,
      nearBottom: this.#below() < FETCH_WITHIN_PX,
    };
  }

  #extent(): number {
    return this.#scroller.scrollHeight - this.#scroller.clientHeight;
  }

  #below(): number {
    return this.#extent() - this.#scroller.scrollTop;
  }
}

function seqOf(row: HTMLElement | undefined): number | undefined {
  return row && Number(row.dataset.seq);
}
