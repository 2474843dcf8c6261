import type { IncomingFormat, OutgoingFormat, Webhook } from "../../../shared/entities/webhook.ts";
import { announceChangeInRoom } from "../../kernel/changes.ts";
import { type Flag, isoTime, type Reader, type Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";

export interface WebhookRow {
  id: string;
  roomId: string;
  owner: string;
  direction: Webhook["direction"];
  name: string;
  format: IncomingFormat | OutgoingFormat;
  /** A list, as JSON. So is `recipients`. */
  events: string;
  offReason: string | null;
  revoked: Flag;
  secret: string | null;
  createdAt: number;
  tokenHash: string | null;
  recipients: string;
  instruction: string | null;
  url: string | null;
  oldSecret: string | null;
  rotatedAt: number | null;
  /** The receiver has every event up to this one. */
  sentSeq: number;
  /** The call that has not been acknowledged, and its last event. A retry sends the same events under the same id. */
  callId: string | null;
  callSeq: number | null;
  failures: number;
  failingSince: number | null;
  dueAt: number | null;
  /** The session or token that last set it up, if a password bought that (ACC-9). */
  passwordCredentialId: string | null;
}

export function findWebhook(db: Reader, id: string): Promise<WebhookRow | undefined> {
  return db.get("SELECT * FROM webhooks WHERE id = $1", id);
}

/** A transaction that needs the room's lock too takes that first. */
export function lockWebhook(tx: Writer, id: string): Promise<WebhookRow | undefined> {
  return tx.get("SELECT * FROM webhooks WHERE id = $1 FOR UPDATE", id);
}

export function saveWebhook(tx: Transaction, row: WebhookRow): void {
  saveProgress(tx, row);
  announceChangeInRoom(tx, "automations", row.roomId);
}

/** For how far the sending has come, which no list shows. It changes with each call, so nobody is told. */
export function saveProgress(tx: Writer, row: WebhookRow): void {
  tx.run(
    `INSERT INTO webhooks (id, room_id, direction, format, created_at, owner, name, events, off_reason, revoked, secret,
       token_hash, recipients, instruction, url, old_secret, rotated_at, sent_seq, call_id, call_seq, failures,
       failing_since, due_at, password_credential_id)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23,
       $24)
     ON CONFLICT (id) DO UPDATE SET owner = $6, name = $7, events = $8, off_reason = $9, revoked = $10, secret = $11,
       token_hash = $12, recipients = $13, instruction = $14, url = $15, old_secret = $16, rotated_at = $17,
       sent_seq = $18, call_id = $19, call_seq = $20, failures = $21, failing_since = $22, due_at = $23,
       password_credential_id = $24`,
    ...[row.id, row.roomId, row.direction, row.format, row.createdAt, row.owner, row.name, row.events, row.offReason],
    ...[row.revoked, row.secret, row.tokenHash, row.recipients, row.instruction, row.url, row.oldSecret, row.rotatedAt],
    ...[row.sentSeq, row.callId, row.callSeq, row.failures, row.failingSince, row.dueAt, row.passwordCredentialId],
  );
}

export function turnedOff(row: WebhookRow, offReason: string): WebhookRow {
  return { ...row, offReason, dueAt: null };
}

export function turnedOn(row: WebhookRow, now: number): WebhookRow {
  return { ...row, offReason: null, failures: 0, failingSince: null, dueAt: row.direction === "outgoing" ? now : null };
}

/** Whether an event is among the webhook's, by its whole name or by the part before a dot. */
export function eventFilterOf(row: WebhookRow): (event: string | undefined) => boolean {
  const wanted = (JSON.parse(row.events) as string[]).map((name) => `${name.toLowerCase().replace(/\.?\*$/, "")}.`);
  const takesAll = wanted.length === 0 || wanted.includes(".");
  return (event) => takesAll || wanted.some((name) => `${event?.toLowerCase()}.`.startsWith(name));
}

export function toWebhook(row: WebhookRow): Webhook {
  const { id, roomId, name, owner, offReason } = row;
  const common = {
    ...{ id, roomId, name, owner, offReason },
    events: JSON.parse(row.events) as string[],
    enabled: offReason === null,
    revoked: row.revoked === 1,
    createdAt: isoTime(row.createdAt),
  };
  if (row.direction === "incoming") {
    const { instruction, recipients, secret } = row;
    const format = row.format as IncomingFormat;
    return {
      direction: "incoming",
      ...common,
      format,
      to: JSON.parse(recipients),
      instruction,
      signed: secret !== null,
    };
  }
  return {
    direction: "outgoing",
    ...common,
    format: row.format as OutgoingFormat,
    origin: new URL(row.url as string).origin,
    failingSince: isoTime(row.failingSince),
    retryAt: row.failingSince === null ? null : isoTime(row.dueAt),
  };
}
