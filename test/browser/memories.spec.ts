import type { Locator, Page } from "@playwright/test";
import { DAY_MS } from "../../shared/limits.ts";
import { button, createRoom, expect, expectAccessible, message, say, test } from "./fixtures.ts";

async function choose(page: Page, card: Locator, action: string) {
  await card.getByRole("button", { name: "Actions for this Memory" }).click();
  await page.getByRole("menuitem", { name: action, exact: true }).click();
}

test("a message is remembered, then edited, pinned, found and forgotten", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const { roomId, path } = await createRoom([ana, scout]);
  const page = await visit(ana, `${path}?panel=memories`);
  const [panel, dialog] = [page.getByRole("complementary", { name: "Memories" }), page.getByRole("dialog")];
  await expect(panel.getByText("Nothing remembered yet")).toBeVisible();

  await say(page, "We ship on Thursdays");
  await message(page, "We ship").hover();
  await message(page, "We ship").getByRole("button", { name: /^More/ }).click();
  await page.getByRole("menuitem", { name: "Remember this" }).click();
  await dialog.getByLabel("Kind").selectOption("decision");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Remember" }).click();
  const card = panel.getByRole("article").filter({ hasText: "We ship" });
  await expect(card.getByRole("link", { name: "source" })).toBeVisible();

  await choose(page, card, "Edit");
  await dialog.getByLabel("What to remember").fill("We ship on Fridays");
  const memoryId = (await scout.call("memory.list")).memories[0]?.id as string;
  await scout.call("memory.update", { memoryId, text: "We ship on Mondays" });
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("alert")).toContainText("@scout changed it meanwhile");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(card).toContainText("Fridays");
  await choose(page, card, "History");
  await expect(dialog.locator(".markdown")).toHaveText([/Fridays/, /Mondays/, /Thursdays/]);
  await page.keyboard.press("Escape");

  await choose(page, card, "Pin");
  await scout.call("memory.save", { scope: "room", roomId, text: "<img src=x onerror=alert(1)> is text" });
  await expect(panel.getByRole("article")).toHaveText([/pinned.*Fridays/, /<img src=x/]);
  await expectAccessible(page);
  await panel.getByRole("searchbox").fill("shipping");
  await expect(panel.getByRole("article")).toHaveCount(1);
  await choose(page, card, "Forget");
  await dialog.getByRole("button", { name: "Forget" }).click();
  await expect(panel.getByText("No Memories found")).toBeVisible();
});

test("a search marks its matches and opens one among the messages around it", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId } = await createRoom([ana]);
  for (const text of ["Before it", "The <b>cache</b> was poisoned"]) await ana.call("message.post", { roomId, text });
  await Promise.all(
    Array.from({ length: 120 }, (_none, n) => ana.call("message.post", { roomId, text: `Later ${n}` })),
  );
  const page = await visit(ana, "/search");

  await page.getByRole("searchbox").fill("later");
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(page.locator("mark")).toHaveCount(40);
  await page.getByRole("searchbox").fill("from:ana poisoning");
  await expect(page.locator("mark")).toHaveText(["poisoned"]);
  await expectAccessible(page);
  await page.getByRole("link", { name: "The <b>cache</b> was" }).click();

  await expect(message(page, "poisoned")).toBeInViewport();
  await expect(message(page, "Before it")).toBeInViewport();
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("from:ana poisoning");
});

test("a search shows its results without their Markdown, unless the match is in an address", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const { roomId } = await createRoom([ana]);
  const texts = [
    "## Plan\n\nRun the **deploy** by _deploying_ [the fix](https://example.com/fix)\n\n| Step |\n|---|\n| `deploy` |",
    "See [the log](https://example.com/deploy)",
    `${"*Padding* 😀 ".repeat(2000)}\n\n\`\`\`sh\nmake deploy\n\`\`\`\n\n${"More. ".repeat(2000)}`,
  ];
  for (const text of texts) await ana.call("message.post", { roomId, text });
  const page = await visit(ana, "/search?q=deploy");
  const snippet = (hasText: string) => page.locator(".snippet", { hasText });

  await expect(snippet("Plan")).toHaveText("Plan Run the deploy by deploying the fix Step deploy");
  await expect(snippet("Plan").locator("mark")).toHaveText(["deploy", "deploying", "deploy"]);
  await expect(snippet("the log").locator("mark")).toHaveText("deploy");
  await expect(snippet("Padding")).toHaveText(/^…[^*`]{70,80}deploy More[^*`]{200,240}…$/);
});

test("a person sets the retention of the namespaces that are theirs to set", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId } = await createRoom([ana]);
  const { memory } = await ana.call("memory.save", {
    scope: "room",
    roomId,
    namespace: "scratch",
    text: "Try port 80",
  });
  await ana.call("memory.save", { scope: "workspace", text: "We write in English" });
  const expiry = async () => (await ana.call("memory.get", { memoryId: memory.id })).memory.expiresAt;
  const page = await visit(ana, "/memories");
  const row = (hasText: string) => page.getByRole("dialog").getByRole("listitem").filter({ hasText });
  async function keepFor(days: string) {
    await row("Launch / scratch").getByRole("button").click();
    await page.getByLabel("Days to keep Memories").fill(days);
    await page.getByRole("button", { name: "Save retention" }).click();
  }

  await page.getByRole("button", { name: "Retention" }).click();
  await expect(row("Workspace")).toContainText("1 Memory, kept for ever");
  await expect(row("Workspace").getByRole("button")).toHaveCount(0);
  await expectAccessible(page);
  await keepFor("7");
  expect(await expiry()).toBeNull();
  await page.getByRole("button", { name: "Erase older Memories" }).click();
  await expect(row("Launch / scratch")).toContainText("1 Memory, kept for 7 days");
  expect(Date.parse((await expiry()) as string) - Date.parse(memory.updatedAt)).toBe(7 * DAY_MS);

  await keepFor("");
  await expect(row("Launch / scratch")).toContainText("1 Memory, kept for ever");
});

test("an attempt shows what its agent was given, but not the agent's private Memories", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const { roomId, path } = await createRoom([ana, scout]);
  await ana.call("memory.save", { scope: "room", roomId, text: "The build runs on Debian" });
  await scout.call("memory.save", { scope: "private", text: "A build secret" });
  await ana.call("message.post", { roomId, text: "It was green yesterday" });
  await scout.onTurn(() => "Fixed");
  const page = await visit(ana, path);

  await say(page, "@scout fix the build");
  await page.getByRole("button", { name: "@scout answered" }).click();
  await page.getByText("What it was given").click();

  await expect(page.locator(".given")).toContainText(/runs on Debian.*green yesterday.*1 item that you cannot read/);
  await expect(page.getByText("A build secret")).toHaveCount(0);
  await expectAccessible(page);
});

test("a team's Memory in a room of two teams stays in sight, and says who gets it", async ({ site, visit }) => {
  await site.admin.call("team.create", { name: "Sales" });
  const [ana, bo] = [await site.addPerson("ana", { teams: ["Sales"] }), await site.addPerson("bo")];
  const page = await visit(ana, `${(await createRoom([ana, bo])).path}?panel=memories`);
  const dialog = page.getByRole("dialog");

  await button(page, "Add").click();
  await dialog.getByLabel("What to remember").fill("Discounts end at 20%");
  await dialog.getByLabel("Who can read it").selectOption("Only you");
  await expect(dialog).toContainText("No agent gets a Memory that only you can read");
  await dialog.getByLabel("Who can read it").selectOption("The team Sales");
  await expect(dialog).toContainText(/@bo is not in Sales.*in rooms where everyone is in Sales/);
  await button(dialog, "Remember").click();

  await expect(page.getByRole("region", { name: "Team Sales, not recalled here" })).toContainText(
    /@bo is not in Sales.*Discounts end at 20%/,
  );
  await expectAccessible(page);
});

test("a named Memory keeps its source through an edit, and its name through a replacement", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  const sourceMessageId = (await ana.call("message.post", { roomId, text: "We ship on Thursdays" })).message.id;
  const named = { scope: "room", roomId, name: "ship day" } as const;
  await ana.call("memory.save", { ...named, text: "Thursday", sourceMessageId });
  const page = await visit(ana, `${path}?panel=memories`);
  const [card, dialog] = [page.locator("article.memory"), page.getByRole("dialog")];
  const current = async () => (await ana.call("memory.get", named)).memory;
  async function write(action: string, text: string) {
    await choose(page, card, action);
    await dialog.getByLabel("What to remember").fill(text);
  }

  await write("Edit", "Friday");
  await button(dialog, "Save").click();
  await expect(card).toContainText(/Friday.*version 2 · source/s);

  await write("Replace", "Monday");
  await button(dialog, "Remember").click();
  await expect(card).toHaveText([/ship day.*Monday/]);

  await write("Edit", "Tuesday");
  await ana.call("memory.save", { ...named, text: "Sunday", supersedes: (await current()).id });
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText('changed it meanwhile, to: "Sunday"');
  await button(dialog, "Save").click();
  await expect(card).toHaveText([/ship day.*Tuesday/]);
});
