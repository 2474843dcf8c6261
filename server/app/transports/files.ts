import { pipeline } from "node:stream/promises";
import { type Request, type Response, Router } from "express";
import type { RoomFile } from "../../../shared/entities/file.ts";
import { RoomcallError } from "../../../shared/errors.ts";
import { assertFileFits, playableAs, UNKNOWN_MEDIA_TYPE } from "../../../shared/files.ts";
import type { OperationName } from "../../../shared/operations/index.ts";
import { operations, type Parsed } from "../../../shared/operations/index.ts";
import { parseInput } from "../../../shared/operations/parse.ts";
import { CHUNK_BYTES } from "../../content/files/contents.ts";
import { type OpenFile, openFile } from "../../content/files/read.ts";
import { uploadFile } from "../../content/files/upload.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { noteCaller } from "../../kernel/store/pace.ts";
import { callerOf } from "../../turns/context/turn-token.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import type { Identity } from "../../workspace/identity/credentials.ts";
import { streamAs } from "../../workspace/storage/use.ts";
import { limitRate } from "../calls/rate-limit.ts";
import { streamCall } from "../calls/receipts.ts";
import { identify } from "./credential.ts";
import { originOf } from "./http-call.ts";
import { wiresOf } from "./wires.ts";

/** Routes that upload and download files' content, which is too large for an operation's JSON. */
export function fileRoutes(node: ServerNode): Router {
  const router = Router();

  router.post("/", async (request, response) => {
    const operation = operations["file.create"];
    const { identity, caller } = await authorizeRoute(node, request, "file.create");
    const { roomId, name, key } = request.query;
    const mediaType = request.headers["content-type"];
    assertNotForm(request);
    const metadata = parseInput(operation.input, { roomId, name, key, mediaType }) as Parsed<"file.create">;
    assertFileFits(Number(request.headers["content-length"] ?? 0));
    const { signal } = originOf(node, request, response, identity);
    response.json({
      ok: true,
      data: await uploadFile(
        streamCall(node, { identity, caller }, "file.create", metadata.key),
        metadata,
        streamAs(node, caller.handle, bodyOf(request, signal)),
      ),
    });
  });

  router.get("/:fileId", async (request, response) => {
    const operation = operations["file.get"];
    const { identity, caller } = await authorizeRoute(node, request, "file.get");
    const { fileId } = parseInput(operation.input, { fileId: request.params.fileId }) as Parsed<"file.get">;
    await sendFile(node, request, response, identity, await openFile(node.store, caller, fileId));
  });
  return router;
}

/**
 * Authenticates a plain HTTP route, and applies the rate limit and the reach that `perform` would for operation `name`.
 */
export async function authorizeRoute(
  node: ServerNode,
  request: Request,
  name: OperationName,
): Promise<{ identity: Identity; caller: Caller }> {
  const identity = await identify(node, request.headers);
  noteCaller(identity.actor.handle);
  // An upload is stored as it comes, so one chunk of it is in memory.
  wiresOf(node).admitBody(request, identity.actor.handle, CHUNK_BYTES);
  const { rateLimit } = node.settings;
  if (rateLimit !== "off") await limitRate(node.bus, rateLimit, identity.actor.handle, operations[name]);
  return { identity, caller: await callerOf(node.store, identity, name) };
}

export function assertNotForm(request: Request): void {
  if (!request.is("multipart/form-data")) return;
  throw new RoomcallError("invalid", "Send the file itself as the body, not a form: curl --data-binary @FILE.");
}

type FileHeaders = Pick<RoomFile, "name" | "mediaType" | "size" | "sha256">;

export async function sendFile(
  node: ServerNode,
  request: Request,
  response: Response,
  identity: Identity,
  { file, bytes }: { file: FileHeaders; bytes: OpenFile["bytes"] },
): Promise<void> {
  const { signal } = originOf(node, request, response, identity);
  setFileHeaders(response, file);
  if (request.fresh) return void response.status(304).end();
  const range = chooseRange(request, response, file.size);
  if (!range || request.method === "HEAD") return void response.end();
  // The headers are sent, so a failure can only cut the response short. The client detects that from Content-Length.
  await pipeline(bytes(range.start, range.end), response, { signal }).catch((error: unknown) => {
    node.logger.debug({ err: error }, "a download ended early");
  });
}

export async function* bodyOf(request: Request, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  try {
    // Leaving a plain loop early would destroy the request and its socket, and the error response could not be sent.
    for await (const piece of request.iterator({ destroyOnReturn: false })) {
      signal.throwIfAborted();
      yield piece;
    }
    // ACC-2: check again, since a chunked body can end long after its last piece, and the token may have been revoked
    // by then.
    signal.throwIfAborted();
  } catch (cause) {
    throw signal.aborted
      ? signal.reason
      : new RoomcallError("invalid", "The upload was cut off.", undefined, { cause });
  } finally {
    request.resume();
  }
}

/**
 * These headers keep an uploaded file from running as part of this origin. If it is opened as a page, it is sandboxed.
 * Unless it is a plain image, audio or video, it is sent as a download of unknown type, which script and style tags
 * refuse.
 */
function setFileHeaders(response: Response, file: FileHeaders): void {
  const playable = playableAs(file.mediaType) !== undefined;
  response.attachment(file.name);
  if (playable)
    response.set("Content-Disposition", response.get("Content-Disposition")?.replace("attachment", "inline"));
  response.set({
    "Content-Type": playable ? file.mediaType : UNKNOWN_MEDIA_TYPE,
    "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "Cache-Control": "private, no-cache",
    "Accept-Ranges": "bytes",
    ETag: `"${file.sha256}"`,
  });
}

/**
 * Returns the requested range if there is exactly one, and otherwise the whole file. Undefined means that it is past
 * the end.
 */
function chooseRange(request: Request, response: Response, size: number): { start: number; end: number } | undefined {
  const ranges = request.range(size, { combine: true });
  if (ranges === -1) {
    response.status(416).set("Content-Range", `bytes */${size}`);
    return undefined;
  }
  const only = typeof ranges === "object" && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
  if (only) response.status(206).set("Content-Range", `bytes ${only.start}-${only.end}/${size}`);
  const range = only ? { start: only.start, end: only.end + 1 } : { start: 0, end: size };
  response.set("Content-Length", String(range.end - range.start));
  return range;
}
