import { addNotice } from "../../content/messages/add.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { lockRoom, lockRooms } from "../../workspace/rooms/lock.ts";
import { endChannelsOfPassword } from "../notifications/end.ts";
import { type ScheduleRow, saveSchedule } from "../schedules/rows.ts";
import { plain } from "../webhooks/formats/markdown.ts";
import { saveWebhook, turnedOff, type WebhookRow } from "../webhooks/rows.ts";

const SET_UP_BY_PASSWORD = "owner = $1 AND password_credential_id <> $2";
const OFF_REASON = "Its owner's sign-in was changed or reset. They can turn it on again if it is theirs.";

/**
 * ACC-9: whoever knew the old password could have set up a webhook or a schedule, which would go on reading a room or
 * directing its agents in the person's name. They are turned off and not deleted, since most are the person's own.
 */
export async function endWhatPasswordSetUp(tx: Transaction, handle: string, keptId: string | undefined): Promise<void> {
  await endChannelsOfPassword(tx, handle, keptId);
  const sql = `SELECT room_id FROM webhooks WHERE ${SET_UP_BY_PASSWORD}
    UNION SELECT room_id FROM schedules WHERE ${SET_UP_BY_PASSWORD} ORDER BY 1`;
  const roomIds = (await tx.all<{ roomId: string }>(sql, handle, keptId ?? "")).map(({ roomId }) => roomId);
  await lockRooms(tx, roomIds);
  for (const roomId of roomIds) await turnOffInRoom(tx, roomId, handle, keptId ?? "");
}

async function turnOffInRoom(tx: Transaction, roomId: string, handle: string, keptId: string): Promise<void> {
  const where = `WHERE ${SET_UP_BY_PASSWORD} AND room_id = $3`;
  const values = [handle, keptId, roomId];
  const webhooks = await tx.all<WebhookRow>(
    `SELECT * FROM webhooks ${where} AND off_reason IS NULL ORDER BY id FOR UPDATE`,
    ...values,
  );
  const schedules = await tx.all<ScheduleRow>(`SELECT * FROM schedules ${where} AND paused = 0`, ...values);
  for (const row of webhooks) saveWebhook(tx, turnedOff(row, OFF_REASON));
  for (const row of schedules) saveSchedule(tx, { ...row, paused: 1 });

  const stopped = webhooks.map(({ name }) => `the webhook “${plain(name)}”`);
  if (schedules.length > 0) stopped.push(schedules.length === 1 ? "a schedule" : `${schedules.length} schedules`);
  const room = await lockRoom(tx, roomId);
  if (stopped.length === 0 || room.isDeleted) return;
  const text = `The sign-in of @${handle} was changed or reset, which has turned off ${stopped.join(", ")}.`;
  addNotice(tx, room, `${text} They can turn on again what is theirs, under Automations.`, { to: [handle] });
}
