import { execFileSync } from "node:child_process";
import { mkdir, readdir, readFile, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { emptyFolder } from "../support/folder.ts";
import { openRoom } from "../support/world.ts";
import { roomcall } from "./shell.ts";

test("HAND-5: work is handed off, resumed, continued and exported in a terminal, and verified with no server", async () => {
  const { world, ana, scout } = await openRoom(["scout"], { kind: "task", objective: "Fix the inventory report" });
  const folder = emptyFolder();
  const run = (user: { token: string }, ...args: string[]) =>
    roomcall(["handoff", ...args], { env: { ROOMCALL_URL: world.url, ROOMCALL_TOKEN: user.token } }).ended;
  const [sql, zip] = [join(folder, "stock.sql"), join(folder, "work.zip")];
  await writeFile(sql, "SELECT 1\r\n");

  await run(ana, "create", "Work", "--to", "scout", "--next", "Correct the query", "--file", sql);
  const resumed = await run(scout, "resume", "inventory", "--out", join(folder, "work"));
  expect(resumed.stdout).toMatch(/Fix the inventory report.*Correct the query.*accepted, owned by @scout/s);
  expect(await readFile(join(folder, "work", "stock.sql"), "utf8")).toBe("SELECT 1\r\n");
  const [, id = "", after = ""] = /continue (\S+) --after (\S+)/.exec(resumed.stderr) ?? [];
  expect((await run(scout, "continue", id, "--after", after, "--next", "Review")).stdout).toContain("revision 2");
  await run(ana, "export", id, "--out", zip);
  expect((await run(scout, "import", zip)).stdout).toContain("at revision 2: Work");
  const { fingerprint } = await ana.call("handoff.signer");
  await world.server.close();

  const verify = (signer: string) => roomcall(["handoff", "verify", zip, "--signer", signer]).ended;
  const [pinned, wrong] = await Promise.all([verify(fingerprint), verify("00")]);
  expect(pinned).toMatchObject({ code: 0, stdout: expect.stringContaining(`${fingerprint} (pinned)`) });
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining("not the pinned signer") });
}, 60_000);

test("a folder is handed off with its large files and run bits, without git's own, ignored files or links", async () => {
  const { world, ana, scout } = await openRoom(["scout"], { kind: "task", objective: "Ship it" });
  const folder = emptyFolder();
  const env = (user) => ({ ROOMCALL_URL: world.url, ROOMCALL_TOKEN: user.token, PATH: process.env.PATH });
  const run = (user, ...args: string[]) => roomcall(["handoff", ...args], { env: env(user) }).ended;
  const app = join(folder, "app");
  const files = {
    "bin/run": "#!/bin/sh\n",
    "data.csv": "1,2\n".repeat(700_000),
    ".gitignore": ".env\n",
    ".env": "KEY=1",
  };
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(app, name)), { recursive: true });
    await writeFile(join(app, name), text, { mode: name === "bin/run" ? 0o755 : 0o644 });
  }
  await mkdir(join(app, "empty"));
  await symlink(folder, join(app, "link"));
  execFileSync("git", ["init", "-q", app]);

  const created = await run(ana, "create", "Work", "--to", "ana", "--next", "Run it", "--file", app);
  expect(created.stderr).toMatch(/\.env \(ignored by git.*\.git \(git's own.*an empty folder.*a symbolic link/s);
  const [, handoffId, expectedRevisionId] = /(\S+) is at revision 1, (\w+)/.exec(created.stdout) ?? [];
  const hook = { name: "app/.GIT/hooks/pre-commit", text: "true", executable: true };
  await ana.call("handoff.continue", { handoffId, expectedRevisionId, files: [hook] });

  const [out, linked] = [join(folder, "out"), emptyFolder()];
  await symlink(join(app, "empty"), join(linked, "app"));
  const [, refused] = await Promise.all([out, linked].map((to) => run(scout, "resume", handoffId, "--out", to)));
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("is a link") });
  expect(await readdir(join(app, "empty"))).toEqual([]);
  expect((await readdir(join(out, "app"), { recursive: true })).sort()).toEqual([
    ".gitignore",
    "bin",
    "bin/run",
    "data.csv",
  ]);
  const [script, data] = [await stat(join(out, "app/bin/run")), await stat(join(out, "app/data.csv"))];
  expect([script.mode & 0o100, data.mode & 0o111, data.size]).toEqual([0o100, 0, 2_800_000]);

  await Promise.all(Array.from({ length: 1001 }, (_, n) => writeFile(join(app, "empty", `${n}`), "")));
  const huge = await run(ana, "create", "Work", "--to", "ana", "--next", "Run it", "--file", app);
  expect(huge).toMatchObject({ code: 2, stderr: expect.stringContaining("limit of 1000 files") });
}, 60_000);

test("what a repository inside the folder ignores is left out too, and one that git cannot read is refused", async () => {
  const { world, ana } = await openRoom(["scout"], { kind: "task", objective: "Ship it" });
  const project = join(emptyFolder(), "project");
  const api = join(project, "api");
  execFileSync("git", ["init", "-q", api]);
  await writeFile(join(api, ".gitignore"), ".env\n");
  await writeFile(join(api, ".env"), "KEY=1");
  await mkdir(join(api, "src"));
  await writeFile(join(api, "src", ".env"), "KEY=2");
  const create = (PATH = process.env.PATH, folder = project) =>
    roomcall(["handoff", "create", "Work", "--to", "scout", "--next", "Run it", "--file", folder], {
      env: { ROOMCALL_URL: world.url, ROOMCALL_TOKEN: ana.token, PATH },
    }).ended;

  const [created, ...withoutGit] = await Promise.all([
    create(),
    create(emptyFolder()),
    create(emptyFolder(), join(api, "src")),
  ]);

  const [, handoffId] = /(\S+) is at revision 1/.exec(created.stdout) ?? [];
  const { revision } = await ana.call("handoff.get", { handoffId });
  expect(revision.files.map(({ name }) => name)).toEqual(["project/api/.gitignore"]);
  expect(withoutGit).toMatchObject(Array(2).fill({ code: 2, stderr: expect.stringMatching(/Cannot add .*git/) }));
}, 60_000);

test("--remove leaves a file out of the next revision, and a name that is no file's is refused", async () => {
  const { world, ana, roomId } = await openRoom(["scout"], { kind: "task", objective: "Ship it" });
  const files = ["app/keep.txt", "app/drop.txt"].map((name) => ({ name, text: name }));
  const offer = { roomId, title: "App", to: "ana", record: { objective: "Ship it", nextAction: "Run it" } };
  const { handoff, revision } = await ana.call("handoff.create", { ...offer, files });
  const env = { ROOMCALL_URL: world.url, ROOMCALL_TOKEN: ana.token };
  const remove = (name: string) =>
    roomcall(["handoff", "continue", handoff.id, "--after", revision.id, "--remove", name], { env }).ended;

  expect(await remove("drop.txt")).toMatchObject({ stdout: "", stderr: expect.stringContaining("drop.txt") });
  expect((await remove("app/drop.txt")).stdout).toContain("revision 2");
  const latest = await ana.call("handoff.get", { handoffId: handoff.id });
  expect(latest.revision.files).toMatchObject([{ name: "app/keep.txt" }]);
});
