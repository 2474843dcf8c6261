import type { Actor } from "../../../../shared/entities/actor.ts";
import { RoomcallError } from "../../../../shared/errors.ts";
import { MAX_BUNDLE_BYTES } from "../../../../shared/handoff-files.ts";
import { describeBytes, MIB } from "../../../../shared/limits.ts";

const MAX_ENTRIES = 50_000;
/** What must be parsed in one go, such as a bundle's annotations, is all that a server holds of it. */
const MAX_PART_BYTES = 24 * MIB;

export function assertBundleFits(bytes: number, entries = 0): void {
  if (bytes > MAX_BUNDLE_BYTES)
    throw new RoomcallError("too_large", `The bundle is over the limit of ${describeBytes(MAX_BUNDLE_BYTES)}.`);
  if (entries > MAX_ENTRIES)
    throw new RoomcallError("too_large", `The bundle is over the limit of ${MAX_ENTRIES} files.`);
}

/** Nothing else limits a handoff's resolved annotations or its revisions, so an admin may spend the memory on them. */
export function assertPartFits(bytes: number, { admin }: Pick<Actor, "admin">): void {
  if (admin) assertBundleFits(bytes);
  else if (bytes > MAX_PART_BYTES) {
    const limit = describeBytes(MAX_PART_BYTES);
    throw new RoomcallError(
      "too_large",
      `The bundle's annotations, revisions or record are over ${limit}, so only an admin can export or import it.`,
    );
  }
}

/** A server closes a page at about 1 MiB, so only a bundle that was made some other way can fail this. */
export function assertPageFits(bytes: number): void {
  if (bytes <= MAX_PART_BYTES) return;
  const limit = describeBytes(MAX_PART_BYTES);
  throw new RoomcallError("too_large", `A page of the bundle's snapshot is over the limit of ${limit}.`);
}
