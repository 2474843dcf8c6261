import { setImmediate as nextTurnOfLoop } from "node:timers/promises";
import { type ListTasksRequest, type ListTasksResponse, type Task, TaskState } from "@a2a-js/sdk";
import { RequestMalformedError } from "@a2a-js/sdk/errors";
import { PAGE_BYTES } from "../../../../shared/limits.ts";
import { LAST_ID, NEWEST, readCursor, toPage } from "../../../kernel/store/paging.ts";
import { sizeOf } from "../../calls/size.ts";
import { type A2aCall, callOperation } from "./call.ts";
import { contextIdOf } from "./context.ts";
import { presentTask } from "./present.ts";
import { findTask, type TaskView } from "./task.ts";

/** A task's state is computed on each read, so a list covers only this many of the caller's latest tasks. */
const MAX_LISTED = 200;
const LARGEST_PAGE = 100;

/** A task without its texts, which are loaded again for those on the page. */
type Listed = Pick<TaskView, "request" | "room" | "state" | "changedAt">;

export async function listTasks(call: A2aCall, request: ListTasksRequest): Promise<ListTasksResponse> {
  const { contextId, status, pageSize = 50, statusTimestampAfter } = request;
  const since = statusTimestampAfter ? Date.parse(statusTimestampAfter) : 0;
  if (!(pageSize >= 1 && pageSize <= LARGEST_PAGE))
    throw new RequestMalformedError(`pageSize must be 1 to ${LARGEST_PAGE}.`);
  if (Number.isNaN(since)) throw new RequestMalformedError("statusTimestampAfter must be an ISO 8601 time.");
  const [beforeTime, beforeId] = readCursor(request.pageToken, NEWEST, LAST_ID);

  const matching = (await latestTasks(call))
    .filter((task) => !contextId || contextIdOf(task.room) === contextId)
    .filter((task) => (status === TaskState.TASK_STATE_UNSPECIFIED || task.state === status) && task.changedAt >= since)
    .sort((a, b) => b.changedAt - a.changedAt || (a.request.id < b.request.id ? 1 : -1));
  const rest = matching.filter(
    ({ changedAt, request: { id } }) => changedAt < beforeTime || (changedAt === beforeTime && id < beforeId),
  );
  const tasks: Task[] = [];
  for (let bytes = 0; tasks.length < Math.min(pageSize, rest.length) && bytes < PAGE_BYTES; ) {
    const task = await findTask(call, (rest[tasks.length] as Listed).request.id);
    tasks.push(presentTask(call, request.includeArtifacts ? task : { ...task, answers: [] }, request.historyLength));
    bytes += sizeOf(tasks.at(-1));
    await nextTurnOfLoop();
  }
  const { nextCursor } = toPage(rest, tasks.length, (task) => [task.changedAt, task.request.id]);
  return { tasks, nextPageToken: nextCursor ?? "", pageSize, totalSize: matching.length };
}

async function latestTasks(call: A2aCall): Promise<Listed[]> {
  const { actor } = await callOperation(call, "actor.get", { handle: call.agent });
  const requests = await call.node.store.read((db) =>
    db.all<{ id: string }>(
      `SELECT id FROM deliveries WHERE agent = $1 AND sender = $2 AND kind = 'request' AND transfer_id IS NULL AND room_id IN (
         SELECT room_id FROM members WHERE handle = $1 INTERSECT SELECT room_id FROM members WHERE handle = $2)
       ORDER BY created_at DESC LIMIT $3`,
      actor.handle,
      call.caller.handle,
      MAX_LISTED,
    ),
  );
  const found: Listed[] = [];
  for (const { id } of requests) {
    const { request, room, state, changedAt } = await findTask(call, id);
    found.push({ request, room, state, changedAt });
    await nextTurnOfLoop();
  }
  return found;
}
