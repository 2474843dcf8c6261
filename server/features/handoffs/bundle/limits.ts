import { getHeapStatistics } from "node:v8";
import type { Actor } from "../../../../shared/entities/actor.ts";
import { RoomcallError } from "../../../../shared/errors.ts";
import { MAX_BUNDLE_BYTES } from "../../../../shared/handoff-files.ts";
import { describeBytes, MIB } from "../../../../shared/limits.ts";
import { hasTooManyValues } from "../../../kernel/json-size.ts";
import type { Bytes } from "./pieces.ts";

const MAX_ENTRIES = 50_000;

export function assertBundleFits(bytes: number, entries = 0): void {
  if (bytes > MAX_BUNDLE_BYTES)
    throw new RoomcallError("too_large", `The bundle is over the limit of ${describeBytes(MAX_BUNDLE_BYTES)}.`);
  if (entries > MAX_ENTRIES)
    throw new RoomcallError("too_large", `The bundle is over the limit of ${MAX_ENTRIES} files.`);
}

/** The limit on what must be parsed in one go, such as a bundle's annotations. That is all that a server holds of it. */
export interface PartLimit {
  bytes: number;
  values: number;
  advice: string;
}

const USUAL: PartLimit = { bytes: 24 * MIB, values: 100_000, advice: "Only an admin can export or import it." };
/** The heap that is set aside for each multiple of the usual limit. */
const HEAP_BYTES = 768 * MIB;
const timesUsual = Math.max(1, getHeapStatistics().heap_size_limit / HEAP_BYTES);

/** Nothing else limits a handoff's resolved annotations or its revisions, so an admin may use what the heap allows. */
export const LARGEST_PART: PartLimit = {
  bytes: Math.floor((USUAL.bytes * timesUsual) / MIB) * MIB,
  values: Math.floor(USUAL.values * timesUsual),
  advice: "It needs a larger heap: raise --max-old-space-size in NODE_OPTIONS.",
};

export function partLimitOf({ admin }: Pick<Actor, "admin">): PartLimit {
  return admin ? LARGEST_PART : USUAL;
}

export function assertPartFits(bytes: number, limit: PartLimit): void {
  if (bytes > limit.bytes) throw partTooLarge(describeBytes(limit.bytes), limit);
}

/** A few megabytes of tiny values take gigabytes to parse and check. */
export function assertFewValues(json: string, limit: PartLimit): void {
  if (hasTooManyValues(json, limit.values)) throw partTooLarge(`${limit.values} JSON values`, limit);
}

export async function readPart(part: Bytes, limit: PartLimit): Promise<string> {
  assertPartFits(part.size, limit);
  const text = (await part.read(0, part.size)).toString();
  assertFewValues(text, limit);
  return text;
}

function partTooLarge(most: string, { advice }: PartLimit): RoomcallError {
  const parts = "annotations, revisions, record or one page of its snapshot";
  return new RoomcallError("too_large", `The bundle's ${parts} are over the limit of ${most}. ${advice}`);
}
