import type { Page } from "@playwright/test";
import { PHONE } from "./chromium.ts";
import { button, composer, createRoom, expect, expectAccessible, message, test } from "./fixtures.ts";

test("on a phone: pick a room from the drawer, ask an agent, look at the delivery and go back", async ({
  site,
  visit,
}) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  await createRoom([ana, scout], { kind: "task", name: "A task whose name goes on and on and on", objective: "Fit" });
  await scout.onTurn(() => `${"unbroken".repeat(30)}\n\n\`\`\`\n${"wide ".repeat(60)}\n\`\`\``);
  const page = await visit(ana, "/", PHONE);
  await expect(composer(page)).toBeVisible();
  await expect(page.getByRole("navigation")).toBeHidden();

  await page.getByRole("button", { name: "Open the sidebar" }).tap();
  await expectAccessible(page);
  await page.getByRole("link", { name: "A task whose name" }).tap();
  await expect(page.getByRole("navigation")).toBeHidden();
  await composer(page).tap();
  await page.keyboard.type("@");
  await page.getByRole("option", { name: "@scout" }).tap();
  await page.keyboard.type("one\ntwo");
  await expect(composer(page)).toHaveValue("@scout one\ntwo");
  await page.getByRole("button", { name: "Send" }).tap();

  await expect(message(page, "unbroken").locator(".markdown")).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole("button", { name: "About this room" })).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.getByRole("button", { name: "@scout answered" }).tap();
  await expect(page.getByRole("list", { name: "Attempts" })).toBeInViewport({ ratio: 1 });
  await page.goBack();
  await message(page, "unbroken").locator("p").tap();
  await page.getByRole("button", { name: "Reply" }).tap();
  await expect(page.locator(".replying")).toBeVisible();

  await page.getByRole("button", { name: "About this room" }).tap();
  await page.getByRole("menuitem", { name: "Members" }).tap();
  await page.getByRole("button", { name: "Options for @scout" }).tap();
  await page.getByRole("menuitem", { name: "Show profile" }).tap();
  await page.getByRole("button", { name: "Message directly" }).tap();
  await expect(page.getByRole("heading", { name: "scout", level: 1 })).toBeVisible();
});

test("on a phone: Back closes what is on top, a picture takes a reply, and reactions name who gave them", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  const page = await visit(ana, "/tasks", PHONE);
  const { id } = await bo.upload(roomId, { name: "screen.png", content: await page.screenshot() });
  const { message: posted } = await bo.call("message.post", { roomId, text: "", files: [id] });
  await bo.call("reaction.add", { messageId: posted.id, emoji: "👍" });
  const dialog = page.locator("dialog");
  await button(page, "Open the sidebar").tap();
  await page.getByRole("link", { name: "Launch" }).tap();

  await button(page, "screen.png").tap();
  await expect(button(dialog, "Reply")).toBeVisible();
  await page.goBack();
  await expect(dialog).toHaveCount(0);
  await button(page, "Open the sidebar").tap();
  await button(page, "New room").tap();
  await page.goBack();
  await expect(dialog).toHaveCount(0);
  await expect(page.getByRole("navigation")).toBeVisible();
  await page.goBack();
  await expect(page.getByRole("navigation")).toBeHidden();
  await expect(page).toHaveURL(path);

  await button(page, "Show actions").tap();
  await expect(button(page, "React")).toBeVisible();
  await button(page, "Who reacted").tap();
  await expect(page.getByRole("dialog", { name: "Who reacted" })).toHaveText("👍@bo");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "Who reacted")).toBeFocused();

  await button(page, "screen.png").tap();
  await button(dialog, "Reply").tap();
  await expect(page.locator(".replying")).toContainText("screen.png");
  await expect(composer(page)).toBeFocused();
  // What was opened and closed on the way has left no step behind.
  await page.goBack();
  await expect(page).toHaveURL("/tasks");
});

/** The controls on screen that are smaller than a fingertip, other than names and links within a line of text. */
function smallControls(page: Page): Promise<string[]> {
  const controls =
    "button:not(.author, .link, .line-number), a.button, .nav-link, select, summary, input, textarea, [role=option]";
  return page.locator(controls).evaluateAll((all) =>
    all.flatMap((control) => {
      const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
      return width > 0 && Math.min(width, height) < 44 ? `${width}×${height} ${control.outerHTML.slice(0, 120)}` : [];
    }),
  );
}

test("on a phone, every control is at least 44 px each way", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana", { admin: true }), await site.addAgent("scout")];
  const { roomId, path } = await createRoom([ana, scout], { kind: "task", objective: "Fit" });
  await scout.onTurn(async (turn) => `${await turn.approval("Run this?\n\n```sh\nls\n```")}`);
  const { message: asked } = await ana.call("message.post", { roomId, text: "@scout go" });
  await ana.call("reaction.add", { messageId: asked.id, emoji: "👍" });
  const record = { objective: "Fit", nextAction: "Measure" };
  const files = [{ name: "steps.txt", text: "one\ntwo\nthree" }];
  const { handoff } = await ana.call("handoff.create", { roomId, title: "Fit", to: "admin", record, files });
  const page = await visit(ana, path, PHONE);
  async function expectRoomy() {
    await expect(page.getByRole("heading").first()).toBeVisible();
    await expect(page.locator(".loading:visible")).toHaveCount(0);
    expect.soft(await smallControls(page), page.url()).toEqual([]);
  }

  await expect(button(page, "Approve")).toBeVisible();
  await message(page, "@scout go").locator(".markdown").tap();
  await button(page, "React").tap();
  await expectRoomy();
  await page.keyboard.press("Escape");
  await button(page, "Open the sidebar").tap();
  await button(page, "New task").tap();
  await expectRoomy();
  const panels = ["members", "settings", "memories", "automations"].map((name) => `${path}?panel=${name}`);
  const pages = ["needs-you", "directory", "memories", "account", "manage", "manage/agents/scout"];
  for (const address of [...panels, ...pages.map((name) => `/${name}`), `/handoffs/${handoff.id}`]) {
    await page.goto(address);
    await expectRoomy();
  }

  await expect(page.getByRole("radio", { name: "History" }), "no tab is off the screen").toBeInViewport({ ratio: 1 });
  await page.getByRole("radio", { name: "Files" }).check();
  await expect(button(page, "Annotate line 3"), "a line's number is as high as its line").toHaveCSS("height", "24px");
  await expect(page.locator(".handoff-code code")).toHaveCSS("line-height", "24px");
});
