import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  type BrowserContext,
  type BrowserContextOptions,
  test as base,
  expect,
  type Locator,
  type Page,
} from "@playwright/test";
import type { AxeResults } from "axe-core";
import type { Client, Input } from "../../client/sdk/index.ts";
import { isMissing } from "../support/programs.ts";
import { Site, signIn } from "./site.ts";

export { expect };

const NO_CHROMIUM = isMissing("chromium");

interface Fixtures {
  /** A server of this test's own. */
  site: Site;
  /** Opens a path in a new browser context, signed in as that person. */
  visit(person: Client, path?: string, options?: BrowserContextOptions): Promise<Page>;
}

export const test = base.extend<Fixtures, { chromiumFound: undefined }>({
  chromiumFound: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      base.skip(NO_CHROMIUM, "Chromium was not found.");
      await use(undefined);
    },
    { scope: "worker", auto: true },
  ],

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async site({}, use) {
    const site = await Site.start();
    await use(site);
    await site.stop();
  },

  async visit({ browser, site }, use) {
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async (person, path = "/", options = {}) => {
      const context = await browser.newContext({ baseURL: site.url, ...options });
      contexts.push(context);
      watchForFaults(context, site.url, faults);
      await signIn(context, site.url, person.actor.handle);
      const page = await context.newPage();
      await page.goto(path);
      return page;
    });
    for (const context of contexts) await context.close();
    expect(faults).toEqual([]);
  },
});

/** Whatever else a test is about, no page may throw, break the content security policy or call another host. */
function watchForFaults(context: BrowserContext, url: string, faults: string[]): void {
  context.on("weberror", (error) => faults.push(error.error().stack ?? error.error().message));
  context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  context.on("request", (request) => new URL(request.url()).origin !== url && faults.push(`Fetched ${request.url()}`));
}

/** Creates a group room, or whatever `options` say, owned by the first of these. */
export async function createRoom(
  [owner, ...others]: [Client, ...Client[]],
  options: Partial<Input<"room.create">> = {},
) {
  const members = others.map(({ actor }) => actor.handle);
  const { room } = await owner.call("room.create", { kind: "group", name: "Launch", members, ...options });
  return { roomId: room.id, path: `/rooms/${room.id}` };
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** Where a person would aim at a control, once it takes presses. */
export async function centreOf(control: Locator): Promise<[x: number, y: number]> {
  await expect(control).toBeEnabled();
  await control.scrollIntoViewIfNeeded();
  const { x = 0, y = 0, width = 0, height = 0 } = (await control.boundingBox()) ?? {};
  return [x + width / 2, y + height / 2];
}

export function composer(page: Page): Locator {
  return page.getByRole("textbox", { name: "Message", exact: true });
}

export async function say(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await page.getByRole("button", { name: "Send", exact: true }).click();
}

/** The stored messages whose own text, not a quote, holds this. */
export function message(page: Page, text: string | RegExp): Locator {
  return page.locator("[data-seq]").filter({ has: page.locator(".message-body > .markdown", { hasText: text }) });
}

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
/** axe would take text that is fading in for text of too little contrast. The page's policy allows no style element. */
const SKIP_ANIMATIONS = `{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { animation: none !important }");
  document.adoptedStyleSheets = [sheet];
}`;

/** Runs axe on the page as it stands, in both themes. */
export async function expectAccessible(page: Page): Promise<void> {
  await expect(page.locator(".loading:visible")).toHaveCount(0);
  await expect(page.locator(".steady[aria-disabled=true]")).toHaveCount(0);
  await page.evaluate(SKIP_ANIMATIONS);
  await page.evaluate(AXE);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<AxeResults>("axe.run({ resultTypes: ['violations'] })");
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`));
    expect.soft(serious, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
  await page.emulateMedia({ colorScheme: null });
}
