import { hasCode, messageOf } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { retryAfterMs } from "../../kernel/outbound/retry-after.ts";
import { sendRequest } from "../../kernel/outbound/send.ts";
import { secretsInUse, signedHeaders } from "../../kernel/outbound/signing.ts";
import { tasksOf } from "../../kernel/tasks.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readRoom } from "../../workspace/rooms/roster.ts";
import { type Batch, bodyOf, readBatch, seqBeforeOldest } from "./batch.ts";
import { recordCall } from "./calls.ts";
import { HOPS_HEADER } from "./formats/relayed.ts";
import { lockWebhook, saveProgress, type WebhookRow } from "./rows.ts";
import { type CallResult, settleCall } from "./settle.ts";

const TIMEOUT_MS = 10 * SECOND_MS;
/** After this, another node takes the caller for dead. */
const LEASE_MS = TIMEOUT_MS + 5 * SECOND_MS;

/**
 * OUT-2: starts a sender for each outgoing webhook that is behind its room. They follow the log by polling, so that a
 * post pays nothing for them, and each waits for its own receiver alone.
 */
export async function sendWebhooks(node: ServerNode): Promise<void> {
  const due = await node.store.read((db) =>
    db.all<{ id: string }>(
      `SELECT id FROM webhooks WHERE due_at <= $1 AND sent_seq < (SELECT seq FROM room_heads WHERE room_id = webhooks.room_id)`,
      db.now,
    ),
  );
  for (const { id } of due) tasksOf(node).start("calling a webhook", id, (signal) => catchUp(node, id, signal));
}

async function catchUp(node: ServerNode, id: string, signal: AbortSignal): Promise<void> {
  for (let more = true; more && !signal.aborted; ) {
    const claimed = await node.write((tx) => claim(tx, id));
    if (!claimed) return;
    const { row, batch } = claimed;
    more = claimed.isBehind;
    if (!batch) continue;
    const result = await call(node, row, batch, signal);
    await node.write((tx) => settleCall(tx, row, batch, result));
    if (result.outcome !== "delivered") return;
  }
}

interface Claim {
  row: WebhookRow;
  /** Absent if the events that were read hold none for this webhook. */
  batch?: Batch;
  isBehind: boolean;
}

/** Takes the lease on a webhook's next call. It locks no room, so it holds up no post. */
async function claim(tx: Transaction, id: string): Promise<Claim | undefined> {
  const row = await lockWebhook(tx, id);
  if (!row || row.dueAt === null || row.dueAt > tx.now) return undefined;
  const room = await readRoom(tx, row.roomId);
  if (!room?.members.get(row.owner)?.actor.active) return undefined;
  const skipTo = (sentSeq: number): Claim => {
    saveProgress(tx, { ...row, sentSeq, callId: null, callSeq: null });
    return { row, isBehind: sentSeq > row.sentSeq && sentSeq < room.seq };
  };
  let batch: Batch;
  try {
    batch = await readBatch(tx.node, tx, room, row);
  } catch (error) {
    if (!hasCode(error, "cursor_expired")) throw error;
    const sentSeq = await seqBeforeOldest(tx, room);
    const event = `seq ${row.sentSeq + 1} to ${sentSeq}`;
    recordCall(tx, id, {
      outcome: "ignored",
      event,
      reason: "The room erased these events before they could be sent.",
    });
    return skipTo(sentSeq);
  }
  if (batch.events.length === 0) return skipTo(batch.lastSeq);
  const leased = { ...row, callId: row.callId ?? newId("evt"), callSeq: batch.lastSeq, dueAt: tx.now + LEASE_MS };
  saveProgress(tx, leased);
  return { row: leased, batch, isBehind: batch.lastSeq < room.seq };
}

async function call(node: ServerNode, row: WebhookRow, batch: Batch, signal: AbortSignal): Promise<CallResult> {
  const body = bodyOf(row, batch);
  const secrets = secretsInUse({ ...row, secret: row.secret as string }, node.store.now());
  const headers = { ...signedHeaders(secrets, row.callId as string, body), [HOPS_HEADER]: batch.relayed ? "2" : "1" };
  try {
    const request = {
      url: row.url as string,
      headers,
      body,
      timeoutMs: TIMEOUT_MS,
      maxBytes: 0,
      truncate: true,
      signal,
    };
    const response = await sendRequest(node.settings, request);
    const { status } = response;
    if (status >= 200 && status < 300) return { outcome: "delivered" };
    return {
      outcome: "failed",
      reason: `It answered ${status}.`,
      isGone: status === 410,
      waitMs: retryAfterMs(response),
    };
  } catch (error) {
    return signal.aborted ? { outcome: "interrupted" } : { outcome: "failed", reason: messageOf(error) };
  }
}
