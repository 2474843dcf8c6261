import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Actor } from "../../../shared/entities/actor.ts";
import type { Delivery } from "../../../shared/entities/delivery.ts";
import type { Backlog } from "../../../shared/entities/stats.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { NEWEST } from "../../kernel/store/paging.ts";
import { isoTime, type Reader } from "../../kernel/store/store.ts";
import { toDeliveryResult, withAttempts } from "../../turns/deliveries/present.ts";
import { type DeliveryRow, toStored } from "../../turns/deliveries/rows.ts";
import { readActor } from "../../workspace/identity/actors.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { looksAfter } from "../../workspace/identity/rights.ts";
import { RunningTally, TallyTable } from "./tally.ts";

const AT_A_TIME = 250;

interface Work {
  delivery: Delivery;
  /** Whose request the turn served, and where that was made. */
  requester: string | null;
  requestRoomId: string;
}

/**
 * Computes the figures from the deliveries, a page at a time, so that turns need not update counters. ACC-2: the rooms
 * that the caller is not in are merged into one row, and so are the requesters in those rooms.
 */
export async function getAgentStats(
  { node, caller, origin }: Call,
  { handle, days }: Parsed<"agent.stats">,
): Promise<Output<"agent.stats">> {
  const since = node.store.now() - days * DAY_MS;
  const { backlog, roomIds, visible } = await node.store.read(async (db) => {
    assertMaySee(caller, await readActor(db, handle));
    const mine = await db.all<{ roomId: string }>("SELECT room_id FROM members WHERE handle = $1", caller.handle);
    const visible = new Set(mine.map(({ roomId }) => roomId));
    return { backlog: await readBacklog(db, handle), roomIds: await roomsWorkedIn(db, handle, since), visible };
  });

  const [total, byRoom, byRequester] = [new RunningTally(), new TallyTable(), new TallyTable()];
  for (const roomId of roomIds) {
    for (let before: number | undefined = NEWEST; before !== undefined; await yieldToEventLoop()) {
      origin.signal.throwIfAborted();
      const seq: number = before;
      const page = await node.store.read((db) => readWork(db, { agent: handle, roomId, seq, since }));
      for (const { delivery, requester, requestRoomId } of page) {
        // A batch is one turn, whose attempts its first delivery has.
        if (delivery.batchId) continue;
        total.add(delivery);
        byRoom.add(visible.has(roomId) ? roomId : null, delivery);
        byRequester.add(visible.has(roomId) && visible.has(requestRoomId) ? requester : null, delivery);
      }
      before = page[AT_A_TIME - 1]?.delivery.seq;
    }
  }
  return {
    since: isoTime(since),
    backlog,
    total: total.result(),
    byRoom: byRoom.rows().map(([roomId, tally]) => ({ roomId, ...tally })),
    byRequester: byRequester.rows().map(([requester, tally]) => ({ handle: requester, ...tally })),
  };
}

function assertMaySee(caller: Caller, agent: Actor): void {
  if (agent.kind !== "agent") throw refuseField("invalid", "handle", `@${agent.handle} is not an agent.`);
  if (caller.handle === agent.handle || looksAfter(caller, agent)) return;
  throw new RoomcallError("forbidden", `Only a person of the team ${agent.teams[0]} or an admin can see this.`);
}

async function readBacklog(db: Reader, agent: string): Promise<Backlog> {
  const rows = await db.all<{ state: string; open: number; oldestAt: number }>(
    `SELECT state, COUNT(*) AS open, MIN(created_at) AS oldest_at FROM deliveries
     WHERE agent = $1 AND ended_at IS NULL GROUP BY state`,
    agent,
  );
  const count = (state: string): number => rows.find((row) => row.state === state)?.open ?? 0;
  const oldestAt = rows.length === 0 ? null : isoTime(Math.min(...rows.map((row) => row.oldestAt)));
  return { queued: count("queued"), held: count("held"), processing: count("processing"), oldestAt };
}

async function roomsWorkedIn(db: Reader, agent: string, since: number): Promise<string[]> {
  const rooms = await db.all<{ roomId: string }>(
    `SELECT room_id FROM lanes WHERE agent = $1 AND finished_at >= $2
     UNION SELECT room_id FROM deliveries WHERE agent = $1 AND ended_at IS NULL`,
    agent,
    since,
  );
  return rooms.map(({ roomId }) => roomId);
}

/**
 * Reads a page of the agent's deliveries before a seq. `since` is applied afterwards, because no index has the time,
 * and SQL would scan the rest of the room for more matches.
 */
async function readWork(
  db: Reader,
  { agent, roomId, seq, since }: { agent: string; roomId: string; seq: number; since: number },
): Promise<Work[]> {
  const found = await db.all<DeliveryRow & Omit<Work, "delivery">>(
    `SELECT turn.*, COALESCE(served.sender, turn.sender) AS requester,
       COALESCE(served.room_id, turn.room_id) AS request_room_id
     FROM deliveries AS turn LEFT JOIN deliveries AS served ON served.id = turn.parent_id AND turn.kind = 'answer'
     WHERE turn.room_id = $1 AND turn.seq < $2 AND turn.agent = $3 ORDER BY turn.seq DESC LIMIT ${AT_A_TIME}`,
    roomId,
    seq,
    agent,
  );
  const rows = found.filter(({ createdAt }) => createdAt >= since);
  const deliveries = await withAttempts(db, rows.map(toStored));
  const work: Work[] = [];
  for (const [index, row] of rows.entries()) {
    const delivery = deliveries[index] as Delivery;
    for (let page = delivery; page.hasEarlierAttempts; ) {
      page = (await toDeliveryResult(db, toStored(row), page.attempts[0]?.number)).delivery;
      // The figures need no error's text, of which there may be any amount.
      delivery.attempts.unshift(...page.attempts.map((attempt) => ({ ...attempt, error: null })));
    }
    work.push({ delivery, requester: row.requester, requestRoomId: row.requestRoomId });
  }
  return work;
}
