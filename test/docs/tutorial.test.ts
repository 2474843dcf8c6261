import { copyFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callHttp } from "../../client/sdk/index.ts";
import { emptyFolder } from "../support/folder.ts";
import { nextFor, runAs } from "../support/members.ts";
import { ROOT } from "../support/paths.ts";
import { serve } from "../support/serve.ts";
import { User } from "../support/user.ts";
import { SAMPLES, TUTORIAL } from "./pages.ts";

const PAGE = readFileSync(join(ROOT, TUTORIAL), "utf8");
const PASSWORD = "a long password";

/** The reader sees these words, and the page says that they will. */
function expectAsTold(seen: string, ...phrases: string[]) {
  for (const phrase of phrases) {
    expect(PAGE).toContain(`\`${phrase}\``);
    expect(seen).toContain(phrase);
  }
}

/** A terminal in a built clone. Its folder and exported variables last from one sample to the next. */
function openTerminal(url: string) {
  const clone = emptyFolder();
  copyFileSync(join(ROOT, "package.json"), join(clone, "package.json"));
  for (const name of ["bin", "dist"]) symlinkSync(join(ROOT, name), join(clone, name));
  const state = join(emptyFolder(), "state");
  writeFileSync(state, `cd "${clone}"`);
  const start = (code: string) =>
    runAs({ url, token: "" }, ["/bin/bash", "-ec", `source "${state}"; exec <<< "${PASSWORD}"\n${code}`]);
  async function run(code: string) {
    const ended = await start(`${code}{ export -p; echo "cd '$PWD'"; } > "${state}"`).ended;
    expect(ended.code, `${code}\n${ended.stderr}`).toBe(0);
    return ended.stdout + ended.stderr;
  }
  return { folder: join(clone, "tutorial"), start, run };
}

async function createAccount(link: string, handle: string) {
  const { origin: url, hash } = new URL(link);
  const input = { code: hash.slice(1), handle, password: PASSWORD };
  return new User(url, handle, (await callHttp({ url, token: "" }, "invitation.accept", input)).token);
}

// What the reader does in the web room is done here with the calls that its buttons make.
test("the tutorial runs from its first step to its last", { timeout: 120_000 }, async () => {
  const samples = SAMPLES.filter(({ place }) => place.startsWith(TUTORIAL)).map(({ code }) => code);
  const [npmStart, signIn, createAgents, program, runAgents, resume, carryOn, verify, ...notRun] = samples;
  expect([npmStart, ...notRun]).toEqual(["npm start\n"]);

  const server = await serve({ ROOMCALL_ADMIN_TOKEN: "" });
  expectAsTold(server.output, "Roomcall is listening");
  const ana = await createAccount(server.output.match(/http\S+#[\w-]+/)[0], "ana");
  const task = { kind: "task", name: "Release notes", objective: "Write the notes for version 2" } as const;
  const roomId = (await ana.call("room.create", task)).room.id;
  ana.roomId = roomId;

  const { folder, start, run } = openTerminal(server.url);
  await run(signIn);
  expectAsTold(await run(createAgents), "Created @writer", "Created @checker");
  const { deliveries } = await ana.say(PAGE.match(/^> (.*)/m)[1], { followUp: true });
  expect(deliveries).toMatchObject([{ agent: "writer", state: "queued" }]);

  writeFileSync(join(folder, "agents.mjs"), program);
  const agents = start(`exec ${runAgents}`);
  expect(await Promise.race([nextFor(ana), agents.ended])).toMatchObject({ files: [{ name: "notes.md" }] });
  const [request, answer, reply] = (await ana.messages()).slice(-3);
  expectAsTold(request.text, "@checker please check this draft");
  expectAsTold(answer.text, "One line is unfinished.");
  expectAsTold(reply.text, "The draft is attached. The checker says: One line is unfinished.");
  agents.child.kill("SIGINT");
  await agents.ended;

  const ben = await createAccount((await ana.call("invitation.create")).url, "ben");
  const { title, record } = await ana.call("handoff.draft", { roomId });
  const { handoff } = await ana.call("handoff.create", {
    roomId,
    title,
    to: "ben",
    record: { ...record, objective: record.objective, nextAction: "Finish the last line" },
  });
  await ben.call("handoff.accept", { handoffId: handoff.id });
  expect(await ben.call("handoff.verify", { handoffId: handoff.id })).toMatchObject({ verified: true });
  expect((await ben.call("room.list")).rooms.map(({ id }) => id)).not.toContain(roomId);

  const resumed = await run(resume);
  expectAsTold(resumed, "Wrote work/notes.md", "Finish the last line", "To go on");
  expect(resumed).not.toContain("notes.md · notes.md");
  const [, handoffId, revisionId] = resumed.match(/To go on.*(hnd_\w+).*(rev_\w+)/);
  const withIds = (code: string) => code.replace("hnd_…", handoffId).replace("rev_…", revisionId);
  const notes = join(folder, "work/notes.md");
  expectAsTold(readFileSync(notes, "utf8"), "TODO the third change");
  writeFileSync(notes, readFileSync(notes, "utf8").replace("TODO the third change", "faster search"));
  expectAsTold(await run(withIds(carryOn)), "is at revision 2");
  expectAsTold(await run(withIds(verify)), "Verified", "revisions: 2, files: 2, redacted items: 0");
});

test("each button and field that the tutorial names is a label in the web room's source", () => {
  const web = join(ROOT, "client/web");
  const source = readdirSync(web, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => readFileSync(join(web, name), "utf8"))
    .join("\n");
  const labels = Array.from(PAGE.matchAll(/\*\*(.+?)\*\*/g), ([, label]) => label);

  expect(labels).not.toEqual([]);
  expect(labels.filter((label) => !new RegExp(`"${label}"|>\\s*${label}\\s*<`).test(source))).toEqual([]);
});
