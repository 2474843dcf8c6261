import { expect, test } from "vitest";
import { openRoom } from "../support/world.ts";

test("LOOP-5: an agent's figures count every attempt's cost, its latency, failures and backlog", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  await ana.say("@scout long ago");
  await (await scout.nextTurn()).reply("Done", { usage: { costUsd: 100 } });
  await world.advance({ days: 8 });

  await ana.say("@scout one");
  await (await scout.nextTurn()).fail("Flaky", { usage: { costUsd: 0.1, inputTokens: 5 } });
  await world.advance({ minutes: 10 });
  await (await scout.nextTurn()).reply("Done", { usage: { costUsd: 0.2, inputTokens: 7, outputTokens: 3 } });
  await ana.say("@scout two");
  await (await scout.nextTurn()).fail("Broken", { retry: false });
  const { message } = await ana.say("@scout three");

  const stats = await ana.call("agent.stats", { handle: "scout" });
  const counts = { deliveries: 3, turns: 2, processed: 1, failed: 1, failureRate: 0.5, failedAttempts: 2 };
  expect(stats.total).toMatchObject({ ...counts, costUsd: 0.3, inputTokens: 12, outputTokens: 3 });
  expect(Math.floor((stats.total.medianMs ?? 0) / 60_000)).toBe(10);
  expect(stats.backlog).toEqual({ queued: 1, held: 0, processing: 0, oldestAt: message.createdAt });
  expect(stats.byRoom).toEqual([{ roomId, ...stats.total }]);
  expect(stats.byRequester).toEqual([{ handle: "ana", ...stats.total }]);
  expect((await ana.call("agent.stats", { handle: "scout", days: 30 })).total.costUsd).toBe(100.3);
});

test("ACC-2: rooms that the viewer is not in, and those who ask there, make one nameless row", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  await world.admin.call("team.create", { name: "Sales" });
  const sam = await world.person("sam", { team: "Sales" });
  await ana.call("actor.update", { handle: "scout", access: "workspace" });
  for (const name of ["Deal A", "Deal B"]) {
    const { room } = await sam.call("room.create", { kind: "group", name, members: ["scout"] });
    await sam.say("@scout price it", { roomId: room.id });
    await (await scout.nextTurn()).reply("Done", { usage: { costUsd: 2 } });
  }
  await ana.say("@scout hello");

  const { byRoom, byRequester } = await ana.call("agent.stats", { handle: "scout" });
  expect(byRoom).toMatchObject([{ roomId: null, deliveries: 2, costUsd: 4 }, { roomId }]);
  expect(byRequester).toMatchObject([{ handle: null, deliveries: 2 }, { handle: "ana" }]);
  await expect(sam.call("agent.stats", { handle: "scout" })).rejects.toMatchObject({ code: "forbidden" });
});

test("a long history is counted whole", async () => {
  const { ana } = await openRoom();
  const client = await ana.connect();
  await Promise.all(
    Array.from({ length: 260 }, () => client.call("message.post", { roomId: ana.roomId, text: "@scout" })),
  );
  expect((await ana.call("agent.stats", { handle: "scout" })).total.deliveries).toBe(260);
});

test("the median of an even number of turns lies halfway between the middle two", async () => {
  const { world, ana, scout } = await openRoom();
  for (const minutes of [10, 20]) {
    await ana.say("@scout work");
    await world.advance({ minutes });
    await (await scout.nextTurn()).reply("Done");
  }

  const { medianMs, p95Ms } = (await ana.call("agent.stats", { handle: "scout" })).total;

  expect([medianMs, p95Ms].map((ms) => Math.floor((ms ?? 0) / 60_000))).toEqual([15, 20]);
});
