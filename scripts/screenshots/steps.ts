import type { Page } from "@playwright/test";
import type { Scene } from "./scene.ts";

export type Screen = (page: Page, scene: Scene) => Promise<unknown>;

export const press = (page: Page, name: string): Promise<void> => page.getByRole("button", { name }).first().click();

/** Opens a page, and presses one button or menu item after another. */
export function via(path: string | ((scene: Scene) => string), ...names: string[]): Screen {
  return async (page, scene) => {
    await page.goto(typeof path === "string" ? path : path(scene));
    for (const name of names)
      await page.getByRole("button", { name }).or(page.getByRole("menuitem", { name })).last().click();
  };
}

export async function sidebar(page: Page): Promise<void> {
  await page.goto("/rooms/none");
  await page.getByText("You are not in this room").waitFor();
  if (await page.getByRole("navigation").isHidden()) await press(page, "Open the sidebar");
}
