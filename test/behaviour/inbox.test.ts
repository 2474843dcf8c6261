import { expect, test } from "vitest";
import type { User } from "../support/user.ts";
import { openRoom } from "../support/world.ts";

const inboxOf = async (person: User) => (await person.call("inbox.list")).items;

test("a mention waits until it is read, and an agent has no inbox", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const bo = await world.person("bo");
  await ana.call("room.addMember", { roomId, handle: "bo" });
  await ana.say("@bo first");
  const { message } = await ana.say("@bo second");

  expect(await inboxOf(bo)).toMatchObject([{ type: "mention", roomId, message }, { message: { text: "@bo first" } }]);
  expect(await bo.call("inbox.list", { limit: 1 })).toMatchObject({ items: [{ message }], hasMore: true });
  await bo.call("room.markRead", { roomId, seq: message.seq });
  expect(await inboxOf(bo)).toEqual([]);
  await expect(scout.call("inbox.list")).rejects.toMatchObject({ code: "forbidden" });
});

test("a mention that the cursor jumped past, or that an edit put behind it, is unread until it is read itself", async () => {
  const { world, ana, roomId } = await openRoom();
  const bo = await world.person("bo");
  await ana.call("room.addMember", { roomId, handle: "bo" });
  const { room: other } = await ana.call("room.create", { kind: "group", name: "Other", members: ["bo"] });
  await ana.call("message.post", { roomId: other.id, text: "@bo elsewhere" });
  const { message: plain } = await ana.say("for nobody");
  const { message: skipped } = await ana.say("@bo skipped");
  const { message: seen } = await ana.say("@bo seen");
  async function expectUnread(...texts: string[]) {
    const { mentions } = await bo.call("mention.list", { roomId, unread: true });
    const items = (await inboxOf(bo)).filter((item) => item.roomId === roomId);
    for (const listed of [mentions, items]) expect(listed.map(({ message }) => message.text).sort()).toEqual(texts);
    const { rooms } = await bo.call("room.list");
    expect(rooms.find(({ id }) => id === roomId)).toMatchObject({ unread: 0, unreadMentions: texts.length });
  }

  await bo.call("room.markRead", { roomId, seq: seen.seq, mentionSeqs: [] });
  await expectUnread("@bo seen", "@bo skipped");
  await bo.call("room.markRead", { roomId, seq: seen.seq, mentionSeqs: [seen.seq] });
  await expectUnread("@bo skipped");
  await ana.call("message.edit", { messageId: plain.id, text: "@bo after all" });
  await expectUnread("@bo after all", "@bo skipped");
  await bo.call("room.markRead", { roomId, seq: plain.seq });
  await expectUnread("@bo skipped");
  await ana.call("message.edit", { messageId: skipped.id, text: "never mind" });
  await expectUnread();
  expect(await inboxOf(bo)).toMatchObject([{ roomId: other.id }]);
});

test("a question waits for whoever asked for the work, or for the others once they have left", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const bo = await world.person("bo");
  await ana.call("room.addMember", { roomId, handle: "bo" });
  await bo.say("@scout deploy", { roomId });
  const { question } = await scout.call("question.ask", { ...(await scout.nextTurn()).name, text: "Where?" });

  expect(await inboxOf(bo)).toMatchObject([{ type: "question", agent: "scout", text: "Where?", roomId }]);
  expect(await inboxOf(ana)).toEqual([]);
  await ana.call("room.removeMember", { roomId, handle: "bo" });
  expect(await inboxOf(bo)).toEqual([]);
  expect(await inboxOf(ana)).toMatchObject([{ question }]);
  await ana.call("question.answer", { questionId: question.id, text: "Staging" });
  expect(await inboxOf(ana)).toEqual([]);
});

test("ACC-2, ACC-4: work held in another's room says who asks which agent for what, and nothing else of the room", async () => {
  const { world, ana } = await openRoom();
  await world.admin.call("team.create", { name: "Sales" });
  const sam = await world.person("sam", { team: "Sales" });
  await world.agent("coder", { access: "workspace", takesWorkFrom: "team" });
  const { room } = await sam.call("room.create", { kind: "group", name: "Secret deal", members: ["coder"] });
  const { message, deliveries } = await sam.say("@coder price the secret", { roomId: room.id });

  const items = await inboxOf(ana);
  const deliveryId = deliveries[0]?.id ?? "";
  expect(items).toMatchObject([
    { type: "held_work", deliveryId, agent: "coder", sender: "sam", text: message.text, roomId: null },
  ]);
  expect(JSON.stringify(items)).not.toMatch(new RegExp(`secret deal|${room.id}|${message.id}`, "i"));
  expect((await inboxOf(sam)).filter(({ type }) => type === "held_work")).toEqual([]);
  await ana.call("delivery.allow", { deliveryId });
  expect(await inboxOf(ana)).toEqual([]);
});

test("LOOP-3: a chain held in a room without people waits for the one who began it", async () => {
  const { ana, planner, coder, roomId } = await openRoom(["planner", "coder"], { limits: { maxExchanges: 1 } });
  const { room: side } = await planner.call("room.create", { kind: "direct", members: ["coder"] });
  const { message } = await ana.say("@planner go");
  await planner.nextTurn();
  for (const text of ["one", "two", "three"]) await planner.say(text, { roomId: side.id });

  const held = { type: "held_chain", chainId: message.id, heldFor: "maxExchanges", roomId, messageId: message.id };
  expect(await inboxOf(ana)).toMatchObject([held]);
  await ana.call("chain.resume", { chainId: message.id });
  expect(await inboxOf(ana)).toEqual([]);
  expect((await coder.deliveries(side.id)).map(({ state }) => state)).toEqual(["queued", "queued", "queued"]);
});

test("a failure waits until it is retried or dismissed, and comes back if it fails again", async () => {
  const { world, ana, scout } = await openRoom();
  const failures = async () => (await inboxOf(ana)).filter(({ type }) => type === "failure");
  await ana.say("@scout build");
  const { deliveryId, fail } = await scout.nextTurn();
  await fail("No disk", { retry: false });
  expect(await failures()).toMatchObject([{ deliveryId, agent: "scout", error: "No disk" }]);

  await ana.call("inbox.dismiss", { deliveryId });
  expect(await failures()).toEqual([]);
  await world.advance({ seconds: 1 });
  await ana.call("delivery.retry", { deliveryId });
  await (await scout.nextTurn()).fail("Still no disk", { retry: false });
  expect(await failures()).toMatchObject([{ error: "Still no disk" }]);
  await world.advance({ days: 8 });
  expect(await failures()).toEqual([]);
});

test("ACC-4: the agent's team refuses held work from outside its room, and nobody else does", async () => {
  const { world, ana } = await openRoom();
  await world.admin.call("team.create", { name: "Sales" });
  const sam = await world.person("sam", { team: "Sales" });
  await world.agent("coder", { access: "workspace", takesWorkFrom: "team" });
  const { room } = await sam.call("room.create", { kind: "direct", members: ["coder"] });
  const deliveryId = (await sam.say("Price it", { roomId: room.id })).deliveries[0]?.id ?? "";

  await expect(sam.call("delivery.refuse", { deliveryId })).rejects.toMatchObject({ code: "forbidden" });
  expect(await ana.call("delivery.refuse", { deliveryId })).toEqual({});
  expect(await sam.deliveries(room.id)).toMatchObject([{ state: "cancelled", attempts: [] }]);
  expect(await inboxOf(ana)).toEqual([]);
});
