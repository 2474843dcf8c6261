import type { Page } from "@playwright/test";
import { button, createRoom, expect, expectAccessible, message, test } from "./fixtures.ts";

/** Makes the page hear of rooms as an earlier release stored them: with an owner, and here with a retention too. */
async function pretendOlderRoom(page: Page): Promise<void> {
  await page.routeWebSocket(/socket\.io/, (browser) => {
    browser.connectToServer().onMessage((frame) => {
      const owned = String(frame).replaceAll('"role":"member"', '"role":"owner"');
      browser.send(owned.replaceAll('"retentionDays":null', '"retentionDays":30'));
    });
  });
  await page.reload();
}

test("whoever began a direct room is not its owner, and is offered nothing over the other's things", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo], { kind: "direct", name: undefined });
  const { file } = await bo.call("file.create", { roomId, name: "notes.txt", text: "Hello" });
  await bo.call("message.post", { roomId, text: "Mine", files: [file.id] });
  await bo.call("memory.save", { scope: "room", roomId, text: "We meet on Mondays" });
  const page = await visit(ana, `${path}?panel=members`);
  await pretendOlderRoom(page);

  await expect(page.getByRole("list", { name: "People" })).toContainText("@bo");
  await expect(page.getByRole("list", { name: "People" })).not.toContainText(/owner/i);
  await page.getByRole("button", { name: "notes.txt" }).click();
  await expect(page.getByRole("dialog")).toContainText("Hello");
  await expect(page.getByRole("button", { name: /Delete/ })).toHaveCount(0);
  await button(page, "Close").click();
  await message(page, "Mine").hover();
  await button(page, "More actions").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Remember this", "Copy link", "Copy text"]);

  await page.goto(`${path}?panel=settings`);
  await page.getByLabel("Days to keep messages").fill("7");
  await expect(page.locator("input:out-of-range")).toHaveValue("7");

  await page.goto("/memories");
  await button(page, "Retention").click();
  await expect(page.getByRole("list", { name: "Namespaces" })).toContainText("1 Memory, kept for ever");
  await expect(page.getByRole("button", { name: "Set the retention" })).toHaveCount(0);
});

test("the other one in a direct room can change its limits too, and neither is offered a retention", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo], { kind: "direct", name: undefined });
  const page = await visit(bo, `${path}?panel=settings`);

  await page.getByLabel("Attempts").fill("2");
  await button(page, "Save limits").click();

  await expect.poll(async () => (await ana.call("room.get", { roomId })).room.limits.maxAttempts).toBe(2);
  await expect(page.getByLabel("Days to keep messages")).toHaveCount(0);
  await expect(page.getByRole("complementary")).not.toContainText(/owner/i);
  await expectAccessible(page);
});
