import { shareTeam } from "../../../../shared/rights.ts";
import "./panel.css";
import { Ban, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Delivery } from "../../../sdk/index.ts";
import { Quote } from "../../components/messages/Quote.tsx";
import { isOpen } from "../../state/room/open-work.ts";
import { useCanWrite } from "../../state/room/room-context.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { useActor, useClient, useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { Attempts } from "./Attempts.tsx";
import { ChainDiagram } from "./ChainDiagram.tsx";
import { ConsentDecision } from "./ConsentDecision.tsx";
import { describeConsent, describeRetry } from "./consent.ts";
import { HOLDS, isHeldForConsent } from "./holds.ts";
import { ProgressLabel, useProgress } from "./ProgressLabel.tsx";

/** One delivery: where it stands, each attempt at it, and the chain that it is part of. */
export default function DeliveryPanel({ id }: { id: string }): ReactNode {
  const query = useQuery("delivery.get", { deliveryId: id });
  return (
    <Loaded query={query}>
      {({ delivery, retryRefusal }) => (
        <>
          <DeliveryStatus {...{ delivery, retryRefusal }} />
          <Attempts key={id} delivery={delivery} />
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
