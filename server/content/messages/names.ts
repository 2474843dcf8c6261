import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { RoomcallError } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import { findNames, type Names } from "../../../shared/mentions.ts";
import { HelperThread } from "../../kernel/runtime/thread.ts";

// The worst long Markdown takes a second to parse, which would block every room. So a long text is parsed on another
// thread before its transaction begins, and the transaction finds the result in a cache.

const LONG_TEXT_CHARS = 4096;
const MAX_WAITING_PER_ACTOR = 256;

const thread = new HelperThread<string, Names>("content/messages/names-thread.js");
const parsed = new LRUCache<string, Names>({ maxSize: 200_000, sizeCalculation: ({ named }) => named.length + 100 });
const queues = new Map<string, { waiting: number; last: Promise<unknown> }>();
let lastParse: Promise<unknown> = Promise.resolve();

export function isSlowToParse(text: unknown): text is string {
  return typeof text === "string" && text.length > LONG_TEXT_CHARS && (text.includes("@") || text.includes("＠"));
}

/** The names in a text (MEN-1), and where they stand (MEN-6). */
export function namesIn(text: string): Names {
  return (isSlowToParse(text) && parsed.get(hash("sha256", text))) || findNames(text);
}

/**
 * Each actor has only one text in the thread's queue at a time, so that one actor's many texts do not delay another's.
 */
export async function parseAhead(handle: string, text: string): Promise<void> {
  const queue = queues.get(handle) ?? { waiting: 0, last: Promise.resolve() };
  if (queue.waiting >= MAX_WAITING_PER_ACTOR) {
    const message = `${MAX_WAITING_PER_ACTOR} of your long messages are still waiting. Try again in 1 s.`;
    throw new RoomcallError("rate_limited", message, { retryAfterMs: SECOND_MS });
  }
  queues.set(handle, queue);
  queue.waiting++;
  queue.last = queue.last.then(() => {
    lastParse = lastParse.then(() => parseOnThread(text));
    return lastParse;
  });
  await queue.last;
  if (--queue.waiting === 0) queues.delete(handle);
}

async function parseOnThread(text: string): Promise<void> {
  try {
    parsed.set(hash("sha256", text), await thread.ask(text));
  } catch {
    // If the thread cannot be started, `namesIn` parses the text itself.
  }
}
