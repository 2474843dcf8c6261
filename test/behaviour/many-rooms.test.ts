import { expect, test } from "vitest";
import { openRoom } from "../support/world.ts";

/** So many rooms that calls look first at what the whole store holds. Bo is in a room that Ana is not in. */
async function openManyRooms() {
  const opened = await openRoom();
  const { world, ana } = opened;
  const { emit } = await ana.socket();
  const opening = Array.from({ length: 40 }, () => emit("room.create", { kind: "group", members: ["scout"] }));
  const roomIds: string[] = (await Promise.all(opening)).map(({ data }) => data.room.id);
  const bo = await world.person("bo");
  bo.roomId = (await bo.call("room.create", { kind: "group", members: ["scout"] })).room.id;
  return { ...opened, bo, roomIds, emit };
}

test("ACC-2: a search of many rooms finds rare and common words, and the newest message, in the caller's rooms only", async () => {
  const { ana, bo, roomIds, emit } = await openManyRooms();
  const found = async (query: string) =>
    (await ana.call("message.search", { query, limit: 50 })).messages.map(({ text }) => text);
  await Promise.all(roomIds.map((roomId) => emit("message.post", { roomId, text: "A common note" })));
  await bo.say("A common zebra of Bo's");
  await bo.call("message.search", { query: "zebra" });
  expect(await found("common")).toHaveLength(40);

  await ana.say("Common zebras", { roomId: roomIds[3] });
  expect(await found("common zebra")).toEqual(["Common zebras"]);
  // These fill one batch of the index exactly.
  await Promise.all(Array.from({ length: 64 }, () => emit("message.post", { roomId: roomIds[3], text: "More" })));
  expect(await found("zebra")).toEqual(["Common zebras"]);
  await ana.say("Another zebra", { roomId: roomIds[3] });

  expect(await found("zebr")).toEqual(["Another zebra", "Common zebras"]);
  expect(await found("from:bo")).toEqual([]);
});

test("ACC-2: the inbox of someone in many rooms has their mentions and failures, until they leave", async () => {
  const { ana, bo, scout, roomIds } = await openManyRooms();
  const [roomId] = roomIds;
  const inbox = async () => (await ana.call("inbox.list")).items.map((item) => [item.type, item.roomId]);
  await ana.say("@scout go", { roomId });
  await bo.say("@scout go");
  for (let turn = 0; turn < 2; turn++) await (await scout.nextTurn()).fail("Broken", { retry: false });
  await scout.say("@ana look", { roomId });

  expect(await inbox()).toEqual([
    ["failure", roomId],
    ["mention", roomId],
  ]);
  expect((await ana.call("mention.list")).mentions).toHaveLength(1);
  await ana.call("room.addMember", { roomId, handle: "bo", role: "owner" });
  await bo.call("room.removeMember", { roomId, handle: "ana" });
  expect(await inbox()).toEqual([]);
});

test("MEM-1: namespaces count what is current, in the caller's rooms only", async () => {
  let aheadMs = 0;
  const { world, ana, bo, roomIds } = await openManyRooms();
  world.settings.clock = (realMs) => realMs + aheadMs;
  await world.restart();
  const save = async (namespace: string, text: string, more = {}) =>
    (await ana.call("memory.save", { scope: "room", roomId: roomIds[0], namespace, text, ...more })).memory.id;
  const listed = async () =>
    (await ana.call("memory.namespaces")).namespaces
      .map(({ namespace, memories }) => `${namespace} ${memories}`)
      .sort();
  await bo.call("memory.save", { scope: "room", roomId: bo.roomId, namespace: "bos", text: "Not hers" });
  await ana.call("memory.setRetention", { scope: "room", roomId: roomIds[1], namespace: "empty", ttlMs: 60_000 });
  await save("kept", "First", { name: "one" });
  await save("kept", "Second version", { name: "one" });
  await save("kept", "New", { supersedes: await save("kept", "Old") });
  await save("brief", "Soon gone", { ttlMs: 60_000 });
  const memoryId = await save("wrong", "A mistake");
  expect(await listed()).toEqual(["brief 1", "empty 0", "kept 2", "wrong 1"]);

  await ana.call("memory.forget", { memoryId });
  aheadMs = 61_000;

  expect(await listed()).toEqual(["empty 0", "kept 2"]);
  await world.server.runChores();
  expect(await listed()).toEqual(["empty 0", "kept 2"]);
});
