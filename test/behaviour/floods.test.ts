import { once } from "node:events";
import { connect } from "node:net";
import { io } from "socket.io-client";
import { expect, onTestFinished, test } from "vitest";
import { FairPool } from "../../server/kernel/fair-pool.ts";
import { MIB } from "../../shared/limits.ts";
import { overHttp } from "../support/transports.ts";
import { codeOf, type User } from "../support/user.ts";
import { openWebhook } from "../support/webhooks.ts";
import { openRoom, startWorld } from "../support/world.ts";

const LONGEST = "x".repeat(256 * 1024);

/** A TCP connection that has sent this much, and keeps what comes back. */
async function wireTo(url: string, sent = "") {
  const wire = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  onTestFinished(() => void wire.destroy());
  const seen = { wire, received: "" };
  wire.on("data", (chunk) => (seen.received += chunk));
  await once(wire, "connect");
  await new Promise((resolve) => wire.write(sent, resolve));
  return seen;
}

/** A socket that has asked for many long pages, though for less than one socket may leave unread. */
async function askAndReadNothing(user: User) {
  const { socket } = await user.socket();
  socket.io.engine.transport.ws.pause();
  for (let call = 0; call < 14; call++) socket.emit("message.list", { roomId: user.roomId }, () => {});
  return socket;
}

const post = (path: string, bytes: number, token = "") =>
  `POST ${path} HTTP/1.1\r\nHost: test\r\nContent-Length: ${bytes}\r\n${token && `Authorization: Bearer ${token}\r\n`}\r\n`;

test.each(["/api/v1/message.post", "/a2a/scout/", "/mcp"])(
  "%s refuses a large body with no token unread",
  async (path) => {
    const { world } = await openRoom();

    const client = await wireTo(world.url, post(path, 2 * MIB));

    await expect.poll(() => client.received).toContain("unauthenticated");
  },
);

test("a call that needs no credential must be small", async () => {
  const { admin } = await startWorld();

  const { error } = await overHttp(admin, "session.signIn", JSON.stringify({ handle: "admin", password: LONGEST }));

  expect(error).toMatchObject({ code: "too_large", message: expect.stringContaining("16 KiB") });
});

test("a connection that does not say who it is in time is closed, and one that did is not", async () => {
  const { world, ana } = await openRoom();
  const silent = await wireTo(world.url);
  const slow = await wireTo(world.url, `${post("/api/v1/actor.whoami", 100)}{`);
  const known = await wireTo(world.url, `${post("/api/v1/actor.whoami", 20_002, ana.token)}{`);
  const { emit } = await ana.socket();
  await ana.call("actor.whoami");

  for (let check = 0; check < 5; check++) await world.server.runChores();

  await expect.poll(() => [silent.wire.closed, slow.wire.closed]).toEqual([true, true]);
  known.wire.write(`${" ".repeat(20_000)}}`);
  await expect.poll(() => known.received).toContain('"handle":"ana"');
  expect((await emit("actor.whoami")).ok).toBe(true);
});

test.each([["websocket"], ["polling"], ["polling", "websocket"]])(
  "over %s %s, a socket may send little before it signs in, and a whole call afterwards",
  async (...transports) => {
    const { world, ana, roomId } = await openRoom();
    const open = (auth: object) => {
      const socket = io(world.url, { auth, transports, reconnection: false, forceNew: true });
      onTestFinished(() => void socket.close());
      return socket;
    };

    const padded = open({ token: ana.token, padding: LONGEST });
    await new Promise((resolve) => padded.io.on("close", resolve));
    const proper = open({ token: ana.token });
    await expect.poll(() => proper.io.engine.transport.name).toBe(transports.at(-1));

    expect(padded.id).toBeUndefined();
    expect((await proper.emitWithAck("message.post", { roomId, text: LONGEST })).ok).toBe(true);
  },
);

test("a packet that is over a limit is refused without being parsed", async () => {
  const { ana } = await openRoom();
  const { socket } = await ana.socket();
  const answers: string[] = [];
  // An acknowledgement's packet begins with 3. The others are pushes.
  socket.io.engine.on("message", (packet) => packet.startsWith("3") && answers.push(packet));

  // Neither is JSON, so parsing either would close the connection.
  socket.io.engine.send(`27["message.post",${"x".repeat(3 * MIB)}`);
  socket.io.engine.send(`28["message.post",${"[".repeat(MIB)}`);

  await expect
    .poll(() => answers)
    .toEqual([expect.stringMatching(/^37.*too_large.*2 MiB/), expect.stringMatching(/^38.*too_large.*50000/)]);
});

test("one actor's unfinished bodies displace each other, and nobody else's", async () => {
  const { world, ana, scout } = await openRoom();
  const begin = (token: string) =>
    wireTo(world.url, `${post("/api/v1/actor.whoami", 2 * MIB, token)}{${" ".repeat(2 * MIB - 2)}`);
  const patient = await begin(ana.token);

  const flood = await Promise.all(Array.from({ length: 30 }, () => begin(scout.token)));

  const refused = () => flood.filter(({ wire, received }) => wire.closed || received.includes("48 MiB"));
  await expect.poll(() => refused().length).toBeGreaterThanOrEqual(7);
  // Once one has been cut off, the next are refused unread.
  expect(refused().some(({ wire }) => !wire.closed)).toBe(true);
  patient.wire.write("}");
  await expect.poll(() => patient.received).toContain('"handle":"ana"');
});

test("uploads that stall take from the same room as other bodies", async () => {
  const { world, scout, roomId } = await openRoom();
  const head = post(`/api/v1/files?roomId=${roomId}&name=a.bin`, MIB, scout.token);

  const flood = await Promise.all(Array.from({ length: 200 }, () => wireTo(world.url, head)));

  await expect.poll(() => flood.filter(({ received }) => received.includes("48 MiB")).length).toBeGreaterThanOrEqual(7);
});

test("sockets that ask for much and read nothing are dropped, though each is within its own limit", async () => {
  const { ana, scout, roomId } = await openRoom();
  for (let number = 0; number < 8; number++) await ana.say(LONGEST);
  const healthy = await ana.socket();

  const stalled = await Promise.all(Array.from({ length: 4 }, () => askAndReadNothing(scout)));
  const isDropped = (socket) => socket.emit("actor.whoami", {}, () => {}).disconnected;

  await expect.poll(() => stalled.some(isDropped), { timeout: 25_000, interval: 100 }).toBe(true);
  expect((await healthy.emit("message.list", { roomId })).data.messages).toHaveLength(8);
});

test("pipelined requests are served one at a time, and only so many may wait", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const call = (name: string, input: object) =>
    post(`/api/v1/${name}`, JSON.stringify(input).length, scout.token) + JSON.stringify(input);
  const waiting = call("delivery.next", { waitMs: 60_000 });

  const client = await wireTo(world.url, waiting + call("message.post", { roomId, text: "@ana second" }));
  const flood = await wireTo(world.url, waiting.repeat(100));
  await expect.poll(() => flood.wire.closed).toBe(true);
  await ana.say("@scout first");

  await expect.poll(() => client.received).toContain("@ana second");
  expect((await ana.messages()).map(({ text }) => text)).toEqual(["@scout first", "@ana second"]);
});

test("the rate limit weighs large calls by their size", async () => {
  const { ana, roomId } = await openRoom(["scout"], {}, { rateLimit: 500 });
  const { emit } = await ana.socket();
  const padding = "x".repeat(2_000_000);

  let refusal: object | undefined;
  for (let round = 0; round < 100 && !refusal; round++) {
    const replies = await Promise.all(Array.from({ length: 4 }, () => emit("actor.whoami", { padding })));
    refusal = replies.find(({ ok }) => !ok)?.error;
  }

  expect(refusal).toMatchObject({ code: "rate_limited", message: expect.stringContaining("8 MiB") });
  expect(await codeOf(ana.say("A short one still goes", { roomId }))).toBe("ok");
});

test("a webhook's large calls are weighed by their size too", async () => {
  const { ana } = await openRoom(["scout"], {}, { rateLimit: 500 });
  const { send } = await openWebhook(ana);
  const blank = " ".repeat(2_000_000);

  let answer = await send(blank);
  for (let call = 0; call < 400 && answer.status !== 429; call++) answer = await send(blank);

  expect(answer.text).toContain("8 MiB");
});

test("MCP refuses a body of too many values without parsing it", async () => {
  const { world, scout } = await openRoom();

  const client = await wireTo(world.url, post("/mcp", MIB, scout.token) + "[".repeat(MIB));

  await expect.poll(() => client.received).toMatch(/413.*50000/s);
});

test("a download that is never read takes from the same room as other unread answers", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  for (let number = 0; number < 8; number++) await ana.say(LONGEST);
  const { file } = (await overHttp(scout, `files?roomId=${roomId}&name=a.bin`, Buffer.alloc(16 * MIB))).data;
  const { wire } = await wireTo(world.url);
  wire
    .pause()
    .write(`GET /api/v1/files/${file.id} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer ${scout.token}\r\n\r\n`);

  // The download is the oldest of what its client has not read, so it goes first once the room is full.
  async function askForMore() {
    await askAndReadNothing(scout);
    // A client that does not read learns of the close only by writing.
    wire.write("\r\n");
    return wire.destroyed;
  }

  await expect.poll(askForMore, { timeout: 50_000, interval: 500 }).toBe(true);
  expect(await codeOf(ana.say("Still here"))).toBe("ok");
});

test("an actor's unanswered calls are bounded in bytes, which costs it no lease and others nothing", async () => {
  const { ana, scout } = await openRoom(["scout"], {}, { rateLimit: 500 });
  await ana.say("@scout go");
  const turn = await scout.nextTurn();
  const { socket } = await scout.socket();
  const refusals: object[] = [];

  const waiting = { waitMs: 600_000, padding: "x".repeat(2_000_000) };
  for (let call = 0; call < 12; call++) socket.emit("delivery.next", waiting, ({ error }) => refusals.push(error));

  const refused = { code: "rate_limited", message: expect.stringContaining("16 MiB") };
  await expect.poll(() => refusals).toMatchObject([refused, refused, refused]);
  expect(await Promise.all([turn.reply("Done"), ana.say("Thanks")].map(codeOf))).toEqual(["ok", "ok"]);
  socket.close();
  await expect.poll(() => codeOf(scout.call("actor.whoami"))).toBe("ok");
});

test("a full pool takes from whoever holds the most, oldest first", () => {
  const pool = new FairPool(10);
  const evicted: string[] = [];
  const hold = (owner: string, name: string, amount: number) => {
    const share = pool.share(owner, () => evicted.push(name));
    share.add(amount);
    return share;
  };

  hold("ana", "first of all", 3);
  hold("pest", "released", 6).release();
  for (const name of ["one", "two", "three"]) hold("pest", name, 2);
  hold("ben", "newcomer", 3);

  expect(evicted).toEqual(["one"]);
});
