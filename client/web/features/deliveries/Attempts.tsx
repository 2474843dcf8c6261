import { type ReactNode, useState } from "react";
import type { Attempt, Delivery } from "../../../sdk/index.ts";
import { openPanel } from "../../state/room/open-panel.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { Badge, type Tone } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatDuration, formatMoment, formatTicking, useNow } from "../../ui/time.ts";
import { GivenContext } from "../memories/GivenContext.tsx";
import { endOf } from "./describe.ts";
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

export function Attempts({ delivery }: { delivery: Delivery }): ReactNode {
  return (
    <section className="stack tight">
      <h3 className="eyebrow">Attempts</h3>
      {delivery.attempts.length === 0 && <NoAttempts batchId={delivery.batchId} />}
      <AttemptPage delivery={delivery} />
    </section>
  );
}

/** The attempts that one read gave, under a button that adds the earlier ones. */
function AttemptPage({ delivery: { id, attempts, hasEarlierAttempts } }: { delivery: Delivery }): ReactNode {
  const [continued, setContinued] = useState(false);
  const earlier = useQuery(
    "delivery.get",
    continued ? { deliveryId: id, beforeAttempt: attempts[0]?.number } : undefined,
  );
  return (
    <>
      {continued && <Loaded query={earlier}>{({ delivery }) => <AttemptPage delivery={delivery} />}</Loaded>}
      {hasEarlierAttempts && !continued && (
        <Button compact onClick={() => setContinued(true)}>
          Show earlier attempts
        </Button>
      )}
      <ol className="attempts" aria-label="Attempts">
        {attempts.map((attempt, index) => (
          <AttemptRow key={attempt.number} deliveryId={id} attempt={attempt} previous={attempts[index - 1]} />
        ))}
      </ol>
    </>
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
