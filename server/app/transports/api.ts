import express, { type Request, type Response, Router } from "express";
import { RoomcallError } from "../../../shared/errors.ts";
import { describeBytes, MAX_REQUEST_BYTES } from "../../../shared/limits.ts";
import type { Operation } from "../../../shared/operations/define.ts";
import { operations } from "../../../shared/operations/index.ts";
import { callTooLarge, tooManyValues } from "../../../shared/operations/parse.ts";
import { hasTooManyValues } from "../../kernel/json-size.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Identity } from "../../workspace/identity/credentials.ts";
import { SESSION_MS } from "../../workspace/identity/credentials.ts";
import { findOperation, perform } from "../calls/perform.ts";
import { assertOwnOrigin, cookieOptions, identify, SESSION_COOKIE } from "./credential.ts";
import { originOf, refuse } from "./http-call.ts";
import { openApiDocument } from "./openapi.ts";
import { hasLargeBody, SMALL_BYTES, wiresOf } from "./wires.ts";

// Any content type is taken, so that a bare `curl -d` works.
const readBytes = express.raw({ limit: MAX_REQUEST_BYTES, type: () => true });
const readFewBytes = express.raw({ limit: SMALL_BYTES, type: () => true });
const utf8 = new TextDecoder("utf-8", { fatal: true });

export type BodyError = (Error & { status?: number }) | undefined;

function assertReceived(error: BodyError): void {
  if (error?.status === 413) throw callTooLarge();
  if (error) throw new RoomcallError("invalid", `The body cannot be read: ${error.message}.`);
}

/** Receives a body that need not be JSON, from a caller whose credential has been checked. */
export async function receiveBytes(request: Request, response: Response): Promise<Buffer> {
  return bytesOf(request, await new Promise<BodyError>((resolve) => readBytes(request, response, resolve)));
}

export function bytesOf(request: Request, error: BodyError): Buffer {
  assertReceived(error);
  return (request.body as Buffer | undefined) ?? Buffer.alloc(0);
}

function parseBody(request: Request, error: BodyError): unknown {
  assertReceived(error);
  try {
    const text = utf8.decode(request.body as Buffer | undefined);
    if (hasTooManyValues(text)) throw tooManyValues();
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch (cause) {
    if (cause instanceof RoomcallError) throw cause;
    throw new RoomcallError(
      "invalid",
      `The body is not valid JSON in UTF-8: ${(cause as Error).message.toWellFormed()}`,
    );
  }
}

/** Receives the JSON body of a caller whose credential has been checked, and returns a function that parses it. */
export async function receiveJson(request: Request, response: Response): Promise<() => unknown> {
  const error = await new Promise<BodyError>((resolve) => readBytes(request, response, resolve));
  return () => parseBody(request, error);
}

/** Receives the small body of a call that needs no credential, and returns a function that parses it. */
export async function receiveBody(request: Request, response: Response): Promise<() => unknown> {
  const error = await new Promise<BodyError>((resolve) => readFewBytes(request, response, resolve));
  if (error?.status !== 413) return () => parseBody(request, error);
  throw new RoomcallError("too_large", `A call with no credential is limited to ${describeBytes(SMALL_BYTES)}.`);
}

/**
 * Receives and authenticates a call. A large body is read only for a good credential, which is checked again at its end
 * because it may be revoked meanwhile (ACC-2).
 */
export async function receiveCall(
  node: ServerNode,
  request: Request,
  response: Response,
  authenticate = identify,
): Promise<{ identity: Identity; body: () => unknown }> {
  if (hasLargeBody(request))
    wiresOf(node).admitBody(request, (await authenticate(node, request.headers)).actor.handle, MAX_REQUEST_BYTES);
  const body = await receiveJson(request, response);
  return { identity: await authenticate(node, request.headers), body };
}

/** `POST /api/v1/<operation>` for every operation, and their OpenAPI document. */
export function apiRoutes(node: ServerNode): Router {
  const router = Router();
  router.get("/openapi.json", (_request, response) => void response.json(openApiDocument()));

  router.all("/:name", async (request, response) => {
    const name = findOperation(request.params.name, "http");
    if (request.method !== "POST") throw new RoomcallError("invalid", `Call ${name} with POST, not ${request.method}.`);
    const operation: Operation = operations[name];
    try {
      if (operation.public) assertOwnOrigin(node, request.headers);
      const { identity, body } = operation.public
        ? { identity: undefined, body: await receiveBody(request, response) }
        : await receiveCall(node, request, response);
      const origin = originOf(node, request, response, identity);
      const data = await perform(node, origin, name, body());

      const cookie = cookieOptions(node);
      if (operation.cookie === "clear") response.clearCookie(SESSION_COOKIE, cookie);
      if (operation.cookie === "set")
        response.cookie(SESSION_COOKIE, (data as { token: string }).token, { ...cookie, maxAge: SESSION_MS });
      response.json({ ok: true, data });
    } catch (error) {
      refuse(node, response, error, name);
    }
  });
  return router;
}
