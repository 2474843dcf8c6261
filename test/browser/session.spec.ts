import { button, composer, createRoom, expect, expectAccessible, message, test } from "./fixtures.ts";
import { PASSWORD } from "./site.ts";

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

  const { credentials } = await site.admin.call("token.list", { handle: "ana" });
  for (const { id } of credentials) await site.admin.call("token.revoke", { credentialId: id });
  await expect(page.getByText("Your session has ended")).toBeVisible();
  await expect(message(page, "for members only")).toHaveCount(0);

  await page.getByLabel("Handle").fill("ana");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(composer(page)).toHaveValue("half a thought");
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
