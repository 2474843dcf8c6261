import { LRUCache } from "lru-cache";
import { type ByteSource, CHUNK_BYTES, readUploadChunk, storeStream } from "../../../content/files/contents.ts";
import type { Store } from "../../../kernel/store/store.ts";
import { assertBundleFits } from "./limits.ts";
import type { Bytes } from "./pieces.ts";

const CACHED_CHUNKS = 16;

/**
 * Keeps a stream as an unfinished upload while `work` reads it. A temporary file would need a writable folder on every
 * node, and would escape the disk's reserve and the scrubbing of what is erased.
 */
export function withSpool<Result>(
  store: Store,
  source: ByteSource,
  work: (bytes: Bytes, sha256: string) => Promise<Result>,
): Promise<Result> {
  return storeStream(
    store,
    source,
    ({ uploadId, size, sha256 }) => {
      const chunks = new LRUCache<number, Uint8Array>({ max: CACHED_CHUNKS });
      async function read(start: number, end: number): Promise<Buffer> {
        const pieces: Uint8Array[] = [];
        for (let number = Math.floor(start / CHUNK_BYTES); number * CHUNK_BYTES < Math.min(end, size); number++) {
          const chunk = chunks.get(number) ?? (await readUploadChunk(store, uploadId, number));
          chunks.set(number, chunk);
          pieces.push(chunk.subarray(Math.max(0, start - number * CHUNK_BYTES), end - number * CHUNK_BYTES));
        }
        return Buffer.concat(pieces);
      }
      return work({ size, read }, sha256);
    },
    assertBundleFits,
  );
}
