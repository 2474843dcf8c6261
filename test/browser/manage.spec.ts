import type { Page } from "@playwright/test";
import { callHttp } from "../../client/sdk/index.ts";
import { createRoom, expect, expectAccessible, test } from "./fixtures.ts";

const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last().click();

test("a person creates an agent, connects it with what the page gives, and looks after it", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId } = await createRoom([ana]);
  const page = await visit(ana, "/manage");
  await click(page, "New agent");
  await page.getByLabel("Handle").fill("no good");
  await page.getByLabel("Add it to a room").selectOption("Launch");
  await click(page, "Create agent");
  await expect(page.getByRole("alert")).toContainText("“Handle” must have");
  await expectAccessible(page);
  await page.getByLabel("Handle").fill("Reviewer");
  await click(page, "Create agent");

  const tokenShown = async () => {
    const command = await page.locator(".connect pre").first().innerText();
    expect(command).toContain(`ROOMCALL_URL=${site.url} `);
    return /ROOMCALL_TOKEN=(\S+) .+ agent run/.exec(command)?.[1] ?? "";
  };
  const first = await tokenShown();
  const agent = await site.connect(first);
  await agent.onTurn(() => ({ text: "Fine", usage: { costUsd: 0.25 } }));
  await expect(page.getByText("@reviewer is connected")).toBeVisible();
  const { deliveries } = await ana.call("message.post", { roomId, text: "@reviewer look" });
  const stateOf = async (deliveryId = "") => (await ana.call("delivery.get", { deliveryId })).delivery.state;
  await expect.poll(() => stateOf(deliveries[0]?.id)).toBe("processed");

  await click(page, "Pause");
  await expect(page.getByRole("table", { name: "By room" }).getByRole("row", { name: "Launch" })).toContainText(
    "$0.25",
  );
  await expect(page.getByRole("table", { name: "By requester" })).toContainText("@ana");
  expect((await ana.call("message.post", { roomId, text: "@reviewer more" })).deliveries[0]?.heldFor).toBe("paused");
  await page.getByLabel("Most turns a day").fill("40");
  await click(page, "Save settings");
  await expect.poll(async () => (await ana.call("actor.get", { handle: "reviewer" })).actor.maxTurnsPerDay).toBe(40);
  await expectAccessible(page);

  await click(page, "Rotate");
  await page.getByLabel("Where it will be used").fill("server");
  await click(page, "Rotate");
  await expect.poll(() => agent.state).toBe("closed");
  await expect.poll(tokenShown).not.toBe(first);
  const whoami = async (token: string) => callHttp({ url: site.url, token }, "actor.whoami", {});
  const second = await tokenShown();
  expect((await whoami(second)).actor.handle).toBe("reviewer");
  await page.reload();
  await expect(page.getByRole("list", { name: "Tokens" }).getByRole("listitem")).toHaveText([/^server/]);
  await expect(page.getByText(second)).toHaveCount(0);
  await click(page, "Deactivate");
  await click(page, "Deactivate");
  await expect(page.getByRole("button", { name: "Reactivate" })).toBeVisible();
  await expect(whoami(second)).rejects.toMatchObject({ code: "unauthenticated" });
});

test("an admin makes a team, invites a person to it, moves and deactivates people", async ({ site, visit }) => {
  const [root] = [await site.addPerson("root", { admin: true }), await site.addPerson("bo")];
  const page = await visit(root, "/manage?tab=teams");
  await click(page, "New team");
  await page.getByRole("textbox", { name: "Name" }).fill("Sales");
  await page.keyboard.press("Enter");
  await click(page, "Add to Sales");
  await page.getByLabel("Who").selectOption("bo");
  await click(page, "Add");
  await click(page, "Take @bo out of default");
  await expect.poll(async () => (await root.call("actor.get", { handle: "bo" })).actor.teams).toEqual(["Sales"]);
  await expectAccessible(page);

  await page.getByRole("radio", { name: "People" }).check();
  await click(page, "Invite");
  await page.getByRole("checkbox", { name: "Sales" }).check();
  await page.getByRole("checkbox", { name: "default" }).uncheck();
  await click(page, "Make a link");
  const code = new URL(await page.getByRole("dialog").locator("pre").innerText()).hash.slice(1);
  const invitation = () => callHttp({ url: site.url }, "invitation.get", { code });
  expect(await invitation()).toMatchObject({ invitation: { teams: ["Sales"], admin: false } });
  await expectAccessible(page);
  await click(page, "Done");
  await page.getByRole("listitem").filter({ hasText: "A new person in team Sales" }).getByRole("button").click();
  await expect(page.getByText("A new person in team Sales")).toBeHidden();
  await expect(invitation()).rejects.toThrow();

  await click(page, "Options for @bo");
  await page.getByRole("menuitem", { name: "Deactivate" }).click();
  await click(page, "Deactivate");
  await expect(page.getByRole("listitem").filter({ hasText: "@bo" })).toContainText("deactivated");
  await expectAccessible(page);
});

test("an admin invites a person to a team that does not exist yet", async ({ site, visit }) => {
  const page = await visit(await site.addPerson("root", { admin: true }), "/manage?tab=people");
  await click(page, "Invite");
  await page.getByRole("checkbox", { name: "default" }).uncheck();
  await page.getByLabel("A new team").fill("Payments");
  await click(page, "Make a link");

  await page.goto(await page.getByRole("dialog").locator("pre").innerText());
  await expect(page.getByText("@root invited you. Your team: Payments.")).toBeVisible();
});

test("a person makes and revokes a token of their own, and manages nothing of other teams", async ({ site, visit }) => {
  await site.admin.call("team.create", { name: "Sales" });
  const [ana] = [await site.addPerson("ana"), await site.addAgent("pricer", { team: "Sales" })];
  const page = await visit(ana, "/account");
  await click(page, "New token");
  await page.getByLabel("Where it will be used").fill("laptop");
  await page.keyboard.press("Enter");
  const script = await site.connect(await page.getByRole("dialog").locator("pre").innerText());
  expect(script.actor.handle).toBe("ana");
  await click(page, "Done");
  await page.getByRole("listitem").filter({ hasText: "laptop" }).getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect.poll(() => script.state).toBe("closed");

  await page.goto("/manage?tab=people");
  await expect(page.getByRole("button", { name: "New agent" })).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText(/pricer|Invite/);
  await page.goto("/manage/agents/pricer");
  await expect(page.getByText("This is no agent of your teams")).toBeVisible();
});

test("a new token says whose it is, and whether anything has connected with it", async ({ site, visit }) => {
  const ana = await site.addPerson("ana", { admin: true });
  await site.addPerson("bo");
  const scout = await site.addAgent("scout");
  await scout.onTurn(() => new Promise(() => {}));
  const { roomId } = await createRoom([ana, scout]);
  await ana.call("message.post", { roomId, text: "@scout stay busy" });
  const page = await visit(ana, "/manage/agents/scout");
  async function makeToken(opener: string, submit: string) {
    await click(page, opener);
    await page.getByLabel("Where it will be used").fill("laptop");
    await page.getByRole("dialog").getByRole("button", { name: submit }).click();
  }

  await makeToken("Rotate", "Rotate");
  await expect(page.getByText("Waiting for @scout to connect with this token")).toBeVisible();
  const token = /ROOMCALL_TOKEN=(\S+)/.exec(await page.locator(".connect pre").first().innerText())?.[1] ?? "";
  await (await site.connect(token)).onTurn(() => "Here");
  await expect(page.getByText("@scout is connected")).toBeVisible();
  await ana.call("token.create", { handle: "scout", name: "elsewhere", revokeOthers: true });
  await expect(page.locator(".connect")).toHaveCount(0);

  await page.goto("/manage?tab=people");
  await click(page, "Options for @bo");
  await page.getByRole("menuitem", { name: "Tokens and sessions" }).click();
  await makeToken("New token", "Create token");
  await expect(page.getByRole("dialog", { name: "A new token for @bo" })).toContainText("acts as @bo.");

  for (const leave of [() => page.mouse.click(5, 5), () => page.keyboard.press("Escape"), () => page.goBack()]) {
    await leave();
    await click(page, "Keep it open");
    await expect(page.locator(".secret code"), "what is shown once is not lost by a slip").toBeVisible();
  }
  await page.keyboard.press("Escape");
  await expectAccessible(page);
  await click(page, "Yes, close");
  await expect(page.getByRole("dialog")).toHaveCount(0);
});
