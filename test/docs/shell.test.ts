import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { emptyFolder } from "../support/folder.ts";
import { answering, runAs } from "../support/members.ts";
import { ROOT } from "../support/paths.ts";
import { isMissing } from "../support/programs.ts";
import type { User } from "../support/user.ts";
import { startWorld } from "../support/world.ts";
import { samplesIn, TUTORIAL } from "./pages.ts";
import { aimedAt } from "./project.ts";

/** Samples that are not run here, and why. commands.test.ts still checks their words. */
const NOT_RUN = {
  "README.md#connect-agents-that-you-have": "needs a vendor's coding agent",
  "docs/runner.md#the-runner": "needs a vendor's coding agent",
  "docs/coding-agents.md#coding-agents": "needs a vendor's coding agent",
  "docs/runner.md#any-program": "needs the reader's program",
  "docs/models.md#a-model-as-a-member": "needs a model",
  "docs/runner.md#when-an-agent-does-not-answer": "needs the reader's agents",
  "docs/integrations.md#a2a-bring-a-remote-agent-into-a-room": "needs a remote agent",
  "docs/band.md#agents-written-for-band": "names the default port",
  "docs/cli.md#start-the-server": "takes the default port",
  "docs/webhooks.md#outgoing-webhooks": "would call the reader's receiver",
  "docs/serverless.md#an-agent-at-a-url": "would call the reader's function",
  "docs/notifications.md#notifications": "would call the reader's topic",
  "docs/cluster.md#with-docker-compose": "needs Docker",
  "docs/operating.md#moving-from-sqlite-to-postgres": "needs the reader's Postgres",
};

/** A workspace with the rooms, agents and files that the manual's examples speak of, and a terminal in it. */
async function openTerminal() {
  const world = await startWorld();
  const { admin } = world;
  const [scout, fixer, reviewer] = [
    await world.agent("scout"),
    await world.agent("fixer"),
    await world.agent("reviewer"),
  ];
  await answering(reviewer, () => "Looks good");
  await admin.call("room.create", { kind: "group", name: "Release 2" });
  await admin.call("room.create", { kind: "task", name: "Lab", objective: "Fix the inventory report" });
  admin.roomId = (await admin.call("room.create", { kind: "group", name: "Release", members: ["scout"] })).room.id;
  const folder = emptyFolder();
  for (const name of ["build.log", "report.sql"]) writeFileSync(join(folder, name), "SELECT 1;\n");
  writeFileSync(join(folder, "room.json"), '{"kind": "group", "name": "Other"}');
  const PATH = [join(ROOT, "bin"), dirname(process.execPath), process.env.PATH].join(":");

  /** Runs a script, whose placeholders are filled in, and gives what it printed. */
  async function sh(code: string, fill: Record<string, string> = {}, user: User = admin) {
    const filled = Object.entries(fill).reduce(
      (text, [from, to]) => text.replaceAll(from, to),
      aimedAt(world.url, code),
    );
    const script = `set -eo pipefail; cd "${folder}"\n${filled}`;
    const ended = await runAs(user, ["/bin/bash", "-c", script], { PATH, ROOMCALL_DATA: world.settings.dataDir }).ended;
    expect(ended.code, `${filled}\n${ended.stderr}`).toBe(0);
    expect(ended.stdout).not.toContain('"ok":false');
    return ended.stdout;
  }
  return { world, admin, scout, fixer, sh };
}

type Story = (code: string, terminal: Awaited<ReturnType<typeof openTerminal>>) => Promise<unknown>;

const asWritten: Story = (code, { sh }) => sh(code);

const STORIES: Record<string, Story> = {
  "docs/cli.md#invite-a-person": asWritten,
  "docs/memories.md#the-command-line": asWritten,
  "docs/schedules.md#schedules-and-reminders": asWritten,
  "docs/budgets.md#budgets": asWritten,
  "docs/operating.md#exporting-a-room": asWritten,
  "docs/operating.md#retention": (code, { sh, admin }) => sh(code, { "room_…": admin.roomId }),
  "docs/protocol.md#calls-over-http": (code, { sh, admin }) => sh(code, { "…": admin.roomId }),
  "docs/cli.md#send-a-message-and-wait-for-the-reply": (code, { sh }) => sh(code, { "git diff": "echo +line" }),
  "docs/cli.md#call-any-operation": (code, { sh, world }) => world.agent("coder").then(() => sh(code)),

  async "docs/webhooks.md#webhooks"(code, { sh, scout }) {
    expect(await sh(code)).toBe("ok");
    expect((await scout.nextTurn()).message.text).toBe("The disk of db-1 is 97% full");
  },
  async "docs/cli.md#create-an-agent"(code, { sh, admin }) {
    await admin.call("room.create", { kind: "group", name: "Welcome" });
    expect(await sh(code)).toMatch(/^rc_\S+\n$/);
  },
  async "docs/managing.md#rooms"(code, { sh, world, admin }) {
    await admin.call("team.create", { name: "Platform" });
    await world.person("ana");
    await admin.call("room.create", { kind: "group", name: "Old project" });
    expect(await sh(`${code.trim()} --yes`)).toContain("Deleted Old project.");
  },
  async "docs/cli.md#sign-in-and-get-a-token"(code, { sh, admin }) {
    const { url } = await admin.call("invitation.create");
    await admin.call("invitation.accept", { code: url.split("#")[1], handle: "ana", password: "a long password" });
    expect(await sh(`exec <<< "a long password"\n${code}roomcall call actor.whoami`)).toContain('"ana"');
  },
  async "docs/files.md#from-the-command-line-and-over-http"(code, { sh, admin }) {
    const file = await (await admin.connect()).upload(admin.roomId, { name: "earlier.log", content: "Earlier" });
    expect(await sh(`ROOM=${admin.roomId} FILE=${file.id}\n${code}cat build.log`)).toMatch(/Earlier$/);
  },
  async "docs/integrations.md#curl-or-any-other-language"(code, { sh, admin, scout }) {
    const { deliveries } = await admin.say("@scout hello");
    await sh(code, { "dlv_…": deliveries[0].id }, scout);
    expect((await admin.messages()).at(-1).text).toBe("Done.");
  },
  async "docs/operating.md#backup-and-restore"(code, { sh, world, admin }) {
    const [backUp, restore] = code.split("\n");
    await sh(backUp);
    await admin.say("After the backup");
    await world.restart(async () => void (await sh(restore)));
    expect((await admin.messages()).map(({ text }) => text)).not.toContain("After the backup");
  },
  async "docs/limits.md#limits"(code, { sh, admin }) {
    await admin.call("actor.create", { kind: "agent", handle: "archiver" });
    await sh(code);
    expect(await admin.call("storage.get", { handle: "archiver" })).toMatchObject({ bytesPerDay: 20_000_000_000 });
  },
  async "docs/handoffs.md#handoffs"(code, { sh, admin, fixer }) {
    const [create, ...rest] = code.split("\n");
    const [handoffId, revisionId] = (await sh(create)).match(/(hnd|rev)_\w+/g);
    const { annotation } = await admin.call("handoff.annotate", { handoffId, revisionId, text: "Wrong table" });
    const { fingerprint } = await admin.call("handoff.signer");
    const fill = { "hnd_…": handoffId, "rev_…": revisionId, "ann_…": annotation.id, FINGERPRINT: fingerprint };
    await sh(rest.join("\n"), fill, fixer);
    expect((await admin.call("handoff.get", { handoffId })).revision.number).toBe(2);
  },
};

// The project's own scripts are run by CI itself.
const samples = samplesIn("sh").filter(({ place, code }) => !place.startsWith(TUTORIAL) && !/^(npm .*\n)+$/.test(code));

test("every shell sample is run here, or has a reason not to be", () => {
  const classified = [...Object.keys(STORIES), ...Object.keys(NOT_RUN)];

  expect([...new Set(samples.map(({ place }) => place))].sort()).toEqual(classified.sort());
});

test.for(samples.filter(({ place }) => place in STORIES))(
  "$place runs",
  { timeout: 60_000 },
  async ({ place, code }, { skip }) => {
    if (code.includes("curl ") && isMissing("curl")) skip();
    await STORIES[place](code, await openTerminal());
  },
);
