import { join } from "node:path";
import { expect, test } from "vitest";
import { backUp } from "../../server/app/data/backup.ts";
import { restore } from "../../server/app/data/restore.ts";
import { withDefaults } from "../../server/kernel/settings.ts";
import { HOUR_MS } from "../../shared/limits.ts";
import { emptyFolder } from "../support/folder.ts";
import { serve } from "../support/serve.ts";
import { codeOf, User } from "../support/user.ts";
import { freshStore, openRoom, startWorld } from "../support/world.ts";

const onProgress = () => {};
const outcomesOf = async (user: User) => (await user.deliveries())[0].attempts.map(({ outcome }) => outcome);

/** A room whose clock can be moved while its server is down, and backwards. */
async function openRoomWithClock() {
  const clock = { aheadMs: 0 };
  const opened = await openRoom(["scout"], {}, { clock: (realMs) => realMs + clock.aheadMs });
  async function move(ms: number) {
    clock.aheadMs += ms;
    await opened.world.server.runChores();
  }
  const stopFor = (ms: number) =>
    opened.world.restart(async () => {
      clock.aheadMs += ms;
    });
  await opened.ana.say("@scout go");
  return { ...opened, stopFor, move, turn: await opened.scout.nextTurn() };
}

test.each([
  ["after", true],
  ["before", false],
])(
  "DEL-3: a night's outage costs a turn neither lease nor deadline, renewed %s a sweep",
  async (_when, sweepsFirst) => {
    const { ana, scout, stopFor, move, turn } = await openRoomWithClock();

    await stopFor(9 * HOUR_MS);
    if (sweepsFirst) await move(15_000);
    await scout.call("delivery.heartbeat", turn.name);
    await move(15_000);

    await turn.reply("Done");
    expect(await outcomesOf(ana)).toEqual(["processed"]);
  },
);

test("DEL-3: a worker that does not come back after an outage loses its turn a lease later", async () => {
  const { ana, stopFor, move } = await openRoomWithClock();

  await stopFor(HOUR_MS);
  await move(0);
  expect(await outcomesOf(ana)).toEqual([null]);
  await move(31_000);

  expect(await outcomesOf(ana)).toEqual(["expired"]);
});

test.each(["runs", "is down"])(
  "DEL-3: a clock set back while the server %s keeps no dead lease alive",
  async (when) => {
    const { ana, stopFor, move } = await openRoomWithClock();
    await move(0);

    if (when === "is down") await stopFor(-HOUR_MS);
    await move(when === "runs" ? -HOUR_MS : 0);
    expect(await outcomesOf(ana)).toEqual([null]);
    await move(31_000);

    expect(await outcomesOf(ana)).toEqual(["expired"]);
  },
);

test.each([
  ["a retry", {}],
  ["a postponed retry", { retryAfterMs: 60_000 }],
  ["the work behind a postponement", { retryAfterMs: 60_000, retry: false }],
])("DEL-5: a clock set back makes %s wait no longer than it was to", async (_what, how) => {
  const { ana, scout, stopFor, move, turn } = await openRoomWithClock();
  await turn.fail("Busy", how);
  if ("retry" in how) await ana.say("@scout next");

  await move(-HOUR_MS);
  // A second look, as by another node, must not shorten the wait.
  await stopFor(0);
  await move(50_000);
  if ("retryAfterMs" in how) expect(await scout.poll()).toBeNull();
  await move(11_000);

  expect(await scout.poll()).not.toBeNull();
});

async function servedRoom() {
  const server = await serve();
  const [scout, coder] = [await server.agent("scout"), await server.agent("coder")];
  const { admin } = server;
  admin.roomId = (await admin.call("room.create", { kind: "group", members: ["scout", "coder"] })).room.id;
  await admin.say("@scout go");
  return { server, admin, scout, coder };
}

test("DEL-3: a server that is paused for longer than a lease ends no turn when it wakes", async () => {
  const { server, admin, scout } = await servedRoom();
  const turn = await scout.nextTurn({ leaseMs: 3000 });

  process.kill(server.pid, "SIGSTOP");
  const overAt = Date.now() + 3500;
  await expect.poll(Date.now, { interval: 100 }).toBeGreaterThan(overAt);
  process.kill(server.pid, "SIGCONT");
  const sweptAt = Date.now() + 500;
  await expect.poll(Date.now).toBeGreaterThan(sweptAt);

  await scout.call("delivery.heartbeat", turn.name);
  expect(await outcomesOf(admin)).toEqual([null]);
});

test("DEL-7: an ask with no key whose server is killed gets its answer as a turn", async () => {
  const { server, scout, coder } = await servedRoom();
  const turn = await scout.nextTurn({ leaseMs: 600_000 });
  const asking = codeOf(scout.call("delivery.ask", { ...turn.name, to: "coder", text: "Is it green?" }));
  const asked = await coder.nextTurn({ leaseMs: 600_000 });

  await server.stop("SIGKILL");
  await server.start();
  await asked.reply("It is");
  await turn.reply();

  expect(await asking).toBe("unavailable");
  expect(await scout.nextTurn()).toMatchObject({ kind: "answer", message: { text: "It is" } });
});

test("DEL-3: a frozen worker gets no more turns until it is heard from, and a healthy one gets the retry", async () => {
  const { world, ana, scout } = await openRoom();
  const [frozen, healthy] = [await scout.socket(), await scout.socket()];
  await frozen.emit("delivery.listen", { concurrency: 16, worker: "frozen" });
  const wire = frozen.socket.io.engine.transport.ws;
  wire.pause();
  await ana.say("@scout go");

  await world.advance({ seconds: 31 });
  await world.advance({ seconds: 2 });
  expect(await ana.deliveries()).toMatchObject([{ state: "queued" }]);
  await healthy.emit("delivery.listen", { concurrency: 1, worker: "healthy" });
  await expect.poll(() => healthy.pushes("turn")).toMatchObject([{ attempt: 2 }]);

  const { room } = await ana.call("room.create", { kind: "group", members: ["scout"] });
  await ana.say("@scout another", { roomId: room.id });
  wire.resume();
  await expect.poll(() => frozen.pushes("turn").at(-1)).toMatchObject({ roomId: room.id });
});

test("DEL-3: a worker that answers pings but lets its lease run out comes after the others", async () => {
  const { world, ana, scout } = await openRoom();
  const [stuck, healthy] = [await scout.socket(), await scout.socket()];
  await stuck.emit("delivery.listen", { concurrency: 16 });
  await healthy.emit("delivery.listen", { concurrency: 1 });
  await ana.say("@scout go");

  await world.advance({ seconds: 31 });
  await stuck.emit("actor.whoami");
  await world.advance({ seconds: 2 });

  await expect.poll(() => healthy.pushes("turn")).toMatchObject([{ attempt: 2 }]);
});

test.each([
  ["over the store", 2],
  ["into an empty store", 101],
])("DEL-4: after a restore %s, an attempt from before it cannot end the new one", async (where, number) => {
  const { world, ana, scout, roomId } = await openRoom();
  await ana.say("@scout go");
  const path = join(emptyFolder(), "backup.db");
  await backUp(withDefaults(world.settings), path, onProgress);
  const old = await scout.nextTurn();
  await world.server.close();

  const settings = { ...world.settings, ...(where === "into an empty store" && (await freshStore())) };
  await restore(withDefaults(settings), path, { replace: true, onProgress });
  const worker = new User((await startWorld(settings)).url, "scout", scout.token);
  const turn = await worker.nextTurn();

  expect(turn.attempt).toBe(number);
  expect(await codeOf(worker.call("delivery.complete", { ...old.name, text: "Old" }))).toBe("lease_lost");
  await turn.reply("New");
  expect((await worker.messages(roomId)).map(({ text }) => text)).toEqual(["@scout go", "New"]);
});

test("DEL-2: polls work through a backlog in many rooms oldest first, and miss nothing that came meanwhile", async () => {
  const { ana, scout } = await openRoom();
  const { emit } = await ana.socket();
  const opening = Array.from({ length: 80 }, () => emit("room.create", { kind: "group", members: ["scout"] }));
  const roomIds: string[] = (await Promise.all(opening)).map(({ data }) => data.room.id);
  for (const roomId of roomIds) await emit("message.post", { roomId, text: "@scout go" });

  const served = [(await scout.poll())?.roomId, (await scout.poll())?.roomId];
  await emit("agent.stop", { roomId: roomIds[2], handle: "scout" });
  await ana.say("@scout the latest");
  for (let turn = await scout.poll({ leaseMs: 600_000 }); turn; turn = await scout.poll({ leaseMs: 600_000 }))
    served.push(turn.roomId);

  expect(served).toEqual([...roomIds.toSpliced(2, 1), ana.roomId]);
});
