import type { RoomFile } from "../../shared/entities/file.ts";
import { hasCode } from "../../shared/errors.ts";
import { assertFileFits, FILES_PATH } from "../../shared/files.ts";
import { newId } from "../../shared/ids.ts";
import { MINUTE_MS, SECOND_MS } from "../../shared/limits.ts";
import { type Address, authorization, readReply, resolveAddress, unreachable } from "./http.ts";
import { sleep } from "./waiting.ts";

export interface NewFile {
  name: string;
  /** A Blob is streamed; `fs.openAsBlob(path)` makes one of a file on disk. */
  content: Blob | Uint8Array | string;
  /** By default the Blob's own, else as the name suggests. */
  mediaType?: string | undefined;
}

export interface ProgressOptions {
  onProgress?(doneBytes: number, totalBytes: number): void;
  signal?: AbortSignal | undefined;
}

export interface UploadOptions extends ProgressOptions {
  /** How long to keep trying while the server is away or busy. One minute by default. */
  timeoutMs?: number;
  key?: string | undefined;
}

type RequestHeaders = Record<string, string>;

/** Uploads a file, once however often the connection drops. Pass its id in `files` to attach it to a message. */
export async function uploadFile(
  address: Address,
  roomId: string,
  { name, content, mediaType }: NewFile,
  options: UploadOptions = {},
): Promise<RoomFile> {
  const blob = toBlob(content);
  const query = { roomId, name, key: options.key ?? newId("key") };
  const path = `${FILES_PATH}?${new URLSearchParams(query)}`;
  return (await postContent<{ file: RoomFile }>(address, path, blob, mediaType ?? blob.type, options)).file;
}

export function toBlob(content: NewFile["content"]): Blob {
  return content instanceof Blob ? content : new Blob([content as Uint8Array<ArrayBuffer> | string]);
}

/** Sends a file's content to a path that has a key in it, again and again until that is answered. */
export async function postContent<Data>(
  address: Address,
  path: string,
  blob: Blob,
  type: string,
  options: UploadOptions,
): Promise<Data> {
  const { url, token } = resolveAddress(address);
  assertFileFits(blob.size);
  const target = url + path;
  const headers = { ...authorization(token), ...(type && { "content-type": type }) };
  const send = "XMLHttpRequest" in globalThis ? sendFromPage : sendStream;
  const deadline = Date.now() + (options.timeoutMs ?? MINUTE_MS);
  for (let tries = 0; ; tries++) {
    try {
      options.signal?.throwIfAborted();
      const response = await send(target, headers, blob, options).catch(failedToReach(url, options));
      return await readReply<Data>(url, response);
    } catch (error) {
      if (!hasCode(error, "unavailable", "rate_limited")) throw error;
      const waitMs = Number(error.details?.retryAfterMs ?? Math.min(100 * 2 ** tries, 2 * SECOND_MS));
      if (Date.now() + waitMs >= deadline) throw error;
      await sleep(waitMs);
    }
  }
}

/** A file's content as a response: read it with `text()`, `arrayBuffer()` or `blob()`, or stream its `body`. */
export async function downloadFile(address: Address, fileId: string, options: ProgressOptions = {}): Promise<Response> {
  const { url, token } = resolveAddress(address);
  const request = { headers: authorization(token), signal: options.signal ?? null };
  const response = await fetch(`${url}${FILES_PATH}/${encodeURIComponent(fileId)}`, request).catch(
    failedToReach(url, options),
  );
  if (!response.ok) return readReply(url, response);
  if (!options.onProgress || !response.body) return response;
  const totalBytes = Number(response.headers.get("content-length"));
  return new Response(response.body.pipeThrough(counting(totalBytes, options)), response);
}

function failedToReach(url: string, { signal }: ProgressOptions): (error: Error) => never {
  return (error) => {
    throw signal?.aborted ? signal.reason : unreachable(url, error.cause ?? error);
  };
}

function counting(totalBytes: number, { onProgress }: ProgressOptions): TransformStream<Uint8Array, Uint8Array> {
  let doneBytes = 0;
  return new TransformStream({
    transform(piece, controller) {
      doneBytes += piece.length;
      onProgress?.(doneBytes, totalBytes);
      controller.enqueue(piece);
    },
  });
}

function sendStream(target: string, headers: RequestHeaders, blob: Blob, options: ProgressOptions): Promise<Response> {
  const body = blob.stream().pipeThrough(counting(blob.size, options));
  // To be able to follow a redirect, fetch would keep a copy of the whole body.
  const request = { method: "POST", headers, body, duplex: "half", redirect: "error", signal: options.signal ?? null };
  return fetch(target, request as RequestInit);
}

/** As much of XMLHttpRequest as is used here, since the SDK is compiled without a browser's types. */
interface PageRequest {
  status: number;
  responseText: string;
  upload: { onprogress(event: { loaded: number }): void };
  onloadend(): void;
  open(method: string, url: string): void;
  setRequestHeader(name: string, value: string): void;
  send(body: Blob): void;
  abort(): void;
}

/** A browser's fetch tells nothing of an upload's progress, and streams one only over HTTP/2. */
function sendFromPage(
  target: string,
  headers: RequestHeaders,
  blob: Blob,
  options: ProgressOptions,
): Promise<Response> {
  const request = new (globalThis as unknown as { XMLHttpRequest: new () => PageRequest }).XMLHttpRequest();
  return new Promise((resolve, reject) => {
    const abort = (): void => request.abort();
    options.signal?.addEventListener("abort", abort);
    request.upload.onprogress = ({ loaded }) => options.onProgress?.(loaded, blob.size);
    request.onloadend = () => {
      options.signal?.removeEventListener("abort", abort);
      if (request.status === 0) reject(new Error("the upload was cut off"));
      else resolve(new Response(request.responseText, { status: request.status }));
    };
    request.open("POST", target);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.send(blob);
  });
}
