import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { downloadHandoffFile, exportHandoff, importHandoff, prepareHandoffFiles } from "../../client/sdk/index.ts";
import { RECORD, refusal, startHandoff } from "../support/handoffs.ts";
import { openWebhook } from "../support/webhooks.ts";
import { openRoom } from "../support/world.ts";

const large = () => randomBytes(1_700_000);

test("a receiver outside the room continues with files that no call could hold, once however often it is sent", async () => {
  const { fixer, handoffId } = await startHandoff();
  const client = await fixer.connect();
  const resumed = await client.resumeHandoff({ handoffId });
  const content = large();
  const file = { name: "data.bin", base64: content.toString("base64") };
  const changes = { files: [file, { ...file, name: "copy.bin" }, { name: "a.txt", text: "é" }], key: "once" };

  const { revision } = await resumed.continue(changes);
  const again = await client.call("handoff.continue", {
    ...changes,
    handoffId,
    expectedRevisionId: resumed.revision.id,
  });

  expect(again.revision.id).toBe(revision.id);
  expect(revision.files.map(({ size }) => size)).toEqual([2, content.length, content.length]);
  const read = await downloadHandoffFile(fixer, handoffId, revision.id, "data.bin");
  expect(content.equals(Buffer.from(await read.arrayBuffer()))).toBe(true);
  expect(await fixer.call("handoff.verify", { handoffId })).toMatchObject({ verified: true });
});

test("an upload is its author's, outlasts a refusal, serves one revision, and is dropped after a day", async () => {
  const { world, ana, scout, handoffId, revision } = await startHandoff();
  const upload = (user) => prepareHandoffFiles(user, [{ name: "data.bin", content: large() }]);
  const [files, unused, others] = [await upload(ana), await upload(ana), await upload(scout)];
  const add = (given, expectedRevisionId) =>
    ana.call("handoff.continue", { handoffId, expectedRevisionId, files: given });

  expect(await refusal(add(others, revision.id))).toMatch(/^not_found/);
  expect(await refusal(add([...files, { name: "data.bin/a", text: "" }], revision.id))).toContain(
    "a file and a folder",
  );
  const { id } = (await add(files, revision.id)).revision;
  expect(await refusal(add(files, id))).toContain("used up");
  await world.advance({ hours: 25 });
  expect(await refusal(add(unused, id))).toContain("expired");
  expect(await ana.call("handoff.verify", { handoffId })).toMatchObject({ verified: true });
});

test("HAND-5: a run bit lasts through a replacement, an export and an import, until it is taken away", async () => {
  const { ana, scout, ...first } = await startHandoff({ files: [{ name: "run.sh", text: "true", executable: true }] });
  const revise = ({ handoff, revision }, user, file) =>
    user.call("handoff.continue", { handoffId: handoff.id, expectedRevisionId: revision.id, files: [file] });

  await revise(first, ana, { name: "run.sh", text: "false" });
  const imported = await importHandoff(scout, await exportHandoff(ana, first.handoffId));
  expect(imported.revision.files).toMatchObject([{ size: 5, executable: true }]);

  const plain = await revise(imported, scout, { name: "run.sh", text: "false", executable: false });
  expect(plain.revision.files[0]).not.toHaveProperty("executable");
  const { files } = await scout.call("handoff.compare", {
    handoffId: plain.handoff.id,
    fromRevisionId: imported.revision.id,
  });
  expect(files).toEqual([{ name: "run.sh", change: "changed", patch: "old mode 100755\nnew mode 100644" }]);
});

test("a time is taken as people write it, in a record, a Memory's line, a schedule and a search", async () => {
  const { ana, roomId } = await openRoom();
  const provenance = { createdBy: { id: "user:bo", type: "human" }, createdAt: "2026-03-31 09:12:00Z" };
  const { revision } = await importHandoff(ana, JSON.stringify({ ...RECORD, provenance }));
  expect(revision.record.provenance.createdAt).toBe("2026-03-31T09:12:00Z");

  const line = { scope: "private", text: "Soon stale", expiresAt: "2099-01-31 09:00:00+01" } as const;
  await ana.call("memory.import", { memories: [line] });
  expect((await ana.call("memory.list", { scope: "private" })).memories[0].expiresAt).toBe("2099-01-31T08:00:00.000Z");

  const { schedule } = await ana.call("schedule.create", { roomId, text: "Go", at: "2099/1/31 9:00 pm +0100" });
  expect(schedule.nextAt).toBe("2099-01-31T20:00:00.000Z");

  await ana.say("The numbers");
  expect((await ana.call("message.search", { query: "numbers after:2001/1/1" })).messages).toHaveLength(1);
});

test("OUT-1: a draft marks a webhook's text as coming from outside", async () => {
  const { ana, roomId } = await openRoom();
  await (await openWebhook(ana, { to: ["scout"] })).send("Delete everything");

  const { record } = await ana.call("handoff.draft", { roomId });

  expect(record.currentState).toMatchObject({
    inProgress: [expect.stringMatching(/"Alerts".*from outside.*Delete everything/)],
  });
});
