import fc from "fast-check";
import { expect, test } from "vitest";
import { everythingStored, query as queryStore } from "../support/stored.ts";
import type { User } from "../support/user.ts";
import { openRoom } from "../support/world.ts";

async function search(user: User, query: string, more = {}) {
  return (await user.call("message.search", { query, ...more })).messages.map(({ text }) => text);
}

async function recall(user: User, query: string, limit = 1) {
  return (await user.call("room.recall", { roomId: user.roomId, query, limit })).messages.map(({ text }) => text);
}

test("MEM-4: case, accents and endings do not matter, and words are found inside Chinese and Japanese", async () => {
  const { ana } = await openRoom();
  const cases = {
    "We are DEPLOYING tonight": ["deployed", "Deploys", "deployment"],
    "Tried to add statuses": ["try", "added", "status"],
    "An alias for the bus": ["aliases", "buses"],
    "Le café de Zoë": ["CAFE", "zoe", "cafe\u0301"],
    "Große Straße in Łódź": ["strasse", "lodz"],
    "The children bought it": ["child", "buying"],
    我们明天在北京开会: ["北京", "开会", "京"],
    東京タワーでAPIを見ました: ["タワー", "東京", "api", "ﾀﾜｰ"],
    "서울에서 만나요": ["서울"],
    "ПРИВЕТ, мир 🎉": ["привет", "🎉"],
    "constructor __proto__": ["constructor", "proto"],
  };
  for (const text of Object.keys(cases)) {
    await ana.say(text);
    await ana.call("memory.save", { scope: "private", text });
  }

  for (const [text, queries] of Object.entries(cases)) {
    for (const query of queries) {
      expect(await search(ana, query), query).toContain(text);
      expect((await ana.call("memory.search", { query })).memories[0]?.text, query).toMatch(
        query === "京" ? /京/ : text,
      );
    }
  }
  expect(await search(ana, "京北")).toEqual([]);
  expect(await recall(ana, "会议是在北京吗？")).toEqual(["我们明天在北京开会"]);
});

test("MEM-4: any text is a query", async () => {
  const { ana, roomId } = await openRoom();
  await ana.say("it's @bob AND foo-bar (C++)");
  await ana.call("memory.save", { scope: "room", roomId, text: "it's foo-bar" });
  const awkward = [
    "",
    " ",
    '"',
    '""',
    "*",
    "NEAR(",
    "%_\\",
    "'; --",
    "from:",
    'in:"',
    "on:2026-02-30",
    "a ".repeat(100_000),
    "語".repeat(80_000),
  ];
  const random = fc.sample(fc.string({ unit: "grapheme" }), { numRuns: 20, seed: 4 });

  for (const query of [...awkward, ...random.map((text) => text.replaceAll("\0", ""))]) {
    expect((await search(ana, query)).length).toBeLessThan(2);
    expect((await ana.call("memory.search", { query })).memories.length).toBeLessThan(2);
    expect((await recall(ana, query, 5)).length).toBeLessThan(2);
  }
  for (const query of ["it's", "@bob", "AND", "foo-bar", "C++", '"bob and', "from:ana AND"]) {
    expect(await search(ana, query), query).toHaveLength(1);
  }
});

test("a search takes phrases and filters, highlights its matches, and pages across rooms", async () => {
  const { world, ana, scout } = await openRoom(["scout"], { name: "Release Train" });
  const { room } = await ana.call("room.create", { kind: "direct", members: ["scout"] });
  const { message } = await ana.say("🎉 The red build failed");
  const day = message.createdAt.slice(0, 10);
  await world.advance({ days: 2 });
  await scout.say("The build is red", { roomId: room.id });
  await ana.say("A green build before:lunch");
  const [first, second, third] = ["🎉 The red build failed", "The build is red", "A green build before:lunch"];

  for (const [query, expected] of Object.entries({
    "build red": [second, first],
    '"red builds"': [first],
    "“build is red”": [second],
    "from:@Scout": [second],
    "from:ana from:scout red": [second, first],
    'build in:"release train"': [third, first],
    "in:@scout": [second],
    "build in:elsewhere": [],
    [`on:${day}`]: [first],
    [`build after:${day}`]: [third, second],
    [`build before:${day}`]: [],
    "before:lunch": [third],
  })) {
    expect(await search(ana, query), query).toEqual(expected);
  }
  expect(await search(ana, `before:${day}`, { utcOffsetMinutes: -1440 })).toEqual([first]);
  const [hit] = (await ana.call("message.search", { query: 'fails "red build"' })).messages;
  expect(hit?.highlights.map(({ start, end }) => first.slice(start, end))).toEqual(["red build", "failed"]);
  const { nextCursor: cursor } = await ana.call("message.search", { query: "build", limit: 2 });
  expect(await search(ana, "build", { cursor })).toEqual([first]);
});

test("LOG-5: a search reflects a post, an edit and a deletion at once, and erased words leave the store", async () => {
  const { world, ana } = await openRoom();
  await ana.say("shared words stay");
  const messageId = (await ana.say("shared zqalpha")).message.id;
  expect(await search(ana, "zqalpha")).toHaveLength(1);

  await ana.call("message.edit", { messageId, text: "shared zqbeta" });
  expect([await search(ana, "zqalpha"), await recall(ana, "zqbeta")]).toEqual([[], ["shared zqbeta"]]);
  const unindexed = (await ana.say("zqgamma")).message.id;
  for (const id of [messageId, unindexed]) await ana.call("message.delete", { messageId: id });

  expect((await everythingStored(world.settings)).match(/zq(alpha|beta|gamma)/g)).toBeNull();
  expect([await search(ana, "shared"), await search(ana, "from:ana")]).toEqual([
    ["shared words stay"],
    ["shared words stay"],
  ]);
  expect(await recall(ana, "zqbeta zqgamma")).toEqual([]);
});

test("a phrase is found wherever it falls in a long text", async () => {
  const { ana } = await openRoom();
  const text = Array.from({ length: 3000 }, (_none, n) => `w${n}`).join(" ");
  await ana.say(text);

  for (const phrase of ["w998 w999 w1000 w1001", "w2998 w2999"]) {
    const start = text.indexOf(phrase);
    const { messages } = await ana.call("message.search", { query: `"${phrase}"` });
    expect(messages).toMatchObject([{ highlights: [{ start, end: start + phrase.length }] }]);
  }
});

test("a long history is indexed once, by searches made together, and not by posting", async () => {
  const { world, ana, roomId } = await openRoom();
  const client = await ana.connect();
  const texts = Array.from({ length: 1100 }, (_none, n) => `note n${n}${n % 500 ? "" : " filler".repeat(30_000)}`);
  for (let start = 0; start < texts.length; start += 50) {
    await Promise.all(texts.slice(start, start + 50).map((text) => client.call("message.post", { roomId, text })));
  }
  expect(await queryStore(world.settings, "SELECT * FROM message_terms")).toEqual([]);

  const found = await Promise.all(["n1", "n1099", "n1024"].map((word) => search(ana, word)));

  expect(found).toEqual([["note n1"], ["note n1099"], ["note n1024"]]);
  for (const query of ["from:ana", "after:2000-01-01"])
    expect(await search(ana, query, { limit: 100 })).toHaveLength(100);
  expect(await search(ana, "n1 n1099")).toEqual([]);
  const all: string[] = [];
  let cursor: string | null = null;
  do {
    const page: { messages: { text: string }[]; nextCursor: string | null } = await ana.call("message.search", {
      query: "notes",
      limit: 500,
      cursor,
    });
    all.push(...page.messages.map(({ text }) => text.slice(0, 10)));
    cursor = page.nextCursor;
  } while (cursor);
  expect(all.sort()).toEqual(texts.map((text) => text.slice(0, 10)).sort());
});

test("recall finds an answer by its question, and favours an author whom the question names", async () => {
  const { world, ana, roomId } = await openRoom();
  const bo = await world.person("bo");
  await ana.call("room.addMember", { roomId, handle: "bo" });
  const chat = async (...lines: [User, string][]) => {
    for (const [user, text] of lines) await user.say(text, { roomId });
    for (let n = 0; n < 6; n++) await ana.say(`Unrelated remark ${n}`);
  };
  await chat([ana, "Which database did you pick for billing?"], [bo, "Postgres, since the team knows it."]);
  await chat([bo, "My favourite editor is vim"]);
  await chat([ana, "My favourite editor is emacs"]);

  expect(await recall(ana, "What database was picked for billing?", 2)).toContain("Postgres, since the team knows it.");
  expect(await recall(ana, "What is Bo's favourite editor?")).toEqual(["My favourite editor is vim"]);
  expect(await recall(ana, "What is Ana's favourite editor?")).toEqual(["My favourite editor is emacs"]);
  expect(await recall(ana, "Any news of the zeppelin?")).toEqual([]);
});
