import { Check, ChevronsUp, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { formatUsd } from "../../../../shared/money.ts";
import type { InboxItem } from "../../../sdk/index.ts";
import { handoffPath } from "../../state/workspace/paths.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { ChainActions } from "../deliveries/ChainActions.tsx";
import { HeldWork } from "../deliveries/HeldWork.tsx";
import { AnswerForm } from "../questions/QuestionCard.tsx";
import { RetryNote } from "./RetryNote.tsx";

/** What deals with an item. */
export function ItemActions({ item }: { item: InboxItem }): ReactNode {
  const { client, rooms } = useWorkspace();
  const acting = (run: () => Promise<unknown>) => (): void => runAction(run);
  switch (item.type) {
    case "question":
      return <AnswerForm question={item.question} asked={item.text} />;
    case "handoff_offer": {
      const { handoffId } = item;
      const accept = (): Promise<void> =>
        client.call("handoff.accept", { handoffId }).then(() => navigate(handoffPath(handoffId)));
      return (
        <div className="row wrap">
          <Button compact variant="primary" onClick={acting(accept)}>
            Accept
          </Button>
          <Button compact onClick={acting(() => client.call("handoff.decline", { handoffId }))}>
            Decline
          </Button>
        </div>
      );
    }
    case "handoff_outcome": {
      const { handoffId, entry } = item;
      return (
        <div className="row">
          <Button compact icon={Check} onClick={acting(() => client.call("handoff.dismiss", { handoffId, entry }))}>
            Dismiss
          </Button>
        </div>
      );
    }
    case "held_work":
      return <HeldWork work={item} />;
    case "held_chain":
      return (
        <div className="row wrap">
          <ChainActions chainId={item.chainId} held />
        </div>
      );
    case "held_agent": {
      // Twice the cap that was reached, so that two people who both press raise it once.
      const higher = 2 * item.limit;
      const raise = (): Promise<unknown> => client.call("actor.update", { handle: item.agent, [item.heldFor]: higher });
      return (
        <div className="row">
          <Button compact icon={ChevronsUp} onClick={acting(raise)}>
            Raise it to {item.heldFor === "maxTurnsPerDay" ? `${higher} turns` : formatUsd(higher)} a day
          </Button>
        </div>
      );
    }
    case "failure": {
      const { deliveryId, retryRefusal } = item;
      return (
        <div className="row wrap">
          {!retryRefusal && (
            <Button compact icon={RotateCw} onClick={acting(() => client.call("delivery.retry", { deliveryId }))}>
              Retry
            </Button>
          )}
          <Button compact variant="quiet" onClick={acting(() => client.call("inbox.dismiss", { deliveryId }))}>
            Dismiss
          </Button>
          {retryRefusal ? (
            <span className="hint">{retryRefusal}</span>
          ) : (
            <RetryNote agent={item.agent} deliveryId={deliveryId} />
          )}
        </div>
      );
    }
    case "mention":
      return (
        <div className="row">
          <Button compact icon={Check} onClick={acting(() => rooms.markRead(item.message.roomId, item.message.seq))}>
            Mark read up to here
          </Button>
        </div>
      );
  }
}
