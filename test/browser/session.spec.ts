import type { Page } from "@playwright/test";
import { button, composer, createRoom, expect, expectAccessible, message, test } from "./fixtures.ts";
import { PASSWORD, type Site } from "./site.ts";

async function endSession(site: Site, page: Page, handle: string) {
  const { credentials } = await site.admin.call("token.list", { handle });
  for (const { id, kind } of credentials)
    if (kind === "session") await site.admin.call("token.revoke", { credentialId: id });
  await expect(page.getByText("Your session has ended")).toBeVisible();
}

async function signInAs(page: Page, handle: string) {
  await page.getByLabel("Handle").fill(handle);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: `Your account: ${handle}` })).toBeVisible();
}

test("a link to a room leads through signing in, and signing out leaves no session or draft", async ({
  site,
  page,
}) => {
  const { path } = await createRoom([await site.addPerson("ana")]);
  await page.goto(site.url + path);
  await page.getByLabel("Handle").fill("@Ana");
  await page.getByLabel("Password").fill("not the password");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await expectAccessible(page);

  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Launch" })).toBeVisible();

  const kept = () => page.evaluate<string>("JSON.stringify(localStorage)");
  await composer(page).fill("half a thought");
  await page.getByRole("link", { name: "Your account" }).click();
  expect(await kept()).toContain("half a thought");
  await button(page, "Sign out").click();
  await expect(page.getByRole("dialog")).toContainText("You have drafts");
  await Promise.all([page.waitForEvent("load"), button(page, "Erase and sign out").click()]);
  await expect(page.getByRole("heading", { name: "Sign in to Roomcall" })).toBeVisible();
  expect(await kept()).not.toContain("half a thought");
  await page.goto(site.url + path);
  await expect(page.getByRole("heading", { name: "Sign in to Roomcall" })).toBeVisible();
});

test("an invitation works once, and says so afterwards", async ({ site, page }) => {
  const { url } = await site.admin.call("invitation.create");
  await page.goto(url);
  await page.getByLabel("Handle").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("admin");
  await page.getByLabel("Handle").fill("bo");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Your account: bo" })).toBeVisible();

  await page.goto(url);
  await expect(page.getByRole("heading", { name: "This link does not work" })).toBeVisible();
});

test("ACC-2: a revoked session leaves the room at once, and what was typed is there after signing in", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  await ana.call("message.post", { roomId, text: "for members only" });
  const page = await visit(ana, path);
  await composer(page).fill("half a thought");

  await endSession(site, page, "ana");
  await expect(message(page, "for members only")).toHaveCount(0);

  await signInAs(page, "ana");
  await expect(composer(page)).toHaveValue("half a thought");
});

test("a dialog that was open when the session ended is filled in again, for that person alone", async ({
  site,
  visit,
}) => {
  const [ana] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const page = await visit(ana, "/memories");
  const dialog = page.getByRole("dialog");
  const banner = page.getByRole("status").filter({ hasText: "Your session ended during “New Memory”" });
  await button(page, "Add").click();
  await dialog.getByLabel("What to remember").fill("We ship on Tuesdays.\nNever on Fridays.");
  await dialog.getByLabel("Who can read it").selectOption("workspace");
  await dialog.getByText("Tags, subject").click();
  await dialog.getByLabel("Name").fill("ship-day");
  await dialog.getByLabel("Pin it").check();

  await endSession(site, page, "ana");
  await signInAs(page, "bo");
  await expect(banner).toHaveCount(0);
  await expect(dialog).toHaveCount(0);
  await endSession(site, page, "bo");
  await page.reload();
  await signInAs(page, "ana");

  await expect(banner).toBeVisible();
  await button(page, "Add").click();
  await expectAccessible(page);
  await button(dialog, "Fill it in again").click();
  await expect(dialog.getByLabel("Name")).toBeVisible();
  await expect(dialog.getByLabel("Pin it")).toBeFocused();
  await page.keyboard.press("Escape");
  await button(dialog, "Keep editing").click();
  await button(dialog, "Remember").click();
  await expect(dialog).toHaveCount(0);
  await expect(banner).toHaveCount(0);
  expect((await site.admin.call("memory.list")).memories).toMatchObject([
    { text: "We ship on Tuesdays.\nNever on Fridays.", scope: "workspace", name: "ship-day", pinned: true },
  ]);
});

test("a dialog's text can be copied if its room is gone after signing in, and its secret was never kept", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const { roomId, path } = await createRoom([ana]);
  const page = await visit(ana, `${path}?panel=automations`);
  const kept = () => page.evaluate<string>("JSON.stringify(localStorage)");
  await button(page, "New incoming webhook").click();
  await page.getByLabel("Instruction").fill("Find the cause first.");
  await page.getByLabel("Secret").fill("a secret of some length");

  await endSession(site, page, "ana");
  expect(await kept()).not.toContain("a secret of some length");
  await site.admin.call("room.delete", { roomId });
  await signInAs(page, "ana");
  await button(page, "Show the text").click();
  await expect(page.getByRole("dialog")).toContainText("Find the cause first.");
  await expectAccessible(page);

  await button(page, "Close").click();
  await button(page, "Discard").click();
  expect(await kept()).not.toContain("Find the cause first.");
});

test("a person changes their name, and a chosen theme outlasts a reload", async ({ site, visit }) => {
  const page = await visit(await site.addPerson("ana"), "/account");
  await page.getByLabel("Name").fill("Ana Lúcia");
  await page.getByRole("button", { name: "Save profile" }).click();
  await expect(page.getByRole("link", { name: "Your account: Ana Lúcia" })).toBeVisible();
  const toast = page.getByRole("status").filter({ hasText: "Profile saved" });
  expect((await toast.boundingBox())?.height, "a short toast takes one line").toBeLessThan(60);

  await page.getByRole("radio", { name: "Dark" }).check();
  await page.reload();
  await expect(page.getByRole("main")).toHaveCSS("background-color", "rgb(24, 27, 26)");
});
