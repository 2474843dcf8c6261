import type { Actor } from "../../../shared/entities/actor.ts";
import { hasCode } from "../../../shared/errors.ts";
import { listHandles } from "../../../shared/handles.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { postFromSource } from "../../turns/posting/from-source.ts";
import { canWrite } from "../../workspace/rooms/access.ts";
import { type LockedRoom, tryLockRoom } from "../../workspace/rooms/lock.ts";
import { storeAs } from "../../workspace/storage/use.ts";
import { recipientsOf } from "./recipients.ts";
import { remind } from "./reminder.ts";
import { dropSchedule, findSchedule, type ScheduleRow, saveSchedule } from "./rows.ts";
import { nextFiring } from "./timing.ts";

type Due = Pick<ScheduleRow, "id" | "roomId" | "nextAt">;

const DUE = `SELECT id, room_id, next_at FROM schedules WHERE paused = 0 AND next_at <= $1 AND (next_at, id) > ($2, $3)
  ORDER BY next_at, id LIMIT 100`;

/** Fires what is due, oldest first. One that fails holds up no other. */
export async function fireSchedules(node: ServerNode): Promise<void> {
  const faults: unknown[] = [];
  for (let last: Due | undefined; ; ) {
    const page = await node.store.read((db) => db.all<Due>(DUE, db.now, last?.nextAt ?? 0, last?.id ?? ""));
    for (const due of page) {
      if (node.stopping) return;
      await node.write((tx) => fire(tx, due)).catch((error: unknown) => faults.push(error));
    }
    if (page.length === 0) break;
    last = page.at(-1);
  }
  if (faults.length > 0) throw faults[0];
}

/** OUT-1: the post and the schedule's next time are one change under the room's lock, so a firing happens once. */
async function fire(tx: Transaction, { id, roomId }: Due): Promise<void> {
  const room = await tryLockRoom(tx, roomId);
  const row = await findSchedule(tx, id);
  if (!room || !row || row.paused || row.nextAt > tx.now) return;
  const owner = room.members.get(row.owner)?.actor;
  const fired =
    owner && canWrite(room, row.owner) ? await post(tx, room, owner, row) : { skipped: "The room was archived." };
  // Counting from now, and not from when it was due, makes one firing of all that were missed.
  const nextAt = row.cron === null ? undefined : nextFiring(row.cron, row.timeZone, tx.now);
  if (nextAt !== undefined) saveSchedule(tx, { ...row, ...fired, nextAt });
  else if (fired.skipped) saveSchedule(tx, { ...row, ...fired, paused: 1 });
  else dropSchedule(tx, room.id, id);
}

async function post(tx: Transaction, room: LockedRoom, owner: Actor, row: ScheduleRow): Promise<Partial<ScheduleRow>> {
  let named: ReturnType<typeof recipientsOf>;
  try {
    storeAs(tx, row.owner, Buffer.byteLength(row.text));
    named = recipientsOf(room, owner, row.text);
  } catch (error) {
    // Its owner's allowance is spent, or the room has grown past what @all can address.
    if (!hasCode(error, "too_large")) throw error;
    return { skipped: error.message };
  }
  if (owner.kind === "agent") return remind(tx, room, row).then(() => ({}));
  // An agent that has yet to finish one firing is given no other, so nothing piles up while it is away.
  const open = await tx.all<{ id: string; agent: string }>(
    "SELECT id, agent FROM deliveries WHERE id = ANY($1) AND ended_at IS NULL",
    row.cron === null ? [] : (JSON.parse(row.deliveryIds) as string[]),
  );
  const to = named.to.filter((handle) => !open.some(({ agent }) => agent === handle));
  if (to.length === 0 && named.to.length > 0) {
    return { skipped: `${listHandles(named.to)} had not finished with the one before.` };
  }
  const source = { type: "schedule", id: row.id, name: "Schedule", owner: row.owner } as const;
  const { deliveries } = await postFromSource(tx, room, { source, text: row.text, ...named, to, sender: owner });
  const deliveryIds = JSON.stringify([...open, ...deliveries].map((delivery) => delivery.id));
  return { lastAt: tx.now, skipped: null, deliveryIds };
}
