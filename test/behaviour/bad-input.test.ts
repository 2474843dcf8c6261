import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { overHttp, TRANSPORTS } from "../support/transports.ts";
import { codeOf, User } from "../support/user.ts";
import { openRoom } from "../support/world.ts";

const KIB_256 = 256 * 1024;
const nested = (depth) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);
const names = (count) => Array.from({ length: count }, (_, n) => `a${n}`);

describe.each(Object.entries(TRANSPORTS))("over %s", (_transport, open) => {
  test("bad input is refused with the field or limit that it breaks, and changes nothing", async () => {
    const { ana, scout, roomId } = await openRoom();
    await ana.say("@scout go");
    const { name: attempt } = await scout.nextTurn();
    const before = await ana.call("room.get", { roomId });
    const send = await open(scout);
    const post = (fields) => ["message.post", { roomId, text: "@ana hello", ...fields }];

    for (const [[name, input], code, cause] of [
      [post({ text: undefined }), "invalid", "text: is required"],
      [post({ text: 7 }), "invalid", "text"],
      [post({ roomId: { $ne: null } }), "invalid", "roomId"],
      [post({ to: "ana" }), "invalid", "to"],
      [post({ text: " \n\t\u00a0\u3000" }), "invalid", "text: must not be blank"],
      [post({ text: "a\0b" }), "invalid", "text: must not contain NUL"],
      [post({ key: "\0" }), "invalid", "key"],
      [post({ text: "a\ud800b" }), "invalid", "text: has a lone surrogate"],
      [post({ text: "x".repeat(KIB_256 + 1) }), "too_large", "256 KiB"],
      [post({ text: "é".repeat(KIB_256 / 2 + 1) }), "too_large", "256 KiB"],
      [post({ text: "x".repeat(5_000_000) }), "too_large", "256 KiB"],
      [post({ other: "x".repeat(3_000_000) }), "too_large", "2 MiB"],
      [post({ to: names(101) }), "too_large", "100 recipients"],
      [post({ to: Array(500_000).fill(0) }), "too_large", "50000"],
      [post({ other: nested(32) }), "too_large", "32"],
      [["message.post", "hello"], "invalid", "input"],
      [["message.post", [roomId, "hello"]], "invalid", "input"],
      [["delivery.complete", { ...attempt, text: "x".repeat(KIB_256 + 1) }], "too_large", "256 KiB"],
      [["delivery.complete", { ...attempt, attempt: "1" }], "invalid", "attempt"],
      [["activity.post", { ...attempt, kind: "thought", text: "x".repeat(KIB_256 + 1) }], "too_large", "256 KiB"],
      [["room.create", { kind: "group", members: names(1001) }], "too_large", "1000 members"],
      [["room.create", { kind: "group", limits: { maxDeep: 1 } }], "invalid", "maxDeep"],
      [["message.list", { roomId, limit: 501 }], "invalid", "500"],
      [["message.list", { roomId, cursor: "nonsense" }], "invalid", "cursor"],
      [["message.psot", {}], "not_found", "message.psot"],
      [["constructor", {}], "not_found", "constructor"],
      [["error", {}], "not_found", "error"],
    ]) {
      expect(await send(name, input), cause).toMatchObject({
        ok: false,
        error: { code, message: expect.stringContaining(cause) },
      });
    }

    expect(await ana.call("room.get", { roomId })).toEqual(before);
  });

  test("LOG-3: null for an optional field is that field left out, unless it clears the field", async () => {
    const { ana, roomId } = await openRoom(["scout"], { objective: "Ship" });
    const send = await open(ana);
    const record = { objective: "Ship", nextAction: { summary: "Test", dueAt: null }, decisions: null };

    const post = await send("message.post", { roomId, text: "hello", key: "k", to: null, files: null });
    const made = await send("room.create", { kind: "group", members: null, limits: { maxDepth: null, maxRepeats: 2 } });
    const changed = await send("room.update", { roomId, name: null, objective: null, key: null });
    const offered = await send("handoff.create", { roomId, title: "T", to: "scout", record });

    expect(post.data).toEqual(await ana.say("hello", { key: "k" }));
    expect(made.data.room.limits).toMatchObject({ maxDepth: 8, maxRepeats: 2 });
    expect(changed.data.room).toMatchObject({ name: "Work", objective: null });
    expect(offered.data.revision.record.nextAction).toEqual({ summary: "Test" });
    expect((await send("message.post", { roomId, text: null })).error.message).toBe("text: is required");
    expect((await send("message.post", { roomId, text: "hello", to: [null] })).error.code).toBe("invalid");
  });

  test("what is just within each limit is taken", async () => {
    const { ana, roomId } = await openRoom();
    const send = await open(ana);

    for (const text of ["x".repeat(KIB_256), "😀".repeat(KIB_256 / 4), "\u0001".repeat(KIB_256)]) {
      const { data } = await send("message.post", { roomId, text, to: names(100), other: nested(31) });
      expect(data.message.text === text).toBe(true);
    }
  });
});

test("a room takes 1,000 members and a message 100 recipients, and no more", async () => {
  const { world, ana } = await openRoom();
  const { emit } = await world.admin.socket();
  const members = names(999);
  await Promise.all(members.map((handle) => emit("actor.create", { kind: "agent", handle })));
  const roomId = (await ana.call("room.create", { kind: "group", members })).room.id;
  const mentioning = (count) =>
    ana.say(
      names(count)
        .map((handle) => `@${handle}`)
        .join(" "),
      { roomId },
    );

  await expect(ana.call("room.addMember", { roomId, handle: "scout" })).rejects.toThrow("1000 members");
  await expect(mentioning(101)).rejects.toThrow("100 recipients");
  expect(await codeOf(ana.say("@all hello", { roomId }))).toBe("too_large");
  expect((await mentioning(100)).deliveries).toHaveLength(100);
});

test("HTTP refuses what is not a call in the same shape as any other error", async () => {
  const { world, ana } = await openRoom();
  const refusal = async (...call) => Object.values((await overHttp(...call)).error).join(": ");

  expect(await refusal(ana, "message.post", '{"text": ')).toMatch(/^invalid: .*not valid JSON/);
  expect(await refusal(ana, "message.post", Buffer.from([0x22, 0xff, 0x22]))).toMatch(/^invalid: .*UTF-8/);
  expect(await refusal(ana, "message.post", `${"[".repeat(40_000)}${"]".repeat(40_000)}`)).toMatch(/^too_large: .*32/);
  expect(await refusal(ana, "actor.whoami", undefined, "GET")).toMatch(/^invalid: .*POST/);
  expect(await refusal(ana, "room.subscribe", "{}")).toMatch(/^invalid: .*Socket.IO/);
  expect(await refusal(ana, "%E0%A4%A", "{}")).toMatch(/^invalid/);
  expect(await refusal(ana, "a/b", "{}")).toMatch(/^not_found/);
  expect(await refusal({ url: world.url, token: "wrong" }, "message.post", "{")).toMatch(/^unauthenticated/);
  for (const body of [undefined, "\r\n", "\ufeff{}", "null"])
    expect((await overHttp(ana, "actor.whoami", body)).ok).toBe(true);
});

test("a socket is told of a call with no ack, and one that speaks nonsense harms only itself", async () => {
  const { world, ana, roomId } = await openRoom();
  const { socket, emit, pushes } = await ana.socket();

  socket.emit("message.post", { roomId, text: "lost" });
  socket.emit("message.post", { roomId, text: "lost" }, "not a function");
  socket.emit("error");
  expect((await emit("message.post", { roomId, text: Buffer.from("bytes") })).error.code).toBe("invalid");
  expect(pushes("refused").map(({ error }) => error.message)).toEqual(Array(3).fill(expect.stringContaining("ack")));

  for (const packet of [
    '21["message.post",{',
    '2["disconnect"]',
    "9",
    '51-["a",{"_placeholder":true,"num":7}]',
    "x".repeat(17 * 2 ** 20),
  ]) {
    const rogue = (await ana.socket()).socket;
    const dropped = once(rogue, "disconnect");
    rogue.io.engine.send(packet);
    rogue.io.engine.send(Buffer.from("bytes"));
    await dropped;
  }
  for (const token of [undefined, 7, { token: ana.token }, "\0"]) {
    await expect(new User(world.url, "", token).socket()).rejects.toMatchObject({ data: { code: "unauthenticated" } });
  }
  expect((await emit("message.list", { roomId })).data.messages).toEqual([]);
});
