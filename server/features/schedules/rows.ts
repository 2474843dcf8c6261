import type { Schedule } from "../../../shared/entities/schedule.ts";
import { announceChangeInRoom } from "../../kernel/changes.ts";
import { type Flag, isoTime, type Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Timing } from "./timing.ts";

/** Its room's lock guards it. */
export interface ScheduleRow extends Timing {
  id: string;
  roomId: string;
  owner: string;
  text: string;
  paused: Flag;
  lastAt: number | null;
  skipped: string | null;
  /** The deliveries of its firings that may not have begun, as JSON. */
  deliveryIds: string;
  /** For a reminder: the turn that set it. */
  causeId: string | null;
  createdAt: number;
  /** The session or token that last set it up, if a password bought that (ACC-9). */
  passwordCredentialId: string | null;
}

export function findSchedule(db: Reader, id: string): Promise<ScheduleRow | undefined> {
  return db.get("SELECT * FROM schedules WHERE id = $1", id);
}

export function saveSchedule(tx: Transaction, row: ScheduleRow): void {
  announceChangeInRoom(tx, "automations", row.roomId);
  tx.run(
    `INSERT INTO schedules (id, room_id, owner, cause_id, created_at, text, cron, time_zone, next_at, paused, last_at,
       skipped, delivery_ids, password_credential_id)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
     ON CONFLICT (id) DO UPDATE SET text = $6, cron = $7, time_zone = $8, next_at = $9, paused = $10, last_at = $11,
       skipped = $12, delivery_ids = $13, password_credential_id = $14`,
    ...[row.id, row.roomId, row.owner, row.causeId, row.createdAt, row.text, row.cron, row.timeZone, row.nextAt],
    ...[row.paused, row.lastAt, row.skipped, row.deliveryIds, row.passwordCredentialId],
  );
}

export function dropSchedule(tx: Transaction, roomId: string, id: string): void {
  announceChangeInRoom(tx, "automations", roomId);
  tx.run("DELETE FROM schedules WHERE id = $1", id);
}

/** For when someone no longer takes part in a room (ACC-9), and for an agent that is stopped there (DEL-11). */
export function dropSchedulesOf(tx: Transaction, roomId: string, owner: string): void {
  announceChangeInRoom(tx, "automations", roomId);
  tx.run("DELETE FROM schedules WHERE room_id = $1 AND owner = $2", roomId, owner);
}

export function toSchedule(row: ScheduleRow): Schedule {
  const { id, roomId, owner, text, cron, timeZone, skipped } = row;
  const times = { nextAt: isoTime(row.nextAt), lastAt: isoTime(row.lastAt), createdAt: isoTime(row.createdAt) };
  return { id, roomId, owner, text, cron, timeZone, skipped, paused: row.paused === 1, ...times };
}
