import type { RequestOutcome } from "../../../shared/entities/delivery.ts";
import type { Turn } from "../../../shared/entities/turn.ts";
import { readMessage } from "../../content/messages/rows.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { StoredDelivery } from "../../turns/deliveries/delivery.ts";
import { findDelivery } from "../../turns/deliveries/rows.ts";
import { closeOffer } from "./clarity.ts";
import { readTransfer, type StoredTransfer, saveTransfer } from "./rows.ts";
import { markSucceeded } from "./succeed.ts";

/**
 * Rewrites the receiver's turn to look like the original request's, so that an agent needs no special code for
 * transfers.
 */
export async function receiveTransfer(tx: Transaction, delivery: StoredDelivery, turn: Turn): Promise<Turn> {
  const transfer = await readTransfer(tx, delivery.transferId as string);
  const { id, sender, mode, noteId, inputId, handoffId } = transfer;
  const awaitsAcceptance = transfer.state === "offered";
  if (!awaitsAcceptance && transfer.takenAt === null) saveTransfer(tx, transfer, { takenAt: tx.now, dueAt: null });

  const read = (messageId: string): Promise<Turn["message"]> | Turn["message"] =>
    messageId === turn.message.id ? turn.message : readMessage(tx, messageId);
  const note = noteId === null ? null : await read(noteId);
  const given = { id, from: sender, mode, note: note?.text ?? null, awaitsAcceptance };
  // The note is also added as the last message of the context, for agents that ignore `incomingTransfer`.
  const said = note ? [note] : [];
  const { request, ...rest } = { ...turn, ...(handoffId !== null && { handoffId }) };
  if (inputId !== null) {
    const { trace: _trace, ...context } = turn.context;
    const { repliedTo: _repliedTo, quoted: _quoted, later: _later, queued: _queued, ...bare } = rest;
    return { ...bare, message: await read(inputId), context: { ...context, messages: said }, incomingTransfer: given };
  }
  const message = request ?? (await readPassedMessage(tx, transfer)) ?? turn.message;
  const messages = [...turn.context.messages, ...said].filter((missed) => missed.id !== message.id);
  return { ...rest, message, context: { ...turn.context, messages }, incomingTransfer: given };
}

async function readPassedMessage(tx: Transaction, transfer: StoredTransfer): Promise<Turn["message"] | undefined> {
  const from = await findDelivery(tx, transfer.fromDeliveryId);
  return from?.roomId === transfer.roomId ? readMessage(tx, from.messageId) : undefined;
}

export async function awaitsAcceptance(tx: Transaction, delivery: StoredDelivery): Promise<boolean> {
  return (await readTransfer(tx, delivery.transferId as string)).state === "offered";
}

/** The receiver's delivery of an offer that rolled back must never run, or the work would have two owners. */
export async function findRolledBackTransfer(
  db: Reader,
  { transferId }: StoredDelivery,
): Promise<StoredTransfer | undefined> {
  const transfer = transferId === null ? undefined : await readTransfer(db, transferId);
  return transfer?.mode === "clarity" && transfer.state !== "offered" && transfer.takenAt === null
    ? transfer
    : undefined;
}

/** Records the transfer's outcome when the receiver's delivery ends. */
export async function settleTransfer(
  tx: Transaction,
  delivery: StoredDelivery,
  outcome: RequestOutcome,
): Promise<void> {
  const transfer = await readTransfer(tx, delivery.transferId as string);
  if (transfer.state === "offered") {
    const failure = outcome === "failed" ? "receiver_failed" : null;
    return closeOffer(tx, transfer, failure, `The receiver's turn ended as ${outcome}.`);
  }
  if (outcome === "processed") return markSucceeded(tx, transfer);
  if (transfer.state === "passed") {
    const failed = { state: "failed", failure: "receiver_failed", settledAt: tx.now } as const;
    saveTransfer(tx, transfer, { ...(outcome === "failed" ? failed : { state: "withdrawn" }), dueAt: null });
  }
}
