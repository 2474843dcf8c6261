import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import type { RequestId } from "@modelcontextprotocol/server";
import type { Request, RequestHandler, Response } from "express";
import { ERROR_STATUS, hasCode, RoomcallError } from "../../../shared/errors.ts";
import { MAX_REQUEST_BYTES } from "../../../shared/limits.ts";
import type { CallOperation } from "../../../shared/tools/define.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Identity } from "../../workspace/identity/credentials.ts";
import { authenticateForMcp } from "../../workspace/identity/oauth-access.ts";
import { perform, toRefusal } from "../calls/perform.ts";
import { receiveJson } from "./api.ts";
import { bearerToken } from "./credential.ts";
import { originOf } from "./http-call.ts";
import { Cancellations } from "./mcp-cancel.ts";
import { challengeOf } from "./oauth.ts";
import { wiresOf } from "./wires.ts";

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;

/** Under DNS rebinding a page's origin matches `Host`, so that match counts only for a name that DNS cannot move. */
function assertKnownOrigin(node: ServerNode, { origin, host }: IncomingHttpHeaders): void {
  if (origin === undefined || origin === new URL(node.url).origin) return;
  const page = URL.canParse(origin) ? new URL(origin) : undefined;
  if (page && page.host === host && (page.hostname === "localhost" || isIP(page.hostname.replace(/^\[|\]$/g, ""))))
    return;
  const advice = "If that is this server's own address, set ROOMCALL_PUBLIC_URL to it.";
  throw new RoomcallError("forbidden", `A page from another origin cannot use MCP here. ${advice}`);
}

/** Cookies are not accepted, so no page can use the person's session. */
async function identify(node: ServerNode, { headers }: Request): Promise<Identity> {
  if (headers.authorization) return node.store.read((db) => authenticateForMcp(db, bearerToken(headers)));
  throw new RoomcallError(
    "unauthenticated",
    "Connect by OAuth, or send a Roomcall token as `Authorization: Bearer <token>`.",
  );
}

function parseOrRefuse(parse: () => unknown, response: Response): unknown {
  try {
    return parse();
  } catch (error) {
    if (!hasCode(error, "invalid", "too_large")) throw error;
    const code = error.code === "invalid" ? PARSE_ERROR : INVALID_REQUEST;
    response
      .status(ERROR_STATUS[error.code])
      .json({ jsonrpc: "2.0", id: null, error: { code, message: error.message } });
  }
}

/**
 * Serves MCP over HTTP. It keeps no session, so any node can answer any request, and every request must carry a token.
 */
export function mcpRoute(node: ServerNode): RequestHandler {
  const cancellations = new Cancellations(node.bus);
  return async (request, response) => {
    assertKnownOrigin(node, request.headers);
    const identity = await identify(node, request).catch((error: unknown) => {
      if (hasCode(error, "unauthenticated")) response.set("WWW-Authenticate", challengeOf(node, request));
      throw error;
    });
    wiresOf(node).admitBody(request, identity.actor.handle, MAX_REQUEST_BYTES);
    // The library would parse a body of any number of values.
    const body = request.method === "POST" ? parseOrRefuse(await receiveJson(request, response), response) : undefined;
    if (response.headersSent) return;
    // Loaded on first use, so that a server with no MCP client does not pay for the library.
    const [{ createMcpHandler }, { toNodeHandler }, { createMcpServer }] = await Promise.all([
      import("@modelcontextprotocol/server"),
      import("@modelcontextprotocol/node"),
      import("./mcp-server.ts"),
    ]);
    const origin = originOf(node, request, response, identity);
    // ACC-2: authenticate again for each call, since the token may be revoked while the library reads a slow body.
    const callFor =
      ({ id }: { id: RequestId }): CallOperation =>
      (name, input) =>
        cancellations
          .run(identity, id, origin.signal, async (signal) =>
            perform(node, { ...origin, signal, identity: await identify(node, request) }, name, input),
          )
          .catch((error: unknown) => {
            throw RoomcallError.from(toRefusal(node, error, name).error);
          }) as never;

    const user = { kind: identity.actor.kind, inbox: request.query.inbox !== "off" && !identity.turn };
    const options = {
      maxRequestBodySize: MAX_REQUEST_BYTES,
      onerror: (error: Error) => node.logger.debug({ err: error }, "an MCP request was refused"),
    };
    const handler = createMcpHandler(() => {
      const mcp = createMcpServer(user, callFor);
      mcp.server.setNotificationHandler("notifications/cancelled", ({ params }) =>
        cancellations.cancel(identity, params.requestId),
      );
      return mcp;
    }, options);
    await toNodeHandler(handler, options)(request, response, body);
  };
}
