import type { Flag, Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { lockDelivery } from "../deliveries/lock.ts";
import { IS_NEW_REQUEST, mustWait, needsLook } from "./waiting.ts";

// A lane is one agent's work in one room. It runs one turn at a time, oldest first (DEL-2), interruptions apart (DEL-11).

/** The SQL condition under which a lane may start a turn. The arguments are SQL expressions. */
function isLaneFree(agent: string, roomId: string, now: string): string {
  return `NOT EXISTS (SELECT 1 FROM deliveries
                      WHERE agent = ${agent} AND state = 'processing' AND room_id = ${roomId} AND ended_at IS NULL)
    AND NOT EXISTS (SELECT 1 FROM postponements WHERE agent = ${agent} AND until > ${now})`;
}

function isDue(now: string): string {
  return `d.state = 'queued' AND d.ended_at IS NULL AND d.batch_id IS NULL AND (d.due_at IS NULL OR d.due_at <= ${now})`;
}

function firstInLane(condition: string): string {
  return `SELECT d.id, CASE WHEN ${IS_NEW_REQUEST} THEN 1 ELSE 0 END AS is_new FROM deliveries AS d
    WHERE d.agent = $1 AND d.room_id = $2 AND ${isDue("$3")} AND ${condition} ORDER BY d.interrupts DESC, d.seq LIMIT 1`;
}

// Most turns are for a new request, and need only the first of these, which is far cheaper.
const FIRST_IN_LANE = firstInLane(isLaneFree("$1", "$2", "$3"));
const FIRST_TO_LOOK_AT = firstInLane(needsLook("$4"));

function nextRoom(agent: string, after: string): string {
  return `(SELECT room_id FROM deliveries WHERE agent = ${agent} AND state = 'queued' AND ended_at IS NULL
    AND room_id > ${after} ORDER BY room_id LIMIT 1)`;
}

// It steps from room to room in the index and looks at the head of each lane, so a lane's length costs nothing.
// The inner SELECT hides the number of agents from Postgres, which would otherwise plan this again at every call.
const READY_LANES = `WITH RECURSIVE lane (agent, room_id) AS (
    SELECT value, ${nextRoom("value", "''")} FROM unnest((SELECT $1::text[])) AS value
    UNION ALL SELECT agent, ${nextRoom("lane.agent", "lane.room_id")} FROM lane WHERE room_id IS NOT NULL),
  head AS MATERIALIZED (
    SELECT agent, room_id, (SELECT d.id FROM deliveries AS d
      WHERE d.agent = lane.agent AND d.room_id = lane.room_id AND ${isDue("$2")} AND ${needsLook("$3")}
      ORDER BY d.interrupts DESC, d.seq LIMIT 1) AS first
    FROM lane WHERE room_id IS NOT NULL AND ${isLaneFree("lane.agent", "lane.room_id", "$2")})
  SELECT agent, room_id FROM head WHERE first IS NOT NULL ORDER BY first`;

interface Candidate {
  id: string;
  isNew: Flag;
}

/** The id of the delivery that the agent could start in this room now, with a worker that gathers answers for so long. */
export async function nextInLane(
  tx: Transaction,
  room: LockedRoom,
  agent: string,
  gatherMs: number,
): Promise<string | undefined> {
  const first = await tx.get<Candidate>(FIRST_IN_LANE, agent, room.id, tx.now);
  if (!first || first.isNew) return first?.id;
  const since = gatheredBy(tx.now, gatherMs);
  for (;;) {
    const next = await tx.get<Candidate>(FIRST_TO_LOOK_AT, agent, room.id, tx.now, since);
    if (!next || next.isNew || !(await mustWait(tx, await lockDelivery(tx, next.id), since))) return next?.id;
  }
}

/** The lanes in which these agents may have a turn to start, the longest waiting first. */
export function readyLanes(
  db: Reader,
  agents: string[],
  gatherMs: number,
): Promise<{ agent: string; roomId: string }[]> {
  return db.all(READY_LANES, agents, db.now, gatheredBy(db.now, gatherMs));
}

/** A worker that does not gather waits for no answer, even one that a node with a faster clock made. */
function gatheredBy(now: number, gatherMs: number): number {
  return gatherMs === 0 ? Number.MAX_SAFE_INTEGER : now - gatherMs;
}
