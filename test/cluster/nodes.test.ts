import { describe, expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/index.ts";
import { MIGRATIONS } from "../../server/kernel/store/migrations/index.ts";
import { startNode } from "../support/node.ts";
import { isMissing } from "../support/programs.ts";
import { query } from "../support/stored.ts";
import { codeOf, User } from "../support/user.ts";
import { ADMIN_TOKEN, freshStore, openRoom } from "../support/world.ts";
import { ownRedis, startPair, withoutPeriodicChecks } from "./pair.ts";

const carriers = isMissing("redis") ? ["periodic checks"] : ["Redis", "periodic checks"];

describe.each(carriers)("two nodes joined by %s alone", (carrier) => {
  async function start() {
    if (carrier !== "Redis") return startPair();
    const { url } = await ownRedis();
    withoutPeriodicChecks();
    return startPair({ redisUrl: url });
  }

  test("DEL-2: a mention on one wakes an agent on the other, and its reply comes back", async () => {
    const { ana, scout, roomId } = await start();
    const watcher = await ana.socket();
    await watcher.emit("room.subscribe", { roomId });
    await (await scout.connect()).onTurn((turn) => `Read: ${turn.message.text.length}`, { handleSignals: false });

    await ana.say("@scout short");
    await ana.say(`@scout ${"long ".repeat(10_000)}`);

    const texts = () =>
      watcher.events().flatMap((event) => (event.type === "message.posted" ? event.message.text : []));
    await expect.poll(() => texts().filter((text) => text.startsWith("Read"))).toEqual(["Read: 12", "Read: 50007"]);
  });

  test("LOG-2: subscribers on both see posts to both in one order, with no gap", async () => {
    const { ana, onSecond, roomId } = await start();
    const users = [ana, onSecond(ana)];
    const watchers = await Promise.all(users.map((user) => user.socket()));
    for (const watcher of watchers) await watcher.emit("room.subscribe", { roomId, after: 0 });

    await Promise.all(Array.from({ length: 60 }, (_, index) => users[index % 2].say(`Note ${index}`)));

    const { events } = await ana.call("room.events", { roomId });
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    for (const watcher of watchers) await expect.poll(watcher.events).toEqual(events);
  });

  test.runIf(carrier === "Redis")("a change made on one is pushed to a person on the other", async () => {
    const { ana, onSecond } = await start();
    const watcher = await onSecond(ana).socket();

    await ana.call("memory.save", { scope: "private", text: "The ledger closes on Fridays" });

    await expect.poll(() => watcher.pushes("changed")).toContainEqual({ subject: "memories" });
  });

  test("DEL-4: workers of one agent on both take each turn once, in order", async () => {
    const { ana, scout, onFirst } = await start();
    const taken: string[] = [];
    for (const user of [scout, onFirst(scout)]) {
      await (await user.connect()).onTurn(({ message }) => void taken.push(message.text), { handleSignals: false });
    }
    const texts = Array.from({ length: 20 }, (_, index) => `@scout ${index}`);

    for (const text of texts) await ana.say(text);

    await expect.poll(async () => (await ana.deliveries()).every(({ state }) => state === "processed")).toBe(true);
    expect(taken).toEqual(texts);
  });

  test("DEL-5: a worker hears of a cancellation made on the other", async () => {
    const { ana, scout } = await start();
    const worker = await scout.socket();
    await worker.emit("delivery.listen", {});
    const [{ id: deliveryId }] = (await ana.say("@scout build")).deliveries;
    await expect.poll(() => worker.pushes("turn")).toHaveLength(1);

    await ana.call("delivery.cancel", { deliveryId });

    await expect.poll(() => worker.pushes("cancel")).toEqual([{ deliveryId, attempt: 1, outcome: "cancelled" }]);
  });

  test("DEL-7: an ask on one gets the answer given on the other", async () => {
    const { ana, scout, coder, onFirst } = await start();
    await ana.say("@scout find out");
    const turn = await scout.nextTurn();

    const asking = scout.call("delivery.ask", { ...turn.name, to: "coder", text: "Which?" });
    await (await onFirst(coder).nextTurn()).reply("The blue one");

    expect((await asking).answer?.text).toBe("The blue one");
  });

  test("ACC-2: removal and revocation on one reach open connections on the other", async () => {
    const { ana, scout, world, roomId } = await start();
    const connection = await scout.socket();
    await connection.emit("room.subscribe", { roomId });

    await ana.call("room.removeMember", { roomId, handle: "scout" });
    await ana.say("Not for scout");
    await expect.poll(() => connection.pushes("unsubscribed")).toHaveLength(1);
    await world.admin.call("token.create", { handle: "scout", revokeOthers: true });

    await expect.poll(() => connection.socket.connected).toBe(false);
    expect(connection.events().map(({ type }) => type)).toEqual(["member.removed"]);
    expect(await codeOf(scout.call("actor.whoami"))).toBe("unauthenticated");
  });
});

test("LOG-3: one key sent to two nodes at once makes one message", async () => {
  const { ana, onSecond } = await startPair();

  const posts = await Promise.all(
    [ana, onSecond(ana), ana, onSecond(ana)].map((user) => user.say("Once", { key: "k" })),
  );

  expect(new Set(posts.map(({ message }) => message.id)).size).toBe(1);
  expect(await ana.messages()).toHaveLength(1);
});

test("DEL-5: two nodes that sweep at once count an expired lease once", async () => {
  const { world, second, ana, scout } = await startPair();
  await ana.say("@scout build");
  const { deliveryId } = await scout.nextTurn();

  await Promise.all([world.advance({ minutes: 1 }), second.runChores()]);

  expect(await query(world.settings, "SELECT failures::int FROM deliveries")).toEqual([{ failures: 1 }]);
  expect((await ana.delivery(deliveryId)).attempts).toMatchObject([{ outcome: "expired" }]);
});

test("nodes that start together on an empty database migrate it once", async () => {
  const settings = { ...(await freshStore()), port: 0, adminToken: ADMIN_TOKEN, logLevel: "error" as const };

  const servers = await Promise.all([1, 2, 3, 4].map(() => startServer(settings)));

  for (const server of servers) onTestFinished(server.close);
  expect(await query(settings, "SELECT 1 FROM migrations")).toHaveLength(MIGRATIONS.length);
  expect(await query(settings, "SELECT handle FROM actors")).toEqual([{ handle: "admin" }]);
});

test("DEL-3: a node whose clock is a day fast neither expires others' leases nor lengthens its own", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  await ana.say("@scout build");
  const turn = await scout.nextTurn();
  const fast = await startNode({
    ROOMCALL_DATABASE_URL: world.settings.databaseUrl,
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent("const{now}=Date;Date.now=()=>now()+864e5")}`,
  });
  onTestFinished(fast.stop);
  const there = new User(fast.url, "scout", scout.token);

  const { leaseUntil } = await there.call("delivery.heartbeat", turn.name);
  const { message } = await there.call("delivery.complete", { ...turn.name, text: "Built" });

  expect(Math.abs(Date.parse(leaseUntil) - Date.now() - turn.leaseMs)).toBeLessThan(20_000);
  expect(message?.roomId).toBe(roomId);
  expect((await ana.delivery(turn.deliveryId)).attempts).toMatchObject([{ outcome: "processed" }]);
});

test("a node goes on when a newer one adds a column under its prepared statements", async () => {
  const { world, ana, roomId } = await openRoom();
  const client = await ana.connect();
  await ana.say("Before");
  await client.call("message.list", { roomId });

  await query(world.settings, "ALTER TABLE messages ADD COLUMN newer TEXT");

  expect((await client.call("message.list", { roomId })).messages).toMatchObject([{ text: "Before" }]);
});
