import type { ServerNode } from "../../kernel/node.ts";
import { defineSlot } from "../../kernel/slots.ts";
import { isoTime } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { lockDelivery } from "./lock.ts";
import { RECONNECT_MS } from "./outages.ts";
import { restartPostponement } from "./postponements.ts";
import { saveDelivery, saveWithoutEvent } from "./save.ts";

/** The clock may have been set back before the node started, too. */
const lastLook = defineSlot((_node: ServerNode) => ({ at: Infinity }));

const LEASES = "SELECT id FROM deliveries WHERE due_at > $1 AND state = 'processing' AND due_at - lease_ms > $1";
const POSTPONEMENTS = "SELECT agent AS id FROM postponements WHERE since > $1";
const RETRIES = "SELECT id, last_attempt FROM deliveries WHERE due_at > $1 AND state = 'queued'";

/**
 * DEL-3, DEL-5: after the clock is set back, a dead worker's lease and the wait for a retry would last until it had
 * caught up again. So those that began in what is now the future begin again.
 */
export async function followClock(node: ServerNode): Promise<void> {
  const now = node.store.now();
  if (now < lastLook(node).at) {
    const future = now + RECONNECT_MS;
    const find = (sql: string): Promise<{ id: string; lastAttempt?: string | null }[]> =>
      node.store.read((db) => db.all(sql, future));
    for (const { id } of await find(LEASES)) await node.write((tx) => restartLease(tx, id));
    for (const { id } of await find(POSTPONEMENTS)) await node.write((tx) => restartPostponement(tx, id));
    for (const { id, lastAttempt } of await find(RETRIES)) {
      if (Date.parse(JSON.parse(lastAttempt ?? "{}").endedAt) > future) await node.write((tx) => restartWait(tx, id));
    }
  }
  lastLook(node).at = now;
}

/** The attempt's times move too, or another node would move the retry again. */
async function restartWait(tx: Transaction, id: string): Promise<void> {
  const locked = await lockDelivery(tx, id);
  const { status } = locked.delivery;
  if (status.state !== "queued" || status.retryAt === null || !status.lastAttempt?.endedAt) return;
  const backMs = Date.parse(status.lastAttempt.endedAt) - tx.now;
  if (backMs <= 0) return;
  const startedAt = isoTime(Date.parse(status.lastAttempt.startedAt) - backMs);
  const lastAttempt = { ...status.lastAttempt, startedAt, endedAt: isoTime(tx.now) };
  locked.delivery.status = { ...status, lastAttempt, retryAt: status.retryAt - backMs };
  saveDelivery(tx, locked);
}

async function restartLease(tx: Transaction, id: string): Promise<void> {
  const { delivery } = await lockDelivery(tx, id);
  const { status } = delivery;
  if (status.state !== "processing") return;
  const backMs = Math.max(0, status.leaseUntil - tx.now - Math.max(status.leaseMs, RECONNECT_MS));
  const deadlineAt = status.deadlineAt === null ? null : status.deadlineAt - backMs;
  delivery.status = { ...status, leaseUntil: status.leaseUntil - backMs, deadlineAt };
  saveWithoutEvent(tx, delivery);
}
