import { button, createRoom, expect, expectAccessible, test } from "./fixtures.ts";

test("ACC-11: an admin renames a team and gives a room an owner, who adds the team and deletes the room", async ({
  site,
  visit,
}) => {
  test.slow();
  const [boss, ana] = [await site.addPerson("boss", { admin: true }), await site.addPerson("ana")];
  const scout = await site.addAgent("scout");
  const { path } = await createRoom([scout], { name: "Old project" });
  const page = await visit(boss, "/manage?tab=teams");
  await button(page, "Rename default").click();
  await page.getByLabel("Name", { exact: true }).fill("Platform");
  await button(page, "Rename").click();
  await expect(page.getByRole("list", { name: "Teams" })).toContainText(/Platform.*@ana/);

  await page.getByRole("radio", { name: "Rooms" }).check();
  await page.getByLabel("Find a room").fill("@scout");
  const rooms = page.getByRole("list", { name: "All rooms" }).getByRole("listitem");
  await expect(rooms).toHaveText([/Old project.*Owned by @scout · 1 member · 0 messages/]);
  await expectAccessible(page);
  await button(page, "Options for Old project").click();
  await page.getByRole("menuitem", { name: "Give it an owner" }).click();
  await page.getByLabel("Who").selectOption("ana");
  await button(page, "Make an owner").click();
  await expect(rooms).toContainText("@ana");

  const own = await visit(ana, path);
  await expect(own.getByText("an owner of this room")).toBeVisible();
  await own.getByRole("button", { name: /^Members/ }).click();
  await button(own, "Add a team").click();
  await button(own, "Add the team").click();
  await expect(own.getByLabel("Team", { exact: true }), "no team is chosen for the person").toHaveValue("");
  await expect(own.getByRole("list", { name: "People" })).not.toContainText("boss");
  await own.getByLabel("Team", { exact: true }).selectOption("Platform");
  await button(own, "Add the team").click();
  await expect(own.getByRole("list", { name: "People" })).toContainText("boss");
  await page.goto(path);

  await own.getByRole("button", { name: /Settings/i }).click();
  await button(own, "Delete the room").click();
  await own.getByLabel("to confirm").fill("yes");
  await button(own, "Delete for good").click();
  await expect(own.getByRole("alert")).toContainText("Type the word delete");
  await own.getByLabel("to confirm").fill("delete");
  await button(own, "Delete for good").click();
  await expect(own.getByText("The room was deleted")).toBeVisible();
  for (const each of [own, page]) await expect(each.getByText("Old project")).toHaveCount(0);
});
