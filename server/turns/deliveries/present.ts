import type { Consent, Delivery, DeliverySummary } from "../../../shared/entities/delivery.ts";
import { PAGE_BYTES } from "../../../shared/limits.ts";
import { NEWEST } from "../../kernel/store/paging.ts";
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

/** Releasing and postponing cost nothing, so a delivery may have any number of attempts. */
const MAX_ATTEMPTS_SHOWN = 100;
const ATTEMPTS_BYTES = PAGE_BYTES / 2;
const DELIVERIES_AT_A_TIME = 8;
const EARLIER =
  "SELECT attempt FROM earlier_attempts WHERE delivery_id = $1 AND number < $2 ORDER BY number DESC LIMIT $3";

/** Gives each delivery its latest attempts below `before`. Once they fill their budget, it gives only the very latest. */
export async function withAttempts(db: Reader, deliveries: StoredDelivery[], before = NEWEST): Promise<Delivery[]> {
  let bytesLeft = ATTEMPTS_BYTES;
  async function present(delivery: StoredDelivery): Promise<Delivery> {
    const { lastAttempt } = delivery.status;
    const attempts = lastAttempt && lastAttempt.number < before ? [lastAttempt] : [];
    if (!lastAttempt || lastAttempt.number === 1) return { ...toSummary(delivery), attempts };
    const most = bytesLeft > 0 ? MAX_ATTEMPTS_SHOWN - attempts.length : 0;
    const earlier = await db.all<{ attempt: string }>(EARLIER, delivery.id, before, most + 1);
    for (const { attempt } of earlier.slice(0, most)) {
      bytesLeft -= Buffer.byteLength(attempt);
      attempts.unshift(JSON.parse(attempt));
    }
    return { ...toSummary(delivery), attempts, ...(earlier.length > most && { hasEarlierAttempts: true }) };
  }
  const presented: Delivery[] = [];
  for (let start = 0; start < deliveries.length; start += DELIVERIES_AT_A_TIME)
    presented.push(...(await Promise.all(deliveries.slice(start, start + DELIVERIES_AT_A_TIME).map(present))));
  return presented;
}

export async function toDeliveryResult(
  db: Reader,
  delivery: StoredDelivery,
  beforeAttempt?: number,
): Promise<{ delivery: Delivery }> {
  return { delivery: (await withAttempts(db, [delivery], beforeAttempt))[0] as Delivery };
}
