import { PHONE } from "./chromium.ts";
import { button, composer, createRoom, expect, message, say, test } from "./fixtures.ts";
import { postLines } from "./lines.ts";

test("a mention stays unread past a search result and Jump to latest, until it has been on screen", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  const post = async (text: string) => (await bo.call("message.post", { roomId, text })).message;
  const unread = async () =>
    (await ana.call("mention.list", { roomId, unread: true })).mentions.map(({ message }) => message.text).sort();
  for (const [index, text] of ["@ana first", "a zebra for @ana", "@ana third", "@ana fourth"].entries()) {
    await post(text);
    await postLines(bo, roomId, 40 * index + 1, 40 * index + 40);
  }
  const page = await visit(ana, "/search?q=zebra");
  const room = page.getByRole("link", { name: /^Launch/ });

  await page.getByRole("link", { name: "a zebra" }).click();
  await expect.poll(unread).toEqual(["@ana first", "@ana fourth", "@ana third"]);
  await expect(page).toHaveURL(/\?message=/);
  await page.getByRole("button", { name: "Jump to latest" }).click();
  await expect(page).toHaveURL(path);
  await expect(room).toHaveAccessibleName("Launch 3 for you");
  await page.reload();
  await expect(page).toHaveTitle(/^\(3\)/);

  await button(page, "3 unread for you").click();
  await expect(message(page, "@ana first")).toBeInViewport();
  await expect(room).toHaveAccessibleName("Launch 2 for you");
  expect(await unread()).toEqual(["@ana fourth", "@ana third"]);
  await button(page, "Mark all read").click();
  await expect(room).toHaveAccessibleName("Launch");
  await expect(page).toHaveTitle(/^Launch/);
  expect(await unread()).toEqual([]);
});

test("a mention behind a panel is not read, and its counts follow an edit either way", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  const { message: earlier } = await bo.call("message.post", { roomId, text: "for nobody" });
  await ana.call("room.markRead", { roomId, seq: earlier.seq });
  const page = await visit(ana, `${path}?panel=members`, PHONE);
  const count = page.locator(".nav-link", { hasText: "Launch" }).locator(".count.urgent");
  await expect(button(page, "Options for @bo")).toBeVisible();

  const { message: hidden } = await bo.call("message.post", { roomId, text: "@ana look" });
  await bo.call("message.edit", { messageId: earlier.id, text: "for @ana after all" });
  await expect(page).toHaveTitle(/^\(2\)/);
  await expect(count).toHaveText("2 for you");
  await bo.call("message.edit", { messageId: hidden.id, text: "never mind" });
  await expect(page).toHaveTitle(/^\(1\)/);
  await expect(count).toHaveText("1 for you");

  await button(page, "Close the panel").tap();
  await expect(page).toHaveTitle(/^Launch/);
  await expect(count).toHaveCount(0);
});

test("nothing that was written is drawn as nothing", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  const page = await visit(ana, path);
  await say(page, "[1]: https://example.com/spec");
  await expect(message(page, "[1]: ").getByRole("link", { name: "https://example.com/spec" })).toBeVisible();
  await expect(composer(page)).toHaveValue("");

  const drawn = {
    "#": "#",
    ">": ">",
    "&nbsp;": "&nbsp;",
    "\u200B": "‹U+200B›",
    "see [](https://example.com/a)": "see https://example.com/a",
    '[the fix](src/pay.ts "by hand")': "the fix (src/pay.ts, by hand)",
    "```npm run build": "npm run build",
    "```sh as root\nls\n```": "sh as root",
    "|a|\n|-|\n|x|y|": "x|y",
  };
  for (const [text, expected] of Object.entries(drawn)) {
    const { id } = (await ana.call("message.post", { roomId, text })).message;
    await expect(page.locator(`[data-id="${id}"] .markdown`)).toContainText(expected);
  }
});
