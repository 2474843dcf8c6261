import type { Page } from "@playwright/test";
import { TurnFailure } from "../../client/sdk/index.ts";
import { gate } from "../support/gate.ts";
import { button, createRoom, expect, expectAccessible, message, say, test } from "./fixtures.ts";

const notices = (page: Page) => page.locator(".is-notice .markdown");

test("a reply streams in under its steps, and becomes one message", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const page = await visit(ana, (await createRoom([ana, scout])).path);
  const [search, finish] = [gate(), gate()];
  await scout.onTurn(async (turn) => {
    await turn.activity("thought", "The logs will say.");
    await search.opened;
    await turn.activity("tool_call", { pattern: "ERROR" }, { tool: "grep" });
    turn.stream("Found **two** errors");
    await finish.opened;
    turn.stream(", both in the cache.");
  });

  await say(page, "@scout what broke?");
  await expect(page.getByRole("button", { name: "1 step" })).toBeVisible();
  await expect(page.getByText("The logs will say.")).toHaveCount(0);
  await page.getByRole("button", { name: "1 step" }).click();
  await expect(page.getByText("The logs will say.")).toBeVisible();
  search.open();
  await page.getByText("grep").click();
  await expect(page.locator(".step pre")).toHaveText('{"pattern":"ERROR"}');
  await expect(page.locator(".draft")).toContainText("Found two errors");
  await expectAccessible(page);

  finish.open();
  await expect(message(page, "Found two errors, both in the cache.")).toBeVisible();
  await expect(page.getByText("Found two errors")).toHaveCount(1);
});

test("DEL-5: a failure shows its attempts and errors, and Retry gets the answer", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const page = await visit(ana, (await createRoom([ana, scout])).path);
  await scout.onTurn(({ attempt }) => {
    if (attempt === 1) throw new TurnFailure("The provider is down", { retryAfterMs: 60_000 });
    if (attempt === 2) throw new TurnFailure("The disk is full", { retry: false });
    return "Done at last.";
  });

  await say(page, "@scout build it");
  await page.getByRole("button", { name: /@scout retrying · in \d+s/ }).click();
  const panel = page.getByRole("complementary", { name: "Delivery" });
  await panel.getByRole("button", { name: "Retry", exact: true }).click();
  await expect(page.getByRole("button", { name: "@scout failed · The disk is full" })).toBeVisible();
  const attempts = panel.getByRole("list", { name: "Attempts" }).getByRole("listitem");
  await expect(attempts).toHaveText([/Attempt 1.*The provider is down/, /Attempt 2.*failed.*The disk is full/]);
  await expectAccessible(page);

  await panel.getByRole("button", { name: "Retry", exact: true }).click();
  await expect(page.getByRole("button", { name: "@scout answered" })).toBeVisible();
  await expect(attempts).toHaveCount(3);
});

test("DEL-5: Cancel stops the agent, drops its draft, and lets the next request start", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const page = await visit(ana, (await createRoom([ana, scout])).path);
  await scout.onTurn(async (turn) => {
    if (turn.message.text.includes("quick")) return "Quick answer.";
    turn.stream("Thinking at length");
    await new Promise((resolve) => turn.signal.addEventListener("abort", resolve));
  });

  await say(page, "@scout a slow one");
  await expect(page.getByText("Thinking at length")).toBeVisible();
  await say(page, "@scout a quick one");
  await expect(page.getByRole("button", { name: "@scout queued · after an earlier request" })).toBeVisible();
  await page.getByRole("button", { name: "@scout working" }).click();
  await page.getByRole("button", { name: "Cancel", exact: true }).click();

  await expect(page.getByRole("button", { name: "@scout cancelled" })).toBeVisible();
  await expect(page.getByText("Thinking at length")).toHaveCount(0);
  await expect(message(page, "Quick answer.")).toBeVisible();
});

test("LOOP-3: a held loop shows where it stopped, and either person can resume or stop it", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const [planner, coder] = [await site.addAgent("planner"), await site.addAgent("coder")];
  const { path } = await createRoom([ana, bo, planner, coder], { limits: { maxRepeats: 1 } });
  await planner.onTurn(() => "@coder try again");
  await coder.onTurn(() => "Still failing.");
  const [anas, bos] = [await visit(ana, path), await visit(bo, path)];

  await say(anas, "@planner fix the build");
  const banner = bos.getByRole("region", { name: "Held chain" });
  await expect(banner).toContainText("keeps sending the same request");
  await banner.getByRole("button", { name: "See the chain" }).click();
  await expect(bos.getByRole("list", { name: "Chain" }).getByRole("listitem")).toHaveText([
    /ana asked planner[\d.]+s/,
    /planner asked coder[\d.]+s/,
    /coder answered planner[\d.]+s/,
    /planner asked coderheld/,
  ]);
  await expectAccessible(bos);

  await banner.getByRole("button", { name: "Resume", exact: true }).click();
  await expect(message(anas, "Still failing.").nth(1)).toBeVisible();
  await expect(anas.getByRole("button", { name: "@coder held" })).toBeVisible();
  await anas.getByRole("button", { name: "Stop", exact: true }).click();
  await expect(bos.getByRole("button", { name: "@coder cancelled" })).toBeVisible();
  await expect(banner).toHaveCount(0);

  const outcomes = [/was held: .*same request.* The chain was resumed\.$/, /was held: .* The chain was stopped\.$/];
  await expect(notices(bos)).toHaveText(outcomes);
  await anas.reload();
  await expect(notices(anas)).toHaveText(outcomes);
});

test("LOOP-3: a hold's notice tells a cancelled delivery from a stopped chain", async ({ site, visit }) => {
  const [ana, planner] = [await site.addPerson("ana"), await site.addAgent("planner")];
  const coder = await site.addAgent("coder");
  const { roomId, path } = await createRoom([ana, planner, coder], { limits: { maxRepeats: 1 } });
  await planner.onTurn(({ message }) => (message.kind === "notice" ? "I give up." : "@coder try again"));
  await coder.onTurn(() => "Still failing.");
  await ana.call("message.post", { roomId, text: "@planner fix the build" });
  const page = await visit(ana, path);
  await expect(notices(page)).toHaveText([/is held: .* A person here can resume/]);

  await page.getByRole("button", { name: "@coder held" }).click();
  await page.getByRole("button", { name: "Cancel", exact: true }).click();

  await expect(notices(page).first()).toHaveText(/was held: .* It was cancelled\.$/);
});

test("an attempt names a worker that has a name, and otherwise only a change of worker", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const { roomId, path } = await createRoom([ana, scout]);
  await ana.call("message.post", { roomId, text: "@scout build it" });
  for (const worker of [undefined, "laptop"]) {
    const { turn } = await scout.call("delivery.next", { worker, waitMs: 10_000 });
    await scout.call("delivery.release", { deliveryId: turn?.deliveryId ?? "", attempt: turn?.attempt ?? 0 });
  }
  await scout.onTurn(({ attempt }) => {
    if (attempt === 3) throw new TurnFailure("The provider is down", { retryAfterMs: 1 });
    return "Built.";
  });
  const page = await visit(ana, path);

  await page.getByRole("button", { name: "@scout answered" }).click();

  await expect(page.getByRole("list", { name: "Attempts" }).locator("li > .hint")).toHaveText([
    /\d:\d\d$/,
    /\d · on laptop$/,
    /\d · on another worker$/,
    /\d:\d\d$/,
  ]);
});

test("a delivery's panel leads back past its latest hundred attempts", async ({ site, visit }) => {
  const [ana, scout] = [await site.addPerson("ana"), await site.addAgent("scout")];
  const { roomId, path } = await createRoom([ana, scout]);
  await ana.call("message.post", { roomId, text: "@scout build it" });
  let deliveryId = "";
  for (let attempt = 1; attempt <= 102; attempt++) {
    deliveryId = (await scout.call("delivery.next", { waitMs: 10_000 })).turn?.deliveryId ?? "";
    await scout.call("delivery.release", { deliveryId, attempt });
  }
  const page = await visit(ana, path);
  const attempts = page.getByText(/^Attempt \d+$/);

  await page.locator(".chip").click();
  await expect(attempts).toHaveCount(100);
  await button(page, "Show earlier attempts").click();

  await expect(attempts).toHaveText(Array.from({ length: 102 }, (_, index) => `Attempt ${index + 1}`));
  await expect(button(page, "Show earlier attempts")).toHaveCount(0);
});

test("ACC-4: work from another team waits until someone on the agent's team allows it", async ({ site, visit }) => {
  await site.admin.call("team.create", { name: "payments" });
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo", { teams: ["payments"] })];
  const ledger = await site.addAgent("ledger", { team: "payments", takesWorkFrom: "team" });
  const { roomId, path } = await createRoom([ana, bo, ledger]);
  await ledger.onTurn(() => "Balanced.");
  await ana.call("message.post", { roomId, text: "@ledger check the books" });

  const page = await visit(bo, path);
  await page.getByRole("button", { name: "@ledger held · needs approval" }).click();
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(message(page, "Balanced.")).toBeVisible();
});

test("a retry resumes no chain, and is not offered once an edit has withdrawn the request", async ({ site, visit }) => {
  const [ana, planner] = [await site.addPerson("ana"), await site.addAgent("planner")];
  const coder = await site.addAgent("coder");
  const { roomId, path } = await createRoom([ana, planner, coder, await site.addAgent("away")], {
    limits: { maxRepeats: 1 },
  });
  await planner.onTurn(() => "@coder try again");
  await coder.onTurn(() => "Still failing.");
  await ana.call("message.post", { roomId, text: "@planner fix the build" });
  const page = await visit(ana, path);

  await button(page.getByRole("region", { name: "Held chain" }), "Stop").click();
  await page.getByRole("button", { name: "@coder cancelled" }).click();
  await button(page, "Retry").click();
  await expect(notices(page).first()).toHaveText(/The chain was stopped\. This message was retried\.$/);

  const posted = await ana.call("message.post", { roomId, text: "@away wipe the cache" });
  await ana.call("message.edit", { messageId: posted.message.id, text: "Never mind" });
  await page.getByRole("button", { name: "@away cancelled" }).click();
  await expect(page.getByText("The message was edited, and no longer asks @away.")).toBeVisible();
  await expect(button(page, "Retry")).toHaveCount(0);
});

test("a chip names those who were asked only while their answers are owed", async ({ site, visit }) => {
  const [ana, lead] = [await site.addPerson("ana"), await site.addAgent("lead")];
  const [coder, tester] = [await site.addAgent("coder"), await site.addAgent("tester")];
  const { roomId, path } = await createRoom([ana, lead, coder, tester]);
  const [tested, summed] = [gate(), gate()];
  await lead.onTurn(({ kind }) => (kind === "request" ? "@coder fix it" : summed.opened.then(() => "All done")));
  await coder.onTurn(({ kind }) => (kind === "request" ? "@tester check it" : "Fixed"));
  await tester.onTurn(() => tested.opened.then(() => "Green"));
  await ana.call("message.post", { roomId, text: "@lead ship it" });
  const page = await visit(ana, path);
  const chip = (text: string) => message(page, text).locator(".chip");

  await expect(chip("fix it")).toContainText("asked @tester");
  await expect(chip("ship it")).toContainText("asked @coder");
  tested.open();
  await expect(chip("fix it")).toContainText("answered");
  await expect(chip("ship it")).toContainText("heard from @coder");
  summed.open();
  await expect(chip("ship it")).toContainText("answered");

  const scout = await site.addAgent("scout");
  await ana.call("room.addMember", { roomId, handle: "scout" });
  await scout.onTurn(({ kind }) => (kind === "request" ? { text: "@ana which branch?", question: true } : "Deployed"));
  await say(page, "@scout deploy");
  await expect(chip("@scout deploy")).toContainText("asked @ana");
  await expect(page.locator(".composer")).toContainText("@scout");
  await say(page, "@scout main");
  await expect(message(page, "Deployed")).toBeVisible();
  await expect(chip("@scout deploy")).toContainText("answered");
});
