import { expect, onTestFinished, test, vi } from "vitest";
import { codeOf } from "../support/user.ts";
import { openRoom, startWorld } from "../support/world.ts";

test("LOG-2: a reader that stops reading is dropped, holds up nobody, and catches up when it returns", async () => {
  const { ana, scout, roomId } = await openRoom();
  const [stalled, healthy] = [await ana.socket(), await ana.socket()];
  for (const { emit } of [stalled, healthy]) await emit("room.subscribe", { roomId });
  await ana.say("@scout go");
  const { name } = await scout.nextTurn({ leaseMs: 600_000 });
  await expect.poll(() => stalled.events().length).toBe(3);
  const wire = stalled.socket.io.engine.transport.ws;
  const writer = await scout.socket();

  wire.pause();
  for (let n = 0; n < 200; n++) await writer.emit("draft.write", { ...name, offset: 0, text: "x".repeat(256 * 1024) });
  await ana.say("missed");
  wire.resume();

  await expect.poll(() => stalled.socket.connected).toBe(false);
  await expect.poll(() => [healthy.pushes("draft").length, healthy.events().length]).toEqual([200, 4]);
  const returned = await ana.socket();
  await returned.emit("room.subscribe", { roomId, after: stalled.events().at(-1).seq });
  await expect.poll(() => returned.events().map(({ message }) => message.text)).toEqual(["missed"]);
});

test("a flood gets rate_limited with a time to wait, on every connection of that actor and of no other", async () => {
  const world = await startWorld({ rateLimit: 2 });
  const [pest, ana] = [await world.agent("pest"), await world.person("ana")];
  pest.roomId = (await ana.call("room.create", { kind: "direct", members: ["pest"] })).room.id;
  await ana.say("go", { roomId: pest.roomId });
  const turn = await pest.nextTurn();
  const { emit } = await pest.socket();

  const replies = await Promise.all(
    Array.from({ length: 300 }, () => emit("message.post", { roomId: pest.roomId, text: "me" })),
  );
  const headers = { authorization: `Bearer ${pest.token}` };
  const overHttp = await Promise.all(
    Array.from({ length: 10 }, () => fetch(`${world.url}/api/v1/actor.whoami`, { method: "POST", headers })),
  );

  const refused = replies.filter(({ ok }) => !ok).map(({ error }) => error);
  expect(refused.length).toBeGreaterThan(280);
  expect(refused.at(-1)).toMatchObject({
    code: "rate_limited",
    details: { retryAfterMs: expect.toSatisfy((ms) => ms > 0 && ms <= 500) },
  });
  expect(overHttp.map((response) => [response.status, response.headers.get("retry-after")])).toContainEqual([429, "1"]);
  expect(await ana.messages(pest.roomId)).toHaveLength(1 + 300 - refused.length);
  expect(await codeOf(turn.reply("done"))).toBe("ok");
  await expect.poll(() => codeOf(pest.call("actor.whoami")), { interval: 100 }).toBe("ok");
});

test("every call of a burst within the limit gets its turn, also behind calls that fail", async () => {
  const world = await startWorld({ rateLimit: 500 });
  const ana = await world.person("ana");
  const roomId = (await ana.call("room.create", { kind: "group" })).room.id;
  const { emit } = await ana.socket();

  const replies = await Promise.all(
    Array.from({ length: 60 }, (_, n) => emit("message.post", { roomId: n % 2 ? roomId : "room_none", text: `${n}` })),
  );

  expect(replies.map(({ error }) => error?.code)).toEqual(replies.map((_, n) => (n % 2 ? undefined : "not_found")));
  expect(await ana.messages(roomId)).toHaveLength(30);
});

test("LOG-2: a crowd that reconnects at once all get back, and each hears every event once", async () => {
  const { world, ana, roomId } = await openRoom();
  const crowd = await Promise.all(
    Array.from({ length: 150 }, async () => {
      const heard = [];
      const onEvents = (events) => heard.push(...events.map(({ message }) => message.text));
      await (await ana.connect()).subscribe(roomId, { onEvents });
      return heard;
    }),
  );
  await ana.say("before");

  await world.restart();
  await ana.say("meanwhile");
  await ana.say("after");

  await expect.poll(() => crowd, { timeout: 20_000 }).toEqual(Array(150).fill(["before", "meanwhile", "after"]));
});

test("each connection is pinged once in 50 seconds, a share at a time, and is told to wait longer than that", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { admin, url } = await startWorld();
  const clients = await Promise.all(Array.from({ length: 4 }, () => admin.socket()));
  const pings = clients.map(() => 0);
  for (const [index, { socket }] of clients.entries()) socket.io.on("ping", () => pings[index]++);
  async function pingsAfter(seconds: number) {
    vi.advanceTimersByTime(seconds * 1000);
    await Promise.all(clients.map(({ emit }) => emit("actor.whoami")));
    return pings.toSorted();
  }

  expect(await pingsAfter(2)).toEqual([0, 0, 1, 1]);
  expect(await pingsAfter(48)).toEqual([1, 1, 1, 1]);
  expect(await pingsAfter(50)).toEqual([2, 2, 2, 2]);
  const handshake = await (await fetch(`${url}/socket.io/?EIO=4&transport=polling`)).text();
  expect(JSON.parse(handshake.slice(1)).pingInterval).toSatisfy((ms) => ms > 50_000 && ms < 60_000);
});
