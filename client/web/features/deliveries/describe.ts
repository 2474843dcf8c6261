import type { DeliverySummary, ListedActor } from "../../../sdk/index.ts";
import { hasOpenCard } from "../../state/room/open-work.ts";
import { formatDuration, formatTicking } from "../../ui/time.ts";
import { isRefused } from "./consent.ts";
import { describeResult } from "./describe-result.ts";
import { describeWait, type Progress, type ProgressContext } from "./describe-wait.ts";
import { HOLDS } from "./holds.ts";

/** Whether what `describeProgress` says of a delivery changes with time alone. */
export function isTicking({ state, retryAt, batchId }: DeliverySummary, agent: ListedActor | undefined): boolean {
  return state === "processing" || (state === "queued" && Boolean(retryAt ?? batchId ?? agent?.postponedUntil));
}

/** DEL-10: a member of a batch has no attempts of its own, and stays queued while the first one's turn carries it. */
function carrierOf(delivery: DeliverySummary, { room, work }: Pick<ProgressContext, "room" | "work">): DeliverySummary {
  const { batchId, state } = delivery;
  if (batchId === undefined || (state !== "queued" && state !== "processed")) return delivery;
  return (state === "queued" ? work : room.deliveries).find(({ id }) => id === batchId) ?? delivery;
}

/** What is happening with a delivery, in a person's words. */
export function describeProgress(delivery: DeliverySummary, context: ProgressContext): Progress {
  const carrier = carrierOf(delivery, context);
  const progress = describeOwn(carrier, context);
  const together = carrier !== delivery && (progress.tone === "working" || progress.tone === "good");
  return together ? { ...progress, detail: "with an earlier message" } : progress;
}

function describeOwn(delivery: DeliverySummary, context: ProgressContext): Progress {
  const { lastAttempt, heldFor, consent } = delivery;
  const took = lastAttempt
    ? (lastAttempt.endedAt ? formatDuration : formatTicking)(
        endOf(lastAttempt.endedAt, context.now) - Date.parse(lastAttempt.startedAt),
      )
    : undefined;
  switch (delivery.state) {
    case "queued":
      return describeWait(delivery, context);
    case "held":
      return { label: "held", detail: heldFor ? HOLDS[heldFor].short : undefined, tone: "attention" };
    case "processing": {
      if (hasOpenCard(delivery, context.room.messages))
        return { label: "waiting", detail: "for a person", tone: "attention" };
      const again = lastAttempt && lastAttempt.number > 1 ? `attempt ${lastAttempt.number}, ` : "";
      return { label: "working", detail: took && again + took, tone: "working" };
    }
    case "processed":
      return { label: describeResult(delivery, context), detail: took, tone: "good" };
    case "failed":
      return {
        label: "failed",
        detail: lastAttempt?.outcome === "timed_out" ? "timed out" : lastAttempt?.error?.split("\n")[0],
        tone: "danger",
      };
    case "cancelled":
      if (!isRefused(delivery)) return { label: "cancelled", tone: "neutral" };
      return { label: "refused", detail: consent?.by ? `by @${consent.by}` : `by ${consent?.team}`, tone: "danger" };
    default:
      return { label: delivery.state, tone: "neutral" };
  }
}

export function endOf(endedAt: string | null, now: number): number {
  return endedAt ? Date.parse(endedAt) : now;
}
