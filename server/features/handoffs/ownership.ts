import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { noteExternalAnswer } from "../../turns/answers/external-answer.ts";
import { holdOf } from "../../turns/deliveries/delivery.ts";
import { cancelDelivery } from "../../turns/deliveries/end.ts";
import { lockDelivery } from "../../turns/deliveries/lock.ts";
import { lacksConsent } from "../../turns/holds/consent.ts";
import { readActor } from "../../workspace/identity/actors.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import {
  assertNotArchived,
  assertPrincipalsMayChange,
  assertUnfinished,
  lockHandoffAs,
  lockHandoffToManage,
} from "./access.ts";
import { audit } from "./audit.ts";
import type { Ending } from "./ending.ts";
import { handoffHooks } from "./hooks.ts";
import { makeOffer, readNextReceiver } from "./offer.ts";
import { readOffers, type StoredOffer } from "./offer-rows.ts";
import { cancelUnstartedOfferTurns, notifyOfOutcome } from "./outcome.ts";
import { type StoredHandoff, saveHandoff, toHandoff, withLockedRoom } from "./rows.ts";
import { markWithdrawn, passOwnership } from "./status.ts";
import { passTask } from "./task.ts";

type Changed = Promise<Output<"handoff.accept">>;

export function assertOfferedTo(handoff: StoredHandoff, caller: Caller): void {
  if (handoff.status === "offered" && handoff.receiver !== caller.handle)
    throw new RoomcallError("forbidden", `The handoff is offered to @${handoff.receiver}, who alone can answer.`);
  assertOffered(handoff);
}

function assertOffered({ status, owner }: StoredHandoff): void {
  if (status !== "offered")
    throw new RoomcallError("conflict", `No offer is open: the handoff is ${status}, and @${owner} owns it.`);
}

export async function acceptHandoff(tx: Transaction, caller: Caller, input: Parsed<"handoff.accept">): Changed {
  const locked = await lockHandoffAs(tx, caller, input.handoffId);
  const { handoff } = locked;
  // A receiver that missed the acknowledgement accepts again, and gets the same result.
  if (handoff.status === "accepted" && handoff.owner === caller.handle && handoff.receiver === caller.handle)
    return { handoff: toHandoff(handoff) };
  assertOfferedTo(handoff, caller);
  await assertPrincipalsMayChange(tx, caller, locked);
  const offer = handoff.offerDeliveryId === null ? undefined : await lockDelivery(tx, handoff.offerDeliveryId);
  const heldFor = offer && holdOf(offer.delivery);
  if (heldFor) {
    const why = heldFor === "approval" ? "until a person on your team allows it" : "with its turn";
    throw new RoomcallError("forbidden", `The offer is held ${why}.`, { heldFor });
  }
  if (offer && lacksConsent(offer.delivery))
    throw new RoomcallError("forbidden", "Your team did not allow this offer.");
  const transferred = await handoffHooks.of(tx.node).acceptOfferedTransfer(tx, locked, input.reason);
  if (transferred) return transferred;
  for (const open of await readOffers(tx, handoff.id, "open")) passTask(tx, locked, open);
  await cancelUnstartedOfferTurns(tx, await readOffers(tx, handoff.id, "accepted"));
  if (offer) noteExternalAnswer(tx, offer.delivery, "expected");
  return passOwnership(tx, locked, input.reason);
}

/** Withdraws the open offer, if there is one, and returns it. */
async function withdrawOpenOffer(
  tx: Transaction,
  handoff: StoredHandoff,
  by: string | null,
  reason?: string,
): Promise<StoredOffer[]> {
  if (handoff.status !== "offered") return [];
  const offers = await readOffers(tx, handoff.id, "open");
  await handoffHooks.of(tx.node).rollBackTransfer(tx, handoff, null);
  // An agent that withdraws its own offer has cancelled a request, and gets the usual notice for that (DEL-8).
  if (handoff.offerDeliveryId !== null && handoff.offeredBy === by)
    await cancelDelivery(tx, await lockDelivery(tx, handoff.offerDeliveryId));
  markWithdrawn(tx, handoff, by, reason);
  return offers;
}

/** Withdraws the open offer, if there is one, and tells its sender. The caller must then save the handoff. */
export async function withdrawOfferAndNotify(
  tx: Transaction,
  handoff: StoredHandoff,
  by: string | null,
  reason?: string,
): Promise<void> {
  const offers = await withdrawOpenOffer(tx, handoff, by, reason);
  if (offers.length === 0) return;
  const ending = { deed: "withdrawn", by: by === null ? null : await readActor(tx, by), text: reason } as const;
  await notifyOfOutcome(tx, await withLockedRoom(tx, handoff), offers, ending);
}

/**
 * Records the end of the work in the audit trail and, unless it had ended before, tells everyone who awaits it. The
 * caller must then save the handoff.
 */
export async function endWork(tx: Transaction, handoff: StoredHandoff, ending: Ending): Promise<void> {
  const { deed, by, text } = ending;
  const actor = by?.handle ?? null;
  if (handoff.status === "completed" || handoff.archived) return audit(tx, handoff.id, actor, deed, { reason: text });
  const offers = [...(await readOffers(tx, handoff.id, "accepted")), ...(await withdrawOpenOffer(tx, handoff, actor))];
  const answer = by && deed === "completed" ? ({ by, text, outcome: "processed" } as const) : undefined;
  const posted = await handoffHooks.of(tx.node).answerThroughHandoff(tx, handoff, answer ?? { outcome: "cancelled" });
  // Text that was posted is not copied to the audit trail, so that deleting the message erases it. The exception is
  // when an inbox must show it too, since inboxes read it from the trail.
  const isStored = posted && offers.every(({ byTransfer }) => byTransfer);
  audit(tx, handoff.id, actor, deed, { reason: isStored ? null : text });
  await notifyOfOutcome(tx, await withLockedRoom(tx, handoff), offers, ending);
}

export async function withdrawHandoff(tx: Transaction, caller: Caller, input: Parsed<"handoff.withdraw">): Changed {
  const { handoff } = await lockHandoffToManage(tx, caller, input.handoffId, "withdraw its offer");
  assertOffered(handoff);
  await withdrawOfferAndNotify(tx, handoff, caller.handle, input.reason);
  return saveHandoff(tx, handoff);
}

export async function offerHandoff(tx: Transaction, caller: Caller, input: Parsed<"handoff.offer">): Changed {
  const locked = await lockHandoffToManage(tx, caller, input.handoffId, "offer it");
  const { handoff } = locked;
  assertUnfinished(handoff);
  if (input.to === handoff.owner) throw refuseField("invalid", "to", `@${input.to} already owns the handoff.`);
  const receiver = await readNextReceiver(tx, locked, input.to);
  await withdrawOfferAndNotify(tx, handoff, caller.handle);
  if (caller.handle === handoff.owner)
    await cancelUnstartedOfferTurns(tx, await readOffers(tx, handoff.id, "accepted"));
  await makeOffer(tx, locked, caller, receiver, { reason: input.reason });
  return saveHandoff(tx, handoff);
}

export async function completeHandoff(tx: Transaction, caller: Caller, input: Parsed<"handoff.complete">): Changed {
  const { handoff } = await lockHandoffToManage(tx, caller, input.handoffId, "complete it");
  if (handoff.status === "completed") return { handoff: toHandoff(handoff) };
  assertNotArchived(handoff);
  await endWork(tx, handoff, { deed: "completed", by: caller, text: input.reply });
  handoff.status = "completed";
  return saveHandoff(tx, handoff);
}

export async function archiveHandoff(tx: Transaction, caller: Caller, input: Parsed<"handoff.archive">): Changed {
  const { handoff } = await lockHandoffToManage(tx, caller, input.handoffId, "archive it or bring it back");
  if (Boolean(handoff.archived) === input.archived) return { handoff: toHandoff(handoff) };
  if (input.archived) await endWork(tx, handoff, { deed: "archived", by: caller });
  else audit(tx, handoff.id, caller.handle, "restored");
  handoff.archived = input.archived ? 1 : 0;
  return saveHandoff(tx, handoff);
}
