import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { exportHandoff, importHandoff } from "../../client/sdk/index.ts";
import { toPortableRecord } from "../../server/features/handoffs/bundle/format.ts";
import { openBundle } from "../../server/features/handoffs/bundle/open.ts";
import { HANDOFFS_PATH, MAX_BUNDLE_BYTES } from "../../shared/handoff-files.ts";
import { MIB } from "../../shared/limits.ts";
import { signAgain } from "../support/bundles.ts";
import { RECORD, refusal, startHandoff } from "../support/handoffs.ts";
import { startReceiver } from "../support/receiver.ts";
import { query } from "../support/stored.ts";
import { startWorld } from "../support/world.ts";

const text = (bytes?: Uint8Array) => Buffer.from(bytes ?? []).toString();

/** Two revisions by two authors, with a replaced file and an open annotation. */
async function exportSample() {
  const record = { ...RECORD, decisions: ["Use SQL"], evidence: ["A test run"], constraints: ["Read only"] };
  const started = await startHandoff({ record, files: [{ name: "sql/año.sql", text: "SELECT 1\n" }] });
  const { ana, fixer, handoffId, revision } = started;
  await fixer.call("handoff.accept", { handoffId });
  await fixer.call("handoff.continue", {
    handoffId,
    expectedRevisionId: revision.id,
    files: [{ name: "sql/año.sql", text: "SELECT 2\n" }],
  });
  await ana.call("handoff.annotate", { handoffId, text: "Why 2?", anchor: { file: "sql/año.sql", line: 1 } });
  return { ...started, bundle: await exportHandoff(ana, handoffId) };
}

test("HAND-5: a bundle verifies with no server, and any changed, added or missing byte is detected", async () => {
  const { world, ana, bundle } = await exportSample();
  const { fingerprint } = await ana.call("handoff.signer");
  await world.server.close();

  expect(await openBundle(bundle, fingerprint.toUpperCase())).toMatchObject({
    signer: fingerprint,
    signers: [fingerprint],
  });
  expect(text(unzipSync(bundle)["brief.md"])).toMatch(/# Inventory report.*Correct the query.*line 1: Why 2\?/s);
  // Every byte at both ends, where the zip's own records and the seal are, and a sample of those between.
  for (let at = 0; at < bundle.length; at += at < 50 || at > bundle.length - 330 ? 1 : 37) {
    const changed = bundle.with(at, (bundle[at] as number) ^ (1 << (at % 8)));
    expect(await refusal(openBundle(changed)), `byte ${at}`).toMatch(/^(invalid|too_large)/);
  }
  for (const changed of [bundle.subarray(0, -1), Buffer.concat([bundle, Buffer.from("\n")]), new Uint8Array()])
    expect(await refusal(openBundle(changed))).toMatch(/^invalid/);
});

test("HAND-5: signing a changed bundle again does not hide the change", async () => {
  const { ana, bundle } = await exportSample();
  const { fingerprint } = await ana.call("handoff.signer");
  const edit = (path: string, from: string, to: string) =>
    refusal(
      openBundle(
        signAgain(bundle, (files) =>
          Object.assign(files, { [path]: Buffer.from(text(files[path]).replace(from, to)) }),
        ),
      ),
    );

  expect(await edit("items.jsonl", "are off", "are fine")).toMatch(/does not match its hash/);
  expect(await edit("revisions.json", "fixer", "admin")).toMatch(/Revision 2 has a wrong signature/);
  expect(await edit("files/sql/año.sql", "2", "3")).toMatch(/año.sql is missing/);
  expect(await edit("record.json", "Read only", "Anything goes")).toMatch(/record.json is not the head's/);
  expect(
    await refusal(
      openBundle(
        signAgain(bundle, () => {}),
        fingerprint,
      ),
    ),
  ).toMatch(/^forbidden.*not the pinned signer/);
  expect(await refusal(openBundle(signAgain(bundle, () => {}, { version: 2 })))).toMatch(/version 2.*Upgrade/);
});

test("another server imports it with its authors marked foreign, continues it, and passes it on", async () => {
  const { world, handoffId, revision, ana } = await exportSample();
  await world.admin.call("handoff.redact", { handoffId, item: "member:scout" });
  const bundle = await exportHandoff(ana, handoffId);
  const elsewhere = await startWorld();
  const [bo, namesake] = [await elsewhere.person("bo"), await elsewhere.person("ana")];
  const imported = await importHandoff(bo, bundle, { key: "k" });
  const id = imported.handoff.id;

  expect(await importHandoff(bo, bundle, { key: "k" })).toEqual(imported);
  expect(imported).toMatchObject({
    handoff: { owner: "bo", roomId: null, revisions: 2 },
    revision: {
      author: "fixer",
      foreign: true,
      parentHash: revision.hash,
      redacted: [{ id: "member:scout" }],
      snapshot: { messages: revision.snapshot.messages },
    },
  });
  expect(await refusal(namesake.call("handoff.get", { handoffId: id }))).toMatch(/^not_found/);
  expect(await refusal(exportHandoff(namesake, id))).toMatch(/^not_found/);
  const work = await (await bo.connect()).resumeHandoff();
  expect(work).toMatchObject({ files: [{ text: "SELECT 2\n" }], annotations: [{ author: "ana", foreign: true }] });
  expect((await work.continue({ note: "Mine now" })).revision).toMatchObject({
    number: 3,
    author: "bo",
    foreign: false,
  });

  await elsewhere.advance({ hours: 2 });
  expect(await bo.call("handoff.verify", { handoffId: id })).toMatchObject({ verified: true, redacted: 1 });
  expect((await openBundle(await exportHandoff(bo, id))).signers).toHaveLength(2);
  expect(await query(elsewhere.settings, "SELECT DISTINCT handoff_id FROM handoff_items")).toEqual([
    { handoff_id: id },
  ]);
});

test("an export that a proxy passes on cut short is not taken for a whole one", async () => {
  const { ana, handoffId, bundle } = await exportSample();
  const proxy = await startReceiver((response) => response.end(bundle.subarray(0, -1)));

  expect(await refusal(exportHandoff({ url: proxy.url, token: ana.token }, handoffId))).toMatch(
    /^unavailable.*cut off/,
  );
});

test("a bundle with a part that is too large to parse is refused with the limit, and nothing of it is kept", async () => {
  const { world, ana, bundle } = await exportSample();
  const padded = signAgain(bundle, (files) => {
    files["annotations.json"] = Buffer.concat([files["annotations.json"], Buffer.alloc(24 * MIB, " ")]);
  });
  const longLine = signAgain(bundle, (files) => {
    files["items.jsonl"] = Buffer.concat([files["items.jsonl"], Buffer.alloc(24 * MIB + 1, " ")]);
  });

  expect(await refusal(importHandoff(ana, padded))).toMatch(/^too_large.*annotations.*24 MiB/);
  expect(await refusal(importHandoff(ana, longLine))).toMatch(/^too_large.*24 MiB/);
  expect((await ana.call("handoff.list")).handoffs).toHaveLength(1);
  expect(await query(world.settings, "SELECT id FROM uploads")).toEqual([]);
});

test("an admin imports and exports a bundle whose annotations are too large for anyone else", async () => {
  const { world, ana, bundle } = await exportSample();
  const long = "word ".repeat(50_000);
  const large = signAgain(bundle, (files) => {
    const [first] = JSON.parse(text(files["annotations.json"]));
    const texts = [...Array(101).fill(long), ...Array(500).fill("Short")];
    const resolved = texts.map((text, n) => ({ ...first, id: `ann_${n}`, text, resolvedIn: 2 }));
    const record = { ...JSON.parse(text(files["record.json"])), openReview: [] };
    files["annotations.json"] = Buffer.from(JSON.stringify(resolved));
    files["record.json"] = Buffer.from(JSON.stringify(toPortableRecord(record, resolved)));
  });
  expect(await refusal(importHandoff(ana, large))).toMatch(/^too_large.*Only an admin/);

  const handoffId = (await importHandoff(world.admin, large)).handoff.id;
  const { annotations } = await openBundle(await exportHandoff(world.admin, handoffId));
  expect(annotations).toHaveLength(601);
  expect(annotations.filter((annotation) => annotation.text === long)).toHaveLength(101);
  await world.admin.call("handoff.grant", { handoffId, handle: "ana", access: "read" });
  expect(await refusal(exportHandoff(ana, handoffId))).toMatch(/^too_large.*Only an admin/);
});

test("a damaged, oversized or path-escaping bundle is refused whole", async () => {
  const { bundle } = await exportSample();
  const elsewhere = await startWorld();
  const refused = (content: Uint8Array | string) => refusal(importHandoff(elsewhere.admin, content));
  const bomb = zipSync({ "items.jsonl": new Uint8Array(1_000_000) });

  for (const path of ["../evil", "files/../../evil", "/etc/evil", "files//etc/evil", "files\\..\\evil", "C:evil"])
    expect(await refused(signAgain(bundle, (files) => Object.assign(files, { [path]: Buffer.from("x") })))).toMatch(
      /^invalid.*could leave its folder/,
    );
  expect(await refused(bundle.subarray(0, 2000))).toMatch(/^invalid: The bundle is damaged/);
  expect(await refused(zipSync(unzipSync(bundle)))).toMatch(/^invalid.*as it was exported/);
  expect(await refused(bomb)).toMatch(/^invalid.*is compressed/);
  expect(await refusal(openBundle(new Uint8Array(MAX_BUNDLE_BYTES + 1)))).toMatch(/^too_large.*256 MiB/);
  expect(await refused("{ nope")).toMatch(/^invalid: The file is neither/);
  expect(await refused("{}")).toBe("invalid: objective: is required; nextAction: is required");
  expect(await query(elsewhere.settings, "SELECT id FROM handoffs UNION ALL SELECT id FROM handoff_items")).toEqual([]);
});

test("an import leaves no copy of its bundle behind, and one actor's stalled ones leave room for others", async () => {
  const { world, ana, fixer, bundle } = await exportSample();
  const uploads = () => query(world.settings, "SELECT id FROM uploads");
  const stalled = [1, 2].map(() => connect(Number(new URL(world.url).port), "127.0.0.1"));
  const head = `POST ${HANDOFFS_PATH}/import HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer ${fixer.token}`;
  for (const wire of stalled) wire.write(`${head}\r\nContent-Length: 1000\r\n\r\nPK`);
  await expect.poll(uploads).toHaveLength(2);

  expect(await refusal(importHandoff(fixer, bundle))).toMatch(/^rate_limited.*2 for one actor/);
  await importHandoff(ana, bundle);
  for (const wire of stalled) wire.destroy();

  await expect.poll(uploads).toEqual([]);
});

test("a bare record imports the same with a BOM, CRLF or UTF-16", async () => {
  const { admin } = await startWorld();
  const json = JSON.stringify({ ...RECORD, decisions: ["Café"] }, null, 2);
  const { record } = (await importHandoff(admin, json)).revision;
  expect(record.decisions).toEqual([{ summary: "Café", status: "active" }]);
  for (const variant of [`\uFEFF${json}`, json.replaceAll("\n", "\r\n"), Buffer.from(`\uFEFF${json}`, "utf16le")])
    expect((await importHandoff(admin, variant)).revision.record).toEqual(record);
});

const DATA = process.env.ROOMCALL_TEST_DATA;

describe.skipIf(!DATA)("the published Handoff Continuity Record format", () => {
  const published = (name: string) => readFileSync(join(DATA as string, "handoff-record", name), "utf8");
  const recordIn = (bundle: Uint8Array) => JSON.parse(text(unzipSync(bundle)["record.json"]));

  test("an exported record validates against its schema, with what was left out as Not stated", async () => {
    const validate = addFormats(new Ajv2020({ strict: false })).compile(JSON.parse(published("schema.json")));
    const record = recordIn((await exportSample()).bundle);
    validate(record);
    expect(validate.errors).toBeNull();
    expect(record).toMatchObject({
      nextAction: { verification: "Not stated" },
      openReview: [{ status: "open", revision: 2 }],
    });
  });

  test("its example imports, with a BOM or CRLF too, and exports unchanged", async () => {
    const { admin } = await startWorld();
    const example = published("example.json");
    for (const variant of [example, `\uFEFF${example}`, example.replaceAll("\n", "\r\n")]) {
      const { handoff, revision } = await importHandoff(admin, variant);
      expect(revision).toMatchObject({ author: "inventory-auditor", foreign: true });
      expect(recordIn(await exportHandoff(admin, handoff.id))).toEqual(JSON.parse(example));
    }
  });
});
