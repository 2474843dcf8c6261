import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { isAgentIn } from "../../content/messages/addressing.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { causeOfPost } from "../../turns/chains/cause.ts";
import { findDelivery } from "../../turns/deliveries/rows.ts";
import { stopAgent } from "../../turns/steering/stop.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { assertCanWrite, assertOwner, lockRoomAs, lockRoomToWrite, notFound } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { recipientsOf } from "./recipients.ts";
import { dropSchedule, dropSchedulesOf, findSchedule, type ScheduleRow, saveSchedule, toSchedule } from "./rows.ts";
import { readTiming, type Timing } from "./timing.ts";

/** For each member of a room. */
const MOST = { person: 2000, agent: 50 };

export async function createSchedule(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"schedule.create">,
  passwordCredentialId: string | null,
): Promise<Output<"schedule.create">> {
  const room = await lockRoomToWrite(tx, caller, input.roomId);
  if (input.cron !== undefined) assertPerson(caller, "set a schedule that repeats");
  const { handle, kind } = caller;
  const { text, during } = input;
  const id = newId("sch");
  const timing = readTiming(input, tx.now);
  // OUT-1: a reminder stays in its chain, even if each of its agent's posts begins one.
  const cause =
    kind === "agent" && (await causeOfPost(tx, { ...caller, startsChains: false }, room.id, { id, during }));
  const causeId = cause ? cause.causeId : null;
  // A turn that is tried again sets its reminder again.
  const sql = "DELETE FROM schedules WHERE room_id = $1 AND cause_id = $2 AND text = $3 AND created_at < $4";
  if (causeId !== null) tx.run(sql, room.id, causeId, text, await attemptStart(tx, causeId));
  const atLimit = "SELECT 1 FROM schedules WHERE room_id = $1 AND owner = $2 LIMIT 1 OFFSET $3";
  if (await tx.get(atLimit, room.id, handle, MOST[kind] - 1)) {
    throw new RoomcallError("too_large", `You have ${MOST[kind]} schedules in this room. Delete one first.`);
  }
  const unfired = {
    paused: 0,
    lastAt: null,
    skipped: null,
    deliveryIds: "[]",
    createdAt: tx.now,
    passwordCredentialId,
  } as const;
  return save(tx, room, caller, { id, roomId: room.id, owner: handle, text, causeId, ...timing, ...unfired });
}

async function attemptStart(tx: Transaction, deliveryId: string): Promise<number> {
  const startedAt = (await findDelivery(tx, deliveryId))?.status.lastAttempt?.startedAt;
  return startedAt ? Date.parse(startedAt) : 0;
}

function save(tx: Transaction, room: LockedRoom, owner: Caller, row: ScheduleRow): Output<"schedule.create"> {
  const { missed } = recipientsOf(room, owner, row.text);
  saveSchedule(tx, row);
  return { schedule: toSchedule(row), unresolved: missed };
}

/** For its own owner or one of the room's. Any person who can write there may end an agent's reminder. */
async function lockToChange(tx: Transaction, caller: Caller, id: string): Promise<[LockedRoom, ScheduleRow]> {
  const found = await findSchedule(tx, id);
  const room = found && (await lockRoomAs(tx, caller, found.roomId, "schedule"));
  const row = room && (await findSchedule(tx, id));
  if (!room || !row) throw notFound("schedule");
  if (row.owner === caller.handle) return [room, row];
  assertPerson(caller, "change another's schedule");
  if (isAgentIn(room, row.owner)) assertCanWrite(room, caller.handle);
  else assertOwner(room, caller.handle, "change another's schedule");
  return [room, row];
}

export async function updateSchedule(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"schedule.update">,
  passwordCredentialId: string | null,
): Promise<Output<"schedule.update">> {
  const { scheduleId, key: _key, paused, ...changes } = input;
  const [room, before] = await lockToChange(tx, caller, scheduleId);
  if (paused && Object.keys(changes).length === 0) {
    const row = { ...before, paused: 1 } as const;
    saveSchedule(tx, row);
    return { schedule: toSchedule(row), unresolved: [] };
  }
  assertCanWrite(room, caller.handle);
  assertPerson(caller, "change a schedule. Delete your reminder and set another");
  // It acts with its owner's reach, which nobody else may direct.
  if (before.owner !== caller.handle) {
    throw new RoomcallError("forbidden", `Only @${before.owner} can change or resume it. You can pause or delete it.`);
  }
  const { text = before.text, timeZone = before.timeZone, ...when } = changes;
  const isResumed = paused === false && before.paused === 1;
  let timing: Timing = before;
  if (Object.keys(when).length > 0) timing = readTiming({ ...when, timeZone }, tx.now);
  else if (before.cron && (isResumed || changes.timeZone)) timing = readTiming({ cron: before.cron, timeZone }, tx.now);
  else if (changes.timeZone) throw refuseField("invalid", "timeZone", "needs the time (`at`) with it.");
  const setUp = { passwordCredentialId: passwordCredentialId ?? before.passwordCredentialId };
  return save(tx, room, caller, { ...before, ...timing, ...setUp, text, paused: (paused ?? before.paused) ? 1 : 0 });
}

export async function deleteSchedule(
  tx: Transaction,
  caller: Caller,
  { scheduleId }: Parsed<"schedule.delete">,
): Promise<Output<"schedule.delete">> {
  const [room] = await lockToChange(tx, caller, scheduleId);
  dropSchedule(tx, room.id, scheduleId);
  tx.markErasure();
  return {};
}

/** DEL-11: a reminder would wake a stopped agent for the very work that was ended. */
export async function stopAgentAndReminders(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"agent.stop">,
): Promise<Output<"agent.stop">> {
  const stopped = await stopAgent(tx, caller, input);
  dropSchedulesOf(tx, input.roomId, input.handle);
  return stopped;
}
