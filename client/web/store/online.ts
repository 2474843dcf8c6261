import { onlineManager } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";

// Being online means here that the socket is connected. The query cache keeps `onlineManager` up with it.

export function useOnline(): boolean {
  return useSyncExternalStore(onlineManager.subscribe, () => onlineManager.isOnline());
}

export function whenOnline(): Promise<void> {
  return new Promise((resolve) => {
    if (onlineManager.isOnline()) return resolve();
    const stop = onlineManager.subscribe((online) => {
      if (!online) return;
      stop();
      resolve();
    });
  });
}
