import { lstat, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { downloadHandoffFile } from "../../client/sdk/handoffs.ts";
import { messageOf, RoomcallError } from "../../shared/errors.ts";
import { isInGitFolder, isSafePath } from "../../shared/handoff-files.ts";
import type { Output } from "../../shared/operations/index.ts";
import { type CommonOptions, signedIn } from "../remote/connection.ts";
import { CommandFailure } from "../terminal/failure.ts";
import { remark } from "../terminal/output.ts";

/** Nothing is overwritten: the folder may hold the work of an earlier resumption. */
export async function writeFiles(
  { handoff, revision }: Output<"handoff.resume">,
  folder: string,
  options: CommonOptions,
): Promise<void> {
  const files = revision.files.filter(({ name }) => {
    if (isInGitFolder(name)) remark(options, `Left out ${name}, because git would act on it.`);
    return !isInGitFolder(name);
  });
  for (const { name } of files) await assertFree(folder, name);
  for (const { name, executable } of files) {
    const response = await downloadHandoffFile(signedIn(options), handoff.id, revision.id, name);
    const content = new Uint8Array(await response.arrayBuffer());
    const path = join(folder, name);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content, { flag: "wx", mode: executable ? 0o777 : 0o666 });
    } catch (error) {
      throw cannotWrite(path, messageOf(error));
    }
    remark(options, `Wrote ${path}`);
  }
}

/** A link on the way to a file could lead out of the folder. */
async function assertFree(folder: string, name: string): Promise<void> {
  if (!isSafePath(name)) throw new RoomcallError("invalid", `The file "${name}" would land outside ${folder}.`);
  const target = join(folder, name);
  let path = folder;
  for (const part of name.split("/")) {
    path = join(path, part);
    const found = await lstat(path).catch(() => undefined);
    if (!found) return;
    if (path === target) throw cannotWrite(target, "it already exists");
    if (!found.isDirectory()) throw cannotWrite(target, `${path} is a link or a file`);
  }
}

function cannotWrite(path: string, cause: string): CommandFailure {
  return new CommandFailure("usage", `Cannot write ${path}: ${cause}. Give --out an empty folder.`);
}
