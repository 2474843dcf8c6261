import { Pause } from "lucide-react";
import type { ReactNode } from "react";
import { openPanel } from "../../state/room/open-panel.ts";
import { useCanWrite, useRoom } from "../../state/room/room-context.ts";
import { useStore } from "../../store/store.ts";
import { Notice } from "../../ui/Notice.tsx";
import { ChainActions } from "./ChainActions.tsx";
import { HOLDS, isHeldWithChain } from "./holds.ts";

/** Asks for a decision on a chain that a loop limit holds, even when its messages are far up the room. */
export function HeldBanner(): ReactNode {
  const canWrite = useCanWrite();
  const held = useStore(useRoom().work).filter(isHeldWithChain);
  const latest = held.at(-1);
  if (!latest?.heldFor) return null;
  const others = new Set(held.map(({ chainId }) => chainId)).size - 1;
  return (
    <section aria-label="Held chain">
      <Notice tone="attention" icon={Pause} actions={canWrite && <ChainActions chainId={latest.chainId} held />}>
        <strong>A loop is held.</strong> {HOLDS[latest.heldFor].long}{" "}
        <button type="button" className="link" onClick={() => openPanel("delivery", latest.id)}>
          See the chain
        </button>
        {others > 0 && <span className="muted"> · {others} more after this one</span>}
      </Notice>
    </section>
  );
}
