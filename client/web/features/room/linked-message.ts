import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { OpenRoom } from "../../state/room/open-room.ts";

/** The message that the address names. It leaves the address once the reader has gone to the end, or to another. */
export function useLinkedMessage(room: OpenRoom): string | undefined {
  const messageId = useSearchParams()[0].get("message") ?? undefined;
  useEffect(() => {
    if (!messageId) return;
    let isThere = false;
    const stopTargets = room.target.subscribe(() => {
      const target = room.target.value;
      // The timeline clears its target once it has scrolled there.
      isThere = !target;
      if (target && (target.at !== "message" || target.messageId !== messageId)) unlink();
    });
    const stopFollowing = room.following.subscribe(() => isThere && room.following.value && unlink());
    return () => {
      stopTargets();
      stopFollowing();
    };
  }, [room, messageId]);
  return messageId;
}

function unlink(): void {
  const address = new URL(location.href);
  address.searchParams.delete("message");
  navigate(address.pathname + address.search, { replace: true });
}
