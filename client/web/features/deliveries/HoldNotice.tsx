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
  const held = useRoomState((state) => state.messages.find(({ id }) => id === replyTo));
  const [first] = deliveries;
  if (!first || deliveries.some(isHeldWithChain)) {
    return (
      <>
        <Markdown text={text.replace(` (${hold.reason})`, "").replace(" (startsChains)", "")} />
        {first && <HoldCures hold={hold} chainId={first.chainId} />}
      </>
    );
  }
  const retried = deliveries.some(({ retries }) => retries);
  const resumed = deliveries.some((delivery) => !delivery.retries && !neverRan(delivery));
  return (
    <div className="markdown">
      <p>
        The {describeHeld(held)} to {listHandles(deliveries.map(({ agent }) => agent))} was held:{" "}
        {HOLDS[hold.reason].long}{" "}
        <strong>{resumed ? "The chain was resumed." : <Ending chainId={first.chainId} retried={retried} />}</strong>
      </p>
    </div>
  );
}

/** A delivery's sender is no guide here: a webhook's message counts as its owner's, who did not write it. */
function describeHeld(message: Message | undefined): string {
  if (message?.source) return `${message.source.type}'s message`;
  if (message?.kind === "notice") return "notice";
  return message ? `message from @${message.author}` : "message";
}

function neverRan({ state, lastAttempt }: DeliverySummary): boolean {
  return state === "cancelled" && lastAttempt === null;
}

/** A held delivery can also be cancelled by itself, which leaves its chain going. And a retry resumes no chain. */
function Ending({ chainId, retried }: { chainId: string; retried: boolean }): ReactNode {
  const { data } = useQuery("chain.get", { chainId, limit: 1 });
  if (!data) return null;
  if (data.chain.state !== "stopped") return retried ? "It was retried." : "It was cancelled.";
  return retried ? "The chain was stopped. This message was retried." : "The chain was stopped.";
}
