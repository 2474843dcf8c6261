import { RoomcallError } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { lockDeliveryAs } from "../../turns/deliveries/access.ts";
import { isOpen } from "../../turns/deliveries/delivery.ts";
import { liftPostponement } from "../../turns/deliveries/postponements.ts";
import { toDeliveryResult } from "../../turns/deliveries/present.ts";
import { requeue } from "../../turns/deliveries/queue.ts";
import { renewConsent } from "../../turns/holds/consent.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { assertCanWrite } from "../../workspace/rooms/access.ts";
import { preventAnswerReuse } from "../questions/close.ts";
import { findRetryRefusal } from "./refusal.ts";

export async function retryDelivery(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"delivery.retry">,
): Promise<Output<"delivery.retry">> {
  const locked = await lockDeliveryAs(tx, caller, input.deliveryId);
  const { room, delivery } = locked;
  assertCanWrite(room, caller.handle);
  assertPerson(caller, "retry a delivery");
  if (!["failed", "cancelled", "queued"].includes(delivery.status.state)) {
    throw new RoomcallError("conflict", `The delivery is ${delivery.status.state}, so there is nothing to retry.`);
  }
  const refusal = await findRetryRefusal(tx, room, delivery);
  if (refusal) throw new RoomcallError("conflict", refusal);

  if (!isOpen(delivery)) delivery.failures = 0;
  await liftPostponement(tx, delivery.agent);
  // ACC-6: earlier consent and approvals covered only the earlier run, so they must be given again.
  delivery.retries++;
  await renewConsent(tx, locked);
  if (delivery.hasQuestions) preventAnswerReuse(tx, delivery);
  await requeue(tx, locked);
  return toDeliveryResult(tx, delivery);
}
