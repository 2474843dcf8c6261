// Back closes what lies over the page, such as a dialog or the drawer, before it leaves the page. For that an overlay
// adds a spare entry to the history, at the same address. Going back to remove the entry when the overlay closes would
// race with a navigation that follows at once, so it stays: the next navigation takes its place, and Back steps over it.
import { useEffect, useEffectEvent } from "react";
import { Store } from "../store/store.ts";

/** Closes an overlay if it can be closed now, and says whether it did. */
type Dismiss = () => boolean;

/** The topmost is last. */
export const overlays = new Store<Dismiss[]>([]);

/** Set while the spare entry is the current one. Its address can be replaced, and so differ from the one beneath. */
let spare: { beneath: string; address: string } | undefined;

export function useOverlay(isOpen: boolean, dismiss: Dismiss): void {
  const onBack = useEffectEvent(dismiss);
  useEffect(() => {
    if (!isOpen) return;
    const overlay = (): boolean => onBack();
    overlays.update((all) => [...all, overlay]);
    addSpareEntry();
    return () => overlays.update((all) => all.filter((other) => other !== overlay));
  }, [isOpen]);
}

/** Call before the router listens, so that it never sees the address beneath the spare entry. */
export function closeOverlaysOnBack(): void {
  noteEntry();
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    const isOnSpare = spare !== undefined;
    spare = undefined;
    if (isOnSpare) history.replaceState(...entry);
    else push(...entry);
  };
  // wouter sends this event.
  addEventListener("replaceState", () => {
    if (spare) spare.address = location.href;
  });
  addEventListener("popstate", () => {
    const left = spare;
    noteEntry();
    if (left?.beneath !== location.href) return;
    history.replaceState(null, "", left.address);
    const [top, below] = overlays.value.toReversed();
    if (!top) history.back();
    else if (!top() || below) addSpareEntry();
  });
}

function addSpareEntry(): void {
  if (spare) return;
  history.pushState({ beneath: location.href }, "");
  noteEntry();
}

function noteEntry(): void {
  const beneath: unknown = history.state?.beneath;
  spare = typeof beneath === "string" ? { beneath, address: location.href } : undefined;
}
