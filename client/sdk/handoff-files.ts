import { refuseField } from "../../shared/errors.ts";
import { UNKNOWN_MEDIA_TYPE } from "../../shared/files.ts";
import { UPLOADS_PATH } from "../../shared/handoff-files.ts";
import { newId } from "../../shared/ids.ts";
import { describeBytes, fitsBytes, KIB, MAX_FILE_BYTES, MAX_REQUEST_BYTES } from "../../shared/limits.ts";
import type { FileChange } from "../../shared/operations/handoffs.ts";
import { type NewFile, postContent, toBlob, type UploadOptions } from "./files.ts";
import type { Address } from "./http.ts";

export interface NewHandoffFile extends Pick<FileChange, "name" | "contentType" | "executable"> {
  /** A Blob is streamed; `fs.openAsBlob(path)` makes one of a file on disk. */
  content: NewFile["content"];
}

/** The smallest files go in the call itself, which saves a request for each. This leaves room for the record. */
const MOST_INLINE_BYTES = 512 * KIB;
const MOST_KEY_CHARS = 256;

/**
 * Makes the `files` of `handoff.create` or `handoff.continue`, uploading those that do not fit in the call. With that
 * call's `key`, doing this again gives the same list.
 */
export async function prepareHandoffFiles(
  address: Address,
  files: NewHandoffFile[],
  { key = newId("key"), ...options }: Omit<UploadOptions, "onProgress"> = {},
): Promise<FileChange[]> {
  const bySize = files
    .map(({ content, ...fields }, index) => ({ fields, index, blob: toBlob(content) }))
    .sort((a, b) => a.blob.size - b.blob.size);
  const largest = bySize.at(-1);
  if (largest && largest.blob.size > MAX_FILE_BYTES)
    throw refuseField(
      "too_large",
      "files",
      `"${largest.fields.name}" is over the limit of ${describeBytes(MAX_FILE_BYTES)}.`,
    );

  const changes: FileChange[] = [];
  let bytes = 0;
  for (const { fields, index, blob } of bySize) {
    bytes += blob.size;
    if (bytes <= MOST_INLINE_BYTES) {
      changes[index] = { ...fields, base64: await toBase64(blob) };
    } else {
      const query = new URLSearchParams({ key: `${index} ${key}`.slice(0, MOST_KEY_CHARS) });
      const path = `${UPLOADS_PATH}?${query}`;
      const { uploadId } = await postContent<{ uploadId: string }>(address, path, blob, UNKNOWN_MEDIA_TYPE, options);
      changes[index] = { ...fields, uploadId };
    }
  }
  return changes;
}

/** The input of `handoff.create` or `handoff.continue`, with files uploaded first if their content makes it too large. */
export async function withFilesUploaded<Fields extends { files?: FileChange[] | undefined; key?: string | undefined }>(
  address: Address,
  input: Fields,
  signal?: AbortSignal,
): Promise<Fields> {
  if (!Array.isArray(input.files) || fitsBytes(JSON.stringify(input), MAX_REQUEST_BYTES - KIB)) return input;
  const isInline = ({ text, base64 }: FileChange): boolean => (text ?? base64) !== undefined;
  const inline = input.files.filter(isInline).map(({ text, base64 = "", ...fields }) => ({
    ...fields,
    content: text ?? fromBase64(base64, fields.name),
  }));
  const prepared = await prepareHandoffFiles(address, inline, { key: input.key, signal });
  return { ...input, files: input.files.map((file) => (isInline(file) ? prepared.shift() : file)) };
}

async function toBase64(blob: Blob): Promise<string> {
  return btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}

function fromBase64(base64: string, name: string): Uint8Array {
  try {
    const binary = atob(base64);
    return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  } catch {
    throw refuseField("invalid", "files", `the content of "${name}" is not base64.`);
  }
}
