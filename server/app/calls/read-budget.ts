import { hasCode } from "../../../shared/errors.ts";
import { MAX_RESULT_BYTES, PAGE_BYTES } from "../../../shared/limits.ts";
import { type ServerNode, withStore, withUnsavedWrites } from "../../kernel/node.ts";
import { yieldSlice } from "../../kernel/store/pace.ts";
import type { Store } from "../../kernel/store/store.ts";
import { TextMeter, TooMuchText } from "../../kernel/store/text-meter.ts";
import { sizeOf } from "./size.ts";

/** So few of the longest items fit any budget. */
const SAFE_LIMIT = 4;
/** A little over two full pages, which is what `room.get` loads around a message. */
const MAX_LOADED_CHARS = 2.5 * PAGE_BYTES;

type LimitedRead = (node: ServerNode, limit: number) => Promise<object>;
type NoteLoaded = (bytes: number) => void;

/** LOG-1: a search first brings its index up to date. On a full disk it does so in memory, and so misses nothing. */
export async function readList(
  node: ServerNode,
  limit: number,
  read: LimitedRead,
  noteLoaded?: NoteLoaded,
): Promise<object> {
  try {
    return await readWithinBudget(node, limit, read, noteLoaded);
  } catch (error) {
    const { store } = node;
    if (!store.disk?.writeFault || !store.dryRun || !hasCode(error, "unavailable")) throw error;
    return store.dryRun((scratch) => readWithinBudget(withUnsavedWrites(node, scratch), limit, read, noteLoaded));
  }
}

/**
 * The byte budget of every read that takes a `limit`. One that loads or returns too much is run again with a lower
 * limit, so its cursor stays right and its handler need know nothing of this. A handler that sizes its own page, with
 * `readTexts`, saves that second run.
 */
async function readWithinBudget(
  node: ServerNode,
  asked: number,
  read: LimitedRead,
  noteLoaded?: NoteLoaded,
): Promise<object> {
  for (let limit = asked; ; ) {
    const meter = new TextMeter(limit > SAFE_LIMIT ? MAX_LOADED_CHARS : Infinity);
    try {
      const result = await read(withMeter(node, meter), limit);
      const bytes = sizeOf(result);
      if (bytes <= MAX_RESULT_BYTES || limit <= 1) return result;
      limit = Math.max(1, Math.floor((Math.min(limit, longestList(result)) * PAGE_BYTES) / bytes));
    } catch (error) {
      if (!(error instanceof TooMuchText)) throw error;
      limit = Math.max(SAFE_LIMIT, Math.floor(Math.min(limit / 2, (error.rows * PAGE_BYTES) / MAX_LOADED_CHARS)));
    } finally {
      meter.stop();
      noteLoaded?.(meter.chars);
    }
    await yieldSlice();
  }
}

function longestList(result: object): number {
  return Math.max(1, ...Object.values(result).map((field) => (Array.isArray(field) ? field.length : 0)));
}

function withMeter(node: ServerNode, meter: TextMeter): ServerNode {
  const { store } = node;
  const metered: Store = {
    runId: store.runId,
    disk: store.disk,
    dialect: store.dialect,
    now: () => store.now(),
    read: (work) => store.read(work, meter),
    write: (work) => store.write(work),
    close: () => store.close(),
  };
  return withStore(node, metered);
}
