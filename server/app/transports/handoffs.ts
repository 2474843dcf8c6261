import { pipeline } from "node:stream/promises";
import { Router } from "express";
import { z } from "zod";
import { RoomcallError } from "../../../shared/errors.ts";
import { assertFileFits } from "../../../shared/files.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import { operations, type Parsed } from "../../../shared/operations/index.ts";
import { parseInput } from "../../../shared/operations/parse.ts";
import { readContent } from "../../content/files/contents.ts";
import { readHandoffAs } from "../../features/handoffs/access.ts";
import { exportBundle } from "../../features/handoffs/bundle/export.ts";
import { importHandoff } from "../../features/handoffs/bundle/import.ts";
import { assertBundleFits } from "../../features/handoffs/bundle/limits.ts";
import { readText } from "../../features/handoffs/files.ts";
import { openHandoffFile } from "../../features/handoffs/read.ts";
import { uploadForHandoff } from "../../features/handoffs/uploads.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { closedToModels } from "../../turns/context/turn-token.ts";
import { streamAs } from "../../workspace/storage/use.ts";
import { streamCall } from "../calls/receipts.ts";
import { assertNotForm, authorizeRoute, bodyOf, sendFile } from "./files.ts";
import { originOf } from "./http-call.ts";

/** A bundle is streamed, but a key for each of its items stays in memory meanwhile. */
const MAX_BUNDLES = 4;
const MAX_ACTOR_BUNDLES = 2;
/** A client that has stopped sending or reading would keep its slot. */
const STALLED_MS = 60 * SECOND_MS;

/** A file shown in a frame has no origin, runs no script and loads nothing. */
const PAGE_HEADERS = {
  "Content-Type": "text/html; charset=utf-8",
  "Content-Security-Policy":
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'",
  "Cache-Control": "no-store",
};

const ImportQuery = z.object({
  signer: z.string().max(200).optional(),
  key: operations["handoff.create"].input.shape.key,
});

/** Routes for handoffs' files and bundles, which are too large for an operation's JSON. */
export function handoffRoutes(node: ServerNode): Router {
  const router = Router();
  const holders: string[] = [];

  async function withBundleSlot<Result>(handle: string, work: () => Promise<Result>): Promise<Result> {
    if (holders.length === MAX_BUNDLES || holders.filter((holder) => holder === handle).length === MAX_ACTOR_BUNDLES) {
      const limit = `${MAX_BUNDLES} bundles at a time, and ${MAX_ACTOR_BUNDLES} for one actor`;
      throw new RoomcallError("rate_limited", `The server handles ${limit}. Try again.`, { retryAfterMs: SECOND_MS });
    }
    holders.push(handle);
    return work().finally(() => holders.splice(holders.indexOf(handle), 1));
  }

  router.post("/uploads", async (request, response) => {
    const who = await authorizeRoute(node, request, "handoff.continue");
    const { key } = parseInput(ImportQuery.pick({ key: true }), { key: request.query.key });
    assertNotForm(request);
    assertFileFits(Number(request.headers["content-length"] ?? 0));
    const { signal } = originOf(node, request, response, who.identity);
    const source = streamAs(node, who.caller.handle, bodyOf(request, signal));
    const data = await uploadForHandoff(node, source, (sha256) =>
      streamCall(node, who, "handoff.upload", key && `${key} ${sha256}`),
    );
    response.json({ ok: true, data });
  });

  router.post("/import", async (request, response) => {
    const { identity, caller } = await authorizeRoute(node, request, "handoff.create");
    if (identity.turn) throw closedToModels("import a handoff");
    const options = parseInput(ImportQuery, { ...request.query });
    assertBundleFits(Number(request.headers["content-length"] ?? 0));
    const { signal } = originOf(node, request, response, identity);
    async function* receive(): AsyncGenerator<Uint8Array> {
      request.socket.setTimeout(STALLED_MS);
      yield* streamAs(node, caller.handle, bodyOf(request, signal));
      request.socket.setTimeout(0);
    }
    const call = streamCall(node, { identity, caller }, "handoff.import", options.key);
    const data = await withBundleSlot(caller.handle, () => importHandoff(call, receive(), options.signer));
    response.json({ ok: true, data });
  });

  router.get("/:handoffId/bundle", async (request, response) => {
    const operation = operations["handoff.verify"];
    const { identity, caller } = await authorizeRoute(node, request, "handoff.verify");
    const { handoffId } = parseInput(operation.input, { ...request.params });
    const { signal } = originOf(node, request, response, identity);
    await withBundleSlot(caller.handle, async () => {
      const bundle = await exportBundle({ node, caller }, handoffId);
      response.attachment(`${handoffId}.zip`).set("Cache-Control", "no-store");
      request.socket.setTimeout(STALLED_MS);
      // A failure can only cut the response short, which the client detects from its missing last chunk.
      await pipeline(bundle, response, { signal }).catch((error: unknown) =>
        node.logger.debug({ err: error }, "a download ended early"),
      );
    });
  });

  router.get("/:handoffId/file", async (request, response) => {
    const operation = operations["handoff.readFile"];
    const { identity, caller } = await authorizeRoute(node, request, "handoff.readFile");
    const input: Parsed<"handoff.readFile"> = parseInput(operation.input, { ...request.query, ...request.params });
    const file = await openHandoffFile({ node, caller }, input);
    // Render HTML only inside a frame. As a top-level page, it would appear under this server's address as if it were
    // ours.
    if (request.query.as === "page" && request.get("Sec-Fetch-Dest") !== "document") {
      const page = (await readText(node.store, file)) ?? "This file is too large to show here, or is not text.";
      return void response.set(PAGE_HEADERS).send(page);
    }
    await sendFile(node, request, response, identity, {
      file: { ...file, mediaType: file.contentType },
      bytes: (start, end) =>
        readContent(node.store, file, { start, end, check: (db) => readHandoffAs(db, caller, input.handoffId) }),
    });
  });
  return router;
}
