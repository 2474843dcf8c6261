import { expect, test } from "vitest";
import { tablesOf } from "../../server/app/data/schema.ts";
import { BY_MEMORY_SCOPE, BY_PARENT, BY_ROOM, BY_VECTOR_SCOPE } from "../../server/features/governing/room-tables.ts";
import { MIGRATIONS } from "../../server/kernel/store/migrations/index.ts";
import { eventually } from "../support/eventually.ts";
import { RECORD, startHandoff } from "../support/handoffs.ts";
import { populateRoom, SECRET } from "../support/populated.ts";
import { everythingStored, query } from "../support/stored.ts";
import { startTurn } from "../support/transfers.ts";
import { codeOf } from "../support/user.ts";
import { openRoom, startWorld } from "../support/world.ts";

// A new table belongs in server/features/governing/room-tables.ts or, failing that, in one of these lists.
const OTHER_TABLES = {
  /** A step of erase-room.ts, or the deletion itself, sees to these. */
  byOwnStep: `members messages deliveries chains files chunks contents content_holds memories import_parts owed_records
    receipts room_erasures documents passages passage_terms webhooks webhook_calls webhook_repeats`,
  /** These go on naming a deleted room. */
  kept: `rooms room_heads audit handoffs handoff_revisions handoff_items handoff_contents handoff_leftovers handoff_grants
    handoff_annotations handoff_audit handoff_offers handoff_outcomes handoff_strays`,
  ofNoRoom: `migrations facts teams actors credentials invitations sso_links sso_attempts terminal_logins uploads handoff_uploads
    postponements daily_turns daily_costs notification_channels receiver_health endpoints storage_use oauth_clients oauth_tokens`,
};
const listed = (list: keyof typeof OTHER_TABLES) => OTHER_TABLES[list].split(/\s+/);
const ERASED = [BY_ROOM, BY_MEMORY_SCOPE, BY_VECTOR_SCOPE, ...Object.values(BY_PARENT)].flatMap(Object.keys);

test("LOG-6: deleting a room leaves out no table", async () => {
  const tables = await tablesOf(MIGRATIONS.length);
  const known = [...ERASED, ...listed("byOwnStep"), ...listed("kept"), ...listed("ofNoRoom")];
  const namesRoomsRows = ({ columns }) =>
    columns.some((name) => /^(room_id|message_id|memory_id|scope_key)$/.test(name));

  expect(
    tables.map(({ name }) => name).filter((name) => !known.includes(name)),
    "Say in room-tables.ts how a room's rows are erased from these tables",
  ).toEqual([]);
  expect(tables.filter((table) => listed("ofNoRoom").includes(table.name) && namesRoomsRows(table))).toEqual([]);
  expect(known.filter((name) => !tables.some((table) => table.name === name))).toEqual([]);
});

/** The tables, besides those that are kept, in which any of these ids occurs. */
async function tablesNaming(world, ids: string[]) {
  const found = [];
  for (const { name } of await tablesOf(MIGRATIONS.length)) {
    const rows = listed("kept").includes(name)
      ? ""
      : JSON.stringify(await query(world.settings, `SELECT * FROM ${name}`));
    if (ids.some((id) => rows.includes(id))) found.push(name);
  }
  return found;
}

test("LOG-6: no row and no byte of a deleted room remains, and the room beside it is whole", async () => {
  const world = await startWorld();
  const { owner, worker, helper, roomId, ids } = await populateRoom(world);
  const beside = (await owner.call("room.create", { kind: "group", members: ["worker"] })).room.id;
  const sameFile = { name: "shared.txt", text: "In both rooms" };
  const { file } = await owner.call("file.create", { roomId: beside, ...sameFile });
  await owner.call("file.create", { roomId, ...sameFile });
  await owner.say("Still here", { roomId: beside });
  await owner.call("room.update", { roomId, reference: SECRET, key: "update" });
  for (let count = 0; count < 70; count++) await owner.say(`${SECRET} ${count}`, { roomId, key: `say ${count}` });
  await owner.call("memory.update", { memoryId: ids.memoryId, text: `${SECRET} again` });
  const { memory } = await owner.call("memory.save", { scope: "room", roomId, text: `${SECRET} forgotten` });
  await owner.call("memory.forget", { memoryId: memory.id });
  await owner.call("memory.setRetention", { scope: "room", roomId, namespace: SECRET, ttlMs: 86_400_000 });
  await owner.call("message.search", { query: SECRET });
  await worker.call("delivery.fail", { deliveryId: ids.deliveryId, attempt: 1, error: SECRET, key: "fail" });
  await owner.call("agent.reset", { roomId, handle: helper.handle });
  // A handoff keeps its own copy of the conversation, and its offer went through a direct room.
  await world.admin.call("handoff.purge", { handoffId: ids.handoffId });
  const direct = (await owner.call("room.create", { kind: "direct", members: [helper.handle] })).room.id;
  await world.admin.call("room.delete", { roomId: direct });
  const before = await owner.call("room.get", { roomId: beside });
  const ownIds = [roomId, ids.messageId, ids.deliveryId, ids.fileId, ids.memoryId, memory.id, ids.activityId];
  expect((await tablesNaming(world, ownIds)).length).toBeGreaterThan(20);

  await owner.call("room.delete", { roomId });

  expect(await tablesNaming(world, ownIds)).toEqual([]);
  expect((await everythingStored(world.settings)).includes(SECRET)).toBe(false);
  expect(await owner.call("room.get", { roomId: beside })).toEqual(before);
  expect((await owner.call("file.read", { fileId: file.id })).text).toBe(sameFile.text);
  expect(await codeOf(owner.say(`${SECRET} 1`, { roomId, key: "say 1" }))).toBe("not_found");
  expect(await codeOf(owner.call("room.update", { roomId, reference: SECRET, key: "update" }))).toBe("not_found");
  expect((await world.admin.call("room.listAll")).rooms.map(({ id }) => id)).toEqual([beside]);
});

test("LOG-6: only a person who owns a room, or an admin, deletes it, once, and the audit log says so", async () => {
  const { world, ana, scout, roomId } = await openRoom();
  const bo = await world.person("bo");
  await ana.call("room.addMember", { roomId, handle: "bo" });
  await ana.call("room.setRole", { roomId, handle: "scout", role: "owner" });
  const direct = { kind: "direct", members: ["bo"] } as const;
  const directId = (await ana.call("room.create", direct)).room.id;

  for (const user of [bo, scout]) expect(await codeOf(user.call("room.delete", { roomId }))).toBe("forbidden");
  expect(await codeOf(ana.call("room.delete", { roomId: directId }))).toBe("forbidden");
  await ana.call("room.delete", { roomId, key: "once" });
  expect(await ana.call("room.delete", { roomId, key: "once" })).toEqual({});
  for (const user of [ana, world.admin]) expect(await codeOf(user.call("room.delete", { roomId }))).toBe("not_found");
  expect(await codeOf(world.admin.call("room.assignOwner", { roomId, handle: "ana" }))).toBe("not_found");
  expect((await world.admin.call("audit.list")).entries[0]).toMatchObject({ actor: "ana", details: { roomId } });

  await world.admin.call("room.delete", { roomId: directId });
  expect((await ana.call("room.create", direct)).room.id).not.toBe(directId);
});

test("LOG-6: deleting stops a running turn with its batch and its question, and ends subscriptions", async () => {
  const { ana, scout, roomId } = await openRoom();
  const watching = await ana.socket();
  await watching.emit("room.subscribe", { roomId });
  await ana.say("@scout check");
  await ana.say("@scout and this", { followUp: true });
  const turn = await scout.nextTurn({ batch: true });
  await scout.call("question.ask", { ...turn.name, text: "May I?", audience: "team" });
  await ana.say("@scout then that", { answers: false });

  await ana.call("room.delete", { roomId });

  expect(await codeOf(turn.reply("Done"))).toBe("not_found");
  expect(await scout.poll()).toBeNull();
  expect((await ana.call("inbox.list")).items).toEqual([]);
  await eventually(() => expect(watching.pushes("unsubscribed")).toMatchObject([{ roomId }]));
  expect(watching.pushes("membership")).toContainEqual({ roomId, change: "removed" });
});

/** Scout, working for ana in her room, has asked coder in a side room that ana is not in. */
async function askAside() {
  const opened = await openRoom();
  const { world, ana, scout } = opened;
  const coder = await world.agent("coder");
  const side = (await scout.call("room.create", { kind: "group", members: ["coder"] })).room.id;
  await ana.say(`@scout ${SECRET}`);
  const turn = await scout.nextTurn();
  await scout.say("@coder build it", { roomId: side, during: turn.deliveryId });
  await turn.reply();
  return { ...opened, coder, side };
}

test("ACC-8: work that a deleted room asked for elsewhere goes on, with no more reach than before", async () => {
  const { world, ana, scout, coder, roomId } = await askAside();
  const closed = (await coder.call("room.create", { kind: "group", members: ["scout"] })).room.id;

  await ana.call("room.delete", { roomId });

  expect((await everythingStored(world.settings)).includes(SECRET)).toBe(false);
  const turn = await coder.nextTurn();
  expect(await codeOf((await coder.model(turn)).call("room.get", { roomId: closed }))).toBe("not_found");
  await turn.reply("Built");
  await (await scout.nextTurn()).reply("Good");
  expect(await scout.poll()).toBeNull();
});

test("DEL-8: whoever awaited work that went through a deleted room is told", async () => {
  const { world, ana, scout } = await openRoom();
  const [lead] = await Promise.all([world.agent("lead"), world.agent("coder")]);
  await ana.call("room.addMember", { roomId: ana.roomId, handle: "lead" });
  const side = (await scout.call("room.create", { kind: "group", members: ["coder"] })).room.id;
  await lead.say("@scout ship it", { roomId: ana.roomId });
  const turn = await scout.nextTurn();
  await scout.say("@coder build it", { roomId: side, during: turn.deliveryId });
  await turn.reply();

  await world.admin.call("room.delete", { roomId: side });

  expect(await lead.nextTurn()).toMatchObject({ kind: "answer", outcome: "cancelled" });
});

test("LOG-6: a deleted room's handoff is still read, verified, taken up and passed on", async () => {
  const { world, ana, scout, fixer, roomId, handoffId, revision } = await startHandoff();
  const bo = await world.person("bo");

  await ana.call("room.delete", { roomId });

  expect((await scout.call("handoff.get", { handoffId })).revision).toEqual(revision);
  expect(await codeOf(bo.call("handoff.get", { handoffId }))).toBe("not_found");
  await fixer.nextTurn();
  await fixer.call("handoff.accept", { handoffId });
  await fixer.call("handoff.continue", { handoffId, expectedRevisionId: revision.id, record: { nextAction: "Test" } });
  await fixer.call("handoff.offer", { handoffId, to: "bo" });
  await bo.call("handoff.accept", { handoffId });
  await bo.call("handoff.complete", { handoffId, reply: "Fixed" });
  expect(await ana.call("handoff.verify", { handoffId })).toMatchObject({ verified: true });
  expect((await ana.call("handoff.list")).handoffs).toMatchObject([{ id: handoffId, status: "completed" }]);
  expect(await query(world.settings, `SELECT id FROM messages WHERE room_id = '${roomId}'`)).toEqual([]);
});

test("LOG-6: a handoff that its room kept inside stays among its readers when the room is deleted", async () => {
  const { world, ana, scout, roomId, handoffId } = await startHandoff(
    { to: "scout" },
    { settings: { handoffsMayLeave: false } },
  );
  await world.person("bo");

  await ana.call("room.delete", { roomId });

  await expect(ana.call("handoff.offer", { handoffId, to: "bo" })).rejects.toThrow("handoffsMayLeave");
  await scout.call("handoff.accept", { handoffId });
  expect(await codeOf(scout.call("handoff.grant", { handoffId, handle: "bo", access: "read" }))).toBe("forbidden");
  await scout.call("handoff.offer", { handoffId, to: "ana" });
  expect((await ana.call("handoff.accept", { handoffId })).handoff.owner).toBe("ana");
});

test("LOG-6: an offer outlasts the direct room that brought it", async () => {
  const { world, ana, fixer, handoffId } = await startHandoff();
  const direct = (await ana.call("room.create", { kind: "direct", members: ["fixer"] })).room.id;

  await world.admin.call("room.delete", { roomId: direct });

  await fixer.call("handoff.accept", { handoffId });
  expect((await fixer.call("handoff.complete", { handoffId })).handoff.status).toBe("completed");
});

test.each([true, false])("LOG-6: a transfer's handoff outlasts its room (accepted: %s)", async (isAccepted) => {
  const { world, ana, triage, billing, roomId, transfer } = await startTurn();
  const transferring = codeOf(transfer({ mode: "clarity", record: RECORD }));
  await billing.nextTurn();
  const [{ id: handoffId }] = (await ana.call("handoff.list")).handoffs;
  if (isAccepted) await billing.call("handoff.accept", { handoffId });

  await ana.call("room.delete", { roomId });

  await transferring;
  await world.advance({ minutes: 10 });
  expect((await ana.call("handoff.get", { handoffId })).handoff.status).toBe(isAccepted ? "accepted" : "withdrawn");
  await (isAccepted ? billing : triage).call("handoff.complete", { handoffId, reply: "Refunded" });
});

test("LOG-6: an erasure that a stop interrupted is finished after the next start", async () => {
  const { world, ana, roomId } = await openRoom();
  await ana.say(SECRET);
  // The state that the deletion's own commit leaves.
  await world.restart(async () => {
    await query(world.settings, "DELETE FROM members");
    await query(world.settings, "UPDATE rooms SET deleted_at = 1, archived = 1");
    await query(world.settings, `INSERT INTO room_erasures VALUES ('${roomId}', '["ana"]', '', '')`);
  });

  await world.advance({});

  expect(await tablesNaming(world, [roomId, SECRET])).toEqual([]);
});
