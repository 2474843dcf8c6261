import type { Scene } from "./scene.ts";
import { press, type Screen, sidebar, via } from "./steps.ts";

const members = ({ task }: Scene): string => `${task}?panel=members`;
const memories = ({ task }: Scene): string => `${task}?panel=memories`;
const automations = ({ question }: Scene): string => `${question}?panel=automations`;
const continued = (scene: Scene): string => scene.continued;

export const DIALOGS: Record<string, Screen> = {
  retention: (page) => page.goto("/memories").then(() => press(page, "Retention")),
  invite: (page) => page.goto("/manage?tab=people").then(() => press(page, "Invite")),
  "hand-off": via(({ task }) => `${task}?panel=handoffs`, "Hand off"),
  "handoff-import": via("/handoffs", "Import"),
  "new-memory": via("/memories", "Add"),
  "edit-memory": via(memories, "Actions for this Memory", "Edit"),
  "pass-task": via(({ loop }) => loop, "Pass on"),
  "file-preview": via(({ question }) => question, "release-notes.md"),
  "new-agent": via("/manage", "New agent"),
  rights: via("/manage?tab=people", "Options for @bo", "Teams and rights"),
  storage: via("/manage?tab=people", "Options for @bo", "Storage"),
  deactivate: via("/manage?tab=people", "Options for @bo", "Deactivate"),
  async refused(page, scene) {
    await via("/manage", "New agent")(page, scene);
    await page.getByLabel("Handle").fill("no spaces");
    await page.getByRole("dialog").locator("[type=submit]").click();
    await page.locator(".field-problem").waitFor();
    await page.keyboard.press("Escape");
  },
  async "handoff-continue"(page, scene) {
    await page.goto(scene.continued);
    await press(page, "Continue");
  },
  "handoff-share": via(continued, "More for this handoff", "Share"),
  "handoff-offer": via(continued, "More for this handoff", "Offer to someone"),
  "handoff-complete": via(continued, "More for this handoff", "Complete"),
  profile: via(members, "Options for @coder", "Show profile"),
  "add-team": via(members, "Add a team"),
  "delete-room": via(({ empty }) => `${empty}?panel=settings`, "Delete the room"),
  "memory-history": via(memories, "Actions for this Memory", "History"),
  confirmation: via(memories, "Actions for this Memory", "Forget"),
  "change-schedule": via(automations, "Actions for the schedule", "Change"),
  "webhook-calls": via(automations, "Actions for GitHub", "Recent calls"),
  keepers: via("/manage/agents/coder", "Change keepers"),
  endpoint: via("/manage/agents/coder", "Set a URL"),
  "new-team": via("/manage?tab=teams", "New team"),
  "add-to-team": via("/manage?tab=teams", "Add to payments"),
  "give-owner": via("/manage?tab=rooms", "Options for Design", "Give it an owner"),
  "password-link": via("/manage?tab=people", "Options for @bo", "Password link"),
  sessions: via("/manage?tab=people", "Options for @bo", "Tokens and sessions"),
  "notify-url": via("/account", "Add a URL"),
  "new-room": (page) => sidebar(page).then(() => press(page, "New room")),
  "new-direct": (page) => sidebar(page).then(() => press(page, "New direct room")),
  shortcuts: (page) => sidebar(page).then(() => press(page, "Keyboard shortcuts")),
};
