import { createReadStream, existsSync, openAsBlob, type Stats } from "node:fs";
import { access, constants, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { git, gitAgrees } from "../../client/runner/workplace/git.ts";
import type { NewHandoffFile } from "../../client/sdk/handoff-files.ts";
import { messageOf } from "../../shared/errors.ts";
import { assertFileFits } from "../../shared/files.ts";
import { isInGitFolder, isSafePath, MAX_BUNDLE_BYTES, MAX_HANDOFF_FILES } from "../../shared/handoff-files.ts";
import { describeBytes } from "../../shared/limits.ts";
import { CommandFailure } from "../terminal/failure.ts";

interface Gathering {
  /** By full path, so that a file which is given twice goes once. */
  files: Map<string, NewHandoffFile>;
  bytes: number;
  /** Each with the reason. */
  leftOut: string[];
}

/** Finds the files at these paths, and in those that are folders. It stops at the first that is past a limit. */
export async function gatherFiles(paths: string[]): Promise<{ files: NewHandoffFile[]; leftOut: string[] }> {
  const gathering: Gathering = { files: new Map(), bytes: 0, leftOut: [] };
  for (const path of paths) {
    try {
      if (!(await stat(path)).isDirectory()) await addFile(gathering, path, nameOf(path));
      else if ((await addFolder(gathering, path, nameOf(path), await findIgnored(path))) === 0)
        throw new Error("It holds no file that can be handed off.");
    } catch (error) {
      throw new CommandFailure("usage", `Cannot add ${path}: ${messageOf(error)}`);
    }
  }
  return { files: [...gathering.files.values()], leftOut: gathering.leftOut };
}

/** A file keeps its path from here, so that what `resume --out` wrote goes back under the same name. */
function nameOf(path: string): string {
  const name = relative(".", path).replaceAll(sep, "/");
  return name === "" || isSafePath(name) ? name : basename(resolve(path));
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}

/** What git ignores is usually built, installed or secret. An ignored folder that is asked for by name goes whole. */
async function findIgnored(folder: string): Promise<Set<string>> {
  const checkout = { folder, environment: process.env };
  // In a repository that git cannot read, the next command fails, and says why. Guessing would hand off its secrets.
  if (!isInRepository(await realpath(folder))) return new Set();
  const prefix = await git(checkout, "rev-parse", "--show-prefix");
  if (prefix !== "" && (await gitAgrees(checkout, "check-ignore", "--quiet", resolve(folder)))) return new Set();
  const listed = await git(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory");
  return new Set(listed.split("\0").flatMap((path) => (path ? resolve(folder, path) : [])));
}

/** Gives how many files it found. A link is never followed, since it may lead anywhere on the disk. */
async function addFolder(gathering: Gathering, folder: string, name: string, ignored: Set<string>): Promise<number> {
  const entries = (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1));
  if (entries.length === 0) gathering.leftOut.push(`${folder} (an empty folder)`);
  let count = 0;
  for (const entry of entries) {
    const path = join(folder, entry.name);
    const inner = name === "" ? entry.name : `${name}/${entry.name}`;
    if (isInGitFolder(entry.name)) gathering.leftOut.push(`${path} (git's own)`);
    else if (ignored.has(resolve(path))) gathering.leftOut.push(`${path} (ignored by git)`);
    else if (entry.isDirectory()) {
      // Git does not look inside another repository, such as a submodule, which has rules of its own.
      const isRepository = existsSync(join(path, ".git"));
      count += await addFolder(gathering, path, inner, isRepository ? await findIgnored(path) : ignored);
    } else if (entry.isFile()) {
      await addFile(gathering, path, inner).catch((error: unknown) => {
        throw new Error(`at ${path}: ${messageOf(error)}`);
      });
      count++;
    } else gathering.leftOut.push(`${path} (${entry.isSymbolicLink() ? "a symbolic link" : "not a plain file"})`);
  }
  return count;
}

async function addFile(gathering: Gathering, path: string, name: string): Promise<void> {
  if (gathering.files.has(resolve(path))) return;
  if (!isSafePath(name))
    throw new Error("Its name is too long, or has a character such as : that some systems refuse.");
  await access(path, constants.R_OK);
  const found = await stat(path);
  const content = await contentOf(path, found);
  assertFileFits(content.size);
  gathering.bytes += content.size;
  if (gathering.files.size === MAX_HANDOFF_FILES || gathering.bytes > MAX_BUNDLE_BYTES) {
    const limit = `${MAX_HANDOFF_FILES} files, or ${describeBytes(MAX_BUNDLE_BYTES)} in all`;
    throw new Error(`That is over a handoff's limit of ${limit}. Give less, or an archive.`);
  }
  // Windows has no run bit, so there a file keeps the one that the handoff has for it.
  const mode = process.platform !== "win32" && { executable: (found.mode & constants.S_IXUSR) !== 0 };
  gathering.files.set(resolve(path), { name, content, ...mode });
}

/** A pipe, as from `<(git diff)`, has no size and can be read only once. */
async function contentOf(path: string, found: Stats): Promise<Blob> {
  if (found.isFile()) return openAsBlob(path);
  const pieces: Buffer<ArrayBuffer>[] = [];
  let bytes = 0;
  for await (const piece of createReadStream(path)) {
    bytes += piece.length;
    assertFileFits(bytes);
    pieces.push(piece);
  }
  return new Blob(pieces);
}
