import { pipeline } from "node:stream/promises";
import { Router } from "express";
import { z } from "zod";
import { RoomcallError } from "../../../shared/errors.ts";
import { assertFileFits } from "../../../shared/files.ts";
import { operations, type Parsed } from "../../../shared/operations/index.ts";
import { parseInput } from "../../../shared/operations/parse.ts";
import { readContent } from "../../content/files/contents.ts";
import { readHandoffAs } from "../../features/handoffs/access.ts";
import { assertBundleFits } from "../../features/handoffs/bundle/archive.ts";
import { exportBundle } from "../../features/handoffs/bundle/export.ts";
import { importHandoff } from "../../features/handoffs/bundle/import.ts";
import { sizeOf } from "../../features/handoffs/bundle/pieces.ts";
import { readText } from "../../features/handoffs/files.ts";
import { openHandoffFile } from "../../features/handoffs/read.ts";
import { uploadForHandoff } from "../../features/handoffs/uploads.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { closedToModels } from "../../turns/context/turn-token.ts";
import { streamAs } from "../../workspace/storage/use.ts";
import { streamCall } from "../calls/receipts.ts";
import { assertNotForm, authorizeRoute, bodyOf, sendFile } from "./files.ts";
import { originOf } from "./http-call.ts";

/** Few bundles are handled at once, because each is held in memory whole. */
const MAX_BUNDLES_AT_ONCE = 4;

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
  let bundles = 0;

  async function withBundleSlot<Result>(work: () => Promise<Result>): Promise<Result> {
    if (bundles === MAX_BUNDLES_AT_ONCE)
      throw new RoomcallError(
        "rate_limited",
        `The server handles ${MAX_BUNDLES_AT_ONCE} bundles at a time. Try again.`,
        { retryAfterMs: 1000 },
      );
    bundles++;
    return work().finally(() => bundles--);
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
    const data = await withBundleSlot(async () => {
      const pieces: Uint8Array[] = [];
      let bytes = 0;
      for await (const piece of streamAs(node, caller.handle, bodyOf(request, signal))) {
        bytes += piece.length;
        assertBundleFits(bytes);
        pieces.push(piece);
      }
      const call = streamCall(node, { identity, caller }, "handoff.import", options.key);
      return importHandoff(call, Buffer.concat(pieces.splice(0)), options.signer);
    });
    response.json({ ok: true, data });
  });

  router.get("/:handoffId/bundle", async (request, response) => {
    const operation = operations["handoff.verify"];
    const { caller } = await authorizeRoute(node, request, "handoff.verify");
    const { handoffId } = parseInput(operation.input, { ...request.params });
    const bundle = await withBundleSlot(() => exportBundle({ node, caller }, handoffId));
    response.attachment(`${handoffId}.zip`).set({ "Cache-Control": "no-store", "Content-Length": sizeOf(bundle) });
    await pipeline(bundle, response).catch((error: unknown) =>
      node.logger.debug({ err: error }, "a download ended early"),
    );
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
