import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Annotation, HandoffFile } from "../../../../shared/entities/handoff.ts";
import type { HandoffRecord } from "../../../../shared/entities/handoff-record.ts";
import { RoomcallError } from "../../../../shared/errors.ts";
import { checkHashTree } from "../check-hash-tree.ts";
import {
  fingerprintOf,
  type Header,
  type Item,
  isSignedBy,
  type Ref,
  type SignedHeader,
  sha256,
  signedPayload,
} from "../hash-tree.ts";
import { blankRecord } from "../record.ts";
import { damaged, type Entries, unpack } from "./archive.ts";
import { Annotations, FORMAT, Manifest, PATHS, parseFile, Revisions, toPortableRecord, VERSION } from "./format.ts";
import { indexItems } from "./items.ts";
import { assertFewValues, LARGEST_PART, type PartLimit, readPart } from "./limits.ts";
import { type Bytes, hashOf, inMemory } from "./pieces.ts";

/** A bundle that has passed every check. */
export interface Bundle {
  manifest: Manifest;
  /** The fingerprints of the key that exported it, and of those that signed its revisions. */
  signer: string;
  signers: string[];
  revisions: SignedHeader[];
  /** The numbers of the revisions that were imported from a bare record, and so are unsigned. */
  unsigned: number[];
  record: HandoffRecord;
  items(): AsyncGenerator<Item>;
  annotations: Annotation[];
  /** The files' bytes, by SHA-256. */
  contents: Map<string, Bytes>;
  redacted: number;
}

/** HAND-5: checks a bundle with no server. With `pinned`, it must have been exported under that fingerprint. */
export async function openBundle(bytes: Uint8Array | Bytes, pinned?: string, limit = LARGEST_PART): Promise<Bundle> {
  const { entries, publicKey } = await unpack(bytes instanceof Uint8Array ? inMemory(bytes) : bytes);
  const signer = fingerprintOf(publicKey);
  if (pinned !== undefined && pinned.replace(/[\s:]/g, "").toLowerCase() !== signer)
    throw new RoomcallError("forbidden", `The bundle was signed by ${signer}, which is not the pinned signer.`, {
      signer,
    });
  const manifest = await readManifest(entries, publicKey, limit);
  const revisions = parseFile(PATHS.revisions, await textOf(entries, PATHS.revisions, limit), Revisions);
  for (const { header } of revisions) assertFewValues(header, limit);
  const annotations = parseFile(PATHS.annotations, await textOf(entries, PATHS.annotations, limit), Annotations);
  const { find, each } = await indexItems(bytesOf(entries, PATHS.items), limit);
  const { problems, signers, unsigned, redacted, files, visited } = await checkHashTree(revisions, find);
  if (problems.length > 0) throw damaged(problems.join(" "));

  const contents = new Map<string, Bytes>();
  const hashes = new Map(manifest.files.map((file) => [file.path, file.sha256]));
  const paths = new Map(manifest.files.map((file) => [file.sha256, file.path]));
  for (const file of files.values()) {
    const content = entries.get(paths.get(file.sha256) ?? "");
    if (content?.size !== file.size) throw damaged(`the content of ${file.name} is missing.`);
    contents.set(file.sha256, content);
  }

  // The plain files and record.json are what a person reads, so they must match the signed head revision.
  const headText = revisions.at(-1)?.header ?? "";
  if (sha256(headText) !== manifest.handoff.head) throw damaged("its last revision is not the manifest's head.");
  const head: Header = JSON.parse(headText);
  const open = async <Content>(ref: Ref): Promise<Content | null> =>
    JSON.parse((await find([ref]))[0]?.content ?? "null");
  for (const ref of head.files) {
    const file = await open<HandoffFile>(ref);
    if (file && hashes.get(`files/${file.name}`) !== file.sha256) throw damaged(`${file.name} is not the head's.`);
  }
  const record = (await open<HandoffRecord>(head.record)) ?? blankRecord();
  const portable = parseFile(PATHS.record, await textOf(entries, PATHS.record, limit), z.unknown());
  if (!isDeepStrictEqual(portable, toPortableRecord(record, annotations)))
    throw damaged(`${PATHS.record} is not the head's.`);
  if (annotations.some(({ revision, resolvedIn }) => Math.max(revision, resolvedIn ?? 0) > revisions.length))
    throw damaged("an annotation names a revision that it does not have.");
  return {
    manifest,
    signer,
    signers,
    revisions,
    unsigned,
    record,
    items: () => each(visited),
    annotations,
    contents,
    redacted,
  };
}

function bytesOf(entries: Entries, path: string): Bytes {
  const bytes = entries.get(path);
  if (!bytes) throw damaged(`${path} is missing.`);
  return bytes;
}

function textOf(entries: Entries, path: string, limit: PartLimit): Promise<string> {
  return readPart(bytesOf(entries, path), limit);
}

async function readManifest(entries: Entries, publicKey: string, limit: PartLimit): Promise<Manifest> {
  const text = await textOf(entries, PATHS.manifest, limit);
  if (!isSignedBy(publicKey, await textOf(entries, PATHS.signature, limit), signedPayload("manifest", text)))
    throw damaged("the manifest's signature is wrong.");
  const { version } = parseFile(PATHS.manifest, text, z.object({ format: z.literal(FORMAT), version: z.int() }));
  if (version > VERSION)
    throw new RoomcallError(
      "invalid",
      `The bundle has version ${version}, and this Roomcall reads ${VERSION}. Upgrade it.`,
    );
  const manifest = parseFile(PATHS.manifest, text, Manifest);
  if (manifest.publicKey !== publicKey) throw damaged("the manifest names another key than the one that signed it.");

  const unlisted = new Set(entries.keys());
  for (const path of [PATHS.manifest, PATHS.signature]) unlisted.delete(path);
  for (const file of manifest.files) {
    if (!unlisted.delete(file.path)) throw damaged(`${file.path} is missing, or is listed twice.`);
    const hash = await hashOf(bytesOf(entries, file.path));
    if (hash.digest("hex") !== file.sha256) throw damaged(`${file.path} does not match the manifest.`);
  }
  for (const path of unlisted) throw damaged(`${path} is not in the manifest.`);
  return manifest;
}
