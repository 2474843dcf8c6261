import { createHmac, createPublicKey, type Hash, hash, verify } from "node:crypto";
import { z } from "zod";
import { Snapshot, SnapshotPart } from "../../../shared/entities/handoff.ts";
import { seq } from "../../../shared/fields.ts";

// HAND-1. A revision is a tree of hashes. Its signed header refers to items, one of which is the snapshot's index. The
// index refers to pages, and the pages to messages and other items. Each text is hashed exactly as it is stored, so no
// canonical JSON form is needed.

export const sha256Hex = z.string().regex(/^[0-9a-f]{64}$/);

/** An item's id and hash. */
export const Ref = z.tuple([z.string().min(1).max(600), sha256Hex]);
export type Ref = z.infer<typeof Ref>;

export interface Item {
  id: string;
  hash: string;
  /** Both null once it is redacted. */
  salt: string | null;
  content: string | null;
}

/** Returns the item for each ref, in order. */
export type FindItems = (refs: Ref[]) => Promise<(Item | undefined)[]>;

export const Header = z.object({
  format: z.literal(1),
  handoffId: z.string(),
  number: z.int().min(1),
  parentHash: sha256Hex.nullable(),
  author: z.string().min(1).max(200),
  createdAt: z.iso.datetime(),
  record: Ref,
  note: Ref.nullable(),
  files: z.array(Ref),
  snapshot: Ref,
});
export type Header = z.infer<typeof Header>;

export const SnapshotIndex = z.object({
  room: Ref.nullable(),
  fromSeq: seq,
  seq,
  chainId: z.string().nullable(),
  counts: Snapshot.shape.counts,
  pages: z.record(SnapshotPart, z.array(Ref)),
});
export type SnapshotIndex = z.infer<typeof SnapshotIndex>;

export interface SignedHeader {
  header: string;
  publicKey: string;
  signature: string;
}

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

/**
 * The salt keeps a redacted item from being guessed from its hash. It is derived from the content, so that an unchanged
 * item has the same hash in every revision and is stored once.
 */
export function makeItem(saltKey: string, id: string, value: unknown): Item {
  const content = JSON.stringify(value);
  const salt = createHmac("sha256", saltKey).update(id).update(content).digest("hex").slice(0, 32);
  return { id, hash: hashItem(salt, content), salt, content };
}

export function hashItem(salt: string, content: string): string {
  return sha256(salt + content);
}

/** Stands for a ref in a set of hundreds of thousands, in a third of the memory. */
export function keyOfRef([id, itemHash]: Ref): string {
  return hash("sha256", itemHash + id, "binary");
}

export function refOf({ id, hash }: Item): Ref {
  return [id, hash];
}

export function fingerprintOf(publicKey: string): string {
  return sha256(Buffer.from(publicKey, "hex"));
}

export type Purpose = "revision" | "manifest" | "bundle";

/** The data to sign or, for long data, a SHA-256 that has already been updated with it. */
export type Signable = string | Uint8Array | Hash;

/** The purpose is part of what is signed, so that a signature for one kind of thing is not valid for another. */
export function signedPayload(purpose: Purpose, data: Signable): Buffer {
  const digest = typeof data === "object" && "digest" in data ? data.digest("hex") : sha256(data);
  return Buffer.from(`roomcall-${purpose}-1:${digest}`);
}

export function isSignedBy(publicKey: string, signature: string, signed: Buffer): boolean {
  if (!/^[0-9a-f]{64}$/.test(publicKey) || !/^[0-9a-f]{128}$/.test(signature)) return false;
  const x = Buffer.from(publicKey, "hex").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  return verify(null, signed, key, Buffer.from(signature, "hex"));
}
