// Takes the pictures in docs/images from a real server. Given a folder, it puts every screen there instead, in both
// themes and on a phone, to be looked over. Names after the folder choose among the screens.
import { join } from "node:path";
import { type BrowserContextOptions, chromium, type Page } from "@playwright/test";
import { TERMINAL_PAGE } from "../../shared/sso.ts";
import { chromiumOptions, PHONE } from "../../test/browser/chromium.ts";
import { Site, signIn } from "../../test/browser/site.ts";
import { requireProgram } from "../../test/support/programs.ts";
import { playScene, type Scene } from "./scene.ts";

type Screen = (page: Page, scene: Scene) => Promise<unknown>;

const DESKTOP = { viewport: { width: 1400, height: 920 } };

const press = (page: Page, name: string): Promise<void> => page.getByRole("button", { name }).first().click();

const room: Screen = async (page, { task }) => {
  await page.goto(task);
  await page.getByText("Now replaying").waitFor();
  await page.locator(".hljs-keyword").first().waitFor();
};

const delivery: Screen = async (page, scene) => {
  await room(page, scene);
  await press(page, "@coder answered");
  await page.getByRole("list", { name: "Chain" }).waitFor();
};

const handoffFile: Screen = async (page, { handoff }) => {
  await page.goto(`${handoff}?view=files`);
  await page.getByText("Verified", { exact: true }).waitFor();
  await page.locator(".hljs-keyword").first().waitFor();
};

const automations: Screen = (page, { question }) => page.goto(`${question}?panel=automations`);

const SCREENS: Record<string, Screen> = {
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
  async sidebar(page) {
    await page.goto("/rooms/none");
    await page.getByText("You are not in this room").waitFor();
    if (await page.getByRole("navigation").isHidden()) await press(page, "Open the sidebar");
  },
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
    ["review", "changes", "snapshot", "history"].map((view): [string, Screen] => [
      `handoff-${view}`,
      (page, { handoff }) => page.goto(`${handoff}?view=${view}`),
    ]),
  ),
  retention: (page) => page.goto("/memories").then(() => press(page, "Retention")),
  invite: (page) => page.goto("/manage?tab=people").then(() => press(page, "Invite")),
  account: (page) => page.goto("/account"),
  join: (page, { invitation }) => page.goto(invitation),
  "sign-in": (page) =>
    page
      .context()
      .clearCookies()
      .then(() => page.goto("/")),
};

requireProgram("chromium");
const [folder, ...only] = process.argv.slice(2);
const site = await Site.start();
const browser = await chromium.launch(chromiumOptions());

async function shoot(scene: Scene, options: BrowserContextOptions, screens: [path: string, Screen][]): Promise<void> {
  const page = await browser.newPage({ baseURL: site.url, locale: "en-GB", reducedMotion: "reduce", ...options });
  await signIn(page.context(), site.url, "ana");
  for (const [path, screen] of screens) {
    await screen(page, scene);
    await page.locator("body:has(h1):not(:has(.loading))").waitFor({ state: "attached" });
    await page.mouse.move(0, 0);
    await page.screenshot({ path, animations: "disabled" });
    await page.context().setOffline(false);
    console.log(path);
  }
  await page.close();
}

try {
  const scene = await playScene(site);
  if (!folder)
    await shoot(scene, { viewport: { width: 1200, height: 800 } }, [["docs/images/handoff.png", handoffFile]]);
  for (const colorScheme of ["light", "dark"] as const) {
    if (!folder) {
      await shoot(scene, { ...DESKTOP, colorScheme, deviceScaleFactor: 1.5 }, [
        [`docs/images/room-${colorScheme}.png`, delivery],
      ]);
      continue;
    }
    for (const [device, options] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
      const path = (name: string): string => join(folder, `${name}-${device}-${colorScheme}.png`);
      await shoot(
        scene,
        { ...options, colorScheme },
        Object.entries(SCREENS)
          .filter(([name]) => only.length === 0 || only.includes(name))
          .map(([name, screen]) => [path(name), screen]),
      );
    }
  }
} finally {
  await browser.close();
  await site.stop();
}
