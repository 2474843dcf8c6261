import { shareTeam } from "../../../../shared/rights.ts";
import "./panel.css";
import { Ban, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Attempt, Delivery } from "../../../sdk/index.ts";
import { Quote } from "../../components/messages/Quote.tsx";
import { openPanel } from "../../state/room/open-panel.ts";
import { isOpen } from "../../state/room/open-work.ts";
import { useCanWrite } from "../../state/room/room-context.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { useActor, useClient, useMe } from "../../state/workspace/workspace.ts";
import { Badge, type Tone } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatDuration, formatMoment, formatTicking, useNow } from "../../ui/time.ts";
import { runAction } from "../../ui/toasts.tsx";
import { GivenContext } from "../memories/GivenContext.tsx";
import { ChainDiagram } from "./ChainDiagram.tsx";
import { ConsentDecision } from "./ConsentDecision.tsx";
import { describeConsent, describeRetry } from "./consent.ts";
import { endOf } from "./describe.ts";
import { HOLDS, isHeldForConsent } from "./holds.ts";
import { ProgressLabel, useProgress } from "./ProgressLabel.tsx";
import { describeWorker } from "./workers.ts";

const OUTCOMES: Record<NonNullable<Attempt["outcome"]>, { label: string; tone: Tone }> = {
  processed: { label: "finished", tone: "good" },
  failed: { label: "failed", tone: "danger" },
  expired: { label: "went silent", tone: "danger" },
  timed_out: { label: "timed out", tone: "danger" },
  released: { label: "given back", tone: "neutral" },
  cancelled: { label: "cancelled", tone: "neutral" },
  transferred: { label: "transferred", tone: "neutral" },
};

/** One delivery: where it stands, each attempt at it, and the chain that it is part of. */
export default function DeliveryPanel({ id }: { id: string }): ReactNode {
  const query = useQuery("delivery.get", { deliveryId: id });
  return (
    <Loaded query={query}>
      {({ delivery, retryRefusal }) => (
        <>
          <DeliveryStatus {...{ delivery, retryRefusal }} />
          <section className="stack tight">
            <h3 className="eyebrow">Attempts</h3>
            {delivery.attempts.length === 0 && <NoAttempts batchId={delivery.batchId} />}
            <ol className="attempts" aria-label="Attempts">
              {delivery.attempts.map((attempt, index) => (
                <AttemptRow
                  key={attempt.number}
                  deliveryId={id}
                  attempt={attempt}
                  previous={delivery.attempts[index - 1]}
                />
              ))}
            </ol>
          </section>
          <ChainDiagram chainId={delivery.chainId} selectedId={id} />
        </>
      )}
    </Loaded>
  );
}

function DeliveryStatus({
  delivery,
  retryRefusal,
}: {
  delivery: Delivery;
  retryRefusal: string | undefined;
}): ReactNode {
  const client = useClient();
  const me = useMe();
  const agent = useActor(delivery.agent);
  const canWrite = useCanWrite();
  const progress = useProgress(delivery);
  const { id: deliveryId, state, heldFor, retryAt } = delivery;
  const hasStalled = state === "failed" || state === "cancelled" || (state === "queued" && retryAt !== null);
  const canRetry = hasStalled && !retryRefusal;
  const canAllow = isHeldForConsent(delivery) && agent !== undefined && shareTeam(me, agent);
  const consent = describeConsent(delivery);

  return (
    <section className="stack tight">
      <p className="delivery-status row" data-tone={progress.tone}>
        <ProgressLabel {...{ delivery, progress }} />
      </p>
      {!canAllow && <Quote messageId={delivery.messageId} />}
      {heldFor && <p className="small">{HOLDS[heldFor].long}</p>}
      {canAllow ? (
        <ConsentDecision key={deliveryId} delivery={delivery} />
      ) : (
        consent && <p className="small">{consent}</p>
      )}
      {canWrite && retryRefusal && <p className="hint">{retryRefusal}</p>}
      {canWrite && canRetry && delivery.consent && <p className="hint">{describeRetry(delivery.consent)}</p>}
      {state === "queued" && agent?.presence === "offline" && (
        <p className="small">It waits for as long as it takes. Start @{agent.handle}, and it picks this up.</p>
      )}
      <div className="row wrap">
        {canWrite && canRetry && (
          <Button
            compact
            icon={RotateCw}
            onClick={() => runAction(() => client.call("delivery.retry", { deliveryId }))}
          >
            Retry
          </Button>
        )}
        {canWrite && isOpen(delivery) && !canAllow && (
          <Button compact icon={Ban} onClick={() => runAction(() => client.call("delivery.cancel", { deliveryId }))}>
            Cancel
          </Button>
        )}
      </div>
    </section>
  );
}

function NoAttempts({ batchId }: Pick<Delivery, "batchId">): ReactNode {
  if (!batchId) return <p className="muted small">None so far. Waiting uses no attempts.</p>;
  return (
    <p className="muted small">
      It shares one turn with an earlier message.{" "}
      <button type="button" className="link" onClick={() => openPanel("delivery", batchId)}>
        See that turn's attempts
      </button>
    </p>
  );
}

interface AttemptRowProps {
  deliveryId: string;
  attempt: Attempt;
  previous: Attempt | undefined;
}

function AttemptRow({ deliveryId, attempt, previous }: AttemptRowProps): ReactNode {
  const { number, startedAt, endedAt, outcome, error, usage } = attempt;
  const now = useNow(endedAt === null);
  const { label, tone } = outcome ? OUTCOMES[outcome] : { label: "running", tone: "working" as const };
  const tokens = (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);
  const facts = [
    formatMoment(startedAt),
    describeWorker(attempt, previous),
    tokens && `${tokens.toLocaleString()} tokens`,
    usage?.costUsd && `$${usage.costUsd.toFixed(4)}`,
  ];
  return (
    <li>
      <div className="row small">
        <strong>Attempt {number}</strong>
        <Badge tone={tone}>{label}</Badge>
        <span className="muted duration">
          {(endedAt ? formatDuration : formatTicking)(endOf(endedAt, now) - Date.parse(startedAt))}
        </span>
      </div>
      <p className="hint">{facts.filter(Boolean).join(" · ")}</p>
      {error && <pre className="attempt-error">{error}</pre>}
      <GivenContext deliveryId={deliveryId} attempt={number} />
    </li>
  );
}
