import type { HandoffRecord } from "../../../shared/entities/handoff-record.ts";
import { hasCode } from "../../../shared/errors.ts";
import type { Output } from "../../../shared/operations/index.ts";
import { indexNextPassages, readPassage, splitIntoPassages } from "../../content/search/documents.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { yieldBeforeWrite } from "../../kernel/store/pace.ts";
import { isoTime, type Reader } from "../../kernel/store/store.ts";
import { type Caller, isVisibleTo } from "../../workspace/identity/caller.ts";
import { narrowRoomIds, roomsOfRows } from "../../workspace/rooms/narrow.ts";
import { chargeTo } from "../../workspace/storage/use.ts";
import { readHandoffAs } from "../handoffs/access.ts";
import { headerOf, readRevision, recordOf } from "../handoffs/revisions.ts";
import { type StoredHandoff, toHandoff, tryLockHandoff } from "../handoffs/rows.ts";
import type { Passage } from "./passages.ts";

const MAX_HANDOFFS = 200;
const MAX_INDEXED_CHARS = 32_000;

/** Each branch has an index, so the time does not grow with the handoffs of others. */
const READABLE = `SELECT id, is_complete FROM handoffs LEFT JOIN documents ON source_id = id
  WHERE status <> 'purged' AND archived = 0 AND id IN (
    SELECT id FROM handoffs WHERE owner = $1
    UNION SELECT id FROM handoffs WHERE receiver = $1 AND status = 'offered'
    UNION SELECT id FROM handoffs WHERE room_id = ANY($2)
    UNION SELECT handoff_id FROM handoff_grants WHERE handle = $1)
  ORDER BY updated_at DESC LIMIT ${MAX_HANDOFFS}`;

/** Indexes the latest handoffs that an actor may read where that is still to do, and gives their ids. */
export async function indexHandoffsOf(node: ServerNode, { handle }: Caller): Promise<string[]> {
  const handoffs = await node.store.read(async (db) => {
    const inUse = roomsOfRows(db, "SELECT room_id FROM handoffs WHERE room_id IS NOT NULL LIMIT $1");
    const roomIds = await narrowRoomIds(db, { handle }, [inUse]);
    return db.all<{ id: string; isComplete: number | null }>(READABLE, handle, roomIds);
  });
  for (const { id, isComplete } of handoffs) if (!isComplete) await indexHandoff(node, id);
  return handoffs.map(({ id }) => id);
}

async function indexHandoff(node: ServerNode, id: string): Promise<void> {
  for (let isDone = false; !isDone && !node.stopping; ) {
    await yieldBeforeWrite();
    isDone = await node.write(async (tx) => {
      const { handoff } = (await tryLockHandoff(tx, id)) ?? {};
      if (!handoff || handoff.status === "purged") return true;
      chargeTo(tx, handoff.owner);
      const text = textOf(handoff.title, await recordOf(tx, await readRevision(tx, handoff)));
      return indexNextPassages(tx, id, splitIntoPassages(text.slice(0, MAX_INDEXED_CHARS).toWellFormed()));
    });
  }
}

/** Each line says what it is, since "Blocked" and "Done" may have the same words after them. */
function textOf(title: string, record: HandoffRecord): string {
  const { objective, currentState, decisions, constraints, evidence, nextAction } = record;
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(" – ");
  const parts = {
    Objective: [objective.summary, ...objective.acceptanceCriteria],
    Next: [joined(nextAction.summary, nextAction.verification)],
    Done: currentState.complete,
    "In progress": currentState.inProgress,
    Blocked: currentState.blocked,
    Unverified: currentState.unverified,
    Decided: decisions.filter(({ status }) => status === "active").map((each) => joined(each.summary, each.rationale)),
    Constraint: constraints.map(({ text }) => text),
    Evidence: evidence.map(({ label, claim }) => joined(label, claim)),
  };
  return [title, ...Object.entries(parts).flatMap(([name, lines]) => lines.map((line) => `${name}: ${line}`))].join(
    "\n",
  );
}

export async function presentHandoffs(
  db: Reader,
  caller: Caller,
  passages: Passage[],
  limit: number,
): Promise<Output<"room.recall">["handoffs"]> {
  const found: Output<"room.recall">["handoffs"] = [];
  for (const { sourceId, number } of passages) {
    if (found.length === limit) break;
    const handoff = await findVisible(db, caller, sourceId);
    const text = handoff && (await readPassage(db, sourceId, number));
    if (handoff && text !== undefined) found.push({ handoff: toHandoff(handoff), text });
  }
  return found;
}

/** HAND-3 and ACC-8 decide who reads it. A turn that had to be allowed also sees no later revision from outside (ACC-6). */
async function findVisible(db: Reader, caller: Caller, id: string): Promise<StoredHandoff | undefined> {
  const { handoff } = await readHandoffAs(db, caller, id).catch((error: unknown) =>
    hasCode(error, "not_found") || hasCode(error, "forbidden") ? { handoff: undefined } : Promise.reject(error),
  );
  if (!handoff || !caller.reach || caller.reach.handoffId === id) return handoff;
  const revision = await readRevision(db, handoff);
  const { author, createdAt } = revision.isForeign
    ? { author: handoff.createdBy, createdAt: isoTime(handoff.createdAt) }
    : headerOf(revision);
  return isVisibleTo(caller, { id, author, roomId: handoff.roomId, chainId: null, createdAt }) ? handoff : undefined;
}
