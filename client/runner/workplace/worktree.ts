import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, realpath, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { Setup } from "../program/program.ts";
import { lockFolder } from "./folder-lock.ts";
import { type Checkout, git, gitAgrees } from "./git.ts";
import { keepStrayCommits } from "./stray-commits.ts";

/** Inside the repository, a worktree has the trust and the settings that its user gave to coding agents there. */
export const WORKTREES_FOLDER = ".roomcall-worktrees";
const MOST_NAME_CHARS = 40;

/** A room's own checkout, which all of its agents in that repository share. */
export interface Worktree extends Checkout {
  roomId: string;
  repository: Checkout;
}

/** The top of the checkout that holds the runner's folder. It rejects unless that folder is in a commit there. */
export async function findRepository(setup: Setup): Promise<Checkout> {
  const folder = await realpath(await git(setup, "rev-parse", "--show-toplevel"));
  if (!(await gitAgrees(setup, "rev-parse", "--verify", "HEAD:./")))
    throw new Error("nothing in it has been committed");
  return { folder, environment: setup.environment };
}

export function worktreeOf(repository: Checkout, roomId: string): Worktree {
  const folder = join(repository.folder, WORKTREES_FOLDER, roomId.replace(/\W/g, "_"));
  return { ...repository, folder, roomId, repository };
}

/** What stands in a worktree for the runner's folder, which may lie below the top of its repository. */
export function folderIn(worktree: Worktree, setup: Setup): string {
  return join(worktree.folder, relative(worktree.repository.folder, setup.folder));
}

/** A room can be renamed, so its branch is known by this ending. */
function suffixOf({ roomId }: Worktree): string {
  return hash("sha256", roomId).slice(0, 8);
}

export async function findBranch(worktree: Worktree): Promise<string | undefined> {
  const pattern = `refs/heads/roomcall-*${suffixOf(worktree)}`;
  return (
    (await git(worktree.repository, "for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", pattern)) || undefined
  );
}

function newBranch(worktree: Worktree, roomName: string): string {
  const plain = roomName.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().slice(0, MOST_NAME_CHARS);
  return ["roomcall", ...(plain.match(/[a-z\d]+/g) ?? []), suffixOf(worktree)].join("-");
}

/** Git does not guard its list of worktrees against two changes at once. */
export async function changeWorktrees(
  { stateFolder }: Setup,
  worktree: Worktree,
  signal: AbortSignal,
  change: () => Promise<void>,
): Promise<void> {
  const lock = await lockFolder(stateFolder, dirname(worktree.folder), signal);
  await change().finally(lock.release);
}

/** Without its link to the repository, a folder there would be taken for part of the main checkout. */
export async function assertLinked(worktree: Worktree): Promise<void> {
  const top = await git(worktree, "rev-parse", "--show-toplevel").then(realpath, () => undefined);
  if (top !== (await realpath(worktree.folder)))
    throw new Error(`${worktree.folder} has lost its repository. Run \`git worktree repair\` on it, or move it away.`);
}

/** Makes the worktree if it is not there: on the room's branch, or on a new one from the repository's `HEAD`. */
export async function openWorktree(
  setup: Setup,
  worktree: Worktree,
  roomName: string,
  signal: AbortSignal,
): Promise<void> {
  const { folder, repository } = worktree;
  await mkdir(dirname(folder), { recursive: true });
  // `git clean -x` spares the worktrees and removes this, and the main checkout's next commit would then take them in.
  const ignoreFile = join(dirname(folder), ".gitignore");
  if (!existsSync(ignoreFile)) await writeFile(ignoreFile, "*\n");
  if (!existsSync(folder)) {
    await changeWorktrees(setup, worktree, signal, async () => {
      // Git still lists a worktree that was deleted by hand.
      await keepStrayCommits(repository, folder);
      await gitAgrees(repository, "worktree", "remove", folder);
      const branch = await findBranch(worktree);
      const place = branch ? [folder, branch] : ["--no-track", "-b", newBranch(worktree, roomName), folder, "HEAD"];
      await git(repository, "worktree", "add", "--quiet", ...place);
    });
  }
  await assertLinked(worktree);
  await mkdir(folderIn(worktree, setup), { recursive: true });
}
