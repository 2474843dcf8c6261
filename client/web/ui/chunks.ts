import { type ComponentType, type LazyExoticComponent, lazy } from "react";
import { SECOND_MS } from "../../../shared/limits.ts";
import { whenOnline } from "../store/online.ts";
import { readSaved, save } from "../store/saved.ts";

/** A second failure this soon after a reload is not one that reloading mends. */
const RELOAD_AGAIN_AFTER_MS = 10 * SECOND_MS;

/**
 * Loads a part of the web room's code, waiting for the connection if need be. A browser remembers a failed import for
 * as long as the page lives, and an upgraded server no longer has the old files, so a failure is mended by reloading.
 */
export async function loadChunk<Module>(load: () => Promise<Module>): Promise<Module> {
  await whenOnline();
  try {
    return await load();
  } catch (error) {
    if (Date.now() - (readSaved<number>("reloadedAt") ?? 0) < RELOAD_AGAIN_AFTER_MS) throw error;
    while (!(await isSafeToReload())) await new Promise((resolve) => setTimeout(resolve, SECOND_MS));
    save("reloadedAt", Date.now());
    // Without the mark, as when storage is off, nothing would end a loop of reloads.
    if (readSaved("reloadedAt") === undefined) throw error;
    location.reload();
    return new Promise(() => {});
  }
}

/** Drafts and unsent messages outlive a reload. A dialog's form or secret does not, and nor does a page with no server. */
async function isSafeToReload(): Promise<boolean> {
  await whenOnline();
  const page = await fetch("/", { method: "HEAD", cache: "no-store" }).catch(() => undefined);
  return Boolean(page?.ok) && !document.querySelector("dialog[open] :is(form, [data-shown-once])");
}

/** React's `lazy`, for a component that must also appear after the server was away or upgraded. */
export function lazyChunk<Props>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): LazyExoticComponent<ComponentType<Props>> {
  return lazy(() => loadChunk(load));
}
