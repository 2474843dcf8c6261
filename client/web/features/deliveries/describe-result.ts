import { listHandles } from "../../../../shared/handles.ts";
import type { DeliverySummary } from "../../../sdk/index.ts";
import { isOpen } from "../../state/room/open-work.ts";
import type { ProgressContext } from "./describe-wait.ts";

type RoomFacts = Pick<ProgressContext, "room" | "work">;

/** What came of a turn that has finished. If its reply asked others, that is what has come of asking them so far. */
export function describeResult({ id, agent, batchId = id }: DeliverySummary, facts: RoomFacts): string {
  const { messages, deliveries, waits, hasLater } = facts.room;
  const reply = messages.findLast(({ deliveryId }) => deliveryId === batchId);
  if (!reply) return "done";
  const asked = deliveries.filter(({ messageId, kind }) => messageId === reply.id && kind === "request");
  const awaited = waits.filter(({ messageId }) => messageId === reply.id).map(({ person }) => person);
  const replyIds = new Set(messages.filter(({ replyTo }) => replyTo === reply.id).map((message) => message.id));
  const answers = deliveries.filter(
    (each) => each.kind === "answer" && each.agent === agent && replyIds.has(each.messageId),
  );
  const owed = asked.filter(
    (request) => isOpen(request) || (answers.length < asked.length && goesOn(request, answers, facts)),
  );
  const owing = [...owed.map((request) => request.agent), ...awaited];
  if (owing.length > 0) return `asked ${listHandles(owing)}`;

  const last = answers.at(-1);
  if (last?.state === "processed") return describeResult(last, facts);
  const answerers = answers.flatMap(({ sender }) => sender ?? []);
  if (answerers.length > 0) return `heard from ${listHandles([...new Set(answerers)])}`;
  if (asked.length === 0) return "answered";
  return hasLater ? "done" : "got no answer";
}

/** The one who was asked may have ended its turn by asking someone else, or by passing the request on. */
function goesOn(
  { id, agent, state, chainId }: DeliverySummary,
  answers: DeliverySummary[],
  { room, work }: RoomFacts,
): boolean {
  if (state === "failed" || state === "cancelled") return false;
  if (answers.some(({ sender, causeId }) => sender === agent || causeId === id)) return false;
  return work.some((open) => open.chainId === chainId) || room.waits.some((wait) => wait.agent === agent);
}
