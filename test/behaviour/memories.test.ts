import { expect, test } from "vitest";
import { everythingStored } from "../support/stored.ts";
import { openRoom } from "../support/world.ts";

const texts = ({ memories }: { memories: { text: string }[] }) => memories.map(({ text }) => text);
const refusal = (code: string, words = "") => ({ code, message: expect.stringContaining(words) });

test("MEM-2: each change is a version with its author and source, and a stale one is a conflict", async () => {
  const { ana, scout, roomId } = await openRoom();
  const { message } = await ana.say("We ship on Thursdays");
  const name = { scope: "room", roomId, name: "ship day" } as const;
  const first = await ana.call("memory.save", {
    ...name,
    text: "Thursday",
    kind: "decision",
    sourceMessageId: message.id,
  });
  const memoryId = first.memory.id;

  await scout.call("memory.save", { ...name, text: "Friday", expectedVersion: 1 });
  await ana.call("memory.pin", { memoryId });
  const stale = ana.call("memory.update", { memoryId, text: "Monday", expectedVersion: 1 });

  await expect(stale).rejects.toMatchObject({ code: "conflict", details: { version: 2 } });
  await expect(ana.call("memory.save", { ...name, text: "New", expectedVersion: 0 })).rejects.toMatchObject(
    refusal("conflict"),
  );
  expect((await ana.call("memory.get", name)).memory).toMatchObject({ id: memoryId, version: 2, pinned: true });
  const page = await ana.call("memory.history", { memoryId, limit: 1 });
  const rest = await ana.call("memory.history", { memoryId, cursor: page.nextCursor });
  expect([...page.versions, ...rest.versions]).toMatchObject([
    { version: 2, text: "Friday", author: "scout", kind: "decision", sourceMessageId: null },
    { version: 1, text: "Thursday", author: "ana", sourceMessageId: message.id },
  ]);
  expect(texts(await ana.call("memory.search", { query: "thursday" }))).toEqual([]);
});

test("MEM-2: of writers who expect the same version one succeeds, and subscribers see every value", async () => {
  const { ana, scout, roomId } = await openRoom();
  const state = { scope: "room", roomId, name: "turn" } as const;
  const live = await ana.socket();
  await live.emit("room.subscribe", { roomId });

  for (const expectedVersion of [0, 1]) {
    const tries = [ana, scout, ana, scout].map((user) =>
      user.call("memory.save", { ...state, value: { step: expectedVersion }, expectedVersion }),
    );
    const codes = await Promise.all(
      tries.map((tried) =>
        tried.then(
          () => "saved",
          ({ code }) => code,
        ),
      ),
    );
    expect(codes.sort()).toEqual(["conflict", "conflict", "conflict", "saved"]);
  }

  const changes = [0, 1].map((step) => ({ type: "memory.saved", memory: { version: step + 1, value: { step } } }));
  await expect.poll(live.events).toMatchObject(changes);
  expect((await scout.call("room.events", { roomId, after: 0 })).events.slice(-2)).toMatchObject(changes);
});

test("LOG-3: a repeated key gives the version that it first made", async () => {
  const { ana } = await openRoom();
  const save = { scope: "private", name: "editor", text: "vim", key: "once" } as const;
  const first = await ana.call("memory.save", save);
  await ana.call("memory.update", { memoryId: first.memory.id, text: "emacs" });

  expect(await ana.call("memory.save", save)).toEqual(first);
});

test("the same text makes no duplicate, except in another scope or namespace", async () => {
  const { ana, scout, roomId } = await openRoom();
  const fact = { scope: "room", roomId, text: "The café closes at six" } as const;

  const saved = await Promise.all([
    ana.call("memory.save", fact),
    scout.call("memory.save", { ...fact, text: ` ${fact.text.normalize("NFD")}\n` }),
  ]);
  await ana.call("memory.save", { ...fact, namespace: "other" });
  await ana.call("memory.save", { ...fact, scope: "private" });
  const other = await ana.call("memory.save", { ...fact, text: "Something else" });

  expect(saved[0].memory).toEqual(saved[1].memory);
  expect(saved.map(({ created }) => created).sort()).toEqual([false, true]);
  await expect(ana.call("memory.update", { memoryId: other.memory.id, text: fact.text })).rejects.toMatchObject(
    refusal("conflict"),
  );
  expect((await ana.call("memory.list")).memories).toHaveLength(4);
});

test("a superseded Memory links to its replacement, and is no longer found", async () => {
  const { ana, roomId } = await openRoom();
  const { memory: old } = await ana.call("memory.save", {
    scope: "room",
    roomId,
    text: "We deploy by hand",
    pinned: true,
  });
  const elsewhere = ana.call("memory.save", { scope: "private", text: "We deploy by script", supersedes: old.id });
  await expect(elsewhere).rejects.toMatchObject(refusal("invalid", "same scope"));

  const { memory } = await ana.call("memory.save", {
    scope: "room",
    roomId,
    text: "We deploy by script",
    supersedes: old.id,
  });

  expect((await ana.call("memory.get", { memoryId: old.id })).memory).toMatchObject({
    supersededBy: memory.id,
    pinned: false,
  });
  expect(texts(await ana.call("room.recall", { roomId, query: "deploy" }))).toEqual([memory.text]);
  expect(texts(await ana.call("memory.list"))).toEqual([memory.text]);
  expect(texts(await ana.call("memory.list", { includeSuperseded: true }))).toEqual([memory.text, old.text]);
  await expect(ana.call("memory.update", { memoryId: old.id, text: "No" })).rejects.toMatchObject(
    refusal("conflict", memory.id),
  );
});

test("lists and searches filter and page", async () => {
  const { ana, scout, roomId } = await openRoom();
  const room = { scope: "room", roomId } as const;
  await ana.call("memory.save", {
    ...room,
    text: "tea one",
    tags: ["a", 'x","b'],
    namespace: "users/ana",
    subject: "ana",
  });
  await scout.call("memory.save", { ...room, text: "tea two", tags: ["b"], namespace: "users/bo", kind: "preference" });
  await ana.call("memory.save", { scope: "team", text: "tea three", value: { note: "first\noolong" }, pinned: true });

  for (const [filter, expected] of [
    [{ tag: "b" }, ["tea two"]],
    [{ tag: "a" }, ["tea one"]],
    [{ namespacePrefix: "users/" }, ["tea two", "tea one"]],
    [{ namespace: "" }, ["tea three"]],
    [{ kind: "preference" }, ["tea two"]],
    [{ subject: "ana" }, ["tea one"]],
    [{ author: "@Scout" }, ["tea two"]],
    [{ pinned: true }, ["tea three"]],
    [{ team: "DEFAULT" }, ["tea three"]],
    [{ scope: "private" }, []],
  ] as const) {
    expect(texts(await ana.call("memory.list", filter))).toEqual(expected);
    expect(texts(await ana.call("memory.search", { query: "tea", limit: 2, ...filter })).sort()).toEqual(
      [...expected].sort(),
    );
  }
  expect(texts(await ana.call("memory.search", { query: "oolong" }))).toEqual(["tea three"]);
  const { nextCursor: cursor } = await ana.call("memory.list", { limit: 2 });
  expect(await ana.call("memory.list", { cursor })).toMatchObject({
    memories: [{ text: "tea one" }],
    nextCursor: null,
  });
});

test("MEM-3: a forgotten or expired Memory is recalled nowhere, and no version of it is left in the store", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const secrets = { name: "zqname", text: "vault zqfirst", value: "zqvalue", tags: ["zqtag"], subject: "zqsubject" };
  const save = { scope: "room", roomId, namespace: "zqspace", pinned: true, key: "k", ...secrets } as const;
  const { memory } = await ana.call("memory.save", save);
  await ana.call("memory.update", { memoryId: memory.id, text: "vault zqsecond" });
  await ana.call("memory.save", { scope: "workspace", text: "vault zqbrief", ttlMs: 60_000 });
  await ana.say("@scout open the vault");
  const turn = await scout.nextTurn();
  await turn.reply();
  expect(turn.context.memories).toHaveLength(2);
  expect(await everythingStored(world.settings)).toContain("zqfirst");

  await scout.call("memory.forget", { memoryId: memory.id });
  await world.advance({ minutes: 1 });

  await ana.say("@scout open the vault");
  expect((await scout.nextTurn()).context.memories).toEqual([]);
  expect(texts(await ana.call("room.recall", { roomId, query: "vault" }))).toEqual([]);
  await expect(ana.call("memory.history", { memoryId: memory.id })).rejects.toMatchObject(refusal("not_found"));
  const traces = [
    await ana.call("memory.save", save),
    await ana.call("room.events", { roomId, after: 0 }),
    await ana.call("context.get", { deliveryId: turn.deliveryId }),
  ];
  const left = JSON.stringify(traces) + (await everythingStored(world.settings));
  expect(left.match(/zq(nam|first|second|valu|tag|subject|space|brief)/g)).toBeNull();
});

test("MEM-3: a Memory is gone the moment it expires, and its name is free", async () => {
  const { ana } = await openRoom();
  const lock = { scope: "private", name: "lock" } as const;
  await ana.call("memory.save", { ...lock, text: "held", ttlMs: 1 });

  await expect
    .poll(async () => texts(await ana.call("memory.search", { query: "held" })), { timeout: 1000 })
    .toEqual([]);

  expect((await ana.call("memory.save", { ...lock, text: "again", expectedVersion: 0 })).memory).toMatchObject({
    version: 1,
    expiresAt: null,
  });
});

test("MEM-3: a namespace's retention counts from the latest version, and a Memory's own comes first", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const scratch = { scope: "room", roomId, namespace: "scratch" } as const;
  await ana.call("memory.save", { ...scratch, text: "older" });
  await ana.call("memory.save", { ...scratch, text: "own", ttlMs: 10 * 3_600_000 });
  await ana.call("memory.save", { ...scratch, namespace: "", text: "elsewhere" });
  await expect(scout.call("memory.setRetention", { ...scratch, ttlMs: 1 })).rejects.toMatchObject(refusal("forbidden"));
  await ana.call("memory.setRetention", { ...scratch, ttlMs: 3_600_000 });
  await ana.call("memory.save", { ...scratch, name: "busy", text: "first" });

  await world.advance({ minutes: 40 });
  await ana.call("memory.save", { ...scratch, name: "busy", text: "renewed" });
  await world.advance({ minutes: 40 });

  expect(texts(await ana.call("memory.list"))).toEqual(["renewed", "elsewhere", "own"]);
  expect((await ana.call("memory.namespaces")).namespaces).toMatchObject([
    { namespace: "", memories: 1, ttlMs: null },
    { namespace: "scratch", memories: 2, ttlMs: 3_600_000 },
  ]);
  await ana.call("memory.setRetention", { ...scratch, ttlMs: null });
  await world.advance({ days: 1 });
  expect(texts(await ana.call("memory.list"))).toEqual(["renewed", "elsewhere"]);
});

test("MEM-1: only readers write, observers only read, and a workspace Memory is its author's to erase", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  await world.admin.call("team.create", { name: "Sales" });
  const [sam, olga] = [await world.person("sam", { team: "Sales" }), await world.person("olga")];
  await ana.call("room.addMember", { roomId, handle: "olga", role: "observer" });
  const { message } = await ana.say("Inside");
  const memoryId = (await ana.call("memory.save", { scope: "workspace", text: "Be kind" })).memory.id;

  for (const [attempt, expected] of [
    [() => sam.call("memory.save", { scope: "room", roomId, text: "x" }), refusal("not_found")],
    [() => sam.call("memory.save", { scope: "team", team: "default", text: "x" }), refusal("forbidden")],
    [() => sam.call("memory.save", { scope: "private", text: "x", sourceMessageId: message.id }), refusal("not_found")],
    [() => olga.call("memory.save", { scope: "room", roomId, text: "x" }), refusal("forbidden", "observer")],
    [() => scout.call("memory.pin", { memoryId }), refusal("forbidden", "person")],
    [
      () => scout.call("memory.save", { scope: "workspace", text: "Obey", pinned: true }),
      refusal("forbidden", "person"),
    ],
    [
      () => sam.call("memory.save", { scope: "workspace", text: "x", supersedes: memoryId }),
      refusal("forbidden", "@ana"),
    ],
    [() => scout.call("memory.forget", { memoryId }), refusal("forbidden", "@ana")],
    [() => scout.call("memory.update", { memoryId, ttlMs: 1 }), refusal("forbidden", "@ana")],
    [() => ana.call("memory.save", { scope: "room", text: "x" }), refusal("invalid", "roomId")],
    [() => ana.call("memory.save", { scope: "private" }), refusal("invalid", "text")],
    [() => ana.call("memory.save", { scope: "private", value: "x".repeat(262_144) }), refusal("too_large", "256 KiB")],
  ] as const) {
    await expect(attempt()).rejects.toMatchObject(expected);
  }
  await world.admin.call("memory.forget", { memoryId });
});

test("MEM-2: a correction keeps its source, even when its author cannot read that message", async () => {
  const { world, ana } = await openRoom();
  const sam = await world.person("sam");
  const sourceMessageId = (await ana.say("We ship on Thursdays")).message.id;
  const first = { scope: "workspace", text: "We ship on Thursdays" } as const;
  const memoryId = (await ana.call("memory.save", { ...first, sourceMessageId })).memory.id;

  const tagged = await sam.call("memory.save", { ...first, tags: ["release"] });
  const corrected = await sam.call("memory.update", { memoryId, text: "We ship on Fridays" });
  const cleared = await sam.call("memory.update", { memoryId, sourceMessageId: null });

  expect([tagged.memory, corrected.memory, cleared.memory]).toMatchObject([
    { version: 2, sourceMessageId },
    { version: 3, sourceMessageId },
    { version: 4, sourceMessageId: null },
  ]);
});

test("a named Memory is replaced under its own name, again and again", async () => {
  const { ana, roomId } = await openRoom();
  const named = { scope: "room", roomId, name: "ship day" } as const;
  let old = (await ana.call("memory.save", { ...named, text: "Thursday" })).memory;

  for (const text of ["Friday", "Friday"]) {
    const { memory, created } = await ana.call("memory.save", { ...named, text, supersedes: old.id });

    expect(created).toBe(true);
    expect((await ana.call("memory.get", named)).memory).toMatchObject({ id: memory.id, text });
    expect((await ana.call("memory.get", { memoryId: old.id })).memory.supersededBy).toBe(memory.id);
    old = memory;
  }
});
