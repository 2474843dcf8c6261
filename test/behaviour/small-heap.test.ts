import { expect, test } from "vitest";
import { exportHandoff, importHandoff } from "../../client/sdk/index.ts";
import { MAX_PAGE_SIZE } from "../../shared/limits.ts";
import { RECORD } from "../support/handoffs.ts";
import { serve } from "../support/serve.ts";

const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=96" };

test("HAND-5: a bundle with more text than the server's heap holds goes out and comes in", {
  timeout: 180_000,
}, async () => {
  const { admin } = await serve(SMALL_HEAP);
  const { room } = await admin.call("room.create", { kind: "group" });
  // Each takes twice its length in the heap.
  const long = `€${"x".repeat(250_000)}`;
  for (let number = 0; number < 200; number++) await admin.say(`${number} ${long}`, { roomId: room.id });
  const { handoff } = await admin.call("handoff.create", {
    roomId: room.id,
    title: "All",
    to: "admin",
    record: RECORD,
  });

  const bundle = await exportHandoff(admin, handoff.id);
  const imported = await importHandoff(admin, bundle);

  expect(bundle.length).toBeGreaterThan(50_000_000);
  expect(await admin.call("handoff.verify", { handoffId: imported.handoff.id })).toMatchObject({ verified: true });
});

test("a search of more long Memories than the server's memory holds gives the best few", {
  timeout: 120_000,
}, async () => {
  const { admin } = await serve(SMALL_HEAP);
  const value = "x".repeat(250_000);
  for (let number = 0; number < 400; number += 8) {
    const memories = Array.from({ length: 8 }, (_, n) => ({ scope: "private", text: `Ledger ${number + n}`, value }));
    await admin.call("memory.import", { memories });
  }

  const { memories } = await admin.call("memory.search", { query: "ledger 7", limit: MAX_PAGE_SIZE });

  expect(memories[0].text).toBe("Ledger 7");
  expect(memories.length).toSatisfy((count) => count >= 4 && count <= 16);
});
