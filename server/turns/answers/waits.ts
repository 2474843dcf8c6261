import type { Message } from "../../../shared/entities/message.ts";
import type { Wait as ShownWait } from "../../../shared/entities/question.ts";
import type { Output } from "../../../shared/operations/index.ts";
import { type Words, waitAnsweredBy } from "../../../shared/questions.ts";
import { isStillRunning } from "../../kernel/store/locks.ts";
import type { Reader, Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { appendEvent } from "../../workspace/events/append.ts";
import { type LockedRoom, lockedRooms, lockRoom } from "../../workspace/rooms/lock.ts";
import type { Roster } from "../../workspace/rooms/roster.ts";
import type { Cause } from "../chains/cause.ts";
import type { PlannedDelivery } from "../deliveries/create.ts";
import { wakeWaiting } from "../dispatch/waiting.ts";

/**
 * An agent awaits someone it asked (DEL-6): another agent, until the turn for its answer has ended, or a
 * person, until their next message to it. The wait for an agent has the id of the request.
 */
export interface Wait extends Cause {
  id: string;
  asker: string;
  awaited: string;
  roomId: string;
  messageId: string;
}

/** A message that is being edited is already stored, and cannot answer what was asked after it was written. */
const WAITS_FOR_PERSON = `SELECT * FROM waits WHERE room_id = $1 AND awaited = $2 AND NOT EXISTS (
    SELECT 1 FROM messages AS said, messages AS asked
    WHERE said.id = $3 AND asked.id = waits.message_id AND said.seq < asked.seq)
  ORDER BY id`;

/** A wait for a person has an id of its own kind, since no delivery stands for it. */
export function isForPerson({ id }: Pick<Wait, "id">): boolean {
  return id.startsWith("wait_");
}

function toShown({ id, asker, awaited, messageId }: Pick<Wait, "id" | "asker" | "awaited" | "messageId">): ShownWait {
  return { id, agent: asker, person: awaited, messageId };
}

export async function readWaitsForPeople(db: Reader, room: Roster): Promise<ShownWait[]> {
  const waits = await db.all<Wait>("SELECT * FROM waits WHERE room_id = $1 ORDER BY id", room.id);
  return waits.filter(isForPerson).map(toShown);
}

/** The waits for the people that a message asked. */
export async function readQuestionWaits(db: Reader, { roomId, id }: Message): Promise<Wait[]> {
  const waits = await db.all<Wait>("SELECT * FROM waits WHERE room_id = $1 AND message_id = $2", roomId, id);
  return waits.filter(isForPerson);
}

/** Why a message asked, if any of those that it asked is still awaited. */
export function findCauseAwaiting(db: Reader, { roomId, id }: Message): Promise<Cause | undefined> {
  const sql = `SELECT chain_id, cause_id, parent_id, depth FROM waits WHERE room_id = $1 AND message_id = $2
    ORDER BY id LIMIT 1`;
  return db.get<Cause>(sql, roomId, id);
}

/** The room of the message must be locked. */
export function addWait(tx: Transaction, wait: Cause & { id: string; awaited: string; message: Message }): void {
  tx.run(
    `INSERT INTO waits (id, asker, awaited, room_id, message_id, chain_id, cause_id, parent_id, depth)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    wait.id,
    wait.message.author,
    wait.awaited,
    wait.message.roomId,
    wait.message.id,
    wait.chainId,
    wait.causeId,
    wait.parentId,
    wait.depth,
  );
  if (!isForPerson(wait)) return;
  const { id: messageId, author, roomId } = wait.message;
  const shown = toShown({ ...wait, asker: author as string, messageId });
  appendEvent(lockedRooms(tx).get(roomId) as LockedRoom, { type: "wait.started", wait: shown });
}

/** Has the asker await someone else for the same request, as after a transfer. */
export function redirectWait(tx: Writer, id: string, awaited: string): void {
  tx.run("UPDATE waits SET awaited = $2 WHERE id = $1", id, awaited);
}

/** For the wait for an agent, by the id of its request. */
export function endWait(tx: Writer, id: string): void {
  tx.run("DELETE FROM waits WHERE id = $1", id);
}

/** Ends a wait of either kind. The room is told when it was for a person. */
export async function dropWait(tx: Transaction, wait: Wait): Promise<void> {
  wakeWaiting(tx, wait.asker, wait.parentId ?? wait.chainId);
  if (!isForPerson(wait)) return endWait(tx, wait.id);
  const room = await lockRoom(tx, wait.roomId);
  if (await tx.get("DELETE FROM waits WHERE id = $1 RETURNING id", wait.id))
    appendEvent(room, { type: "wait.ended", wait: toShown(wait) });
}

/** Ends the wait inside a turn for this request's answer (DEL-7), and says whether there still was one. */
export async function endAsk(
  tx: Transaction,
  requestId: string,
  outcome: Output<"delivery.ask">["outcome"],
  answer?: Message,
): Promise<boolean> {
  const ended = await tx.get<{ runId: string | null }>(
    `UPDATE asks SET answer_id = $2, outcome = $3, until = 0 WHERE request_id = $1 AND until > $4 RETURNING run_id`,
    requestId,
    answer?.id ?? null,
    outcome,
    tx.now,
  );
  if (!ended) return false;
  tx.announce({ type: "wake", id: requestId });
  if (ended.runId === null || (await isStillRunning(tx, tx.node.store, ended.runId))) return true;
  // The server on which it waited is gone, and with no key nobody can take the wait up again.
  tx.run("UPDATE asks SET answer_id = NULL, outcome = NULL WHERE request_id = $1", requestId);
  return false;
}

/**
 * Turns a person's message into the answer to a question of each of these agents that awaits them in the room.
 * It answers the question that it replies to, else the oldest, and any other that was asked for the same request.
 */
export async function answersFromPerson(
  tx: Transaction,
  room: Roster,
  person: string,
  agents: string[],
  post: Omit<Words, "text"> & { id: string },
): Promise<PlannedDelivery[]> {
  const waits = (await tx.all<Wait>(WAITS_FOR_PERSON, room.id, person, post.id)).map((wait) => ({
    ...wait,
    ...toShown(wait),
  }));
  const answers: PlannedDelivery[] = [];
  for (const agent of agents) {
    const wait = waitAnsweredBy(person, post, agent, waits);
    if (!wait) continue;
    const { chainId, causeId, parentId, depth } = wait;
    const answered = waits.filter(
      (same) => same.asker === agent && same.chainId === chainId && same.parentId === parentId,
    );
    // Insert the answer before deleting the wait. The request's room is not locked, so a check could otherwise see neither.
    for (const each of answered) tx.beforeCommit(() => dropWait(tx, each));
    answers.push({ agent, kind: "answer", chainId, causeId, parentId, depth: depth - 1 });
  }
  return answers;
}
