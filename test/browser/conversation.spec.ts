import type { Page } from "@playwright/test";
import { type Client, type Input, TurnFailure } from "../../client/sdk/index.ts";
import { PHONE } from "./chromium.ts";
import { button, composer, createRoom, expect, expectAccessible, message, say, test } from "./fixtures.ts";
import { tapWire } from "./wire.ts";

const chips = (page: Page, text: string) => message(page, text).locator(".chip");
const atWork = (page: Page) => page.getByRole("region", { name: "Agents at work" });
const answering = (page: Page) => page.locator(".composer .answer-notice");

/** Takes an agent's next turn, which then runs until the test ends it. */
async function nextTurn(agent: Client, options: Input<"delivery.next"> = {}) {
  const { turn } = await agent.call("delivery.next", { waitMs: 10_000, leaseMs: 120_000, ...options });
  if (!turn) throw new Error(`@${agent.actor.handle} got no turn.`);
  const attempt = { deliveryId: turn.deliveryId, attempt: turn.attempt };
  const reply = (text: string, more: Partial<Input<"delivery.complete">> = {}) =>
    agent.call("delivery.complete", { ...attempt, text, ...more });
  return { ...turn, reply };
}

async function replyTo(page: Page, text: string): Promise<void> {
  await message(page, text).hover();
  await button(message(page, text), "Reply").click();
}

test("DEL-10: follow-ups typed in the composer are worked on, and answered, with the first", async ({
  site,
  visit,
}) => {
  const [ana, coder] = [await site.addPerson("ana"), await site.addAgent("coder")];
  const page = await visit(ana, (await createRoom([ana, coder])).path);
  await say(page, "@coder delete the bucket");
  await say(page, "@coder wait, keep it");
  await expect(chips(page, "keep it")).toContainText("queued");

  const turn = await nextTurn(coder, { batch: true });
  expect(turn.batch?.map(({ text }) => text)).toEqual(["@coder delete the bucket", "@coder wait, keep it"]);
  await expect(chips(page, "keep it")).toHaveText("@coder working · with an earlier message");
  await turn.reply("Kept.");
  await expect(chips(page, "keep it")).toHaveText("@coder answered · with an earlier message");

  await chips(page, "keep it").click();
  await button(page, "See that turn's attempts").click();
  await expect(page.getByRole("list", { name: "Attempts" })).toContainText("finished");
});

test("DEL-10: an answer's chip says that the others are being gathered", async ({ site, visit }) => {
  const [ana, lead] = [await site.addPerson("ana"), await site.addAgent("lead")];
  const [one, two] = [await site.addAgent("one"), await site.addAgent("two")];
  const page = await visit(ana, (await createRoom([ana, lead, one, two])).path);
  await lead.onTurn(({ kind }) => (kind === "request" ? "@one @two count them" : "Seven in all."), { batch: true });
  await say(page, "@lead how many?");

  await (await nextTurn(one)).reply("Three.");
  await expect(chips(page, "Three.")).toHaveText("@lead queued · gathering the other answers");
  await expect(atWork(page)).toContainText("@lead is waiting for @two");
  await (await nextTurn(two)).reply("Four.");
  await expect(message(page, "Seven in all.")).toHaveCount(1);
  await expect(atWork(page)).toHaveCount(0);
});

test("DEL-9: an answer's chip says that another turn for its request is running", async ({ site, visit }) => {
  const [ana, lead] = [await site.addPerson("ana"), await site.addAgent("lead")];
  const [one, two] = [await site.addAgent("one"), await site.addAgent("two")];
  const [here, there] = [await createRoom([ana, lead, one]), await createRoom([ana, lead, two])];
  await ana.call("message.post", { roomId: here.roomId, text: "@lead how many?" });
  const { deliveryId } = await nextTurn(lead);
  await lead.call("message.post", { roomId: there.roomId, text: "@two count them", during: deliveryId });
  const page = await visit(ana, there.path);

  await (await nextTurn(two)).reply("Four.");

  await expect(chips(page, "Four.")).toHaveText("@lead queued · after another turn for this request");
});

test("DEL-5: a chip gives a provider's outage as the reason, in every room of the agent's", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const [first, second] = [await createRoom([ana, scout]), await createRoom([ana, scout])];
  await scout.onTurn(() => {
    throw new TurnFailure("Overloaded", { retryAfterMs: 600_000 });
  });
  const page = await visit(ana, first.path);
  await say(page, "@scout build it");
  await expect(chips(page, "build it")).toHaveText(/retrying · in 9m \d+s, after its provider's outage/);

  await page.goto(second.path);
  await say(page, "@scout test it");
  await expect(chips(page, "test it")).toHaveText(/queued · its provider is unavailable, back in 9m/);
});

test("a chip gives the daily cap as the reason", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  await site.admin.call("actor.update", { handle: "scout", maxTurnsPerDay: 1 });
  const page = await visit(ana, (await createRoom([ana, scout])).path);
  await scout.onTurn(() => "Done.");
  await say(page, "@scout build it");
  await expect(message(page, "Done.")).toBeVisible();
  await say(page, "@scout test it");
  await expect(chips(page, "test it")).toHaveText("@scout held · daily cap reached");
});

test("DEL-11: Stop ends an agent's requests and what it asked of others, once", async ({ site, visit }) => {
  const [ana, lead, coder] = [await site.addPerson("ana"), await site.addAgent("lead"), await site.addAgent("coder")];
  const { roomId, path } = await createRoom([ana, lead, coder]);
  const page = await visit(ana, path);
  const wire = await tapWire(page);
  await say(page, "@lead ship it");
  await (await nextTurn(lead)).reply("@coder build it");
  await nextTurn(coder);
  await expect(atWork(page).locator("p")).toHaveText(["@coder is working", "@lead is waiting for @coder"]);
  await expectAccessible(page);

  await button(page, "Stop @lead").dblclick();

  await expect(chips(page, "build it")).toHaveText("@coder cancelled");
  await expect(atWork(page)).toHaveCount(0);
  expect(wire.sent("agent.stop")).toEqual([{ roomId, handle: "lead" }]);
});

test("DEL-11: an agent can be stopped when its request is far up the room, but not by an observer", async ({
  site,
  visit,
}) => {
  const [ana, bo, scout] = [await site.addPerson("ana"), await site.addPerson("bo"), await site.addAgent("scout")];
  const { roomId, path } = await createRoom([ana, bo, scout]);
  await ana.call("room.setRole", { roomId, handle: "bo", role: "observer" });
  await ana.call("message.post", { roomId, text: "@scout take all day" });
  const { deliveryId } = await nextTurn(scout);
  for (let line = 1; line <= 120; line++) await ana.call("message.post", { roomId, text: `Line ${line}` });
  const [anas, bos] = [await visit(ana, path), await visit(bo, path)];
  await expect(bos.getByText("You are an observer here.")).toBeVisible();
  await expect(atWork(bos)).toHaveCount(0);

  await button(anas, "Stop @scout").click();

  await expect(atWork(anas)).toHaveCount(0);
  expect((await ana.call("delivery.get", { deliveryId })).delivery.state).toBe("cancelled");
});

for (const [screen, options] of [
  ["desktop", {}],
  ["phone", PHONE],
] as const) {
  test(`DEL-11: Interrupt and send ends one's own request and goes next, on a ${screen}`, async ({ site, visit }) => {
    const [ana, bo, scout] = [await site.addPerson("ana"), await site.addPerson("bo"), await site.addAgent("scout")];
    const { path } = await createRoom([ana, bo, scout]);
    const [anas, bos] = [await visit(ana, path, options), await visit(bo, path)];
    await say(anas, "@scout deploy to production");
    await nextTurn(scout);
    await composer(bos).fill("@scout me first");
    await expect(atWork(bos)).toContainText("@scout is working");
    await expect(button(bos, "Interrupt and send")).toHaveCount(0);
    await composer(anas).fill("@bo look at this");
    await expect(button(anas, "Interrupt and send")).toHaveCount(0);

    await composer(anas).fill("No, to staging");
    await button(anas, "Interrupt and send").click();

    const turn = await nextTurn(scout);
    expect([turn.message.text, turn.interrupted?.text]).toEqual(["No, to staging", "@scout deploy to production"]);
    await expect(chips(anas, "to production")).toHaveText("@scout cancelled");
    await expect(composer(anas)).toHaveValue("");
  });
}

test("DEL-11: Start afresh asks first, and the next turn carries no history", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const page = await visit(ana, (await createRoom([ana, scout])).path);
  await say(page, "@scout the port is 8080");
  const first = await nextTurn(scout);

  await button(atWork(page), "Start afresh").click();
  await button(page.getByRole("dialog"), "Start afresh").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await scout.call("delivery.complete", { deliveryId: first.deliveryId, attempt: first.attempt });
  await say(page, "@scout which port?");

  const turn = await nextTurn(scout);
  expect(turn.fresh).toBe(true);
  expect(JSON.stringify(turn.context.messages)).not.toContain("8080");
});

test("MEN-6: one click asks an agent that a reply only named, and a second asks nothing", async ({ site, visit }) => {
  const [ana, qa, deployer] = [await site.addPerson("ana"), await site.addAgent("qa"), await site.addAgent("deployer")];
  const page = await visit(ana, (await createRoom([ana, qa, deployer])).path);
  const wire = await tapWire(page);
  await say(page, "@qa check it");
  await (await nextTurn(qa)).reply("Two bugs. Once they are fixed, @deployer can ship it, as @ana wants.");
  await expect(page.locator(".only-named button")).toHaveText(["Ask @deployer"]);
  await expectAccessible(page);

  const release = wire.hold();
  await button(page, "Ask @deployer").dblclick();
  await expect(button(page, "Ask @deployer")).toBeDisabled();
  release();

  const turn = await nextTurn(deployer);
  expect([turn.kind, turn.message.to]).toEqual(["request", ["deployer"]]);
  expect(turn.repliedTo?.text).toContain("Two bugs.");
  await expect(button(page, "Ask @deployer")).toHaveCount(0);
  expect(wire.sent("message.post")).toHaveLength(2);
});

test("MEN-6: a message says which names reached nobody", async ({ site, visit }) => {
  const [ana, coder] = [await site.addPerson("ana"), await site.addAgent("coder")];
  const page = await visit(ana, (await createRoom([ana, coder])).path);
  await coder.onTurn(() => "@revewer please check");
  await say(page, "@coder fix it");
  await expect(message(page, "please check")).toContainText("@revewer reached nobody in this room.");
  await page.reload();
  await expect(message(page, "please check")).toContainText("@revewer reached nobody in this room.");
});

test("DEL-12: the composer shows that a message answers an agent's question, or sends it as new", async ({
  site,
  visit,
}) => {
  const [ana, dba] = [await site.addPerson("ana"), await site.addAgent("dba")];
  const page = await visit(ana, (await createRoom([ana, dba])).path);
  await say(page, "@dba tidy up");
  await (await nextTurn(dba)).reply("Drop the table?", { question: true });
  await expect(message(page, "Drop the table?")).toBeVisible();

  await composer(page).fill("@dba how big is the disk?");
  await expect(answering(page)).toContainText(/This answers.*Drop the table\?/);
  await expectAccessible(page);
  await button(page, "Send as something new").click();
  await expect(answering(page)).toContainText("This goes as something new");
  await button(page, "Send").click();
  const unrelated = await nextTurn(dba);
  expect(unrelated.kind).toBe("request");
  await unrelated.reply("2 TB.");

  await composer(page).fill("@dba yes");
  await expect(answering(page)).toContainText(/This answers.*Drop the table\?/);
  await button(page, "Send").click();
  expect((await nextTurn(dba)).kind).toBe("answer");
  await composer(page).fill("@dba thanks");
  await expect(answering(page)).toHaveCount(0);
});

test("DEL-12: a question that the screen had not shown is not answered", async ({ site, visit }) => {
  const [ana, dba] = [await site.addPerson("ana"), await site.addAgent("dba")];
  const page = await visit(ana, (await createRoom([ana, dba])).path);
  const wire = await tapWire(page);
  await say(page, "@dba tidy up");
  const turn = await nextTurn(dba);
  await expect(chips(page, "tidy up")).toContainText("working");

  const release = wire.hold();
  await turn.reply("Drop the table?", { question: true });
  await say(page, "@dba yes, and the logs too");
  release();

  expect((await nextTurn(dba)).kind).toBe("request");
});

test("DEL-12: an answer to a question that has just ended does not answer the next one", async ({ site, visit }) => {
  const [ana, dba] = [await site.addPerson("ana"), await site.addAgent("dba")];
  const { roomId, path } = await createRoom([ana, dba]);
  const page = await visit(ana, path);
  const wire = await tapWire(page);
  await say(page, "@dba tidy up");
  await (await nextTurn(dba)).reply("Shall I list the tables?", { question: true });
  await expect(atWork(page)).toContainText("@dba is waiting for @ana");
  await composer(page).fill("@dba yes");
  await expect(answering(page)).toContainText(/This answers.*list the tables/);

  const release = wire.hold();
  await ana.call("message.post", { roomId, text: "@dba go ahead" });
  await (await nextTurn(dba)).reply("Drop them all?", { question: true });
  await button(page, "Send").click();
  const turn = await nextTurn(dba);
  release();

  expect([turn.message.text, turn.kind]).toEqual(["@dba yes", "request"]);
});

test("DEL-12: what was begun before a question came answers it only if the person says so", async ({ site, visit }) => {
  const [ana, dba] = [await site.addPerson("ana"), await site.addAgent("dba")];
  const page = await visit(ana, (await createRoom([ana, dba])).path);
  await say(page, "@dba tidy up");
  const turn = await nextTurn(dba);
  await composer(page).fill("@dba yes, go on");

  await turn.reply("Drop the table?", { question: true });
  await expect(answering(page)).toContainText("This goes as something new");
  await button(page, "Send as the answer").click();
  await button(page, "Send").click();

  expect((await nextTurn(dba)).kind).toBe("answer");
});

test("DEL-12: words in reply to a card answer it, and other work says that it waits for the card", async ({
  site,
  visit,
}) => {
  const [ana, ops] = [await site.addPerson("ana"), await site.addAgent("ops")];
  const page = await visit(ana, (await createRoom([ana, ops])).path);
  await ops.onTurn(async (turn) => {
    if (!turn.message.text.includes("deploy")) return "Noted.";
    return `Deployed to ${(await turn.question("Where to?", { options: ["staging", "production"] })).option}.`;
  });
  await say(page, "@ops deploy it");
  await expect(atWork(page)).toContainText("@ops is waiting for a person");
  await replyTo(page, "Where to?");

  await composer(page).fill("what is the difference?");
  await expect(answering(page)).toContainText("This does not answer the card");
  await button(page, "Send").click();
  await expect(chips(page, "the difference")).toHaveText("@ops queued · until its question is answered");

  await composer(page).fill("@ops staging");
  await expect(answering(page)).toContainText("Where to?");
  await replyTo(page, "Where to?");
  await composer(page).fill("staging");
  await expect(answering(page)).toContainText("This answers");
  await button(page, "Send").click();
  await expect(message(page, "Deployed to staging.")).toBeVisible();
  await expect(message(page, "Noted.")).toHaveCount(1);
});

test("DEL-12: the composer says that words give no approval", async ({ site, visit }) => {
  const [ana, ops] = [await site.addPerson("ana"), await site.addAgent("ops")];
  const page = await visit(ana, (await createRoom([ana, ops])).path);
  await ops.onTurn(async (turn) => `${await turn.approval("Wipe it?")}`);
  await say(page, "@ops clean up");
  await replyTo(page, "Wipe it?");

  await composer(page).fill("Approve");
  await expect(answering(page)).toContainText("Words never give an approval");
  await button(page, "Send").click();

  await expect(chips(page, "Approve")).toContainText("until its question is answered");
  await expect(button(page, "Approve")).toBeVisible();
});

test("LOOP-3: a hold's notice offers the room's owner, and nobody else, a higher limit", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const [lead, coder] = [await site.addAgent("lead"), await site.addAgent("coder")];
  const { roomId, path } = await createRoom([ana, bo, lead, coder], { limits: { maxExchanges: 2 } });
  let step = 0;
  await lead.onTurn(() => (++step <= 4 ? `@coder do step ${step}` : "The plan is done."));
  await coder.onTurn(() => "Did it.");
  const [anas, bos] = [await visit(ana, path), await visit(bo, path)];
  await say(anas, "@lead follow the plan");
  await expect(bos.locator(".is-notice")).toContainText("An owner of this room can raise the limit");
  await expect(bos.getByRole("button", { name: "Raise" })).toHaveCount(0);
  await expect(anas.locator(".is-notice")).not.toContainText("start a new chain");
  await expectAccessible(anas);

  await button(anas, "Raise the limit to 4 and resume").dblclick();

  await expect(message(anas, "The plan is done.")).toBeVisible();
  await expect(anas.getByRole("button", { name: "Raise" })).toHaveCount(0);
  expect((await ana.call("room.get", { roomId })).room.limits.maxExchanges).toBe(4);
});

test("LOOP-3: a hold's notice gives the cure when an agent's own posts were counted as one chain", async ({
  site,
  visit,
}) => {
  const [ana, cron, coder] = [await site.addPerson("ana"), await site.addAgent("cron"), await site.addAgent("coder")];
  const { roomId, path } = await createRoom([ana, cron, coder], { limits: { maxRepeats: 1 } });
  await cron.call("message.post", { roomId, text: "@coder check the queue" });
  await (await nextTurn(coder)).reply("Empty.");
  await cron.call("message.post", { roomId, text: "@coder check the queue" });

  const page = await visit(ana, path);

  await expect(page.locator(".is-notice")).toContainText("an admin can have each start a new chain.");
  await expect(page.locator(".is-notice")).not.toContainText(/startsChains|maxRepeats/);
});
