import { createRoom, expect, expectAccessible, test } from "./fixtures.ts";

test("an admin sets a room's retention, and finds that in the audit log", async ({ site, visit }) => {
  const ana = await site.addPerson("ana", { admin: true });
  await site.addAgent("scout");
  const { roomId, path } = await createRoom([ana]);
  const retention = async () => (await ana.call("room.get", { roomId })).room.settings.retentionDays;
  const page = await visit(ana, path);

  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByLabel("Days to keep messages").fill("30");
  await page.getByRole("button", { name: "Save retention" }).click();
  await expect(page.getByRole("dialog")).toContainText("Erase messages after 30 days?");
  expect(await retention()).toBeNull();
  await page.getByRole("button", { name: "Erase older messages" }).click();
  await expect.poll(retention).toBe(30);

  await page.goto("/manage?tab=audit");
  const newest = page.getByRole("list", { name: "Audit log" }).getByRole("listitem").first();
  await expect(newest).toContainText(/@ana changed a room.*Room: Launch · Days to keep messages: 30/);
  await page.getByLabel("Show entries as recorded").check();
  await expect(newest).toContainText(/@ana.*room\.update.*settings\.retentionDays: 30/);
  await expectAccessible(page);
});

test("an admin is asked before handoffs get a shorter retention", async ({ site, visit }) => {
  const ana = await site.addPerson("ana", { admin: true });
  const page = await visit(ana, "/manage?tab=handoffs");

  await page.getByLabel("Days to keep handoffs").fill("90");
  await page.getByRole("button", { name: "Save retention" }).click();
  expect(await ana.call("handoff.getRetention")).toEqual({ days: null });
  await page.getByRole("button", { name: "Erase older handoffs" }).click();

  await expect.poll(() => ana.call("handoff.getRetention")).toEqual({ days: 90 });
});
