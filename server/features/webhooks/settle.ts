import { DAY_MS, MINUTE_MS } from "../../../shared/limits.ts";
import { addNotice } from "../../content/messages/add.ts";
import { backoffMs } from "../../kernel/backoff.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { tryLockRoom } from "../../workspace/rooms/lock.ts";
import type { Batch } from "./batch.ts";
import { recordCall } from "./calls.ts";
import { plain } from "./formats/markdown.ts";
import { lockWebhook, saveProgress, saveWebhook, turnedOff, type WebhookRow } from "./rows.ts";

const LONGEST_BACKOFF_MS = 15 * MINUTE_MS;
const DEAD_AFTER_MS = DAY_MS;
/** Two failures with a day of the server's own downtime between them say little about the receiver. */
const LEAST_FAILURES = 5;

type Failure = { outcome: "failed"; reason: string; isGone?: boolean; waitMs?: number | undefined };
export type CallResult = { outcome: "delivered" } | { outcome: "interrupted" } | Failure;

function whyDead({ failures, failingSince }: WebhookRow, failure: Failure, now: number): string | undefined {
  if (failure.isGone) return "Its receiver answered 410 Gone.";
  const isDead = failures + 1 >= LEAST_FAILURES && now - (failingSince ?? now) >= DEAD_AFTER_MS;
  return isDead ? `Its calls have failed for a day. ${failure.reason}` : undefined;
}

/** Stores how the call that was leased as `leased` went. */
export async function settleCall(tx: Transaction, leased: WebhookRow, batch: Batch, result: CallResult): Promise<void> {
  const offReason = result.outcome === "failed" ? whyDead(leased, result, tx.now) : undefined;
  const room = offReason ? await tryLockRoom(tx, leased.roomId) : undefined;
  const row = await lockWebhook(tx, leased.id);
  if (!row || row.callId !== leased.callId) return;
  const [first, last] = [batch.events[0]?.seq, batch.events.at(-1)?.seq];
  const event = first === last ? `seq ${first}` : `seq ${first} to ${last}`;

  if (result.outcome === "delivered") {
    recordCall(tx, row.id, { outcome: "delivered", event });
    const caughtUp = { sentSeq: batch.lastSeq, callId: null, callSeq: null, failures: 0, failingSince: null };
    const save = row.failingSince === null ? saveProgress : saveWebhook;
    return save(tx, { ...row, ...caughtUp, dueAt: row.dueAt === null ? null : tx.now });
  }
  // It has been turned off or on meanwhile, or another node has taken over the lease.
  if (row.dueAt !== leased.dueAt) return;
  if (result.outcome === "interrupted") return saveProgress(tx, { ...row, dueAt: tx.now });

  recordCall(tx, row.id, { outcome: "failed", event, reason: result.reason });
  const failing = { ...row, failures: row.failures + 1, failingSince: row.failingSince ?? tx.now };
  if (!offReason || !room) {
    const waitMs = Math.max(backoffMs(failing.failures, LONGEST_BACKOFF_MS, Math.random()), result.waitMs ?? 0);
    return saveWebhook(tx, { ...failing, dueAt: tx.now + waitMs });
  }
  saveWebhook(tx, turnedOff(failing, offReason));
  const text = `The webhook “${plain(row.name)}” was turned off. ${offReason} Turned on again, it goes on where it stopped.`;
  addNotice(tx, room, text, { to: [row.owner] });
}
