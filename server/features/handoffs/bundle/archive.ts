import { createHash } from "node:crypto";
import { unzipSync, Zip, ZipPassThrough } from "fflate";
import { hasCode, messageOf, RoomcallError } from "../../../../shared/errors.ts";
import { isSafePath, MAX_BUNDLE_BYTES } from "../../../../shared/handoff-files.ts";
import { describeBytes } from "../../../../shared/limits.ts";
import { isSignedBy, signedPayload } from "../hash-tree.ts";
import type { Signer } from "../signer.ts";
import { hashPieces, inPieces } from "./pieces.ts";

// HAND-5. The manifest covers the files in a zip but not the zip's own structure, so the zip's comment holds a seal: a
// signature of all the bytes before it. Nothing is compressed, so a bundle cannot unpack to more than its own size.

const MAX_ENTRIES = 50_000;
const SEAL = /^roomcall-seal-1 ([0-9a-f]{64}) ([0-9a-f]{128})$/;
const SEAL_BYTES = "roomcall-seal-1 ".length + 64 + 1 + 128;

/** Gives a file its run bit when the bundle is simply unzipped. An import reads that from the signed revision. */
const UNIX_EXECUTABLE = { os: 3, attrs: 0o100755 * 2 ** 16 };

export type Entries = Map<string, Uint8Array>;

export function damaged(why: string): RoomcallError {
  return new RoomcallError("invalid", `The bundle is damaged, or was changed after it was signed: ${why}`);
}

export function assertBundleFits(bytes: number, entries = 0): void {
  if (bytes > MAX_BUNDLE_BYTES)
    throw new RoomcallError("too_large", `The bundle is over the limit of ${describeBytes(MAX_BUNDLE_BYTES)}.`);
  if (entries > MAX_ENTRIES)
    throw new RoomcallError("too_large", `The bundle is over the limit of ${MAX_ENTRIES} files.`);
}

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b;
}

/** Yields the bundle's bytes after each piece of each file, so that the caller can let other work run in between. */
export function* pack(
  files: Map<string, Uint8Array[]>,
  signer: Signer,
  executablePaths = new Set<string>(),
): Generator<Uint8Array[]> {
  const hash = createHash("sha256");
  const packed: Uint8Array[] = [];
  let bytes = SEAL_BYTES;
  const zip = new Zip((error, piece, isLast) => {
    if (error) throw error;
    // A zip ends with the length of its comment.
    if (isLast) Buffer.from(piece.buffer, piece.byteOffset, piece.length).writeUInt16LE(SEAL_BYTES, piece.length - 2);
    hash.update(piece);
    packed.push(piece);
    bytes += piece.length;
  });
  for (const [path, pieces] of files) {
    const file = new ZipPassThrough(path);
    if (executablePaths.has(path)) Object.assign(file, UNIX_EXECUTABLE);
    zip.add(file);
    for (const piece of pieces) {
      file.push(piece);
      yield packed.splice(0);
    }
    file.push(new Uint8Array(), true);
  }
  zip.end();
  assertBundleFits(bytes, files.size);
  yield [...packed, Buffer.from(`roomcall-seal-1 ${signer.publicKey} ${signer.sign("bundle", hash)}`)];
}

/** Checks the seal, and returns the bundle's files with the key that signed it. */
export async function unpack(bytes: Uint8Array): Promise<{ entries: Entries; publicKey: string }> {
  assertBundleFits(bytes.length);
  if (!isZip(bytes)) throw new RoomcallError("invalid", "The file is not a zip, so it is not a handoff bundle.");
  const entries = unzip(bytes);
  const [, publicKey, signature] = SEAL.exec(Buffer.from(bytes.subarray(-SEAL_BYTES)).toString("latin1")) ?? [];
  if (!publicKey || !signature) throw damaged("it has no seal. Use the file as it was exported, not zipped again.");
  const sealed = await hashPieces(inPieces(bytes.subarray(0, -SEAL_BYTES)));
  if (!isSignedBy(publicKey, signature, signedPayload("bundle", sealed)))
    throw damaged("its seal does not match its bytes.");
  return { entries, publicKey };
}

function unzip(bytes: Uint8Array): Entries {
  const names = new Set<string>();
  let total = 0;
  try {
    const files = unzipSync(bytes, {
      filter({ name, size, originalSize, compression }) {
        const shown = JSON.stringify(name.slice(0, 200).toWellFormed());
        // The folder in which a bundle keeps a file does not count against the length of its name.
        if (!isSafePath(name.replace(/^files\/(?=.)|\/$/, "")))
          throw new RoomcallError("invalid", `The bundle has a path that could leave its folder: ${shown}.`);
        total += Math.max(size, originalSize);
        assertBundleFits(total, names.size + 1);
        if (compression !== 0) throw damaged(`${shown} is compressed. Use the file as it was exported.`);
        if (names.has(name) || total > bytes.length) throw damaged(`${shown} overlaps another file.`);
        names.add(name);
        return true;
      },
    });
    return new Map(
      Array.from(names, (name) => [name, Object.hasOwn(files, name) ? (files[name] as Uint8Array) : new Uint8Array()]),
    );
  } catch (error) {
    throw hasCode(error, "invalid", "too_large") ? error : damaged(`${messageOf(error)}.`);
  }
}
