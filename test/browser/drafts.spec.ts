import type { Page } from "@playwright/test";
import { gate } from "../support/gate.ts";
import { button, composer, createRoom, expect, expectAccessible, message, say, test } from "./fixtures.ts";

const UPLOADS = "**/api/v1/files?*";

const attach = (page: Page, name: string) =>
  page.locator(".composer [type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(name) });
const goTo = (page: Page, room: string) => page.getByRole("link", { name: room }).click();

async function openTab(beside: Page, path: string): Promise<Page> {
  const tab = await beside.context().newPage();
  await tab.goto(path);
  await expect(composer(tab)).toBeVisible();
  return tab;
}

test("a message sent during an upload goes when that ends, in order, and a failed upload loses nothing", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  const stored = async () =>
    (await ana.call("message.list", { roomId })).messages
      .map(({ text, files = [] }) => [text, ...files.map(({ name }) => name)].join(" "))
      .reverse();
  const page = await visit(ana, path);
  const pending = page.locator(".pending");
  const uploaded = gate();
  await page.route(UPLOADS, (route) => uploaded.opened.then(() => route.continue()), { times: 1 });

  await attach(page, "slow.txt");
  await say(page, "Read this");
  await say(page, "Only page two");
  await expect(pending.getByRole("progressbar", { name: "Uploading slow.txt" })).toBeVisible();
  await expectAccessible(page);
  await goTo(page, "Welcome");
  await expect(page.getByRole("heading", { name: "Welcome", level: 1 })).toBeVisible();
  await say(page, "Other rooms do not wait");
  await expect(message(page, "Other rooms do not wait")).toBeVisible();
  expect(await stored()).toEqual([]);
  uploaded.open();
  await expect.poll(stored).toEqual(["Read this slow.txt", "Only page two"]);

  await goTo(page, "Launch");
  await expect(message(page, "Only page two")).toBeVisible();
  async function sendWithFailingUpload(text: string, name: string) {
    const refused = gate();
    const json = { ok: false, error: { code: "too_large", message: "The disk is full." } };
    await page.route(UPLOADS, (route) => refused.opened.then(() => route.fulfill({ status: 413, json })), { times: 1 });
    await attach(page, name);
    await say(page, text);
    refused.open();
    await expect(pending.getByRole("alert")).toContainText(`Not sent. ${name} did not arrive.`);
    await expect(pending.getByRole("listitem")).toContainText("The disk is full.");
  }
  await sendWithFailingUpload("Again", "retried.txt");
  await button(pending, "Retry").click();
  await expect(message(page, "Again")).toContainText("retried.txt");

  await sendWithFailingUpload("Still mine", "lost.txt");
  await page.reload();
  await expect(pending.getByRole("listitem")).toContainText("lost.txt");
  await button(pending, "Edit").click();
  await expect(composer(page)).toHaveValue("Still mine");
  await button(page, "Remove lost.txt").click();
  await button(page, "Send").click();
  await expect.poll(stored).toEqual(["Read this slow.txt", "Only page two", "Again retried.txt", "Still mine"]);
});

test("an edit warns as the composer does, and outlasts another edit, another room and a reload", async ({
  site,
  visit,
}) => {
  const [ana] = [await site.addPerson("ana"), await site.addPerson("bo")];
  await site.admin.call("team.create", { name: "finance" });
  const acct = await site.addAgent("acct", { team: "finance", takesWorkFrom: "team" });
  const { roomId, path } = await createRoom([ana, acct]);
  for (const text of ["One", "Two"]) await ana.call("message.post", { roomId, text });
  const page = await visit(ana, path);
  const editors = page.getByRole("textbox", { name: "Edit message" });
  const first = page.locator(".message-editor").first();

  await message(page, "One").press("e");
  await editors.fill("One for @bo and @acct today");
  await expect(first).toContainText("@bo is not in this room");
  await expect(first).toContainText("@acct takes your work only once the team finance allows it");
  await editors.press("Escape");
  await button(page.getByRole("dialog", { name: "Discard this edit?" }), "Cancel").click();
  await composer(page).press("ArrowUp");
  await editors.last().fill("Two, changed");

  await goTo(page, "Welcome");
  await goTo(page, "Launch");
  await expect(editors).toHaveCount(2);
  await page.reload();
  await expect(editors).toHaveText(["One for @bo and @acct today", "Two, changed"]);
  await expect(composer(page)).toBeFocused();
  await expectAccessible(page);
  await button(first, "Save").click();
  await expect(message(page, "One for @bo")).toContainText("edited");
  await button(page, "Discard it").click();
  await page.reload();
  await expect(message(page, /^Two$/)).toBeVisible();
  await expect(editors).toHaveCount(0);
});

test("two tabs keep a draft each, and agree about what is unsent", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  const first = await visit(ana, path);
  const second = await openTab(first, path);
  const attachments = (page: Page) => page.getByRole("list", { name: "Attachments" });

  await composer(first).fill("The first tab's");
  await attach(first, "first.txt");
  await expect(attachments(first)).toContainText("9 B");
  await say(second, "The second tab's");
  await expect(message(first, "The second tab's")).toBeVisible();
  await first.reload();
  await expect(composer(first)).toHaveValue("The first tab's");

  // A tab with no draft of its own takes up the latest, and changes only its own copy.
  await second.reload();
  await expect(composer(second)).toHaveValue("The first tab's");
  await composer(second).fill("");
  await button(second, "Remove first.txt").click();
  await say(second, "Something else");
  await expect(message(first, "Something else")).toBeVisible();
  await first.close();
  const third = await openTab(second, path);
  await second.reload();
  await expect(attachments(second)).toContainText("first.txt");
  await button(third, "Send").click();
  await expect(message(second, "The first tab's")).toContainText("first.txt");
  await expect(composer(second)).toHaveValue("");
  await expect(attachments(second)).toBeHidden();

  await attach(third, "queued.txt");
  await expect(attachments(third)).toContainText("10 B");
  await third.context().setOffline(true);
  await expect(third.getByText("Offline.")).toBeVisible();
  await say(third, "From a tab that closes");
  await expect(second.locator(".pending")).toContainText(/From a tab that closes.*queued.txt/);
  await third.close();
  await second.context().setOffline(false);
  await expect(message(second, "From a tab that closes")).toContainText("queued.txt");
  expect((await ana.call("message.list", { roomId })).messages).toHaveLength(4);
});

test("a dialog asks before it drops what was entered, a form keeps it, and Enter picks nobody unasked", async ({
  site,
  visit,
}) => {
  const [ana] = [await site.addPerson("ana", { admin: true }), await site.addPerson("bo")];
  const { path } = await createRoom([ana]);
  const page = await visit(ana, `${path}?panel=settings`);
  const dialog = page.getByRole("dialog", { name: "New room" });
  const members = dialog.getByRole("combobox", { name: "Members" });

  await page.getByLabel("Objective").fill("Ship by Friday");
  await page.keyboard.press("Escape");
  await goTo(page, "Welcome");
  await page.goto(`${path}?panel=settings`);
  await expect(page.getByLabel("Objective")).toHaveValue("Ship by Friday");
  await button(page, "Discard them").click();
  await expect(page.getByLabel("Objective")).toHaveValue("");

  await button(page, "New room").click();
  await page.mouse.click(5, 5);
  await expect(dialog).toBeHidden();
  await button(page, "New room").click();
  await dialog.getByLabel("Name").fill("Secret");
  const press = (key: string) => page.keyboard.press(key);
  for (const leave of [
    () => page.mouse.click(5, 5),
    () => press("Escape").then(() => press("Escape").then(() => press("Escape"))),
    () => page.goBack(),
    () => press("ControlOrMeta+k"),
    () => press("Alt+ArrowDown"),
    () => button(dialog, "Close").click(),
  ]) {
    await leave();
    await button(dialog, "Keep editing").click();
    await expect(dialog.getByLabel("Name")).toHaveValue("Secret");
  }

  await members.press("Enter");
  await expect(dialog.getByRole("option", { selected: true }).and(dialog.locator(".option"))).toHaveCount(0);
  await expect(dialog.getByRole("list", { name: "Chosen members" })).toHaveCount(0);
  await members.press("ArrowDown");
  await members.press("Enter");
  await expect(dialog.getByRole("list", { name: "Chosen members" }).getByRole("listitem")).toHaveCount(1);
  await dialog.getByLabel("Name").fill("");
  await press("Escape");
  await expectAccessible(page);
  await button(dialog, "Discard").click();
  await expect(dialog).toBeHidden();
  await expect(page).toHaveURL(`${path}?panel=settings`);

  await page.goto("/manage?tab=people");
  await page.getByRole("button", { name: /for @bo$/ }).click();
  await page.getByRole("menuitem", { name: "Storage" }).click();
  await page.getByLabel("Daily allowance").fill("3");
  await button(page, "Save allowance").click();
  await expect(button(page, "Save allowance")).toBeEnabled();
  await press("Escape");
  await expect(page.getByRole("dialog"), "what was saved is not asked about").toHaveCount(0);
});
