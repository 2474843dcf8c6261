import { createHash, type Hash } from "node:crypto";
import { KIB } from "../../../../shared/limits.ts";
import { yieldSlice } from "../../../kernel/store/pace.ts";

// A bundle may be hundreds of megabytes, so it is read, hashed and packed a piece at a time. That keeps it out of
// memory, and the event loop free.

export const PIECE_BYTES = 256 * KIB;

/** Bytes that can be read from any position, and need not be in memory. */
export interface Bytes {
  readonly size: number;
  read(start: number, end: number): Promise<Buffer>;
}

export function inMemory(bytes: Uint8Array): Bytes {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return { size: buffer.length, read: async (start, end) => buffer.subarray(start, end) };
}

export function sliceOf(whole: Bytes, offset: number, size: number): Bytes {
  return { size, read: (start, end) => whole.read(offset + start, offset + Math.min(end, size)) };
}

export async function* inPieces(bytes: Bytes): AsyncGenerator<Buffer> {
  for (let start = 0; start < bytes.size; start += PIECE_BYTES) {
    await yieldSlice();
    yield await bytes.read(start, Math.min(start + PIECE_BYTES, bytes.size));
  }
}

export async function hashOf(bytes: Bytes): Promise<Hash> {
  const hash = createHash("sha256");
  for await (const piece of inPieces(bytes)) hash.update(piece);
  return hash;
}
