import type { Actor } from "../../../shared/entities/actor.ts";
import { refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { messageForReplay } from "../../content/messages/replay.ts";
import { findMessage } from "../../content/messages/rows.ts";
import { isoTime } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { turnHooks } from "../hooks.ts";
import { postReply } from "../posting/reply.ts";
import { lockOwnDelivery } from "./access.ts";
import { assertMayFinish, assertRunning, endAttempt, endedAs, withLeaseRenewed } from "./attempts.ts";
import type { Ended } from "./delivery.ts";
import { replyIdOf } from "./delivery.ts";
import { endDelivery, failAttempt, releaseAttempt } from "./end.ts";
import { outagesOf } from "./outages.ts";
import { postpone } from "./postponements.ts";
import { toDeliveryResult } from "./present.ts";
import { requeue } from "./queue.ts";
import { saveWithoutEvent } from "./save.ts";

const NO_REPLY = { message: null, deliveries: [], unresolved: [] };

export async function completeDelivery(
  tx: Transaction,
  agent: Actor,
  input: Parsed<"delivery.complete">,
): Promise<Output<"delivery.complete">> {
  const turn = await lockOwnDelivery(tx, agent, input.deliveryId);
  const { delivery } = turn;
  // An agent whose acknowledgement went missing sends the same completion again.
  if (endedAs(delivery, input.attempt, "processed")) {
    const reply = await findMessage(tx, replyIdOf(delivery));
    const message = reply ? await messageForReplay(tx, agent.handle, reply) : null;
    return { ...NO_REPLY, ...JSON.parse((delivery.status as Ended).result ?? "{}"), message };
  }
  assertMayFinish(delivery, input.attempt);
  if (input.question && !input.text) throw refuseField("invalid", "text", "is required for a question");
  if (input.to?.length && !input.text && !input.files?.length)
    throw refuseField("invalid", "text", "is required to ask those in `to`");

  if (delivery.transferId) await turnHooks.of(tx.node).acceptByActing(tx, delivery);
  endAttempt(tx, turn, { outcome: "processed", usage: input.usage });
  const reply = input.text || input.files?.length ? await postReply(tx, turn, agent, input) : NO_REPLY;
  const { deliveries, unresolved } = reply;
  const result = deliveries.length + unresolved.length > 0 ? JSON.stringify({ deliveries, unresolved }) : undefined;
  await endDelivery(tx, turn, "processed", result);
  return reply;
}

export async function failDelivery(
  tx: Transaction,
  agent: Actor,
  input: Parsed<"delivery.fail">,
): Promise<Output<"delivery.fail">> {
  const turn = await lockOwnDelivery(tx, agent, input.deliveryId);
  if (endedAs(turn.delivery, input.attempt, "failed")) return toDeliveryResult(tx, turn.delivery);
  assertRunning(turn.delivery, input.attempt);

  const ending = { outcome: "failed", error: input.error, usage: input.usage } as const;
  const backAt = input.retryAfterMs === undefined ? undefined : tx.now + input.retryAfterMs;
  if (backAt !== undefined) await postpone(tx, agent.handle, backAt);
  if (backAt !== undefined && input.retry) {
    endAttempt(tx, turn, ending);
    await requeue(tx, turn, backAt);
  } else {
    await failAttempt(tx, turn, ending, input.retry);
  }
  return toDeliveryResult(tx, turn.delivery);
}

export async function releaseDelivery(
  tx: Transaction,
  agent: Actor,
  input: Parsed<"delivery.release">,
): Promise<Output<"delivery.release">> {
  const turn = await lockOwnDelivery(tx, agent, input.deliveryId);
  if (!endedAs(turn.delivery, input.attempt, "released")) {
    assertRunning(turn.delivery, input.attempt);
    await releaseAttempt(tx, turn, input.usage);
  }
  return toDeliveryResult(tx, turn.delivery);
}

export async function heartbeat(
  tx: Transaction,
  agent: Actor,
  input: Parsed<"delivery.heartbeat">,
): Promise<Output<"delivery.heartbeat">> {
  const { delivery } = await lockOwnDelivery(tx, agent, input.deliveryId);
  const renewed = withLeaseRenewed(outagesOf(tx.node).makeUpFor(assertRunning(delivery, input.attempt)), tx.now);
  delivery.status = renewed;
  saveWithoutEvent(tx, delivery);
  return { leaseUntil: isoTime(renewed.leaseUntil) };
}
