import { button, composer, createRoom, expect, expectAccessible, test } from "./fixtures.ts";

test("a refusal is shown at its field, by that field's label", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { path } = await createRoom([ana, bo], { objective: "Fix the report" });
  const page = await visit(ana, `${path}?panel=handoffs`);
  async function expectProblem(label: string, problem: RegExp) {
    const field = page.getByLabel(label, { exact: true });
    await expect(field).toHaveAccessibleDescription(problem);
    await expect(field).toBeFocused();
    await expect(page.getByRole("alert")).toHaveCount(1);
  }

  await button(page, "Hand off").click();
  await page.getByLabel("Receiver").selectOption("@bo");
  await page.getByLabel("Next action", { exact: true }).fill("  ");
  await button(page.getByRole("dialog"), "Hand off").click();
  await expectProblem("Next action", /^“Next action” must not be blank\.$/);
  await expectAccessible(page);

  await page.goto("/account");
  await page.getByLabel("Current password").fill("not my password");
  await page.getByLabel("New password").fill("another password");
  await button(page, "Change password").click();
  await expectProblem("Current password", /^“Current password” is not right\.$/);

  await page.goto("/memories");
  await button(page, "Add").click();
  await page.getByLabel("What to remember").fill("We ship on Thursdays");
  const more = page.getByText("Tags, subject, expiry and value");
  await more.click();
  await page.getByLabel("About").fill("x".repeat(201));
  await more.click();
  await button(page, "Remember").click();
  await expectProblem("About", /^“About” must have at most 200 characters\.$/);
});

test("nobody is offered what the server would refuse them", async ({ site, visit }) => {
  await site.admin.call("team.create", { name: "Sales" });
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  await site.addAgent("closer", { team: "Sales", access: "team" });
  const watched = await createRoom([bo, ana]);
  const archived = await createRoom([bo, ana], { name: "Old" });
  const own = await createRoom([ana], { name: "Own" });
  await bo.call("memory.save", { scope: "room", roomId: watched.roomId, text: "Of a watched room" });
  await bo.call("memory.save", { scope: "room", roomId: archived.roomId, text: "Of an archived room" });
  await bo.call("memory.save", { scope: "workspace", text: "Of everyone" });
  await bo.call("room.setRole", { roomId: watched.roomId, handle: "ana", role: "observer" });
  await bo.call("room.update", { roomId: archived.roomId, archived: true });
  const page = await visit(ana, "/memories");

  for (const [hasText, actions] of [
    ["Of a watched room", ["History"]],
    ["Of an archived room", ["History"]],
    ["Of everyone", ["Edit", "Pin", "History"]],
  ] as const) {
    await button(page.getByRole("article").filter({ hasText }), "Actions for this Memory").click();
    await expect(page.getByRole("menuitem")).toHaveText(actions);
    await page.keyboard.press("Escape");
  }

  await page.goto(`${own.path}?panel=members`);
  await button(page, "Options for @ana").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Show profile", "Leave the room"]);

  await page.keyboard.press("Escape");
  const onlySales = "Only the team Sales or an admin can bring @closer into a room.";
  await button(page, "Add people or agents").click();
  await page.getByRole("combobox", { name: "Add" }).fill("closer");
  await expect(page.getByRole("combobox", { name: "Add" })).toHaveAccessibleDescription(onlySales);
  await composer(page).fill("@closer please look");
  await expect(page.getByRole("status").filter({ hasText: "is not in this room" })).toContainText(onlySales);
  await expect(button(page, "Add to the room")).toHaveCount(0);

  await page.goto("/directory");
  await page.getByText("Agents", { exact: true }).click();
  await expect(button(page, "Message @closer")).toBeDisabled();
});
