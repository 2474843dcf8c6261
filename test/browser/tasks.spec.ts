import { createRoom, expect, expectAccessible, test } from "./fixtures.ts";

test("a task's owner passes it on without owning the room", async ({ site, visit }) => {
  const [ana, bo, cy] = [await site.addPerson("ana"), await site.addPerson("bo"), await site.addPerson("cy")];
  const { roomId, path } = await createRoom([ana, bo, cy], { kind: "task", objective: "Fix the inventory report" });
  await ana.call("room.update", { roomId, owner: "bo" });

  const page = await visit(bo, path);
  await page.getByRole("button", { name: "Pass on" }).click();
  await page.getByLabel("New owner").selectOption("@cy");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Pass it on" }).click();

  await expect(page.getByRole("button", { name: "Pass on" })).toBeHidden();
  expect((await ana.call("room.get", { roomId })).room.owner).toBe("cy");
});
