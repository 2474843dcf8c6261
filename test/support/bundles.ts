import { generateKeyPairSync, sign } from "node:crypto";
import { unzipSync } from "fflate";
import { Packer } from "../../server/features/handoffs/bundle/archive.ts";
import { sha256, signedPayload } from "../../server/features/handoffs/hash-tree.ts";

export function newSigner() {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  return {
    publicKey: Buffer.from(publicKey.export({ format: "jwk" }).x as string, "base64url").toString("hex"),
    sign: (...signed: Parameters<typeof signedPayload>) =>
      sign(null, signedPayload(...signed), privateKey).toString("hex"),
  };
}

/** A bundle changed by someone with a key of their own, and with its manifest and seal made to fit. */
export function signAgain(bundle: Uint8Array, change: (files: Record<string, Uint8Array>) => void, fields = {}) {
  const signer = newSigner();
  const { "manifest.json": before, "manifest.sig": _signature, ...files } = unzipSync(bundle);
  change(files);
  const listed = Object.entries(files).map(([path, bytes]) => ({ path, size: bytes.length, sha256: sha256(bytes) }));
  const manifest = Buffer.from(
    JSON.stringify({
      ...JSON.parse(Buffer.from(before).toString()),
      publicKey: signer.publicKey,
      files: listed,
      ...fields,
    }),
  );
  const signed = {
    ...files,
    "manifest.json": manifest,
    "manifest.sig": Buffer.from(signer.sign("manifest", manifest)),
  };
  const packer = new Packer();
  const packed = Object.entries(signed).flatMap(([path, bytes]) => [
    ...packer.beginFile(path),
    ...packer.append(bytes),
  ]);
  return Buffer.concat([...packed, ...packer.seal(signer)]);
}
