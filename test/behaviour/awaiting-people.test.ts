import { expect, test } from "vitest";
import { codeOf } from "../support/user.ts";
import { openRoom } from "../support/world.ts";

/** Ana has asked scout, which has put this question in a room that also holds bo, cy and the agent lead. */
async function askQuestion(text: string) {
  const opened = await openRoom(["scout", "lead"]);
  const { world, ana, scout, roomId } = opened;
  const [bo, cy] = [await world.person("bo"), await world.person("cy")];
  for (const person of [bo, cy]) {
    await ana.call("room.addMember", { roomId, handle: person.handle });
    person.roomId = roomId;
  }
  await ana.say("@scout deploy");
  const { message } = await (await scout.nextTurn()).reply(text, { question: true });
  const edit = (words: string) => scout.call("message.edit", { messageId: message.id, text: words });
  const awaited = async () => (await ana.call("room.get", { roomId })).waits.map(({ person }) => person).sort();
  return { ...opened, bo, cy, edit, awaited };
}

test.each<[string, (opened: Awaited<ReturnType<typeof askQuestion>>) => Promise<unknown>]>([
  ["leaves", ({ bo, roomId }) => bo.call("room.removeMember", { roomId, handle: "bo" })],
  ["becomes an observer", ({ ana, roomId }) => ana.call("room.setRole", { roomId, handle: "bo", role: "observer" })],
  ["is deactivated", ({ world }) => world.admin.call("actor.update", { handle: "bo", active: false })],
])(
  "DEL-8: when the person that it awaits %s, an agent gets one last turn, and can answer its asker",
  async (_how, go) => {
    const opened = await askQuestion("@bo which region?");
    await go(opened);

    const turn = await opened.scout.nextTurn({ batch: true });
    expect(turn).toMatchObject({ kind: "answer", outcome: "cancelled", awaiting: [], returnTo: { handle: "ana" } });
    expect(turn.message.text).toContain("@bo no longer takes part");
    expect((await turn.reply("Nobody knows the region")).message.to).toEqual(["ana"]);
    expect(await opened.scout.poll()).toBeNull();
  },
);

test("DEL-8: deleting a question leaves nobody waiting, and the agent that asked for the work is told", async () => {
  const { ana, scout, lead, roomId } = await openRoom(["scout", "lead"]);
  await ana.say("@lead ship it");
  await (await lead.nextTurn()).reply("@scout deploy");
  const { message } = await (await scout.nextTurn()).reply("@ana which region?", { question: true });

  await ana.call("message.delete", { messageId: message.id });

  expect((await ana.call("room.get", { roomId })).waits).toEqual([]);
  expect(await lead.nextTurn()).toMatchObject({ kind: "answer", outcome: "cancelled", awaiting: [] });
  expect((await ana.say("@scout Dublin")).deliveries).toMatchObject([{ kind: "request" }]);
});

test("DEL-8: archiving the room wakes nobody for its questions", async () => {
  const { ana, scout, roomId } = await askQuestion("@bo which region?");
  await ana.call("room.update", { roomId, archived: true });

  expect(await scout.poll()).toBeNull();
});

test("DEL-6: editing a question moves its wait to those whom it now asks", async () => {
  const { scout, bo, cy, edit, awaited } = await askQuestion("@bo which region?");

  await edit("Which region, @bo or @cy?");
  expect(await awaited()).toEqual(["bo", "cy"]);
  expect((await edit("Which region?")).message.to).toEqual(["ana"]);
  expect(await awaited()).toEqual(["ana"]);
  await edit("Which region, @cy?");
  expect(await awaited()).toEqual(["cy"]);

  expect((await cy.say("@scout Dublin")).deliveries).toMatchObject([{ kind: "answer" }]);
  expect((await bo.say("@scout hello")).deliveries).toMatchObject([{ kind: "request" }]);
  expect((await scout.nextTurn()).returnTo.handle).toBe("ana");
  await edit("Which region, @bo?");
  expect(await awaited()).toEqual([]);
});

test("DEL-6: an edit can turn a question from a person to an agent that it names anywhere, and asks nobody twice", async () => {
  const { lead, cy, edit, awaited } = await askQuestion("@bo @cy which region?");
  await cy.say("@scout no idea");

  await edit("@bo @cy which region, please?");
  expect(await awaited()).toEqual(["bo"]);
  await edit("Which region, @lead?");
  expect(await awaited()).toEqual([]);
  expect((await (await lead.nextTurn()).reply("Dublin")).deliveries).toMatchObject([
    { agent: "scout", kind: "answer" },
  ]);
});

test("a task's owner passes it on without owning the room, and then no longer can", async () => {
  const { ana, scout, roomId } = await openRoom(["scout", "lead"], { kind: "task" });
  await ana.call("room.update", { roomId, owner: "scout" });

  expect((await scout.call("room.update", { roomId, owner: "lead" })).room.owner).toBe("lead");
  expect(await codeOf(scout.call("room.update", { roomId, owner: "scout" }))).toBe("forbidden");
});
