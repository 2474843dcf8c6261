// What a team would assemble: a Redis stream for each room's messages, and BullMQ for the agents' work.
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { announce, askAgent, serve } from "./gateway.ts";
import type { BaselineMessage, Work } from "./protocol.ts";

const WORKERS = process.argv.includes("--one-worker") ? 1 : 16;
const JOBS_AT_ONCE = 256;

// One connection keeps a message ahead of its job, and lets Redis cover both with one sync.
// Automatic pipelining is left off because it measures slower.
const connection = new Redis(process.env.STORE_URL as string, { maxRetriesPerRequest: null });
const queue = new Queue<Work>("turns", {
  connection,
  defaultJobOptions: { attempts: 5, backoff: { type: "exponential", delay: 1000 }, removeOnComplete: true },
});

async function append({ roomId, author, text }: BaselineMessage): Promise<string> {
  return (await connection.xadd(`room:${roomId}`, "*", "author", author, "text", text)) as string;
}

async function answer({ data }: { data: Work }): Promise<void> {
  const reply = await askAgent(data);
  announce(await append(reply), reply);
}

// A worker fetches one job at a time, each behind a sync, so several of them keep the queue from waiting on that.
const workers = Array.from(
  { length: WORKERS },
  () => new Worker("turns", answer, { connection, concurrency: JOBS_AT_ONCE / WORKERS }),
);
await Promise.all([queue, ...workers].map((part) => part.waitUntilReady()));

serve(async (message, agent) => {
  const [id] = await Promise.all([append(message), agent && queue.add("turn", { agent, message })]);
  return id;
});
