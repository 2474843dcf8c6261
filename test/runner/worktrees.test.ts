import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { AgentSpec } from "../../client/runner/spec.ts";
import { commandFor } from "../../examples/scripted/acp.ts";
import { emptyFolder } from "../support/folder.ts";
import { git, latestDiff, newRepository, newTask, worktreeIn } from "../support/repository.ts";
import { pidIn, request, runAgent } from "../support/runner.ts";
import { openRoom } from "../support/world.ts";

const acp = commandFor(new URL("acp-agent.ts", import.meta.url));
/** An agent that runs what follows its name. */
const shell = { exec: "cut -d' ' -f2- | sh", stdin: "message", worktrees: "tasks" } as const;

/** Moves the clock of the runner and the server together. */
function skipSeconds(seconds: number) {
  const { now } = Date;
  const moved = vi.spyOn(Date, "now").mockImplementation(() => now() + seconds * 1000);
  onTestFinished(() => moved.mockRestore());
}

async function open() {
  const room = await openRoom(["scout", "coder"]);
  const repository = newRepository();
  const environment = { XDG_STATE_HOME: emptyFolder(), SHOP_KEY: "sk-a-long-secret-key" };
  const start = (spec: AgentSpec, agent = room.scout) => runAgent(agent, { cwd: repository, ...spec }, environment);
  const ask = async (roomId: string, text: string) => (await request(room.ana, text, { roomId })).reply();
  return { ...room, repository, start, ask };
}

test("an open approval stalls no task room, and a room that shares its folder is told why it waits", async () => {
  const { ana, roomId, repository, start, ask } = await open();
  await start({ acp });
  const task = await newTask(ana, "Café: fix `login`!");
  const group = (await ana.call("room.create", { kind: "group", members: ["scout"] })).room.id;
  const editing = await request(ana, "@scout edit", { roomId });
  const card = await editing.question();

  const waiting = await request(ana, "@scout where", { roomId: group });
  const [folder, note] = (await ask(task, "@scout where"))?.split("\n\n") ?? [];
  expect([folder, note]).toEqual([
    worktreeIn(repository, task),
    expect.stringMatching(/^Branch `roomcall-cafe-fix-login-\w{8}`: no changes\.$/),
  ]);
  await expect.poll(waiting.activity).toEqual([["thought", expect.stringContaining("needs a person to answer")]]);

  // A long wait leaves the turn out of date, so it is given back and comes again.
  skipSeconds(11);
  await ana.call("question.answer", { questionId: card.id, option: "Deny" });
  expect(await waiting.reply()).toBe(repository);
  expect((await waiting.read()).attempts.map(({ outcome }) => outcome)).toEqual(["released", "processed"]);
  expect(git(repository, "status", "--porcelain")).toBe("");
});

test("a turn that waits for its folder is given back before its deadline, at no cost", async () => {
  const { ana, roomId, repository, start } = await open();
  await start(shell);
  await request(ana, "@scout echo $$ > pid; sleep 600", { roomId });
  await pidIn(repository);
  const { room } = await ana.call("room.create", { kind: "group", members: ["scout"] });
  await ana.call("room.update", { roomId: room.id, limits: { maxTurnMs: 20_000, maxAttempts: 1 } });
  const waiting = await request(ana, "@scout me too", { roomId: room.id });
  await expect.poll(waiting.activity).toHaveLength(1);

  skipSeconds(11);

  await waiting.reaches({ attempts: [{ outcome: "released" }, {}] });
});

test("a room whose conversation has begun stays where it is, until it is reset", async () => {
  const { ana, roomId, repository, start, ask } = await open();
  const where = async (id: string) => (await ask(id, "@scout where"))?.split("\n")[0];
  const task = await newTask(ana, "Login");
  const first = await start({ acp, worktrees: "none" });
  expect(await where(task)).toBe(repository);
  await first.close();

  const second = await start({ acp, worktrees: "all" });
  expect([await where(task), await where(roomId)]).toEqual([repository, worktreeIn(repository, roomId)]);
  await ana.call("agent.reset", { roomId: task, handle: "scout" });
  expect(await where(task)).toBe(worktreeIn(repository, task));
  await second.close();

  await start({ acp, worktrees: "none" });
  expect(await where(roomId)).toBe(worktreeIn(repository, roomId));
});

test("a reply carries its own turn's diff, committed or not, and a commit takes in nothing of another room's", async () => {
  const { ana, coder, repository, start, ask } = await open();
  await start({ ...shell, cwd: join(repository, "src") });
  await start(shell, coder);
  const [login, cart] = [await newTask(ana, "Login", ["scout", "coder"]), await newTask(ana, "Cart")];

  expect(
    await ask(login, "@scout echo closed > shop.txt; echo $SHOP_KEY > née.txt; echo A=1 > .env; echo Edited."),
  ).toMatch(/^Edited\.\n\nBranch `roomcall-login-\w+`: 2 files changed, 2 insertions, 1 deletion\.$/);
  expect(await latestDiff(ana, login)).toMatch(/b\/src\/née.txt.*\+\[hidden\].*-open\n\+closed/s);
  expect(await ask(login, "@coder git status --short")).toMatch(/^M src\/shop.txt\n\?\? .*no changes/s);
  expect(await latestDiff(ana, login)).toBeUndefined();

  expect(await ask(cart, "@scout echo 1 > cart.txt; git add -A; git commit -qm Cart")).toMatch(
    /^Branch .*: 1 file changed/,
  );
  expect(git(worktreeIn(repository, cart), "show", "--name-only", "--format=")).toBe("src/cart.txt");
  expect(await ask(cart, "@scout echo NO_REPLY")).toBeUndefined();
  expect([git(repository, "status", "--porcelain"), readFileSync(join(repository, "src/shop.txt"), "utf8")]).toEqual([
    "",
    "open\n",
  ]);
});

test("what a failed turn changed is in the next diff, and a deleted worktree comes back on its branch", async () => {
  const { ana, repository, start, ask } = await open();
  await start(shell);
  const task = await newTask(ana, "Login");
  await (await request(ana, "@scout echo 1 > half.txt; exit 127", { roomId: task })).reaches({ state: "failed" });

  const reply = await ask(task, "@scout git add -A; git commit -qm Half");
  expect(await latestDiff(ana, task)).toContain("half.txt");
  rmSync(worktreeIn(repository, task), { recursive: true });
  await ana.call("room.update", { roomId: task, name: "Renamed" });

  expect(await ask(task, "@scout cat half.txt")).toBe(`1\n\n${reply?.split(":")[0]}: no changes.`);
  rmSync(join(worktreeIn(repository, task), ".git"));
  await (await request(ana, "@scout git add -A", { roomId: task })).reaches({
    state: "failed",
    attempts: [{ error: expect.stringContaining("has lost its repository") }],
  });
});

test("only a finished room's worktree is removed, and never one that holds unmerged work", async () => {
  const { ana, repository, start, ask } = await open();
  const runner = await start(shell);
  const commit = (name: string) => `echo 1 > ${name}; git add -A; git commit -qm Work`;
  const deeds = {
    merged: commit("a"),
    unmerged: commit("b"),
    untracked: "touch c",
    ignored: "touch .env",
    unwatched: "git update-index --assume-unchanged src/shop.txt; echo closed > src/shop.txt",
    open: "true",
  };
  const rooms = new Map<string, string>();
  for (const [name, deed] of Object.entries(deeds)) {
    const roomId = await newTask(ana, name);
    await ask(roomId, `@scout ${deed}`);
    if (name !== "open") await ana.call("room.update", { roomId, status: "done" });
    rooms.set(name, worktreeIn(repository, roomId));
  }
  git(repository, "merge", git(rooms.get("merged") ?? "", "branch", "--show-current"));
  await runner.close();

  const { log } = await start(shell);
  await expect
    .poll(() => log.filter((line) => /^(Kept|Removed) the worktree/.test(line)), { timeout: 15_000 })
    .toHaveLength(5);

  expect([...rooms].filter(([, folder]) => !existsSync(folder)).map(([name]) => name)).toEqual(["merged"]);
  expect(git(repository, "branch")).not.toContain("roomcall-merged");
});

test.each(["--detach", "--ignore-other-worktrees"])(
  "work that is checked out for review (%s) is not merged",
  async (how) => {
    const { ana, repository, start, ask } = await open();
    const runner = await start(shell);
    const roomId = await newTask(ana, "Login");
    await ask(roomId, "@scout echo 1 > a; git add -A; git commit -qm Work");
    await ana.call("room.update", { roomId, status: "done" });
    await runner.close();
    const branch = git(worktreeIn(repository, roomId), "branch", "--show-current");
    git(repository, "checkout", how, branch);

    const { log } = await start(shell);

    await expect.poll(() => log.find((line) => line.includes("the worktree"))).toMatch(/^Kept.*not merged/);
    expect(git(repository, "branch")).toContain(branch);
  },
);

test("cleaning the main checkout spares a room's work, which is ignored there again from its next turn", async () => {
  const { ana, repository, start, ask } = await open();
  await start(shell);
  const task = await newTask(ana, "Login");
  await ask(task, "@scout echo 1 > half.txt");
  git(repository, "clean", "-xdf");

  expect(await ask(task, "@scout cat half.txt")).toMatch(/^1\n/);
  expect(git(repository, "status", "--porcelain")).toBe("");
});

test("a folder that git does not track has no worktrees, and asking for them there is refused", async () => {
  const { ana, repository, start, ask } = await open();
  const cwd = join(repository, "scratch");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "notes"), "");

  await expect(start({ acp, cwd, worktrees: "all" })).rejects.toThrow("nothing in it has been committed");
  await expect(start({ acp, cwd: emptyFolder(), worktrees: "tasks" })).rejects.toThrow("must be in a git repository");
  await start({ acp, cwd });
  expect(await ask(await newTask(ana, "Login"), "@scout where")).toBe(cwd);
});

test("commits that were made on no branch outlast their worktree, whether the runner or a person removes it", async () => {
  const { ana, repository, start, ask } = await open();
  const runner = await start(shell);
  const roomId = await newTask(ana, "Login");
  const detached = (name: string) => `git checkout -q --detach; echo 1 > ${name}; git add -A; git commit -qm ${name}`;
  await ask(roomId, `@scout ${detached("first")}`);
  rmSync(worktreeIn(repository, roomId), { recursive: true });
  await ask(roomId, `@scout ${detached("second")}; git checkout -q -`);
  await ana.call("room.update", { roomId, status: "done" });
  await runner.close();

  const { log } = await start(shell);

  await expect
    .poll(() => log.find((line) => line.includes("the worktree")), { timeout: 15_000 })
    .toMatch(/^Removed.*kept as refs\/roomcall\//);
  const kept = git(repository, "for-each-ref", "--format=%(subject)", "refs/roomcall");
  expect(kept.split("\n").sort()).toEqual(["first", "second"]);
});
