import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../shared/limits.ts";
import { embedderOf } from "../content/embeddings/embedder.ts";
import { dropAbandonedUploads } from "../content/files/contents.ts";
import { dropUnattachedFiles } from "../content/files/erase.ts";
import { reindexMemories } from "../content/memories/reindex.ts";
import { eraseExpired } from "../content/memories/retention.ts";
import { indexWhileIdle } from "../content/search/indexing.ts";
import { eraseDeletedRooms } from "../features/governing/erase-room.ts";
import { recordDeferredReadings } from "../features/handoffs/audit.ts";
import { cleanUpHandoffs } from "../features/handoffs/erase.ts";
import { dropUnusedUploads } from "../features/handoffs/uploads.ts";
import { sendNotifications } from "../features/notifications/send.ts";
import { dropExpiredOAuth } from "../features/oauth/clients.ts";
import { embedBacklog } from "../features/recall/backlog.ts";
import { indexFiles } from "../features/recall/files.ts";
import { sweepRetention } from "../features/retention/sweep.ts";
import { fireSchedules } from "../features/schedules/fire.ts";
import { dropExpiredSignIns } from "../features/sign-on/attempts.ts";
import { writeDeferredRecords } from "../features/transfers/record.ts";
import { sweepTransfers } from "../features/transfers/sweep.ts";
import { dropExpiredRepeats } from "../features/webhooks/end.ts";
import { sendWebhooks } from "../features/webhooks/send.ts";
import type { ServerNode } from "../kernel/node.ts";
import { followClock } from "../turns/deliveries/clock.ts";
import { sweepDeliveries } from "../turns/deliveries/sweep.ts";
import { dispatcherOf } from "../turns/dispatch/dispatcher.ts";
import { connectionsOf } from "../workspace/identity/connections.ts";
import { dropExpired } from "../workspace/identity/credentials.ts";
import { storageUseOf } from "../workspace/storage/use.ts";
import { feedsOf } from "../workspace/subscriptions/feeds.ts";
import { checkDisk } from "./operating/disk.ts";
import { endpointWorkersOf } from "./transports/endpoints/workers.ts";
import { CHECK_WIRES_MS, wiresOf } from "./transports/wires.ts";

interface Job {
  name: string;
  everyMs: number;
  /** Safe to run on several nodes at once. */
  run(node: ServerNode): Promise<unknown>;
}

const JOBS: Job[] = [
  { name: "following the clock", everyMs: SECOND_MS, run: followClock },
  { name: "sweeping deliveries", everyMs: 200, run: sweepDeliveries },
  { name: "checking for work", everyMs: 2 * SECOND_MS, run: (node) => dispatcherOf(node).check() },
  { name: "checking rooms", everyMs: SECOND_MS, run: (node) => feedsOf(node).check() },
  { name: "closing overdue connections", everyMs: CHECK_WIRES_MS, run: async (node) => wiresOf(node).closeOverdue() },
  { name: "checking the disk", everyMs: SECOND_MS, run: checkDisk },
  { name: "counting what actors store", everyMs: 10 * SECOND_MS, run: (node) => storageUseOf(node).sync() },
  { name: "recording readings of handoffs", everyMs: SECOND_MS, run: recordDeferredReadings },
  { name: "checking credentials", everyMs: SECOND_MS, run: (node) => connectionsOf(node).check() },
  { name: "dropping expired credentials", everyMs: HOUR_MS, run: (node) => node.write(dropExpired) },
  { name: "dropping expired sign-ins", everyMs: HOUR_MS, run: (node) => node.write(dropExpiredSignIns) },
  { name: "dropping expired OAuth tokens", everyMs: HOUR_MS, run: (node) => node.write(dropExpiredOAuth) },
  { name: "dropping abandoned uploads", everyMs: MINUTE_MS, run: (node) => dropAbandonedUploads(node.store) },
  { name: "dropping unattached files", everyMs: HOUR_MS, run: dropUnattachedFiles },
  { name: "dropping handoffs' unused uploads", everyMs: HOUR_MS, run: dropUnusedUploads },
  { name: "erasing expired Memories", everyMs: 5 * SECOND_MS, run: eraseExpired },
  { name: "indexing messages", everyMs: 30 * SECOND_MS, run: indexWhileIdle },
  { name: "indexing files", everyMs: MINUTE_MS, run: indexFiles },
  { name: "indexing upgraded Memories", everyMs: SECOND_MS, run: reindexMemories },
  { name: "checking the model", everyMs: 250, run: async (node) => embedderOf(node)?.check() },
  { name: "embedding", everyMs: 250, run: embedBacklog },
  { name: "sweeping transfers", everyMs: 200, run: sweepTransfers },
  { name: "writing the records of tiered transfers", everyMs: SECOND_MS, run: writeDeferredRecords },
  { name: "erasing deleted rooms", everyMs: MINUTE_MS, run: eraseDeletedRooms },
  { name: "firing schedules", everyMs: SECOND_MS, run: fireSchedules },
  { name: "calling webhooks", everyMs: 500, run: sendWebhooks },
  { name: "forgetting webhooks' old calls", everyMs: HOUR_MS, run: (node) => node.write(dropExpiredRepeats) },
  { name: "checking agents' URLs", everyMs: 2 * SECOND_MS, run: (node) => endpointWorkersOf(node).check() },
  { name: "sending notifications", everyMs: 2 * SECOND_MS, run: sendNotifications },
  { name: "tidying handoffs", everyMs: HOUR_MS, run: cleanUpHandoffs },
  { name: "erasing what rooms no longer keep", everyMs: 5 * MINUTE_MS, run: sweepRetention },
];

interface PeriodicJobs {
  /** Runs every job now, as after moving the clock. */
  runAll(): Promise<void>;
  stop(): Promise<void>;
}

/** The jobs do work that has become due, and make up for lost signals. A job never overlaps its own previous run. */
export function startPeriodicJobs(node: ServerNode): PeriodicJobs {
  const running = new Map<Job, Promise<void>>();
  const failing = new Set<Job>();

  async function attempt(job: Job): Promise<void> {
    try {
      await job.run(node);
      if (failing.delete(job)) node.logger.info(`${job.name} works again`);
    } catch (error) {
      if (!failing.has(job) && !node.stopping) node.logger.warn({ err: error }, `${job.name} failed`);
      failing.add(job);
    }
  }

  function start(job: Job): Promise<void> {
    const run = running.get(job) ?? attempt(job).finally(() => running.delete(job));
    running.set(job, run);
    return run;
  }

  const timers = JOBS.map((job) => setInterval(() => void start(job), job.everyMs).unref());
  return {
    async runAll() {
      for (const job of JOBS) {
        await running.get(job);
        await start(job);
      }
    },
    async stop() {
      for (const timer of timers) clearInterval(timer);
      await Promise.all(running.values());
    },
  };
}
