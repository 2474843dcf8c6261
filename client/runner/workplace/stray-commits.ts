import { basename } from "node:path";
import { type Checkout, git, gitAgrees } from "./git.ts";

/**
 * Commits that were made with no branch checked out, and then left, are known only to a worktree's own reflog, which
 * goes with it. This gives each such line of commits a ref in the repository, and returns those refs.
 */
export async function keepStrayCommits(repository: Checkout, folder: string): Promise<string[]> {
  // Git knows a worktree by the name of its folder, even once that is deleted.
  const head = `worktrees/${basename(folder)}/HEAD`;
  if (!(await gitAgrees(repository, "rev-parse", "--verify", "--quiet", head))) return [];
  const visited = new Set([head, ...lines(await git(repository, "rev-list", "--walk-reflogs", head, "--"))]);
  const stray = lines(
    await git(repository, "rev-list", "--parents", ...visited, "--not", "--branches", "--tags", "--remotes", "--"),
  ).map((line) => line.split(" "));
  const parents = new Set(stray.flatMap(([, ...rest]) => rest));
  const refs: string[] = [];
  for (const [commit = ""] of stray) {
    if (parents.has(commit)) continue;
    const ref = `refs/roomcall/${basename(folder)}/${commit.slice(0, 12)}`;
    await git(repository, "update-ref", ref, commit);
    refs.push(ref);
  }
  return refs;
}

function lines(text: string): string[] {
  return text === "" ? [] : text.split("\n");
}
