import type { Page } from "@playwright/test";
import { TERMINAL_PAGE } from "../../shared/sso.ts";
import { DIALOGS } from "./dialogs.ts";
import type { Scene } from "./scene.ts";
import { press, type Screen, sidebar } from "./steps.ts";

const room: Screen = async (page, { task }) => {
  await page.goto(task);
  await page.getByText("Now replaying").waitFor();
  await page.locator(".hljs-keyword").first().waitFor();
};

export const delivery: Screen = async (page, scene) => {
  await room(page, scene);
  await press(page, "@coder answered");
  await page.getByRole("list", { name: "Chain" }).waitFor();
};

export const handoffFile: Screen = async (page, { handoff }) => {
  await page.goto(`${handoff}?view=files`);
  await page.getByText("Verified", { exact: true }).waitFor();
  await page.locator(".hljs-keyword").first().waitFor();
};

async function makeToken(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await press(page, "New token");
  await page.getByLabel("Where it will be used").fill("laptop");
  await press(page, "Create token");
  await page.locator(".code-block").first().waitFor();
}

const automations: Screen = (page, { question }) => page.goto(`${question}?panel=automations`);

export const SCREENS: Record<string, Screen> = {
  room,
  delivery,
  steps: (page, scene) => room(page, scene).then(() => press(page, "3 steps")),
  picker: (page, { empty }) => page.goto(empty).then(() => page.getByLabel("Message", { exact: true }).fill("Ask @")),
  outsider: (page, { empty }) =>
    page.goto(empty).then(() => page.getByLabel("Message", { exact: true }).fill("@tester hi")),
  async editing(page, scene) {
    await room(page, scene);
    await page.getByLabel("Message", { exact: true }).press("ArrowUp");
  },
  async menu(page, scene) {
    await room(page, scene);
    await page.getByText("run the payment suites").click();
    await press(page, "More actions");
  },
  async switcher(page, scene) {
    await room(page, scene);
    await page.keyboard.press("ControlOrMeta+k");
  },
  async offline(page, scene) {
    await room(page, scene);
    await page.context().setOffline(true);
    await page.getByText("Offline.").waitFor();
  },
  sidebar,
  held: (page, { loop }) => page.goto(loop),
  members: (page, { task }) => page.goto(`${task}?panel=members`),
  settings: (page, { task }) => page.goto(`${task}?panel=settings`),
  tasks: (page) => page.goto("/tasks"),
  "new-task": (page) =>
    page.goto("/tasks").then(() => page.getByRole("main").getByText("New task", { exact: true }).click()),
  directory: (page) => page.goto("/directory"),
  agents: (page) => page.goto("/directory").then(() => page.getByRole("radio", { name: "Agents" }).check()),
  "needs-you": (page) => page.goto("/needs-you"),
  manage: (page) => page.goto("/manage"),
  agent: (page) => page.goto("/manage/agents/coder"),
  files: (page, { question }) => page.goto(`${question}?panel=files`),
  memories: (page, { task }) => page.goto(`${task}?panel=memories`),
  search: (page) => page.goto("/search?q=twice"),
  people: (page) => page.goto("/manage?tab=people"),
  audit: (page) => page.goto("/manage?tab=audit"),
  ...Object.fromEntries(
    ["teams", "rooms", "handoffs", "recall"].map((tab): [string, Screen] => [
      `manage-${tab}`,
      (page) => page.goto(`/manage?tab=${tab}`),
    ]),
  ),
  automations,
  "new-schedule": (page, scene) => automations(page, scene).then(() => press(page, "New schedule")),
  "new-incoming": (page, scene) => automations(page, scene).then(() => press(page, "New incoming webhook")),
  "new-outgoing": (page, scene) => automations(page, scene).then(() => press(page, "New outgoing webhook")),
  "room-handoffs": (page, { task }) => page.goto(`${task}?panel=handoffs`),
  "all-memories": (page) => page.goto("/memories"),
  terminal: (page) => page.goto(TERMINAL_PAGE),
  consent: (page, { consent }) => page.goto(consent),
  question: (page, { question }) => page.goto(question),
  handoffs: (page) => page.goto("/handoffs"),
  handoff: (page, { handoff }) => page.goto(handoff),
  "handoff-file": handoffFile,
  ...Object.fromEntries(
    ["review", "history"].map((view): [string, Screen] => [
      `handoff-${view}`,
      (page, { handoff }) => page.goto(`${handoff}?view=${view}`),
    ]),
  ),
  "handoff-snapshot": (page, { continued }) => page.goto(`${continued}?view=snapshot`),
  "handoff-changes": (page, { continued }) => page.goto(`${continued}?view=changes`),
  ...DIALOGS,
  connect: (page) => makeToken(page, "/manage/agents/scribe"),
  secret: (page) => makeToken(page, "/account").then(() => page.keyboard.press("Escape")),
  async unsent(page, { empty }) {
    await page.goto(empty);
    await page.route(
      (url) => url.searchParams.get("name") === "plan.txt",
      () => {},
    );
    await page
      .locator("[type=file]")
      .setInputFiles({ name: "plan.txt", mimeType: "text/plain", buffer: Buffer.from("x") });
    await page.getByLabel("Message", { exact: true }).fill("Here is the plan.");
    await press(page, "Send");
  },
  "handoff-purged": (page, { purged }) => page.goto(purged).then(() => page.getByText("was purged").waitFor()),
  "not-found": (page) => page.goto("/nowhere"),
  account: (page) => page.goto("/account"),
  join: (page, { invitation }) => page.goto(invitation),
  "sign-in": (page) =>
    page
      .context()
      .clearCookies()
      .then(() => page.goto("/")),
};

export async function openScreen(page: Page, scene: Scene, screen: Screen): Promise<void> {
  await page.context().setOffline(false);
  await screen(page, scene);
  await page.locator("body:has(h1):not(:has(.loading))").waitFor({ state: "attached" });
  await page.mouse.move(0, 0);
}
