import { SECOND_MS } from "../../../../shared/limits.ts";
import type { DeliverySummary, ListedActor, RoomState } from "../../../sdk/index.ts";
import { hasOpenCard } from "../../state/room/open-work.ts";
import type { Tone } from "../../ui/Badge.tsx";
import { formatTicking } from "../../ui/time.ts";

export interface Progress {
  /** One or two words: "queued", "answered". */
  label: string;
  /** Why, or for how long. */
  detail?: string | undefined;
  tone: Tone;
}

export interface ProgressContext {
  agent: ListedActor | undefined;
  room: Pick<RoomState, "messages" | "deliveries" | "waits" | "hasLater">;
  /** The room's open deliveries, on screen or not. */
  work: DeliverySummary[];
  now: number;
}

/** Why a queued delivery has not begun. Where several reasons hold, it gives the one that ends last. */
export function describeWait(delivery: DeliverySummary, { agent, room, work, now }: ProgressContext): Progress {
  const queued = (detail: string | undefined, tone: Tone = "neutral"): Progress => ({ label: "queued", detail, tone });
  const retryMs = msUntil(delivery.retryAt, now);
  const outageMs = msUntil(agent?.postponedUntil, now);
  if (retryMs > 0 && outageMs <= 0) return { label: "retrying", detail: inTime(retryMs), tone: "attention" };
  if (retryMs > 0) {
    const detail = `${inTime(Math.max(retryMs, outageMs))}, after its provider's outage`;
    return { label: "retrying", detail, tone: "attention" };
  }
  if (outageMs > 0) return queued(`its provider is unavailable, back ${inTime(outageMs)}`, "attention");
  if (delivery.waitingFor === "gathering") return queued("gathering the other answers");

  const running = work.find(
    (other) => other.agent === delivery.agent && other.roomId === delivery.roomId && other.state === "processing",
  );
  if (running && hasOpenCard(running, room.messages)) return queued("until its question is answered", "attention");
  if (delivery.waitingFor === "turn") return queued("after another turn for this request");
  if (running) return queued("after an earlier request");
  if (agent?.presence === "offline") return queued("agent is offline");
  return queued(agent?.presence === "busy" ? "busy elsewhere" : undefined);
}

function msUntil(time: string | null | undefined, now: number): number {
  return time ? Date.parse(time) - now : 0;
}

function inTime(ms: number): string {
  return `in ${formatTicking(Math.max(ms, SECOND_MS))}`;
}
