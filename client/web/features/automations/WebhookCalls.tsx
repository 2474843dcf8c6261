import type { ReactNode } from "react";
import type { WebhookCall } from "../../../sdk/index.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { Badge, type Tone } from "../../ui/Badge.tsx";
import { Loaded } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";

const TONES: Record<WebhookCall["outcome"], Tone> = {
  posted: "good",
  delivered: "good",
  repeated: "neutral",
  ignored: "neutral",
  refused: "danger",
  failed: "danger",
};

export function WebhookCalls({ webhookId }: { webhookId: string }): ReactNode {
  const query = useQuery("webhook.calls", { webhookId });
  return (
    <Loaded query={query}>
      {({ calls }) =>
        calls.length === 0 ? (
          <p className="muted">None yet. Its last 50 are kept.</p>
        ) : (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a list that scrolls must be reachable by keyboard
          <ul className="list webhook-calls" aria-label="Recent calls" tabIndex={0}>
            {calls.map(({ id, at, outcome, event, reason }) => (
              <li key={id}>
                <div className="grow automation">
                  <div>{[formatMoment(at), event].filter(Boolean).join(" · ")}</div>
                  {reason && <div className="hint">{reason}</div>}
                </div>
                <Badge tone={TONES[outcome]}>{outcome}</Badge>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
