import type { Page } from "@playwright/test";
import { button, composer, createRoom, expect, expectAccessible, message, say, test } from "./fixtures.ts";
import { signIn } from "./site.ts";
import { tapWire } from "./wire.ts";

const WAITING = "This loads when the connection is back.";

async function goOffline(page: Page): Promise<void> {
  await page.context().setOffline(true);
  await expect(page.getByText("Offline.")).toBeVisible();
}

test("any room in the sidebar can be written in offline, and a panel opened then loads afterwards", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const launch = await createRoom([ana, bo]);
  const other = await createRoom([ana, bo], { name: "Elsewhere" });
  const watched = await createRoom([bo, ana], { name: "Watched" });
  await bo.call("room.setRole", { roomId: watched.roomId, handle: "ana", role: "observer" });
  await bo.call("message.post", { roomId: other.roomId, text: "earlier" });
  const page = await visit(ana, launch.path);
  await expect(page.getByText("Nothing has been said yet")).toBeVisible();
  await page.evaluate("window.samePage = true");

  await goOffline(page);
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(page.getByText(WAITING)).toBeVisible();
  await page.getByRole("link", { name: "Watched" }).click();
  await expect(page.getByText("You are an observer here.")).toBeVisible();
  await page.getByRole("link", { name: "Launch" }).click();
  await say(page, "left behind");
  await page.getByRole("link", { name: "Elsewhere" }).click();
  await say(page, "from the tunnel");
  await composer(page).fill("@bo half a thought");
  await expect(page.locator(".pending .markdown")).toHaveText(["from the tunnel"]);
  await expect(page.getByText(/Nothing has been said|not in this room|1 member/)).toHaveCount(0);
  await button(page, "Files").click();
  await expect(page.getByText(WAITING)).toHaveCount(2);

  await page.context().setOffline(false);
  await expect(page.locator(".message .markdown")).toHaveText(["earlier", "from the tunnel"]);
  await expect(message(page, "from the tunnel")).toBeVisible();
  await expect(page.getByText("No files yet")).toBeVisible();
  await expect(composer(page)).toHaveValue("@bo half a thought");
  expect((await bo.call("message.list", { roomId: launch.roomId })).messages).toMatchObject([{ text: "left behind" }]);

  await goOffline(page);
  await button(page, "Handoffs").click();
  await expect(page.getByText(WAITING)).toBeVisible();
  await page.context().setOffline(false);
  await expect(page.getByText("No handoffs yet")).toBeVisible();
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(page.getByText("No tasks yet")).toBeVisible();
  expect(await page.evaluate("window.samePage")).toBe(true);
  await expectAccessible(page);
});

test("what failed to load comes back on Try again or by itself, and an unsent message says why in plain words", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const page = await visit(ana, (await createRoom([ana])).path);
  const wire = await tapWire(page);
  const failure = page.getByText("That did not load");

  const mendRoom = wire.fail("room.get");
  await page.reload();
  await expect(failure).toBeVisible();
  await expectAccessible(page);
  mendRoom();
  await button(page, "Try again").click();
  await expect(page.getByText("Nothing has been said yet")).toBeVisible();

  const mendFiles = wire.fail("file.list");
  await button(page, "Files").click();
  await expect(failure).toBeVisible();
  mendFiles();
  await expect(page.getByText("No files yet")).toBeVisible();

  wire.fail("message.post");
  await say(page, "Ship it");
  await expect(page.getByRole("alert")).toContainText("Not sent. The server could not do that.");
});

test("a part whose file is gone, as after an upgrade, loads by one reload that keeps the draft", async ({
  site,
  visit,
}) => {
  const ana = await site.addPerson("ana");
  const page = await visit(ana, (await createRoom([ana])).path);
  await composer(page).fill("half a thought");
  let loads = 0;
  page.on("load", () => loads++);

  await page.route(/FilesPanel.*\.js/, (route) => route.fulfill({ status: 404 }), { times: 1 });
  await button(page, "Files").click();
  await expect(page.getByText("No files yet")).toBeVisible();
  await expect(composer(page)).toHaveValue("half a thought");
  expect(loads).toBe(1);

  await page.route(/MembersPanel.*\.js/, (route) => route.fulfill({ status: 404 }));
  await button(page, "Members").click();
  await expect(page.getByText("This part could not be shown")).toBeVisible();
  expect(loads).toBeLessThanOrEqual(2);
});

test("a tab that comes back to find someone else signed in shows and sends nothing as them", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana, bo]);
  const page = await visit(ana, path);
  await expect(page.getByText("Nothing has been said yet")).toBeVisible();
  await signIn(page.context(), site.url, "bo");
  await goOffline(page);
  await say(page, "Ana wrote this");

  await page.context().setOffline(false);

  await expect(button(page, "Sign in")).toBeVisible();
  await expect(page.getByText("Ana wrote this")).toHaveCount(0);
  expect((await bo.call("message.list", { roomId })).messages).toEqual([]);
});
