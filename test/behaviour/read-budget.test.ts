import { expect, test } from "vitest";
import { callHttp } from "../../client/sdk/index.ts";
import { pagesOf } from "../../client/sdk/pages.ts";
import { MAX_PAGE_SIZE, MAX_RESULT_BYTES } from "../../shared/limits.ts";
import { operations } from "../../shared/operations/index.ts";
import { startHandoff } from "../support/handoffs.ts";
import { leastInput } from "../support/inputs.ts";
import { populateRoom, SECRET } from "../support/populated.ts";
import { codeOf } from "../support/user.ts";
import { openRoom, startWorld } from "../support/world.ts";

/** So many of the longest texts are half as much again as a result may hold. */
const COPIES = 24;
const long = (start: string) => `${start} ${"x".repeat(250_000)}`;

/** These would end the turn or the handoff that the others need. */
const ENDING = ["delivery.complete", "delivery.fail", "delivery.transfer", "handoff.complete"];
/** A revision comes with the first page of each part of its snapshot. */
const LARGER = { "handoff.get": 2 * MAX_RESULT_BYTES };

const ALL = Object.entries(operations).filter(([, operation]) => !operation.public && operation.only !== "socket");

/** The least input that names the populated room's things, with these fields besides. */
function inputFor(input, known: Record<string, unknown>, fields: Record<string, unknown>) {
  const taken = Object.entries(fields).filter(([name, value]) => input.shape[name]?.safeParse(value).success);
  return { ...leastInput(input, known, ["roomId"]), ...Object.fromEntries(taken) };
}

test("no read returns more than its budget, however much was written", { timeout: 180_000 }, async () => {
  const world = await startWorld();
  const { owner, worker, helper, roomId, ids } = await populateRoom(world);
  const known = { ...ids, attempt: 1, scope: "room", handle: worker.handle, to: helper.handle, query: SECRET };
  async function asSomeone(name, input) {
    for (const user of [worker, owner, world.admin]) {
      const result = await callHttp(user, name, input).catch(() => undefined);
      if (result) return result;
    }
  }

  const filled = new Set<string>();
  for (const [name, { effect, input }] of ALL) {
    const fields = Object.keys(input.shape).filter((field) => input.shape[field].safeParse(long("A")).success);
    if (effect === "read" || ENDING.includes(name) || fields.length === 0) continue;
    for (let copy = 0; copy < COPIES; copy++) {
      const texts = { [fields[0]]: long(`@${owner.handle} ${SECRET} ${copy}`), kind: "decision", pinned: true };
      if (await asSomeone(name, inputFor(input, known, { ...texts, cron: "0 0 1 1 *" }))) filled.add(name);
    }
  }
  expect([...filled]).toEqual(
    expect.arrayContaining(["message.post", "memory.save", "activity.post", "question.ask", "handoff.annotate"]),
  );
  await owner.say(`@${worker.handle} ${SECRET}`, { roomId });
  await worker.call("delivery.complete", { deliveryId: ids.deliveryId, attempt: 1 });
  const { deliveryId } = await worker.nextTurn({ context: { messages: "recent", recall: false } });

  const sizes = new Map<string, number>();
  for (const [name, { effect, input }] of ALL) {
    if (effect !== "read") continue;
    for (const things of input.shape.deliveryId ? [known, { ...known, deliveryId }] : [known]) {
      const result = (await asSomeone(name, inputFor(input, things, { limit: MAX_PAGE_SIZE }))) ?? {};
      sizes.set(name, Math.max(sizes.get(name) ?? 0, Buffer.byteLength(JSON.stringify(result))));
    }
  }

  // A list that fails here needs a `limit`, which brings it under app/calls/read-budget.ts, or else `Excerpts`.
  expect([...sizes].filter(([name, bytes]) => bytes > (LARGER[name] ?? MAX_RESULT_BYTES))).toEqual([]);
  for (const name of ["memory.search", "room.recall", "inbox.list", "context.get", "handoff.get", "handoff.draft"])
    expect(sizes.get(name), name).toBeGreaterThan(500_000);
});

test("a list that is cut to its budget goes on where it ended", async () => {
  const { ana } = await openRoom();
  const objective = "漢".repeat(16_000);
  await Promise.all(Array.from({ length: 100 }, () => ana.call("room.create", { kind: "task", objective })));

  const pages: string[][] = [];
  for await (const { rooms } of pagesOf((cursor) => ana.call("room.list", { kind: "task", cursor })))
    pages.push(rooms.map(({ id }) => id));

  expect(pages.length).toBeGreaterThan(1);
  expect([pages.flat().length, new Set(pages.flat()).size]).toEqual([100, 100]);
});

test("HAND-4: every open annotation comes with its revision, cut short once they fill a page", async () => {
  const { ana, handoffId } = await startHandoff();
  const annotate = (text: string) => ana.call("handoff.annotate", { handoffId, text });
  for (let number = 0; number < 33; number++) await annotate(long(`Note ${number}`));
  await annotate("A short one");

  const texts = (await ana.call("handoff.get", { handoffId })).annotations.map(({ text }) => text);

  expect([texts.length, texts[0], texts.at(-1)]).toEqual([34, long("Note 0"), "A short one"]);
  expect(texts[20]).toMatch(/^Note 20 x+\n\[… \d+ bytes cut from the middle …\]\nx+$/);
  expect(await codeOf(annotate(long("One too many")))).toBe("too_large");
});

test("CTX-1: of pinned Memories that are too long for a turn, one comes cut, and they crowd out nothing", async () => {
  const { ana, scout, roomId } = await openRoom();
  const pin = (text: string) => ana.call("memory.save", { scope: "room", roomId, text, pinned: true });
  await pin("Be brief");
  for (let number = 1; number <= 5; number++) await pin(long(`Manual ${number}`));
  await ana.say("@scout go");

  const { memories, omitted } = (await scout.nextTurn()).context;

  expect(memories.map(({ text }) => text)).toEqual([
    "Be brief",
    expect.stringMatching(/^Manual 5 x+\n\[… \d+ bytes cut/),
  ]);
  expect(omitted.memories).toBe(4);
});

test("a delivery comes with its latest attempts, and the earlier ones come in pages", async () => {
  const { ana, scout } = await openRoom();
  const { emit } = await scout.socket();
  const deliveryId = (await ana.say("@scout go")).deliveries[0].id;
  for (let attempt = 1; attempt <= 103; attempt++) {
    await emit("delivery.next", {});
    await emit("delivery.release", { deliveryId, attempt, usage: { inputTokens: 1 } });
  }

  const latest = await ana.delivery(deliveryId);
  const { delivery: earlier } = await ana.call("delivery.get", {
    deliveryId,
    beforeAttempt: latest.attempts[0].number,
  });

  expect([latest.attempts.length, latest.hasEarlierAttempts, earlier.hasEarlierAttempts]).toEqual([
    100,
    true,
    undefined,
  ]);
  expect([...earlier.attempts, ...latest.attempts].map(({ number }) => number)).toEqual(
    Array.from({ length: 103 }, (_, index) => index + 1),
  );
  expect(await ana.deliveries()).toEqual([latest]);
  expect((await scout.call("agent.stats", { handle: "scout" })).total.inputTokens).toBe(103);
});

test("DEL-9: a turn carries every answer, and the oldest of too many long ones say where they are whole", async () => {
  const handles = Array.from({ length: 18 }, (_, index) => `w${index}`);
  const room = await openRoom(["boss", ...handles]);
  await room.ana.say("@boss get quotes");
  await (await room.boss.nextTurn()).reply(`@${handles.join(" @")} quote, please`);
  for (const handle of handles) await (await room[handle].nextTurn()).reply(long(`Quote of ${handle}`));

  const { answers } = await room.boss.nextTurn();

  expect(answers.map(({ author }) => author)).toEqual(handles);
  expect(answers.map(({ text }) => text.length > 250_000)).toEqual(handles.map((_, index) => index >= 2));
  expect(answers[0].text).toMatch(new RegExp(`^Quote of w0 x+\\n\\[… .*message.get has all of ${answers[0].id} …]`));
});

test("BAND's list of Memories and A2A's list of tasks keep to the budget too", async () => {
  const { world, ana, scout } = await openRoom();
  for (let copy = 0; copy < COPIES; copy++) {
    await scout.call("memory.save", { scope: "private", text: long(`Fact ${copy}`) });
    await ana.say(long(`@scout ${copy}`));
  }
  async function fetchSmall(path: string, request: RequestInit) {
    const text = await (await fetch(world.url + path, request)).text();
    expect(text.length).toBeLessThan(MAX_RESULT_BYTES);
    return JSON.parse(text);
  }

  const { data } = await fetchSmall("/api/v1/agent/memories", { headers: { "x-api-key": scout.token } });
  const taskIds = new Set();
  let pageToken = "";
  do {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ListTasks", params: { pageToken } });
    const headers = { authorization: `Bearer ${ana.token}`, "a2a-version": "1.0" };
    const { result } = await fetchSmall("/a2a/scout/", { method: "POST", headers, body });
    for (const { id } of result.tasks) taskIds.add(id);
    pageToken = result.nextPageToken;
  } while (pageToken);

  expect([data.length, taskIds.size]).toEqual([COPIES, COPIES]);
});
