import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { gate } from "../support/gate.ts";
import { composer, createRoom, expect, expectAccessible, message, say, test } from "./fixtures.ts";

const send = (page: Page) => page.getByRole("button", { name: "Send", exact: true });

async function choose(page: Page, name: string, mimeType: string, buffer: Buffer) {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Attach files" }).click();
  await (await chooser).setFiles({ name, mimeType, buffer });
}

/** Pastes or drops a text file on the composer, as the system would. */
function bring(page: Page, how: "paste" | "drop", name: string) {
  return composer(page).evaluate(
    (box, [type, fileName]) => {
      const data = new DataTransfer();
      data.items.add(new File([`Inside ${fileName}`], fileName as string));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent("drop", init));
    },
    [how, name],
  );
}

test("files that are chosen, pasted or dropped reach an agent, and its own come back", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const { path } = await createRoom([ana, scout]);
  await scout.onTurn(async (turn) => {
    const names = turn.message.files?.map(({ name }) => name) ?? [];
    await turn.attach({ name: "names.txt", content: names.join(" ") });
    return "I read them";
  });
  const page = await visit(ana, path);
  await expect(composer(page)).toBeVisible();
  const uploaded = gate();
  await page.route("**/api/v1/files?*", (route) => uploaded.opened.then(() => route.continue()));
  await choose(page, "screen.png", "image/png", await page.screenshot());
  await composer(page).fill("@scout look");
  await expect(page.getByRole("progressbar", { name: "Uploading screen.png" })).toBeVisible();
  uploaded.open();
  await bring(page, "paste", "pasted.txt");
  await bring(page, "drop", "unwanted.txt");
  await bring(page, "drop", "dropped.txt");
  await page.getByRole("button", { name: "Remove unwanted.txt" }).click();
  await expect(page.getByRole("progressbar")).toHaveCount(0);

  await page.reload();
  await expect(page.getByRole("list", { name: "Attachments" }).getByRole("listitem")).toHaveCount(3);
  await expectAccessible(page);
  await send(page).click();
  await expect(message(page, "look").getByRole("img", { name: "screen.png" })).toHaveJSProperty("naturalWidth", 1280);
  await expect(page.getByRole("list", { name: "Attachments" })).toBeHidden();

  const download = page.waitForEvent("download");
  await message(page, "I read them").getByRole("link", { name: "Download names.txt" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe("screen.png pasted.txt dropped.txt");

  await page.getByRole("button", { name: "Files", exact: true }).click();
  await page.getByRole("button", { name: /^pasted.txt .*@ana/ }).click();
  await expect(page.getByRole("dialog")).toContainText("Inside pasted.txt");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog", { name: "Delete this file?" }).getByRole("button", { name: "Delete" }).click();
  await expect(message(page, "look")).toContainText("This file was deleted.");
  await expect(page.getByText("pasted.txt")).toHaveCount(0);
});

test("a page, an SVG and a script stay inert, whatever they are named or claim to be", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { path, roomId } = await createRoom([ana]);
  const page = await visit(ana, path);
  const content = `<svg xmlns="http://www.w3.org/2000/svg"><script>localStorage.ran = 1</script></svg>`;
  for (const [name, type] of [
    ["<img src=x>.html", "text/html"],
    ["a.svg", "image/svg+xml"],
    ["a.png", "image/png"],
  ]) {
    await choose(page, name as string, type as string, Buffer.from(content));
  }
  await send(page).click();
  await page.getByRole("list", { name: "Files" }).getByRole("button", { name: "<img src=x>.html" }).click();
  await expect(page.getByRole("dialog").locator("pre")).toHaveText(content);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("link", { name: "Download a.png" })).toBeVisible();

  const script = await ana.upload(roomId, { name: "a.js", content: "localStorage.ran = 1" });
  const loading = page.addScriptTag({ url: `/api/v1/files/${script.id}` });
  await expect(loading).rejects.toThrow();
  for (const { id, name } of (await ana.call("file.list", { roomId })).files) {
    if (name !== "a.png") await expect(page.goto(`/api/v1/files/${id}`)).rejects.toThrow("Download is starting");
  }
  await say(page, "Still here");
  expect(await page.evaluate("localStorage.ran")).toBeUndefined();
});

test("a turn's diff is shown under its reply, file by file, as text", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const { path } = await createRoom([ana, scout]);
  const diff = [
    "diff --git a/src/cart.ts b/src/cart.ts\nindex 1..2 100644\n--- a/src/cart.ts\n+++ b/src/cart.ts",
    "@@ -1,3 +1,4 @@\n export function total(cart) {\n-  return sum(cart);\n+  // <img src=x>\n+  return round(sum(cart));\n }",
    "diff --git a/logo.png b/logo.png\nnew file mode 100644\nBinary files /dev/null and b/logo.png differ",
    "diff --git a/a.md b/b.md\nsimilarity index 100%\nrename from a.md\nrename to b.md\n",
  ].join("\n");
  await scout.onTurn(async (turn) => {
    await turn.attach({ name: "changes.diff", mediaType: "text/x-diff", content: diff });
    return "The total is now rounded.\n\nBranch `roomcall-fix-cart-1a2b3c4d`: 3 files changed, 2 insertions, 1 deletion.";
  });
  const page = await visit(ana, path);
  await say(page, "@scout fix the cart");

  const changes = page.getByRole("region", { name: "Changes" });
  await expect(changes.locator("summary")).toHaveText([
    "src/cart.ts +2 −1",
    "logo.png binary +0 −0",
    "a.md → b.md renamed +0 −0",
  ]);
  await expect(changes.getByText("// <img src=x>")).toBeInViewport();
  await expectAccessible(page);
  await changes.getByText("src/cart.ts").click();
  await expect(changes.getByText("// <img src=x>")).toBeHidden();
});
