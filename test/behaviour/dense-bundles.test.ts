import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { exportHandoff, importHandoff } from "../../client/sdk/index.ts";
import { hashItem } from "../../server/features/handoffs/hash-tree.ts";
import { newSigner, signAgain } from "../support/bundles.ts";
import { RECORD, refusal } from "../support/handoffs.ts";
import { serve } from "../support/serve.ts";

const json = (value) => Buffer.from(JSON.stringify(value));

/** Each puts a list in one of the places where a bundle is parsed, and keeps every hash and signature right. */
function placesIn(bundle: Uint8Array): Record<string, (list: unknown[]) => Uint8Array> {
  const read = (path) => Buffer.from(unzipSync(bundle)[path]).toString();
  const replace = (files) => signAgain(bundle, (all) => Object.assign(all, files));
  const head = JSON.parse(JSON.parse(read("revisions.json"))[0].header);
  function withHeader(fields, items = "") {
    const { publicKey, sign } = newSigner();
    const header = JSON.stringify({ ...head, ...fields });
    return replace({
      "revisions.json": json([{ header, publicKey, signature: sign("revision", header) }]),
      "items.jsonl": Buffer.from(read("items.jsonl") + items),
    });
  }
  function withRecord(record) {
    const [salt, content] = ["0".repeat(32), JSON.stringify({ ...JSON.parse(read("record.json")), ...record })];
    const item = { id: "record", hash: hashItem(salt, content), salt, content };
    return withHeader({ record: [item.id, item.hash] }, JSON.stringify(item));
  }
  return {
    manifest: (files) => signAgain(bundle, () => {}, { files }),
    annotations: (list) => replace({ "annotations.json": json(list) }),
    revisions: (list) => replace({ "revisions.json": json(list) }),
    "record.json": (list) => replace({ "record.json": json(list) }),
    "a line of items": (list) => replace({ "items.jsonl": json(list) }),
    "a header's files": (files) => withHeader({ files }),
    "a record's review": (openReview) => withRecord({ openReview }),
    "a record's criteria": (acceptanceCriteria) => withRecord({ objective: { summary: "A", acceptanceCriteria } }),
    "a bare record": (openReview) => json({ ...RECORD, openReview }),
  };
}

test("HAND-5: a bundle of very many tiny, wrong values is refused, and a server with a small heap lives on", {
  timeout: 180_000,
}, async () => {
  const { admin } = await serve({ NODE_OPTIONS: "--max-old-space-size=256" });
  const { room } = await admin.call("room.create", { kind: "group" });
  const { handoff } = await admin.call("handoff.create", { roomId: room.id, title: "A", to: "admin", record: RECORD });
  const places = placesIn(await exportHandoff(admin, handoff.id));

  for (const [place, put] of Object.entries(places)) {
    const refusalOf = (count, value) => refusal(importHandoff(admin, put(Array(count).fill(value))));
    expect(await refusalOf(300_000, {}), place).toMatch(/^too_large.*JSON values/);
    expect(await refusalOf(99_000, {}), place).toMatch(/^(invalid|too_large)/);
    expect(await refusalOf(199_000, ""), place).toMatch(/^(invalid|too_large)/);
    expect(await refusalOf(66_000, ["", ""]), place).toMatch(/^(invalid|too_large)/);
    expect(await refusalOf(49_000, {}), place).toMatch(/^invalid/);
  }
  expect((await admin.call("handoff.list")).handoffs).toHaveLength(1);
});
