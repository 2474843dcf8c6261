import type { ChangedSubject } from "../../shared/pushes.ts";
import type { Audience, Signal } from "./bus/bus.ts";
import { defineSlot } from "./slots.ts";
import type { Transaction } from "./transaction.ts";

const announced = defineSlot((_tx: Transaction) => new Set<string>());

/** An import writes thousands of rows, and one signal says all that there is to say of them. */
function announceOnce(tx: Transaction, signal: Signal): void {
  const key = JSON.stringify(signal);
  if (announced(tx).has(key)) return;
  announced(tx).add(key);
  tx.announce(signal);
}

/** Tells people's open clients to read a subject again. The audience must be only those who can read what changed. */
export function announceChange(tx: Transaction, subject: ChangedSubject, audience: Audience): void {
  announceOnce(tx, { type: "changed", subject, audience });
}

/** The same for something that all of a room's members can read, and that adds no event to the room. */
export function announceChangeInRoom(tx: Transaction, subject: ChangedSubject, roomId: string): void {
  announceOnce(tx, { type: "pushToRoom", roomId, push: { name: "changed", payload: { subject, roomId } } });
}
