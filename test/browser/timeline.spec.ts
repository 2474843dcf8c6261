import type { Page } from "@playwright/test";
import { createRoom, expect, expectAccessible, message, say, test } from "./fixtures.ts";
import { postLines } from "./lines.ts";

const line = (page: Page, n: number) => message(page, new RegExp(`^line ${n}$`));
const topOf = async (page: Page, n: number) => (await line(page, n).locator(".markdown").boundingBox())?.y;
const scrollTo = (page: Page, top: number) => page.getByRole("log").evaluate((log, y) => log.scrollTo(0, y), top);

test("Markdown shows tables and highlighted code that can be copied", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const page = await visit(ana, (await createRoom([ana])).path, { permissions: ["clipboard-read", "clipboard-write"] });
  await say(
    page,
    "| Test | ms |\n|---|--:|\n| login | 12 |\n\n```ts\nconst a = `@ana` < 1; // why\n```\n\n3. third\n4. fourth",
  );

  await expect(message(page, "login").getByRole("cell", { name: "12" })).toHaveCSS("text-align", "right");
  await expect(page.locator(".hljs-keyword")).toHaveText("const");
  await expect(page.locator(".markdown ol")).toHaveAttribute("start", "3");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Copy" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("const a = `@ana` < 1; // why");
});

test("LOG-5: a reply quotes its message, and follows its edit and its deletion for everyone", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { path } = await createRoom([ana, bo]);
  const [anas, bos] = [await visit(ana, path), await visit(bo, path)];
  await say(anas, "Ship on **Monday**");
  await message(bos, "Monday").hover();
  await bos.getByRole("button", { name: "Reply" }).click();
  await bos.keyboard.type("Agreed\n");
  await expect(anas.getByRole("button", { name: "In reply to ana Ship on Monday" })).toBeVisible();

  await anas.keyboard.press("ArrowUp");
  await anas.getByRole("textbox", { name: "Edit message" }).fill("Ship on Tuesday");
  await anas.keyboard.press("Enter");
  await expect(message(bos, "Tuesday")).toContainText("edited");
  await expect(bos.getByRole("button", { name: "In reply to ana Ship on Tuesday" })).toBeVisible();

  await message(anas, "Tuesday").hover();
  await anas.getByRole("button", { name: "More actions" }).click();
  await anas.getByRole("menuitem", { name: "Delete" }).click();
  await anas.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(bos.getByText("This message was deleted.")).toBeVisible();
  await expect(bos.getByText("Tuesday", { exact: false }).and(bos.locator("article *"))).toHaveCount(0);
});

test("a room opens at its first unread, and only what was seen becomes read", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  const lines = await postLines(bo, roomId, 1, 300);
  await ana.call("room.markRead", { roomId, seq: lines[99].seq });
  const readLines = async () => {
    const readSeq = (await ana.call("room.list")).rooms.find(({ id }) => id === roomId)?.readSeq ?? 0;
    return lines.filter(({ seq }) => seq <= readSeq).length;
  };

  const page = await visit(ana, path);
  await expect(page.locator(".unread-line + article")).toContainText("line 101");
  await expect(line(page, 101)).toBeInViewport();
  await expect.poll(readLines).toBeGreaterThan(110);
  expect(await readLines()).toBeLessThan(140);

  await page.getByRole("button", { name: "Jump to latest" }).click();
  await expect(line(page, 300)).toBeInViewport();
  await expect.poll(readLines).toBe(300);
  await expect(page.getByRole("link", { name: "Launch" })).toHaveText("Launch");
});

test("it follows new messages only near the bottom", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  await postLines(ana, roomId, 1, 48);
  const page = await visit(ana, path);
  await expect(line(page, 48)).toBeInViewport();
  await postLines(bo, roomId, 49, 60);
  await expect(line(page, 60)).toBeInViewport();

  await scrollTo(page, 300);
  await expect(page.getByRole("button", { name: "Jump to latest" })).toBeVisible();
  const top = await topOf(page, 20);
  await postLines(bo, roomId, 61, 63);
  await expect(page.getByRole("button", { name: "3 new" })).toBeVisible();
  expect(await topOf(page, 20)).toBe(top);

  await say(page, "back to the end");
  await expect(message(page, "back to the end")).toBeInViewport();
});

test("history loads in both directions without moving the reader, and the page stays bounded", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  const page = await visit(ana, path);
  await expect(page.getByText("Nothing has been said yet")).toBeVisible();
  await postLines(ana, roomId, 1, 600);
  await expect(line(page, 600)).toBeInViewport();

  const shown = async () =>
    (await page.locator("[data-seq] .markdown").allTextContents()).map((text) => Number(text.slice(5)));
  for (const { end, pick, last } of [
    { end: 0, pick: 2, last: 1 },
    { end: 1e6, pick: -2, last: 600 },
  ]) {
    for (let before = await shown(); !before.includes(last); before = await shown()) {
      expect(before.length).toBeLessThanOrEqual(200);
      expect(before).toEqual(before.map((_, index) => before[0] + index));
      // Scrolling and measuring in one step leaves the history no time to arrive in between.
      const watched = before.at(pick) as number;
      const top = await line(page, watched).evaluate((row, y) => {
        row.closest(".timeline")?.scrollTo(0, y);
        return row.querySelector(".markdown")?.getBoundingClientRect().y as number;
      }, end);
      await expect.poll(shown).not.toEqual(before);
      expect(Math.abs(((await topOf(page, watched)) as number) - top)).toBeLessThan(2);
    }
  }
});

test("a permalink and a quote lead to a message far back", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  const lines = await postLines(ana, roomId, 1, 300);
  await ana.call("message.post", { roomId, text: "about that", replyTo: lines[59].id });
  const page = await visit(ana, path, { permissions: ["clipboard-read", "clipboard-write"] });

  await page.getByRole("button", { name: "In reply to ana line 60" }).click();
  await expect(line(page, 60)).toBeInViewport();
  await line(page, 62).click();
  await line(page, 62).getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Copy link" }).click();
  const permalink = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto(permalink);
  await expect(line(page, 62)).toBeInViewport();
  await expect(line(page, 62)).toBeFocused();

  await page.getByRole("link", { name: "Welcome" }).click();
  await say(page, `See ${permalink} and [a file](src/pay.ts)`);
  await expect(message(page, "a file").locator(".markdown a")).toHaveText([permalink]);
  await message(page, "a file").getByRole("link", { name: permalink }).click();
  await expect(line(page, 62)).toBeInViewport();

  await page.goto(`${path}?message=none`);
  await expect(page.getByRole("alert")).toContainText("not found");
  await expect(message(page, "about that")).toBeInViewport();
});

test("what arrives while the window is in the background stays unread until the person is back", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  await postLines(ana, roomId, 1, 2);
  const page = await visit(ana, path);
  await expect(line(page, 2)).toBeVisible();
  // Every page of a headless browser believes that it has the focus.
  const setFocus = (focused: boolean) =>
    page.evaluate((has) => {
      document.hasFocus = () => has;
      dispatchEvent(new Event(has ? "focus" : "blur"));
    }, focused);

  await setFocus(false);
  await postLines(bo, roomId, 3, 4);
  await expect(page.locator(".unread-line + article")).toContainText("line 3");
  await expect(page.getByRole("link", { name: "Launch" })).toHaveAccessibleName("Launch 2 unread");
  await setFocus(true);
  await expect(page.getByRole("link", { name: "Launch" })).toHaveAccessibleName("Launch");
  await expect(page.locator(".unread-line + article")).toContainText("line 3");
});

test("Up brings the message to edit into view, however far the room has moved on", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  const page = await visit(ana, path);
  await say(page, "a tpyo");
  await expect(message(page, "a tpyo")).toBeVisible();
  await postLines(bo, roomId, 1, 60);
  await expect(line(page, 60)).toBeInViewport();

  await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("button", { name: "Jump to latest" })).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Edit message" })).toBeInViewport();

  await page.keyboard.press("Escape");
  await say(page, "anohter");
  await expect(message(page, "anohter")).toBeInViewport();
  await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("textbox", { name: "Edit message" })).toBeFocused();
  await postLines(bo, roomId, 61, 100);
  await expect(line(page, 100)).toBeAttached();
  await expect(page.getByRole("textbox", { name: "Edit message" }), "it stays as more comes").toBeInViewport();
});
