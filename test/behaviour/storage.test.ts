import { statfsSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { GIB, KIB, MIB } from "../../shared/limits.ts";
import { embedAll } from "../support/embeddings.ts";
import { startReceiver } from "../support/receiver.ts";
import { overHttp } from "../support/transports.ts";
import { codeOf } from "../support/user.ts";
import { openRoom } from "../support/world.ts";

const LONG = "x".repeat(200 * KIB);

test("an actor stores its daily allowance and no more, across a restart, and can still delete", async () => {
  const { world, ana, scout } = await openRoom();
  expect(await ana.call("storage.get", { handle: "ana" })).toMatchObject({ bytesPerDay: 4 * GIB });
  await world.admin.call("storage.setAllowance", { handle: "ana", bytesPerDay: 500 * KIB });
  const first = await ana.say(LONG, { key: "first" });
  await ana.say(LONG);

  const refusal = { code: "too_large", message: expect.stringMatching(/500 KiB.*storage\.setAllowance/) };
  await expect(ana.say(LONG)).rejects.toMatchObject(refusal);
  await world.restart();
  await expect(ana.call("memory.save", { scope: "private", text: LONG })).rejects.toMatchObject(refusal);

  expect((await ana.call("storage.get", { handle: "ana" })).bytesToday / KIB).toSatisfy(
    (kib) => kib > 400 && kib < 420,
  );
  expect(await codeOf(scout.say(`@ana ${LONG}`))).toBe("ok");
  await world.admin.call("storage.setAllowance", { handle: "ana", bytesPerDay: 0 });
  expect(await ana.say(LONG, { key: "first" })).toEqual(first);
  expect(await codeOf(ana.call("message.delete", { messageId: first.message.id }))).toBe("ok");
});

test("the allowance starts afresh each day, and only an admin raises it", async () => {
  const { world, ana } = await openRoom();
  await world.admin.call("storage.setAllowance", { handle: "ana", bytesPerDay: 300 * KIB });
  await ana.say(LONG);

  await world.advance({ days: 1 });
  expect([await codeOf(ana.say(LONG)), await codeOf(ana.say(LONG))]).toEqual(["ok", "too_large"]);

  expect(await codeOf(ana.call("storage.get", { handle: "scout" }))).toBe("forbidden");
  const raise = { handle: "ana", bytesPerDay: null };
  expect(await codeOf(ana.call("storage.setAllowance", raise))).toBe("forbidden");
  await world.admin.call("storage.setAllowance", raise);
  expect(await codeOf(ana.say(LONG))).toBe("ok");
});

test("uploads and the copies that handoffs make count against the allowance", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  for (let number = 0; number < 10; number++) await ana.say(`${number} ${LONG}`);
  await world.admin.call("storage.setAllowance", { handle: "scout", bytesPerDay: MIB });
  const record = { objective: "Ship", nextAction: "Test" };

  expect(await codeOf(scout.call("handoff.create", { roomId, title: "All", to: "ana", record }))).toBe("too_large");
  await world.advance({ days: 1 });
  const upload = (bytes: number) => overHttp(scout, `files?roomId=${roomId}&name=a.bin`, Buffer.alloc(bytes));
  expect((await upload(600 * KIB)).ok).toBe(true);
  expect((await upload(600 * KIB)).error.code).toBe("too_large");
});

test("the index of a file or message counts against its author, and a file's waits for that allowance", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const stored = async (handle: string) => (await world.admin.call("storage.get", { handle })).bytesToday;
  const words = Array.from({ length: 3000 }, (_, number) => `word${number}`).join(" ");
  const { file } = await scout.call("file.create", { roomId, name: "a.txt", text: `${words} zebra` });
  await scout.say(`@ana ${words}`, { files: [file.id] });
  await world.admin.call("storage.setAllowance", { handle: "scout", bytesPerDay: 0 });
  const recalled = async () => (await ana.call("room.recall", { roomId, query: "zebra" })).files.length;
  const [anas, unindexed] = [await stored("ana"), await stored("scout")];

  expect(await recalled()).toBe(0);
  const withMessage = await stored("scout");
  await world.admin.call("storage.setAllowance", { handle: "scout", bytesPerDay: null });
  expect(await recalled()).toBe(1);

  expect(withMessage - unindexed).toBeGreaterThan(words.length);
  expect((await stored("scout")) - withMessage).toBeGreaterThan(2 * words.length);
  expect(await stored("ana")).toBe(anas);
});

test("a text's vector counts against whoever wrote the text", async () => {
  const vector = Array.from({ length: 8000 }, (_, index) => index % 7);
  const model = await startReceiver((response, { body }) => {
    const data = JSON.parse(body).input.map((_text, index) => ({ index, embedding: vector }));
    return response.setHeader("content-type", "application/json").end(JSON.stringify({ data }));
  });
  const { world, ana, scout } = await openRoom(["scout"], {}, { embeddingsModel: "wide", embeddingsUrl: model.url });
  await embedAll(world);

  await scout.call("memory.save", { scope: "private", text: "Short" });
  await ana.say("Short");
  await embedAll(world);

  for (const { handle } of [ana, scout])
    expect((await world.admin.call("storage.get", { handle })).bytesToday, handle).toBeGreaterThan(vector.length);
});

test.skipIf(inject("postgresUrl"))(
  "in the disk's reserve nothing new is stored, and deleting and turns go on",
  async () => {
    const { world, ana, scout, roomId } = await openRoom(["scout"], {}, { logLevel: "silent" });
    const { message } = await ana.say("A zebra");
    await ana.say("@scout go");
    const { name } = await scout.nextTurn();
    const { bavail, bsize } = statfsSync(world.settings.dataDir);
    world.settings.diskReserveMb = Math.ceil((2 * bavail * bsize) / MIB);
    await world.restart();

    await expect(ana.say("More")).rejects.toMatchObject({
      code: "unavailable",
      message: expect.stringContaining("nearly full"),
    });
    expect((await overHttp(ana, `files?roomId=${roomId}&name=a.txt`, "More")).error.code).toBe("unavailable");
    expect(await (await fetch(`${world.url}/readyz`)).json()).toMatchObject({
      ok: false,
      disk: expect.stringContaining("nearly full"),
    });

    expect((await ana.call("message.search", { query: "zebra" })).messages).toHaveLength(1);
    await scout.call("delivery.heartbeat", name);
    await ana.call("room.update", { roomId, settings: { retentionDays: 7 } });
    expect((await ana.call("message.delete", { messageId: message.id })).message.text).toBe("");
  },
);
