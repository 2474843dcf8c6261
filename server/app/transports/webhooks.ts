import express, { type Request, type Response, Router } from "express";
import { RoomcallError } from "../../../shared/errors.ts";
import { describeBytes, MAX_REQUEST_BYTES } from "../../../shared/limits.ts";
import { isFromGithub, MAX_GITHUB_BYTES } from "../../features/webhooks/formats/read.ts";
import { receiveCall } from "../../features/webhooks/receive.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { limitBytes } from "../calls/rate-limit.ts";
import { type BodyError, bytesOf, receiveBytes } from "./api.ts";
import { wiresOf } from "./wires.ts";

const readGithubBytes = express.raw({ limit: MAX_GITHUB_BYTES, type: () => true });

async function receiveGithubBytes(request: Request, response: Response): Promise<Buffer> {
  const error = await new Promise<BodyError>((resolve) => readGithubBytes(request, response, resolve));
  if (error?.status === 413)
    throw new RoomcallError("too_large", `An event of GitHub's is limited to ${describeBytes(MAX_GITHUB_BYTES)}.`);
  return bytesOf(request, error);
}

/** The addresses of incoming webhooks. */
export function webhookRoutes(node: ServerNode): Router {
  return Router().all("/:token", async (request, response) => {
    // A chat that unfurls a pasted address must post nothing. Grafana may use PUT.
    if (request.method !== "POST" && request.method !== "PUT") {
      throw new RoomcallError("invalid", `Call a webhook with POST, not ${request.method}.`);
    }
    await receiveCall(node, request.params.token, async (webhookId, format) => {
      const headers = request.headers as Record<string, string>;
      const isGithub = isFromGithub(format, headers);
      wiresOf(node).admitBody(request, webhookId, isGithub ? MAX_GITHUB_BYTES : MAX_REQUEST_BYTES);
      const body = await (isGithub ? receiveGithubBytes : receiveBytes)(request, response);
      const { rateLimit } = node.settings;
      if (rateLimit !== "off") await limitBytes(node.bus, rateLimit, `webhook ${webhookId}`, body.length);
      return { headers, body };
    });
    // Clients of Slack's webhooks take any other answer for a failure.
    response.type("text").send("ok");
  });
}
