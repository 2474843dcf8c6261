import { setTimeout as sleep } from "node:timers/promises";
import type { Actor } from "../../../shared/entities/actor.ts";
import { ChainHold, type Delivery } from "../../../shared/entities/delivery.ts";
import type { Message } from "../../../shared/entities/message.ts";
import { hasCode, RoomcallError, refuseField } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { isAgentIn } from "../../content/messages/addressing.ts";
import { messageForReplay } from "../../content/messages/replay.ts";
import { readMessage } from "../../content/messages/rows.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { lockWorkspace } from "../../kernel/store/locks.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call } from "../../workspace/identity/call.ts";
import { canWrite, lockRoomToWrite } from "../../workspace/rooms/access.ts";
import { causedBy } from "../chains/cause.ts";
import { lockOwnDelivery } from "../deliveries/access.ts";
import { assertRunning } from "../deliveries/attempts.ts";
import type { StoredDelivery } from "../deliveries/delivery.ts";
import { saveWithoutEvent } from "../deliveries/save.ts";
import { post } from "../posting/post.ts";

type Result = Omit<Output<"delivery.ask">, "message">;

interface Ask {
  /** Zero once the wait is over, however it ended. */
  until: number;
  answerId: string | null;
  outcome: Result["outcome"] | null;
}

/** DEL-7. The wait is in the store, so repeating the call with its key, on any node, takes it up again. */
export async function ask(
  { node, caller, origin, write }: Call,
  input: Parsed<"delivery.ask">,
): Promise<Output<"delivery.ask">> {
  const { message, requestId } = await write((tx) => postAsk(tx, caller, input));
  const look = (): Promise<Result | undefined> => lookForAnswer(node, caller, requestId);
  try {
    return { message, ...(await node.waiters.until(requestId, origin.signal, look, input.timeoutMs)) };
  } catch (error) {
    // With no key the wait cannot be resumed, and leaving it open would keep the answer from coming as a turn.
    if (input.key === undefined) node.inBackground("closing an ask whose caller left", closeAbandoned(node, requestId));
    throw error;
  }
}

async function postAsk(
  tx: Transaction,
  agent: Actor,
  input: Parsed<"delivery.ask">,
): Promise<{ message: Message; requestId: string }> {
  // Two asks in different rooms can together form a deadlock, so one lock for the whole workspace orders them.
  lockWorkspace(tx, "asks");
  const { delivery: turn } = await lockOwnDelivery(tx, agent, input.deliveryId);
  const running = assertRunning(turn, input.attempt);
  const room = await lockRoomToWrite(tx, agent, input.roomId ?? turn.roomId);
  if (!isAgentIn(room, input.to) || !canWrite(room, input.to)) {
    const handles = [...room.members.keys()].filter((handle) => isAgentIn(room, handle) && canWrite(room, handle));
    throw refuseField("invalid", "to", `@${input.to} is not an agent that can be woken in the room.`, { handles });
  }
  if (input.to === agent.handle || (await waitsFor(tx, { agent: input.to, roomId: room.id }, turn))) {
    const advice = "Answer with what you have, or end the turn with a mention instead.";
    throw new RoomcallError("would_deadlock", `@${input.to} cannot answer until this turn has ended. ${advice}`);
  }

  const { message, deliveries } = await post(tx, room, agent, { text: input.text, to: [input.to] }, causedBy(turn));
  const request = deliveries.find((delivery) => delivery.agent === input.to) as Delivery;
  const sql = "INSERT INTO asks (request_id, turn_id, until, outcome, run_id) VALUES ($1, $2, $3, $4, $5)";
  // LOOP-2: a person may take days to resume the chain, so the turn does not wait for that.
  if (ChainHold.safeParse(request.heldFor).success) {
    tx.run(sql, request.id, turn.id, 0, "held", null);
    return { message, requestId: request.id };
  }
  // With no key, the wait cannot outlive this run of the server.
  const runId = input.key === undefined ? tx.node.store.runId : null;
  tx.run(sql, request.id, turn.id, tx.now + input.timeoutMs, null, runId);
  turn.status = { ...running, asking: true };
  saveWithoutEvent(tx, turn);
  return { message, requestId: request.id };
}

/** Whether a lane's running turn waits, through any number of asks, for the lane that `turn` occupies. */
export async function waitsFor(
  db: Reader,
  start: { agent: string; roomId: string },
  turn: StoredDelivery,
): Promise<boolean> {
  const lanes = new Map([[`${start.agent} ${start.roomId}`, start]]);
  for (const lane of lanes.values()) {
    if (lane.agent === turn.agent && lane.roomId === turn.roomId) return true;
    const asked = await db.all<typeof start>(
      `SELECT COALESCE(waits.awaited, request.agent) AS agent, request.room_id FROM deliveries AS waiting
       JOIN asks ON asks.turn_id = waiting.id JOIN deliveries AS request ON request.id = asks.request_id
       LEFT JOIN waits ON waits.id = request.id
       WHERE waiting.agent = $1 AND waiting.state = 'processing' AND waiting.room_id = $2 AND waiting.ended_at IS NULL
         AND asks.until > $3`,
      lane.agent,
      lane.roomId,
      db.now,
    );
    for (const next of asked) lanes.set(`${next.agent} ${next.roomId}`, next);
  }
  return false;
}

async function lookForAnswer(node: ServerNode, asker: Actor, requestId: string): Promise<Result | undefined> {
  let found = (await node.store.read((db) =>
    db.get<Ask>("SELECT * FROM asks WHERE request_id = $1", requestId),
  )) as Ask;
  if (found.until > node.store.now()) return undefined;
  if (found.until !== 0) found = await closeAsk(node, requestId);
  const { answerId, outcome } = found;
  const answer =
    answerId === null
      ? null
      : await node.store.read(async (db) => messageForReplay(db, asker.handle, await readMessage(db, answerId)));
  return { answer, outcome: outcome ?? "timed_out" };
}

/** Closing the wait is a write, so that an answer either came before it or becomes a delivery. */
async function closeAsk(node: ServerNode, requestId: string): Promise<Ask> {
  const sql = "UPDATE asks SET until = 0 WHERE request_id = $1 RETURNING *";
  return (await node.write((tx) => tx.get<Ask>(sql, requestId))) as Ask;
}

/** The store's being away may be what ended the call, so this waits for it. */
async function closeAbandoned(node: ServerNode, requestId: string): Promise<void> {
  try {
    await closeAsk(node, requestId);
  } catch (error) {
    if (node.stopping || !hasCode(error, "unavailable")) throw error;
    await sleep(SECOND_MS, undefined, { ref: false });
    node.inBackground("closing an ask whose caller left", closeAbandoned(node, requestId));
  }
}
