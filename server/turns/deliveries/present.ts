import type { Attempt, Consent, Delivery, DeliverySummary } from "../../../shared/entities/delivery.ts";
import type { Reader } from "../../kernel/store/store.ts";
import { isoTime } from "../../kernel/store/store.ts";
import type { StoredConsent, StoredDelivery } from "./delivery.ts";
import { hasEnded, holdOf } from "./delivery.ts";

function toConsent({ state, team, by, version }: StoredConsent): Consent {
  return { state, team, by, version };
}

export function toSummary(delivery: StoredDelivery): DeliverySummary {
  const { status } = delivery;
  return {
    id: delivery.id,
    roomId: delivery.roomId,
    messageId: delivery.messageId,
    seq: delivery.seq,
    agent: delivery.agent,
    sender: delivery.sender,
    kind: delivery.kind,
    state: status.state,
    heldFor: holdOf(delivery),
    ...(delivery.consent && { consent: toConsent(delivery.consent) }),
    ...(delivery.batchId !== null && { batchId: delivery.batchId }),
    ...("waitingFor" in status && { waitingFor: status.waitingFor }),
    retryAt: "retryAt" in status ? isoTime(status.retryAt) : null,
    ...(delivery.retries > 0 && { retries: delivery.retries }),
    chainId: delivery.chainId,
    causeId: delivery.causeId,
    lastAttempt: status.lastAttempt,
    createdAt: isoTime(delivery.createdAt),
    endedAt: hasEnded(status) ? isoTime(status.endedAt) : null,
  };
}

export async function withAttempts(db: Reader, deliveries: StoredDelivery[]): Promise<Delivery[]> {
  const retried = deliveries.filter(({ status }) => (status.lastAttempt?.number ?? 0) > 1).map(({ id }) => id);
  const sql = "SELECT delivery_id, attempt FROM earlier_attempts WHERE delivery_id = ANY($1) ORDER BY number";
  const earlier = retried.length > 0 ? await db.all<{ deliveryId: string; attempt: string }>(sql, retried) : [];
  return deliveries.map((delivery) => {
    const attempts = earlier
      .filter((row) => row.deliveryId === delivery.id)
      .map((row): Attempt => JSON.parse(row.attempt));
    const { lastAttempt } = delivery.status;
    return { ...toSummary(delivery), attempts: lastAttempt ? [...attempts, lastAttempt] : [] };
  });
}

export async function toDeliveryResult(db: Reader, delivery: StoredDelivery): Promise<{ delivery: Delivery }> {
  return { delivery: (await withAttempts(db, [delivery]))[0] as Delivery };
}
