import { expect, onTestFinished, test, vi } from "vitest";
import { answerFrom } from "../../cli/guide/answer.ts";
import { startGuide } from "../../cli/guide/index.ts";
import { Manual } from "../../cli/guide/manual.ts";
import { splitPage } from "../../cli/guide/passages.ts";
import { PACKAGE_DIR } from "../../server/kernel/runtime/package.ts";
import { findMentions } from "../../shared/mentions.ts";
import { startWorld } from "../support/world.ts";

const manual = await Manual.read(PACKAGE_DIR);

test.each([
  ["@guide how do I connect an agent?", "agent.onTurn"],
  ["I forgot the admin password", "roomcall recover"],
  ["What happens when an agent crashes?", "lease"],
  ["can I use python", "from roomcall import Agent"],
  ["how do I back up?", "roomcall backup monday.db"],
  ["why do LOOPS get held", "maxRepeats"],
  ["streaming replies", "turn.stream"],
])("the guide's answer to %j quotes %j, and says that no model wrote it", (question, expected) => {
  const answer = answerFrom(manual, question);

  expect(answer).toContain(expected);
  expect(answer.split("\n")[0]).toContain("no model");
});

test.each([
  ["@guide how do I invite a person?", "Make a link"],
  ["how do I add an agent?", "Create agent"],
  ["how do I reset a password?", "Password link"],
  ["how do I create a room?", "Create room"],
  ["how do I stop an agent?", "Interrupt and send"],
  ["how do I attach a file?", "paperclip"],
  ["how do I hand off work?", "**Hand off**"],
  ["how do I upgrade the server?", "before-upgrade.db"],
])("the guide's first section for %j has the steps, with %j", (question, expected) => {
  const [, first] = answerFrom(manual, question).split("\n\n");

  expect(first).toContain(expected);
});

test.each([
  ["@guide how do I invite a person?", "docs/managing.md", "Invite"],
  ["How can I invite someone?", "docs/managing.md", "Invite"],
  ["I need to invite a colleague", "docs/managing.md", "Invite"],
  ["how do I create a room?", "docs/web.md", "Create a room"],
  ["how to reset a password", "docs/managing.md", "Reset"],
  ["where do I add an agent?", "docs/managing.md", "Add an agent"],
  ["how do I stop an agent?", "docs/web.md", "Stop"],
  ["how do I pass a task on?", "docs/web.md", "Pass a task"],
  ["how do I attach a file?", "docs/files.md", "in the web room"],
  ["how do I invite a person from the terminal?", "docs/cli.md", "Invite"],
  ["how do I back up?", "docs/operating.md", "Backup"],
])("the guide's answer to %j begins with the steps in %s", (question, file, heading) => {
  const [first] = answerFrom(manual, question).match(/^> \*\*.*\*\* · .*$/m) ?? [];

  expect(first).toContain(file);
  expect(first).toContain(heading);
});

test.each(["@guide", "@guide hello", "xylophone", "(*\\"])("the guide meets %j with the manual's pages", (question) => {
  expect(answerFrom(manual, question)).toMatch(/found nothing.*docs\/agents\.md/s);
});

test("MEN-5: no name in a quotation wakes anyone", () => {
  const page = "# Ask @ana\n\nSay @all\rthen @bo\n\n| who |\n|---|\n| @cy |\n\n- @di\n\n```\n@ed never closed";
  const answer = answerFrom(new Manual(splitPage("docs/x.md", page)), "ask");

  expect(answer).toMatch(/@ana.*@all.*@bo.*@cy.*@di.*@ed/s);
  expect(findMentions(answer)).toEqual([]);
});

test("a page is cut at its headings, not inside code, and alike with a BOM and CRLF", () => {
  const page = "# Title\n\nA wrapped\nintro\n\n## Shell\n\n```sh\n# not a heading\n```\n";

  expect(splitPage("x.md", page)).toEqual([
    { file: "x.md", title: "Title", heading: "Title", text: "A wrapped intro" },
    { file: "x.md", title: "Title", heading: "Shell", text: "```sh\n# not a heading\n```" },
  ]);
  expect(splitPage("x.md", `\uFEFF${page.replaceAll("\n", "\r\n")}`)).toEqual(splitPage("x.md", page));
});

test("a long table is quoted in parts, each under the table's head", () => {
  const rows = Array.from({ length: 200 }, (_, n) => `| row ${n} | value |`);
  const passages = splitPage("x.md", ["# Table", "| a | b |", "|---|---|", ...rows].join("\n"));

  expect(passages.length).toBeGreaterThan(1);
  for (const { text } of passages) expect(text).toMatch(/^\| a \| b \|\n\|---\|---\|\n\| row/);
  expect(passages.flatMap(({ text }) => text.split("\n").slice(2))).toEqual(rows);
});

test("a reactivated guide answers again, even if the server started while it was deactivated", async () => {
  const world = await startWorld();
  const { admin } = world;
  let guide = await startGuide(world.server);
  onTestFinished(() => guide.close());
  admin.roomId = (await admin.call("room.create", { kind: "group", members: ["guide"] })).room.id;
  const setActive = (active: boolean) => admin.call("actor.update", { handle: "guide", active });
  async function expectAnswer() {
    await admin.say("@guide what is a chain?");
    await expect.poll(async () => (await admin.messages()).at(-1).author, { timeout: 10_000 }).toBe("guide");
  }
  const closed = new Promise((resolve) => vi.spyOn(console, "error").mockImplementation(resolve));
  onTestFinished(() => void vi.restoreAllMocks());

  await setActive(false);
  expect(await closed).toContain("@guide");
  await setActive(true);
  await expectAnswer();

  await guide.close();
  await setActive(false);
  await world.restart();
  guide = await startGuide(world.server);
  await setActive(true);
  await expectAnswer();
}, 30_000);
