import { playScene } from "../../scripts/screenshots/scene.ts";
import { openScreen, SCREENS } from "../../scripts/screenshots/screens.ts";
import { expectAccessible, test } from "./fixtures.ts";

test("every screen that `npm run screenshots` shows opens, and axe finds nothing serious on it", async ({
  site,
  visit,
}) => {
  test.setTimeout(600_000);
  const scene = await playScene(site);
  const page = await visit(scene.ana);

  for (const [name, screen] of Object.entries(SCREENS))
    await test.step(name, () => openScreen(page, scene, screen).then(() => expectAccessible(page)));
});
