import { createHash } from "node:crypto";
import { Zip, ZipPassThrough } from "fflate";
import { messageOf, RoomcallError } from "../../../../shared/errors.ts";
import { isSafePath, SEAL, SEAL_BYTES } from "../../../../shared/handoff-files.ts";
import { yieldSlice } from "../../../kernel/store/pace.ts";
import { isSignedBy, signedPayload } from "../hash-tree.ts";
import type { Signer } from "../signer.ts";
import { assertBundleFits } from "./limits.ts";
import { type Bytes, hashOf, sliceOf } from "./pieces.ts";
import { listZip } from "./zip-directory.ts";

// HAND-5. The manifest covers the files in a zip but not the zip's own structure, so the zip's comment holds a seal: a
// signature of all the bytes before it. Nothing is compressed, so a bundle cannot unpack to more than its own size.

const ENTRIES_AT_A_TIME = 100;

/** Gives a file its run bit when the bundle is simply unzipped. An import reads that from the signed revision. */
const UNIX_EXECUTABLE = { os: 3, attrs: 0o100755 * 2 ** 16 };

export type Entries = Map<string, Bytes>;

export function damaged(why: string): RoomcallError {
  return new RoomcallError("invalid", `The bundle is damaged, or was changed after it was signed: ${why}`);
}

export async function isZip(bytes: Bytes): Promise<boolean> {
  return (await bytes.read(0, 2)).toString("latin1") === "PK";
}

/** Makes a bundle a piece at a time. Each method gives the bytes that come next in it. */
export class Packer {
  readonly #hash = createHash("sha256");
  readonly #packed: Uint8Array[] = [];
  #file: ZipPassThrough | undefined;
  readonly #zip = new Zip((error, piece, isLast) => {
    if (error) throw error;
    // A zip ends with the length of its comment.
    if (isLast) Buffer.from(piece.buffer, piece.byteOffset, piece.length).writeUInt16LE(SEAL_BYTES, piece.length - 2);
    this.#hash.update(piece);
    this.#packed.push(piece);
  });

  beginFile(path: string, executable = false): Uint8Array[] {
    this.#file?.push(new Uint8Array(), true);
    this.#file = new ZipPassThrough(path);
    if (executable) Object.assign(this.#file, UNIX_EXECUTABLE);
    this.#zip.add(this.#file);
    return this.#packed.splice(0);
  }

  append(piece: Uint8Array): Uint8Array[] {
    this.#file?.push(piece);
    return this.#packed.splice(0);
  }

  seal(signer: Signer): Uint8Array[] {
    this.#file?.push(new Uint8Array(), true);
    this.#zip.end();
    return [...this.#packed, Buffer.from(`roomcall-seal-1 ${signer.publicKey} ${signer.sign("bundle", this.#hash)}`)];
  }
}

/** Checks the seal, and returns the bundle's files with the key that signed it. */
export async function unpack(bytes: Bytes): Promise<{ entries: Entries; publicKey: string }> {
  assertBundleFits(bytes.size);
  if (!(await isZip(bytes)))
    throw new RoomcallError("invalid", "The file is not a zip, so it is not a handoff bundle.");
  const entries = await listEntries(bytes).catch((error: unknown) => {
    throw error instanceof RoomcallError ? error : damaged(`it cannot be read as a zip (${messageOf(error)}).`);
  });
  const sealAt = Math.max(0, bytes.size - SEAL_BYTES);
  const [, publicKey, signature] = SEAL.exec((await bytes.read(sealAt, bytes.size)).toString("latin1")) ?? [];
  if (!publicKey || !signature) throw damaged("it has no seal. Use the file as it was exported, not zipped again.");
  if (!isSignedBy(publicKey, signature, signedPayload("bundle", await hashOf(sliceOf(bytes, 0, sealAt)))))
    throw damaged("its seal does not match its bytes.");
  return { entries, publicKey };
}

async function listEntries(bytes: Bytes): Promise<Entries> {
  const entries: Entries = new Map();
  let total = 0;
  for await (const { name, isCompressed, content } of listZip(bytes)) {
    const shown = JSON.stringify(name.slice(0, 200).toWellFormed());
    // The folder in which a bundle keeps a file does not count against the length of its name.
    if (!isSafePath(name.replace(/^files\/(?=.)|\/$/, "")))
      throw new RoomcallError("invalid", `The bundle has a path that could leave its folder: ${shown}.`);
    total += content.size;
    assertBundleFits(total, entries.size + 1);
    if (isCompressed) throw damaged(`${shown} is compressed. Use the file as it was exported.`);
    if (entries.has(name) || total > bytes.size) throw damaged(`${shown} overlaps another file.`);
    if (entries.set(name, content).size % ENTRIES_AT_A_TIME === 0) await yieldSlice();
  }
  return entries;
}
