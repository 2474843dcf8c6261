// Takes the pictures in docs/images from a real server. Given a folder, it puts every screen there instead, in both
// themes and on a phone, to be looked over. Names after the folder choose among the screens.
import { join } from "node:path";
import { type BrowserContextOptions, chromium } from "@playwright/test";
import { chromiumOptions, PHONE } from "../../test/browser/chromium.ts";
import { Site, signIn } from "../../test/browser/site.ts";
import { requireProgram } from "../../test/support/programs.ts";
import { playScene, type Scene } from "./scene.ts";
import { delivery, handoffFile, openScreen, SCREENS } from "./screens.ts";
import type { Screen } from "./steps.ts";

const DESKTOP = { viewport: { width: 1400, height: 920 } };

requireProgram("chromium");
const [folder, ...only] = process.argv.slice(2);
const site = await Site.start();
const browser = await chromium.launch(chromiumOptions());

async function shoot(scene: Scene, options: BrowserContextOptions, screens: [path: string, Screen][]): Promise<void> {
  const page = await browser.newPage({ baseURL: site.url, locale: "en-GB", reducedMotion: "reduce", ...options });
  page.setDefaultTimeout(10_000);
  await signIn(page.context(), site.url, "ana");
  for (const [path, screen] of screens) {
    await openScreen(page, scene, screen).catch((error: Error) => {
      console.error(`${path} did not open: ${error.message}`);
      process.exitCode = 1;
    });
    await page.screenshot({ path, animations: "disabled" });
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
