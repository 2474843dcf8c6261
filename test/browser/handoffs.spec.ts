import { readFile } from "node:fs/promises";
import { importHandoff } from "../../client/sdk/index.ts";
import { button, createRoom, expect, expectAccessible, test } from "./fixtures.ts";

const SQL = "SELECT sku,\n  on_hand AS available\nFROM stock\n";
const RECORD = { objective: "Fix the inventory report", nextAction: "Correct the query" };

test("a person hands a room off; another accepts, annotates a line, continues and exports it", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId, path } = await createRoom([ana], { kind: "task", objective: RECORD.objective });
  const { file } = await ana.call("file.create", { roomId, name: "stock.sql", text: SQL });
  await ana.call("message.post", { roomId, text: "The numbers are off", files: [file.id] });

  const sender = await visit(ana, `${path}?panel=handoffs`);
  await sender.getByRole("button", { name: "Hand off" }).click();
  const form = sender.getByRole("dialog");
  await expect(form.getByLabel("Objective")).toHaveValue(RECORD.objective);
  await form.getByLabel("Receiver").selectOption("@bo");
  await form.getByLabel("Next action", { exact: true }).fill(RECORD.nextAction);
  await form.getByRole("button", { name: "Hand off" }).click();
  await expect(sender.getByText("@ana offers it to @bo")).toBeVisible();

  const page = await visit(bo, "/needs-you");
  await page.getByRole("link", { name: "Open" }).click();
  await expect(page.getByText("Verified", { exact: true })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Accept" }).click();
  await expect(sender.getByText("@bo owns it")).toBeVisible();

  await sender.getByRole("radio", { name: "Files" }).check();
  await sender.getByRole("button", { name: "Annotate line 2" }).click();
  await sender.getByRole("textbox", { name: "Annotation" }).fill("Subtract reserved stock");
  await sender.getByRole("dialog").getByRole("button", { name: "Annotate" }).click();
  await expect(page.getByRole("radio", { name: "Review 1" })).toBeVisible();
  await expectAccessible(sender);

  await page.getByRole("button", { name: "Continue" }).click();
  const buffer = Buffer.from(SQL.replace("on_hand", "on_hand - reserved"));
  await page.getByLabel("Add or replace files").setInputFiles([
    { name: "stock.sql", mimeType: "text/plain", buffer },
    { name: "stock.xlsx", mimeType: "application/octet-stream", buffer: Buffer.alloc(3_000_000) },
  ]);
  await page.getByRole("checkbox", { name: "Resolves stock.sql, line 2" }).check();
  await page.getByRole("button", { name: "Save as revision 2" }).click();
  await expect(page.getByRole("combobox", { name: "Revision" })).toContainText("Revision 2 (latest)");
  for (const [view, text] of [
    ["Changes", "on_hand - reserved AS available"],
    ["Review", "Resolved in revision 2"],
    ["Snapshot", "The numbers are off"],
    ["History", "offered it to @bo"],
  ] as const) {
    await page.getByRole("radio", { name: view }).check();
    await expect(page.getByText(text)).toBeVisible();
  }

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as a signed zip" }).click();
  const bundle = {
    name: "work.zip",
    mimeType: "application/zip",
    buffer: await readFile(await (await download).path()),
  };
  await page.getByRole("link", { name: "Handoffs" }).click();
  await page.getByRole("button", { name: "Import" }).click();
  await page.getByLabel("Bundle or record").setInputFiles(bundle);
  await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();
  await expect(page.getByText("Foreign", { exact: true })).toBeVisible();
});

test("accepting an offer under Needs you leads to the work", async ({ site, visit }) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId } = await createRoom([ana]);
  await ana.call("handoff.create", { roomId, title: "Report", to: "bo", record: RECORD });
  const page = await visit(bo, "/needs-you");

  await page.getByRole("button", { name: "Accept" }).click();

  await expect(page.getByText("@bo owns it")).toBeVisible();
  await expect(page.getByText(RECORD.nextAction)).toBeVisible();
});

test("a handoff's HTML is shown with its styles and without its scripts", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const { roomId } = await createRoom([ana]);
  const text = "<style>h1{color:rgb(1,2,3)}</style><h1>Stock</h1><script>document.body.textContent='ran'</script>";
  const files = [{ name: "report.html", text }];
  const { handoff } = await ana.call("handoff.create", { roomId, title: "Report", to: "ana", record: RECORD, files });
  const page = await visit(ana, `/handoffs/${handoff.id}?view=files`);

  await expect(page.frameLocator("iframe").getByRole("heading", { name: "Stock" })).toHaveCSS("color", "rgb(1, 2, 3)");
  const response = await page.request.get((await page.locator("iframe").getAttribute("src")) as string);
  expect(response.headers()["content-security-policy"]).toMatch(/^sandbox; default-src 'none'/);
});

test("HAND-5: a bare record shows as unsigned, and its author not as the person here", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  const provenance = { createdBy: { id: "user:ana", type: "human" }, createdAt: "2026-01-01T00:00:00Z" };
  const { handoff } = await importHandoff(ana.address, JSON.stringify({ ...RECORD, provenance }));
  const page = await visit(ana, `/handoffs/${handoff.id}`);

  await expect(page.getByText("Unsigned", { exact: true })).toBeVisible();
  await expect(page.getByText('by "ana" (as the record claims)')).toBeVisible();
  await expect(page.getByText(/Verified|by @ana/)).toHaveCount(0);
  await expectAccessible(page);
});

test("decisions that replace each other keep their kind and status, through edits too", async ({ site, visit }) => {
  const ana = await site.addPerson("ana");
  await site.addPerson("bo");
  const { roomId, path } = await createRoom([ana], { kind: "task", objective: RECORD.objective });
  await ana.call("memory.save", { scope: "room", roomId, text: "Postgres", kind: "decision", name: "db", tags: ["x"] });
  const page = await visit(ana, `${path}?panel=memories`);
  const form = page.getByRole("dialog");
  for (const text of ["MySQL", "Postgres"]) {
    await page.getByRole("button", { name: "Actions for this Memory" }).click();
    await page.getByRole("menuitem", { name: "Replace" }).click();
    await form.getByLabel("What to remember").fill(text);
    await form.getByRole("button", { name: "Remember" }).click();
    await expect(page.getByRole("article").filter({ hasText: text })).toBeVisible();
  }
  expect((await ana.call("memory.list", {})).memories).toMatchObject([{ kind: "decision", name: "db", tags: ["x"] }]);

  await page.goto(`${site.url}${path}?panel=handoffs`);
  await page.getByRole("button", { name: "Hand off" }).click();
  await form.getByLabel("Receiver").selectOption("@bo");
  await form.getByLabel("Next action", { exact: true }).fill(RECORD.nextAction);
  await form.getByRole("button", { name: "Hand off" }).click();
  const signed = page.getByRole("listitem").filter({ hasText: /Postgres|MySQL/ });
  await expect(signed).toHaveText([/^Postgres\s+Superseded$/, /^MySQL\s+Superseded$/, /^Postgres\s*$/]);

  await page.getByRole("button", { name: "Continue" }).click();
  await form.getByText("State, decisions and constraints").click();
  const decisions = form.getByLabel("Decisions");
  await decisions.fill((await decisions.inputValue()).replace("MySQL", "MySQL."));
  await form.getByRole("button", { name: "Save as revision 2" }).click();
  await expect(signed).toHaveText([/^Postgres\s+Superseded$/, /^MySQL\.\s+Superseded$/, /^Postgres\s*$/]);
});

test("HAND-3: a reassignment is the room owner's offer, and she reads why it was declined", async ({ site, visit }) => {
  const [ana, sam, bo] = [await site.addPerson("ana"), await site.addPerson("sam"), await site.addPerson("bo")];
  const { roomId } = await createRoom([ana, sam]);
  const { handoff } = await sam.call("handoff.create", { roomId, title: "Report", to: "sam", record: RECORD });
  await ana.call("handoff.offer", { handoffId: handoff.id, to: "bo" });
  const [sender, page] = [await visit(ana, "/needs-you"), await visit(bo, "/needs-you")];

  await expect(page.getByText("@ana offers you a handoff")).toBeVisible();
  await page.getByRole("link", { name: "Open" }).click();
  await expect(page.getByText("@ana offers you this work, and @sam owns it until you accept.")).toBeVisible();
  await page.getByRole("button", { name: "Decline" }).click();
  await page.getByLabel("Reason").fill("I am away until May");
  await page.getByRole("dialog").getByRole("button", { name: "Decline" }).click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();

  await expect(sender.getByRole("list", { name: "To read" })).toContainText(/@bo declined.*I am away until May/);
  await expectAccessible(sender);
  await sender.getByRole("button", { name: "Dismiss" }).click();
  await expect(sender.getByText("Nothing needs you")).toBeVisible();
});

test("a handoff's page shows its messages' files, its changes in their order, and its purge", async ({
  site,
  visit,
}) => {
  const [ana, bo] = [await site.addPerson("ana"), await site.addPerson("bo")];
  const { roomId } = await createRoom([ana]);
  const { file } = await ana.call("file.create", { roomId, name: "stock.sql", text: SQL });
  await ana.call("message.post", { roomId, text: "The numbers are off", files: [file.id] });
  const { handoff, revision } = await ana.call("handoff.create", { roomId, title: "Report", to: "bo", record: RECORD });
  const handoffId = handoff.id;
  await bo.call("handoff.accept", { handoffId });
  await bo.call("handoff.grant", { handoffId, handle: "ana", access: "write" });
  const page = await visit(bo, `/handoffs/${handoffId}?view=snapshot`);

  await page.getByRole("list", { name: "Attached files" }).getByRole("link", { name: "stock.sql" }).click();
  await expect(page.locator(".handoff-code")).toContainText("on_hand AS available");

  await button(page, "Continue").click();
  await page.getByLabel("Objective", { exact: true }).fill("Fix both reports");
  await ana.call("handoff.continue", { handoffId, expectedRevisionId: revision.id, record: { nextAction: "Ship it" } });
  const changes = /- Correct the query.*\+ Ship it/s;
  await expect(page.getByRole("region", { name: "Changed meanwhile" })).toContainText(changes);
  await expectAccessible(page);
  await button(page, "Save as revision 3").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await bo.call("handoff.get", { handoffId })).revision.record).toMatchObject({
    objective: { summary: "Fix both reports" },
    nextAction: { summary: "Ship it" },
  });

  await page.goto(`/handoffs/${handoffId}?view=changes&revision=${revision.id}`);
  await expect(page.getByText("from revision 1 to revision 2")).toBeVisible();
  await expect(page.getByRole("main")).toContainText(changes);

  await site.admin.call("handoff.purge", { handoffId });
  await expect(page.getByRole("heading", { name: "This handoff was purged" })).toBeVisible();
  await expect(page.getByRole("list", { name: "Audit trail" })).toContainText("@admin purged it");
  await expectAccessible(page);
});
