import { expect, test } from "vitest";
import { openRoom } from "../support/world.ts";

const wakes = ({ deliveries }) => deliveries.map(({ kind, agent }) => `${kind} ${agent}`).sort();
const answer = async (agent, text?: string, more = {}) => (await agent.nextTurn()).reply(text, more);
const TEAM = ["planner", "coder", "tester"] as const;

test("DEL-6: replies return along the path that the request took, and the last wakes nobody", async () => {
  const { ana, planner, coder, roomId } = await openRoom([...TEAM]);
  const { message } = await ana.say("@planner ship it");

  expect(wakes(await answer(planner, "@coder build it"))).toEqual(["request coder"]);
  expect(wakes(await answer(coder, "done"))).toEqual(["answer planner"]);
  const turn = await planner.nextTurn();
  const last = await turn.reply("thanks, all done");

  const returnTo = { handle: "ana", roomId, messageId: message.id };
  expect(turn).toMatchObject({ kind: "answer", message: { text: "done" }, returnTo, request: message, awaiting: [] });
  expect(last).toMatchObject({ deliveries: [], message: { to: ["ana"], replyTo: message.id } });
  expect((await ana.deliveries()).map(({ state, chainId }) => [state, chainId])).toEqual(
    Array(3).fill(["processed", message.chainId]),
  );
});

test("DEL-6: mentioning only the asker, oneself or people is still an answer", async () => {
  const { planner, coder } = await openRoom([...TEAM]);
  await planner.say("@coder build it");

  expect(wakes(await answer(coder, "@planner done, says @coder; cc @ana"))).toEqual(["answer planner"]);
});

test("DEL-6: a post during a turn is a request, and what comes back is answered in the first request's room", async () => {
  const { ana, planner, coder, roomId } = await openRoom([...TEAM]);
  const side = (await planner.call("room.create", { kind: "direct", members: ["coder"] })).room.id;
  await ana.say("@planner ship it");
  const turn = await planner.nextTurn();

  expect(wakes(await planner.say("build it", { roomId: side }))).toEqual(["request coder"]);
  await turn.reply();
  expect((await answer(coder, "built")).message.roomId).toBe(side);
  const back = await planner.nextTurn();

  expect(back).toMatchObject({ roomId: side, returnTo: { handle: "ana", roomId } });
  expect(await back.reply("shipped")).toMatchObject({ message: { roomId, to: ["ana"] }, deliveries: [] });
});

test("DEL-6: a reply that mentions another agent asks it in the turn's room, and the first request stays owed", async () => {
  const { planner, coder, tester, roomId } = await openRoom([...TEAM]);
  const side = (await coder.call("room.create", { kind: "group", members: ["tester"] })).room.id;
  await planner.say("@coder build it");
  const turn = await coder.nextTurn();
  await coder.say("@tester test it", { roomId: side });
  await turn.reply();
  await answer(tester, "red");

  const again = await answer(coder, "@tester once more");
  await answer(tester, "green");
  expect([again.message.roomId, wakes(again), await planner.poll()]).toEqual([side, ["request tester"], null]);
  await answer(coder, "built");

  expect(await planner.nextTurn()).toMatchObject({ kind: "answer", roomId, message: { text: "built" } });
});

test("DEL-6: an asker mentioned beside another agent gets an answer now, and another later", async () => {
  const { planner, coder, tester } = await openRoom([...TEAM]);
  await planner.say("@coder build it");

  expect(wakes(await answer(coder, "@planner built; @tester test it"))).toEqual(["answer planner", "request tester"]);
  await answer(tester, "green");
  expect(wakes(await answer(coder, "tested too"))).toEqual(["answer planner"]);
});

test("DEL-6: each answer is its own turn, and an agent is awaited until the turn for its answer has ended", async () => {
  const { world, ana, planner, coder, tester } = await openRoom([...TEAM]);
  await ana.say("@planner ship it");
  await answer(planner, "@coder @tester go");
  await answer(coder, "built");
  await answer(tester, "tested");

  const first = await planner.nextTurn();
  await first.fail();
  const second = await planner.nextTurn();
  await second.reply();
  await world.advance({ seconds: 2 });

  expect([first, second, await planner.nextTurn()]).toMatchObject([
    { message: { text: "built" }, awaiting: ["tester"] },
    { message: { text: "tested" }, awaiting: ["coder"] },
    { message: { text: "built" }, awaiting: [] },
  ]);
});

test("DEL-6: a question goes to the asker, and its answer serves the first request", async () => {
  const { ana, planner, coder } = await openRoom([...TEAM]);
  await ana.say("@planner ship it");
  await answer(planner, "@coder build it");

  expect(wakes(await answer(coder, "which branch?", { question: true }))).toEqual(["request planner"]);
  expect(wakes(await answer(planner, "main"))).toEqual(["answer coder"]);
  expect(wakes(await answer(coder, "built"))).toEqual(["answer planner"]);
  expect((await answer(planner, "shipped")).message.to).toEqual(["ana"]);
});

test("DEL-6: a question makes a person awaited, until their next message that addresses the agent", async () => {
  const { ana, planner, coder } = await openRoom([...TEAM]);
  const { chainId } = (await planner.say("@coder build it")).message;
  await answer(coder, "@ana which branch?", { question: true });

  await ana.say("let me think");
  expect(await planner.poll()).toBeNull();
  const reply = await ana.say("@coder main");

  expect(reply).toMatchObject({ message: { chainId }, deliveries: [{ kind: "answer", chainId }] });
  expect(wakes(await answer(coder, "built"))).toEqual(["answer planner"]);
  expect(wakes(await ana.say("@coder something else"))).toEqual(["request coder"]);
});

test("DEL-6: one message answers all that was asked for one request, and leaves another request's question", async () => {
  const { ana, planner, coder, tester } = await openRoom([...TEAM]);
  await ana.say("@planner ship it");
  await answer(planner, "@coder @tester go");
  await tester.say("@planner unrelated");
  await answer(planner, "@ana may I?", { question: true });
  for (const agent of [coder, tester]) await answer(agent, "stuck");
  await answer(planner, "coder is stuck: go on?", { question: true });
  const replyTo = (await answer(planner, "tester too: go on?", { question: true })).message.id;

  await ana.say("yes", { replyTo });
  await ana.say("@planner you may");

  const first = await planner.nextTurn();
  await first.reply("going on");
  expect([first, await planner.nextTurn()]).toMatchObject([
    { kind: "answer", returnTo: { handle: "ana" }, awaiting: [] },
    { kind: "answer", returnTo: { handle: "tester" } },
  ]);
  expect(wakes(await ana.say("@planner one more thing"))).toEqual(["request planner"]);
});

test("DEL-6: without `question`, mentioning a person awaits nobody", async () => {
  const { ana, coder } = await openRoom([...TEAM]);
  await ana.say("@coder build it");
  await answer(coder, "@ana which branch?");

  expect(wakes(await ana.say("@coder main"))).toEqual(["request coder"]);
});

test("DEL-6: a turn that serves no request wakes only those that it mentions", async () => {
  const { planner, coder } = await openRoom([...TEAM]);
  const roomId = (await planner.call("room.create", { kind: "direct", members: ["coder"] })).room.id;
  await planner.say("build it", { roomId });
  await answer(coder, "built");

  const turn = await planner.nextTurn();
  expect([turn.returnTo, wakes(await turn.reply("@coder and the docs"))]).toEqual([null, ["request coder"]]);
  await answer(coder, "written");
  expect(wakes(await answer(planner, "thanks"))).toEqual([]);
});

test.each([
  ["processed", (turn) => turn.reply()],
  ["failed", (turn) => turn.fail("No compiler", { retry: false })],
  ["cancelled", (turn, ana) => ana.call("delivery.cancel", turn.name)],
  ["cancelled", (turn, ana) => ana.call("message.delete", { messageId: turn.message.id })],
  ["cancelled", (turn, ana) => ana.call("room.removeMember", { roomId: turn.roomId, handle: "coder" })],
  ["cancelled", (turn, ana) => ana.call("room.setRole", { roomId: turn.roomId, handle: "coder", role: "observer" })],
  ["cancelled", (_turn, ana) => ana.call("actor.update", { handle: "coder", active: false })],
])("DEL-8: a request that ends as %s with no answer gives its asker one notice (%#)", async (outcome, end) => {
  const { ana, planner, coder } = await openRoom([...TEAM]);
  await ana.say("@planner ship it");
  await answer(planner, "@coder build it");

  await end(await coder.nextTurn(), ana);

  const turn = await planner.nextTurn();
  expect(turn).toMatchObject({ kind: "answer", outcome, message: { kind: "notice", author: null }, awaiting: [] });
  expect((await turn.reply("no luck")).message.to).toEqual(["ana"]);
  expect((await ana.deliveries()).map(({ state }) => state)).toEqual(["processed", outcome, "processed"]);
});

test("DEL-8: no notice comes while something is awaited, and then it travels up the whole path", async () => {
  const { planner, coder, tester } = await openRoom([...TEAM]);
  await planner.say("@coder build it");
  await answer(coder, "@tester test it");
  expect(await planner.poll()).toBeNull();

  await answer(tester);
  expect(await planner.poll()).toBeNull();
  await (await coder.nextTurn()).fail("Lost", { retry: false });

  expect(await planner.nextTurn()).toMatchObject({
    outcome: "failed",
    message: { text: expect.stringContaining("Lost") },
  });
});

test("DEL-8: an asker that has had an answer gets no notice, and neither does a person", async () => {
  const { ana, planner, coder, tester } = await openRoom([...TEAM]);
  await ana.say("@planner ship it");
  await answer(planner, "@coder build it");
  await answer(coder, "@planner built; @tester test it");

  for (const agent of [planner, tester, coder]) await answer(agent);

  expect(await planner.poll()).toBeNull();
  expect((await ana.messages()).filter(({ kind }) => kind === "notice")).toMatchObject([{ to: ["coder"] }]);
});

test("DEL-8: removing an agent ends its requests whatever they await, and an answer to it wakes nobody", async () => {
  const { ana, planner, coder, tester, roomId } = await openRoom([...TEAM]);
  await planner.say("@coder build it");
  await answer(coder, "@tester test it");

  await ana.call("room.removeMember", { roomId, handle: "coder" });

  const notice = await planner.nextTurn();
  await notice.reply();
  expect([notice.outcome, wakes(await answer(tester, "green")), await planner.poll()]).toEqual(["cancelled", [], null]);
});

test("DEL-8: when the person who was asked leaves, the agent that asked first is told how the last turn ended", async () => {
  const { ana, planner, coder, roomId } = await openRoom([...TEAM]);
  await planner.say("@coder build it");
  await answer(coder, "@ana which branch?", { question: true });

  await ana.call("room.removeMember", { roomId, handle: "ana" });

  const last = await coder.nextTurn();
  expect([last.outcome, await planner.poll()]).toEqual(["cancelled", null]);
  await last.reply();
  expect(await planner.nextTurn()).toMatchObject({ outcome: "processed" });
});

test("DEL-8: stopping a chain sends no answers", async () => {
  const { ana, planner, coder, tester } = await openRoom([...TEAM]);
  const { chainId } = (await planner.say("@coder build it")).message;
  await answer(coder, "@tester test it");
  await tester.nextTurn();

  await ana.call("chain.stop", { chainId });

  expect((await ana.deliveries()).map(({ state }) => state)).toEqual(["processed", "cancelled"]);
  expect([await planner.poll(), await coder.poll()]).toEqual([null, null]);
});

test("DEL-8: stopping a scheduler's own chain leaves no asker of another chain waiting", async () => {
  const { world, ana, planner, coder } = await openRoom([...TEAM]);
  await world.admin.call("actor.update", { handle: "coder", startsChains: true });
  await planner.say("@coder build it");
  const turn = await coder.nextTurn();
  const { chainId } = (await coder.say("@tester test it")).message;
  await turn.reply();

  await ana.call("chain.stop", { chainId });

  expect(await planner.poll()).toMatchObject({ outcome: "cancelled" });
});
