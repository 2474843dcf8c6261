import type { ReactNode } from "react";
import type { Hold } from "../../../../shared/entities/message.ts";
import { listHandles } from "../../../../shared/handles.ts";
import type { DeliverySummary, Message } from "../../../sdk/index.ts";
import { Markdown } from "../../components/markdown/Markdown.tsx";
import { useRoomState } from "../../state/room/room-context.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { HoldCures } from "./HoldCures.tsx";
import { HOLDS, isHeldWithChain } from "./holds.ts";

/** The stored notice never changes, so what became of the hold is read from the deliveries that it held. */
export function HoldNotice({ notice: { text, replyTo }, hold }: { notice: Message; hold: Hold }): ReactNode {
  const deliveries = useRoomState((state) => state.deliveries).filter(({ messageId }) => messageId === replyTo);
  const [first] = deliveries;
  if (!first || deliveries.some(isHeldWithChain)) {
    return (
      <>
        <Markdown text={text} />
        {first && <HoldCures hold={hold} chainId={first.chainId} />}
      </>
    );
  }
  return (
    <div className="markdown">
      <p>
        The {first.sender ? `message from @${first.sender}` : "notice"} to{" "}
        {listHandles(deliveries.map(({ agent }) => agent))} was held: {HOLDS[hold.reason].long}{" "}
        <strong>{deliveries.every(neverRan) ? <Ending chainId={first.chainId} /> : "The chain was resumed."}</strong>
      </p>
    </div>
  );
}

function neverRan({ state, lastAttempt }: DeliverySummary): boolean {
  return state === "cancelled" && lastAttempt === null;
}

/** A held delivery can also be cancelled by itself, which leaves its chain going. */
function Ending({ chainId }: { chainId: string }): ReactNode {
  const { data } = useQuery("chain.get", { chainId, limit: 1 });
  if (!data) return null;
  return data.chain.state === "stopped" ? "The chain was stopped." : "It was cancelled.";
}
