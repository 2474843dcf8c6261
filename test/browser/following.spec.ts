import type { Page } from "@playwright/test";
import { button, createRoom, expect, expectAccessible, message, test } from "./fixtures.ts";
import { tapWire } from "./wire.ts";

const RECORD = { objective: "Fix the report", nextAction: "Correct the query" };

function open(page: Page, name: string): Promise<void> {
  return page.getByRole("link", { name, exact: true }).click();
}

/** The text is not on the page until someone else makes the change. */
async function expectToAppear(page: Page, text: string, change: () => Promise<unknown>): Promise<void> {
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await expect(page.locator(".loading:visible")).toHaveCount(0);
  await expect(page.locator("main").getByText(text)).toHaveCount(0);
  await change();
  await expect(page.locator("main").getByText(text).first()).toBeVisible();
}

async function expectToGo(page: Page, text: string, change: () => Promise<unknown>): Promise<void> {
  await expect(page.locator("main").getByText(text).first()).toBeVisible();
  await change();
  await expect(page.locator("main").getByText(text)).toHaveCount(0);
}

test("HAND-3: a former owner's handoff page follows it, and is emptied when their access ends", async ({
  site,
  visit,
}) => {
  const [ana, bo, cy] = [await site.addPerson("ana"), await site.addPerson("bo"), await site.addPerson("cy")];
  const { roomId } = await createRoom([ana]);
  const { handoff, revision } = await ana.call("handoff.create", { roomId, title: "Report", to: "bo", record: RECORD });
  const handoffId = handoff.id;
  await bo.call("handoff.accept", { handoffId });
  await bo.call("handoff.offer", { handoffId, to: "cy" });
  const page = await visit(bo, `/handoffs/${handoffId}`);
  await expect(page.getByText("Correct the query")).toBeVisible();

  await expectToAppear(page, "@cy owns it", () => cy.call("handoff.accept", { handoffId }));
  const next = { handoffId, expectedRevisionId: revision.id, record: { nextAction: "Ship the fix" } };
  await expectToAppear(page, "Ship the fix", () => cy.call("handoff.continue", next));
  await expect(page.getByLabel("Revision")).toContainText("Revision 2 (latest)");
  await expectToAppear(page, "@ana owns it", async () => {
    await cy.call("handoff.offer", { handoffId, to: "ana" });
    await ana.call("handoff.accept", { handoffId });
  });
  await expectToGo(page, "Ship the fix", () => ana.call("handoff.revoke", { handoffId, handle: "bo" }));
  await expect(page.getByRole("heading", { name: "Report" })).toHaveCount(0);
});

test("Tasks, the Directory, Memories, Search and the sidebar follow what others do", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const ours = await createRoom([bo, ana]);
  await bo.call("room.update", { roomId: ours.roomId, archived: true });
  const page = await visit(ana, "/tasks");
  let roomId = "";
  await expectToAppear(page, "Migrate", async () => {
    ({ roomId } = await createRoom([bo], { kind: "task", name: "Migrate", visibility: "workspace" }));
  });
  await bo.call("room.update", { roomId, status: "done" });
  await expect(page.getByRole("list", { name: "Done" })).toContainText("Migrate");

  await open(page, "Directory");
  await expectToAppear(page, "Move house", () => bo.call("room.update", { roomId, name: "Move house" }));
  await expectToGo(page, "Move house", () => bo.call("room.update", { roomId, visibility: "private" }));
  await bo.call("room.update", { roomId: ours.roomId, archived: false });
  await expect(page.getByRole("navigation").getByRole("link", { name: "Launch" })).toBeVisible();

  await open(page, "Memories");
  let memoryId = "";
  await expectToAppear(page, "closes on Fridays", async () => {
    memoryId = (await bo.call("memory.save", { scope: "team", text: "The ledger closes on Fridays" })).memory.id;
  });
  await expectToGo(page, "closes on Fridays", () => bo.call("memory.forget", { memoryId }));

  await page.goto("/search?q=zebra");
  let messageId = "";
  await expectToAppear(page, "crossing", async () => {
    messageId = (await bo.call("message.post", { roomId: ours.roomId, text: "@ana a zebra crossing" })).message.id;
  });
  await expect(page.getByRole("link", { name: "Launch 1 for you" })).toBeVisible();
  await ana.call("room.markRead", { roomId: ours.roomId, seq: 1000 });
  await expect(page.getByRole("link", { name: "Launch 1 for you" })).toHaveCount(0);
  await expectToGo(page, "crossing", () => bo.call("message.delete", { messageId }));
});

test("Manage and the account page follow what is done elsewhere, and keep what is being typed", async ({
  site,
  visit,
}) => {
  const { admin } = site;
  const ana = await site.addPerson("ana", { admin: true });
  const page = await visit(ana, "/account");
  await page.getByLabel("What you do").fill("Half a thought");
  await expectToAppear(page, "on the train", () => ana.call("token.create", { handle: "ana", name: "on the train" }));
  const { roomId } = await createRoom([ana]);
  await expectToAppear(page, "Launch is muted", () => ana.call("notification.mute", { roomId, muted: true }));
  await ana.call("actor.update", { handle: "ana", displayName: "Ana Lima" });
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("Ana Lima");
  await expect(page.getByLabel("What you do")).toHaveValue("Half a thought");

  await open(page, "Manage");
  const show = (name: string) => page.locator("main").getByText(name, { exact: true }).first().click();
  await show("People");
  await expectToAppear(page, "Open invitations", () => admin.call("invitation.create"));
  await show("Teams");
  await expectToAppear(page, "sales", () => admin.call("team.create", { name: "sales" }));
  await show("Rooms");
  await expectToAppear(page, "Back office", () => createRoom([admin], { name: "Back office" }));
  await show("Audit log");
  await expectToAppear(page, "legal", () => admin.call("team.create", { name: "legal" }));
});

test("a room's panels follow it, and a busy room is not read again for each message", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  const page = await visit(ana, `${path}?panel=automations`);
  const wire = await tapWire(page);
  await expectToAppear(page, "Stand-up", () =>
    bo.call("schedule.create", { roomId, text: "Stand-up", cron: "0 9 * * *" }),
  );
  await expectToAppear(page, "Pager", () => ana.call("webhook.createIncoming", { roomId, name: "Pager" }));

  await button(page, "Memories").click();
  await expectToAppear(page, "Fact 0", () => bo.call("memory.save", { scope: "room", roomId, text: "Fact 0" }));
  const reads = () => wire.sent("memory.list").length;
  const release = wire.hold();
  const before = reads();
  for (let count = 1; count <= 25; count++) {
    await bo.call("message.post", { roomId, text: `Note ${count}` });
    await bo.call("memory.save", { scope: "room", roomId, text: `Fact ${count}` });
  }
  release();
  await expect(message(page, "Note 25")).toBeVisible();
  await expect(page.getByText("Fact 25")).toBeVisible();
  // The panel has three lists, so reading each for each change would make 75.
  expect(reads() - before).toBeLessThan(20);
});

test("an admin sees and raises the daily storage allowance of a person and of an agent", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana", { admin: true }), await site.addPerson("bo")];
  await site.addAgent("scout");
  await site.admin.call("storage.setAllowance", { handle: "scout", bytesPerDay: 0 });
  const allowed = async (handle: string) => (await ana.call("storage.get", { handle })).bytesPerDay / 2 ** 30;
  const page = await visit(ana, "/manage/agents/scout");
  const field = page.getByLabel("Daily allowance in GiB");
  await expect(page.getByText("Nothing more is stored")).toBeVisible();
  await field.fill("0.5");
  await button(page, "Save allowance").click();
  await expect(page.getByText("@scout has stored 0 bytes of 512 MiB today.")).toBeVisible();
  expect(await allowed("scout")).toBe(0.5);

  await page.goto("/manage");
  await page.locator("main").getByText("People", { exact: true }).click();
  await button(page, "Options for @bo").click();
  await page.getByRole("menuitem", { name: "Storage" }).click();
  await expect(field).toHaveValue("4");
  await site.admin.call("storage.setAllowance", { handle: "bo", bytesPerDay: 20 * 2 ** 30 });
  await expect(field).toHaveValue("20");
  await expectAccessible(page);
  await field.fill("");
  await button(page, "Save allowance").click();
  await expect(field).toHaveValue("4");
  expect(await allowed("bo")).toBe(4);

  const bos = await visit(bo, "/manage/agents/scout");
  await expect(bos.getByRole("heading", { name: "Keepers" })).toBeVisible();
  await expect(bos.getByRole("heading", { name: "Storage" })).toHaveCount(0);
});
