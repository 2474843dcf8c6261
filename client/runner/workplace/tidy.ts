import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../../shared/errors.ts";
import { MINUTE_MS } from "../../../shared/limits.ts";
import type { Setup } from "../program/program.ts";
import { lockFolder } from "./folder-lock.ts";
import { git, gitAgrees } from "./git.ts";
import { keepStrayCommits } from "./stray-commits.ts";
import {
  assertLinked,
  changeWorktrees,
  findBranch,
  findRepository,
  WORKTREES_FOLDER,
  type Worktree,
  worktreeOf,
} from "./worktree.ts";

const EVERY_MS = 10 * MINUTE_MS;

/** A room that this agent cannot see may be another agent's, or another server's. */
async function isFinished({ client }: Setup, roomId: string): Promise<boolean> {
  const { room } = await client.call("room.get", { roomId, limit: 0 }).catch(() => ({ room: undefined }));
  return room !== undefined && (room.archived || room.status === "done" || room.status === "cancelled");
}

/** What would be lost with the worktree. An ignored file counts, since only its owner knows that it can be made again. */
async function findUnmerged(worktree: Worktree): Promise<string | undefined> {
  await assertLinked(worktree);
  const status = await git(worktree, "status", "--porcelain", "--ignored", "--untracked-files=normal");
  if (/^[^!]/m.test(status)) return "changes that are not committed";
  if (await hasUnwatchedFiles(worktree)) return "files that git was told not to look at";
  if (!(await isMerged(worktree, await git(worktree, "rev-parse", "HEAD")))) return "commits that are not merged";
  return status ? "ignored files" : undefined;
}

/** `git status` says nothing of a file that is marked assume-unchanged or skip-worktree. */
async function hasUnwatchedFiles(worktree: Worktree): Promise<boolean> {
  const entries = (await git(worktree, "ls-files", "-v", "-z")).split("\0");
  return entries.some((entry) => /^[^H]/.test(entry) && existsSync(join(worktree.folder, entry.slice(2))));
}

/** To review a room's work, people check it out with no branch, or on the room's own. That merges nothing. */
async function isMerged(worktree: Worktree, commit: string): Promise<boolean> {
  const target = await git(worktree.repository, "branch", "--show-current");
  if (!target || target === (await findBranch(worktree))) return false;
  return gitAgrees(worktree.repository, "merge-base", "--is-ancestor", commit, `refs/heads/${target}`);
}

async function removeIfMerged(setup: Setup, worktree: Worktree, signal: AbortSignal): Promise<string> {
  const { folder, repository } = worktree;
  const lock = await lockFolder(setup.stateFolder, folder, signal, () => {
    throw new Error("A turn is working in it.");
  });
  try {
    const unmerged = await findUnmerged(worktree);
    if (unmerged) throw new Error(`It holds ${unmerged}.`);
    const kept = await keepStrayCommits(repository, folder);
    await changeWorktrees(setup, worktree, signal, async () => {
      await git(repository, "worktree", "remove", folder);
      const branch = await findBranch(worktree);
      // Git refuses if the agent has left unmerged commits on it, and gone on to another branch.
      if (branch) await gitAgrees(repository, "branch", "--delete", branch);
    });
    const strays = kept.length > 0 ? ` Its commits that are on no branch are kept as ${kept.join(", ")}.` : "";
    return `Removed the worktree ${folder}: its room is finished, and its work is merged.${strays}`;
  } finally {
    lock.release();
  }
}

/** Removes the worktrees of finished rooms that hold nothing unmerged, now and from time to time, until `signal` aborts. */
export async function keepTidy(setup: Setup, signal: AbortSignal, log: (line: string) => void): Promise<void> {
  const told = new Map<string, string>();
  async function tidy(): Promise<void> {
    const repository = await findRepository(setup).catch(() => undefined);
    if (!repository) return;
    for (const roomId of await readdir(join(repository.folder, WORKTREES_FOLDER)).catch(() => [])) {
      if (signal.aborted || !roomId.startsWith("room_") || !(await isFinished(setup, roomId))) continue;
      const worktree = worktreeOf(repository, roomId);
      const line = await removeIfMerged(setup, worktree, signal).catch(
        (error: unknown) => `Kept the worktree ${worktree.folder}, though its room is finished. ${messageOf(error)}`,
      );
      if (told.get(roomId) !== line) log(line);
      told.set(roomId, line);
    }
  }
  const timer = setInterval(tidy, EVERY_MS).unref();
  signal.addEventListener("abort", () => clearInterval(timer));
  await tidy();
}
