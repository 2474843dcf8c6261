import { expect, test } from "vitest";
import { openShell } from "./shell.ts";

test("an admin lists rooms, renames a team and assigns an owner, who adds the team and deletes the room", async () => {
  const { admin, ana, run } = await openShell();
  const asAdmin = async (...args: string[]) => (await run([...args, "--token", admin.token])).stdout;

  expect(await asAdmin("rooms", "--all")).toMatch(/group +ana +2 +0 .*Lab\n$/);
  expect(await asAdmin("team", "rename", "default", "Core")).toBe("Renamed the team to Core.\n");
  expect((await run(["room", "add-team", "lab", "core"])).stdout).toBe("Added @admin.\n");
  expect(await asAdmin("room", "assign-owner", "lab", "admin")).toBe("@admin is an owner of Lab.\n");

  expect(await run(["room", "delete", "Lab"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect((await ana.call("room.list")).rooms).toHaveLength(1);
  expect((await run(["room", "delete", "Lab", "--yes"])).stdout).toBe("Deleted Lab.\n");
  expect((await ana.call("room.list")).rooms).toEqual([]);
});

test("a task's owner passes it on without owning its room, and cannot take it back", async () => {
  const { admin, ana, run } = await openShell();
  const task = { kind: "task", name: "Ship", objective: "Ship it", members: ["ana", "scout"], owner: "ana" };
  const { room } = await admin.call("room.create", task);

  expect((await run(["room", "pass-task", "ship", "@scout"])).stdout).toBe("@scout owns the task Ship.\n");
  expect(await run(["room", "pass-task", "ship", "ana"])).toMatchObject({ stderr: expect.stringContaining("owner") });
  expect((await ana.call("room.get", { roomId: room.id })).room.owner).toBe("scout");
});
