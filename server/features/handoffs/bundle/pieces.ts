import { createHash, type Hash } from "node:crypto";
import { RoomcallError } from "../../../../shared/errors.ts";
import { describeBytes, KIB, MIB } from "../../../../shared/limits.ts";
import { yieldSlice } from "../../../kernel/store/pace.ts";

// A bundle may be hundreds of megabytes, so it is read, hashed and packed a piece at a time. That keeps it out of
// memory, and the event loop free.

export const PIECE_BYTES = 256 * KIB;
/** What must be parsed in one go, such as a bundle's annotations, is all that a server holds of it. */
const MAX_PART_BYTES = 24 * MIB;

/** Bytes that can be read from any position, and need not be in memory. */
export interface Bytes {
  readonly size: number;
  read(start: number, end: number): Promise<Buffer>;
}

export function assertPartFits(bytes: number): void {
  if (bytes <= MAX_PART_BYTES) return;
  const parts = "annotations, revisions, record or one page of its snapshot";
  throw new RoomcallError("too_large", `The bundle's ${parts} are over the limit of ${describeBytes(MAX_PART_BYTES)}.`);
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
