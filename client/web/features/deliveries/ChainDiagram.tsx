import type { CSSProperties, ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Chain, Delivery } from "../../../sdk/index.ts";
import { useCanWrite, useRoomState } from "../../state/room/room-context.ts";
import { roomPath } from "../../state/workspace/paths.ts";
import { useList } from "../../state/workspace/queries.ts";
import { CopyButton } from "../../ui/CopyButton.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatDuration, formatTicking, useNow } from "../../ui/time.ts";
import { ChainActions } from "./ChainActions.tsx";
import { type ChainStep, layOutChain, type Span } from "./chain-layout.ts";
import { ProgressIcon, useProgress } from "./ProgressLabel.tsx";

const MAX_INDENTS = 6;

/** Who asked whom, how long each took, and where it stopped. */
export function ChainDiagram({ chainId, selectedId }: { chainId: string; selectedId: string }): ReactNode {
  const query = useList("chain.get", { chainId });
  return <Loaded query={query}>{({ chain, deliveries }) => <Diagram {...{ chain, deliveries, selectedId }} />}</Loaded>;
}

function Diagram({
  chain,
  deliveries,
  selectedId,
}: {
  chain: Chain;
  deliveries: Delivery[];
  selectedId: string;
}): ReactNode {
  const canWrite = useCanWrite();
  const { steps, totalMs } = layOutChain(deliveries, useNow(chain.state === "running"));
  const isOpen = chain.state === "held" || (chain.state === "running" && steps.length > 1);
  return (
    <section className="stack tight">
      <div className="row">
        <h3 className="eyebrow grow">
          Chain · {chain.state} · {(chain.state === "running" ? formatTicking : formatDuration)(totalMs)}
        </h3>
        {canWrite && isOpen && <ChainActions chainId={chain.id} held={chain.state === "held"} />}
      </div>
      <ol className="chain" aria-label="Chain">
        {steps.map((step) => (
          <Step key={step.delivery.id} step={step} selected={step.delivery.id === selectedId} />
        ))}
      </ol>
      {chain.traceId && (
        <div className="row">
          <span className="hint grow truncate">Trace {chain.traceId}</span>
          <CopyButton text={chain.traceId} />
        </div>
      )}
    </section>
  );
}

function place({ start, width }: Span): CSSProperties {
  return { left: `min(${start * 100}%, 100% - 4px)`, width: `${width * 100}%` };
}

function Step({
  step: { delivery, depth, life, attempts },
  selected,
}: {
  step: ChainStep;
  selected: boolean;
}): ReactNode {
  const progress = useProgress(delivery);
  const { id, roomId, sender, agent, kind, state } = delivery;
  const source = useRoomState(({ messages }) => messages.find(({ id }) => id === delivery.messageId)?.source);
  const isOver = state === "processed";
  return (
    <li>
      <button
        type="button"
        className="chain-step"
        data-tone={progress.tone}
        aria-current={selected}
        onClick={() => navigate(`${roomPath(roomId)}?panel=delivery&id=${id}`, { replace: true })}
      >
        <span className="row" style={{ paddingLeft: Math.min(depth, MAX_INDENTS) * 10 }}>
          <ProgressIcon {...{ delivery, progress }} />
          <span className="grow truncate">
            <strong>{source?.name ?? sender ?? "Roomcall"}</strong> {kind === "request" ? "asked" : "answered"}{" "}
            <strong>{agent}</strong>
          </span>
          <span className={isOver ? "hint" : "hint stands-out"}>{isOver ? progress.detail : progress.label}</span>
        </span>
        <span className="track" aria-hidden="true">
          <span className="waited" style={place(life)} />
          {attempts.map((attempt) => (
            <span key={attempt.number} className={attempt.failed ? "worked failed" : "worked"} style={place(attempt)} />
          ))}
        </span>
      </button>
    </li>
  );
}
