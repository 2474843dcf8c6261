import { expect, test } from "vitest";
import { codeOf } from "../support/user.ts";
import { openRoom } from "../support/world.ts";

async function inTurn() {
  const stage = await openRoom(["a", "b", "c"]);
  await stage.ana.say("@a go");
  const turn = await stage.a.nextTurn({ leaseMs: 3_600_000 });
  const ask = (more = {}) => stage.a.call("delivery.ask", { ...turn.name, to: "b", text: "how many?", ...more });
  return { ...stage, turn, ask };
}

test("DEL-7: the answer arrives inside the turn, and makes no second delivery", async () => {
  const { ana, a, b, turn, ask } = await inTurn();

  const asking = ask({ key: "k" });
  const reply = await (await b.nextTurn()).reply("seven");

  expect(await asking).toMatchObject({
    outcome: "answered",
    answer: { text: "seven" },
    message: { chainId: turn.chainId },
  });
  expect(await ask({ key: "k" })).toEqual(await asking);
  await turn.reply("seven, says b");
  expect([reply.deliveries, await a.poll(), (await ana.deliveries()).length]).toEqual([[], null, 2]);
});

test("DEL-7: an answer that outlives the wait, or the turn, comes as a turn of its own", async () => {
  const { a, b, c, turn, ask } = await inTurn();

  expect(await ask({ timeoutMs: 20 })).toMatchObject({ outcome: "timed_out", answer: null });
  const abandoned = ask({ to: "c" });
  const turns = [await b.nextTurn(), await c.nextTurn()];
  await turn.reply();

  for (const asked of turns) {
    await asked.reply(`late from ${asked.agent}`);
    const late = await a.nextTurn();
    await late.reply();
    expect(late).toMatchObject({ kind: "answer", message: { author: asked.agent }, returnTo: { handle: "ana" } });
  }
  expect((await abandoned).answer).toBeNull();
});

test("DEL-7: an ask with no key ends when its caller hangs up, so the answer comes as a turn", async () => {
  const { a, b, turn } = await inTurn();
  const { socket } = await a.socket();
  socket.emit("delivery.ask", { ...turn.name, to: "b", text: "how many?" }, () => {});
  const asked = await b.nextTurn();

  socket.close();
  // Asking back is a deadlock for as long as the first wait stands.
  const askBack = () => b.call("delivery.ask", { ...asked.name, to: "a", text: "still there?", timeoutMs: 1 });
  await expect.poll(() => codeOf(askBack())).toBe("ok");

  expect((await asked.reply("seven")).deliveries).toMatchObject([{ agent: "a", kind: "answer", state: "queued" }]);
});

test("DEL-7: an ask whose agent fails ends with that outcome", async () => {
  const { a, b, turn, ask } = await inTurn();

  const asking = ask();
  await (await b.nextTurn()).fail("No idea", { retry: false });

  expect(await asking).toMatchObject({ outcome: "failed", answer: { kind: "notice" } });
  await turn.reply();
  expect(await a.poll()).toBeNull();
});

test("DEL-7: an ask that would close a cycle of waiting turns is refused, and posts nothing", async () => {
  const { ana, b, c, ask } = await inTurn();
  const first = ask();
  const bTurn = await b.nextTurn();
  const second = b.call("delivery.ask", { ...bTurn.name, to: "c", text: "how many?" });
  const cTurn = await c.nextTurn();

  for (const to of ["a", "b", "c"]) {
    expect(await codeOf(c.call("delivery.ask", { ...cTurn.name, to, text: "you say" }))).toBe("would_deadlock");
  }

  expect(await ana.messages()).toHaveLength(3);
  await cTurn.reply("seven");
  await bTurn.reply((await second).answer.text);
  expect((await first).answer.text).toBe("seven");
});

test("DEL-7: of two agents that ask each other at once, exactly one is refused", async () => {
  const { ana, b, turn, ask } = await inTurn();
  await ana.say("@b go");
  const bTurn = await b.nextTurn();

  const asks = [ask(), b.call("delivery.ask", { ...bTurn.name, to: "a", text: "how many?" })].map(codeOf);
  await Promise.race(asks);
  await ana.call("chain.stop", { chainId: turn.chainId });
  await ana.call("chain.stop", { chainId: bTurn.chainId });

  expect((await Promise.all(asks)).sort()).toEqual(["ok", "would_deadlock"]);
});

test("DEL-7: a question back to an agent that waits ends its wait, since only a later turn can answer", async () => {
  const { a, b, turn, ask } = await inTurn();

  const asking = ask();
  await (await b.nextTurn()).reply("of what?", { question: true });

  expect(await asking).toMatchObject({ outcome: "timed_out", answer: null });
  await turn.reply();
  await (await a.nextTurn()).reply("apples");
  await (await b.nextTurn()).reply("seven");
  expect(await a.nextTurn()).toMatchObject({ message: { text: "seven" }, returnTo: { handle: "ana" } });
});

test("ACC-2: an agent removed from the room where it asked does not get the answer", async () => {
  const { ana, b, ask } = await inTurn();
  const roomId = (await ana.call("room.create", { kind: "group", members: ["a", "b"] })).room.id;
  const asking = ask({ roomId });
  const asked = await b.nextTurn();

  await ana.call("room.removeMember", { roomId, handle: "a" });
  await asked.reply("for members only");

  expect(await asking).toMatchObject({ outcome: "cancelled", answer: null });
});
