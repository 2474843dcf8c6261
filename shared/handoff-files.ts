export const HANDOFFS_PATH = "/api/v1/handoffs";

export const MAX_HANDOFF_FILES = 1000;
export const MAX_BUNDLE_BYTES = 256 * 1024 * 1024;
/** The most of a file's text that is put in a reply. */
export const MAX_INLINE_FILE_BYTES = 1024 * 1024;

/** Whether a name stays inside the folder that it is written to, on any system. */
export function isSafePath(name: string): boolean {
  if (name.length > 500 || /[\p{Cc}\\:]/u.test(name)) return false;
  return name.split("/").every((part) => !/^[. ]*$/.test(part));
}

/** Git runs what it finds in `.git`, under any spelling that macOS or Windows takes for that name. */
export function isInGitFolder(name: string): boolean {
  return name.split("/").some((part) => /^(?:\.git|git~1)[. ]*$/i.test(part.replace(/\p{Cf}/gu, "")));
}

/** Where HTTP serves one file of a revision. */
export function handoffFilePath(handoffId: string, revisionId: string, name: string): string {
  return `${HANDOFFS_PATH}/${encodeURIComponent(handoffId)}/file?${new URLSearchParams({ revisionId, name })}`;
}

export function bundlePath(handoffId: string): string {
  return `${HANDOFFS_PATH}/${encodeURIComponent(handoffId)}/bundle`;
}

/** A bundle's last bytes: its signer's key, and a signature of all that comes before. */
export const SEAL = /^roomcall-seal-1 ([0-9a-f]{64}) ([0-9a-f]{128})$/;
export const SEAL_BYTES = "roomcall-seal-1 ".length + 64 + 1 + 128;

export const IMPORT_PATH = `${HANDOFFS_PATH}/import`;

/** Takes the content of a file that is too large for a call. */
export const UPLOADS_PATH = `${HANDOFFS_PATH}/uploads`;
