import { buffer } from "node:stream/consumers";
import { lookup } from "mime-types";
import type { HandoffFile } from "../../../shared/entities/handoff.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { UNKNOWN_MEDIA_TYPE } from "../../../shared/files.ts";
import { isSafePath, MAX_HANDOFF_FILES, MAX_INLINE_FILE_BYTES } from "../../../shared/handoff-files.ts";
import type { FileChange } from "../../../shared/operations/handoffs.ts";
import { holdContent, readContent, storeBytes } from "../../content/files/contents.ts";
import { readFileAs } from "../../content/files/rows.ts";
import type { Reader, Store, Writer } from "../../kernel/store/store.ts";
import { isoTime } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { isVisibleTo } from "../../workspace/identity/caller.ts";
import type { Ref } from "./hash-tree.ts";
import { type ItemStore, loadItems, storeItem } from "./items.ts";
import type { SnapshotRange } from "./sources.ts";
import { takeUpload } from "./uploads.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function fileItemId(name: string): string {
  return `file:${name}`;
}

/**
 * Records that a handoff holds this content, so that a purge can release it. `from_room` stays set only while no author
 * has supplied the same content.
 */
export function recordHandoffContent(tx: Writer, handoffId: string, sha256: string, fromRoom = false): void {
  const sql = `INSERT INTO handoff_contents (sha256, handoff_id, from_room) VALUES ($1, $2, $3)
    ON CONFLICT (sha256, handoff_id) DO UPDATE SET from_room = handoff_contents.from_room * $3`;
  tx.run(sql, sha256, handoffId, fromRoom ? 1 : 0);
}

/** Leaves out the files that came with a snapshot, and keeps those that an author gave. */
export async function withoutRoomFiles(db: Reader, handoffId: string, refs: Ref[]): Promise<Ref[]> {
  const sql = "SELECT sha256 FROM handoff_contents WHERE handoff_id = $1 AND from_room = 1";
  const fromRoom = new Set((await db.all<{ sha256: string }>(sql, handoffId)).map(({ sha256 }) => sha256));
  const { contents } = await loadItems<HandoffFile>(db, handoffId, "files", refs);
  const dropped = new Set(contents.filter(({ sha256 }) => fromRoom.has(sha256)).map(({ name }) => fileItemId(name)));
  return refs.filter(([id]) => !dropped.has(id));
}

/**
 * Reads the files attached in a range. If several share a name, the latest keeps it and the others go under `earlier/`.
 */
export async function readRoomFiles(db: Reader, range: SnapshotRange): Promise<HandoffFile[]> {
  if (range.messagesOnly) return [];
  const rows = await db.all<HandoffFile & { id: string; messageId: string; author: string; createdAt: number }>(
    `SELECT files.id, name, media_type AS content_type, size, sha256, message_id, files.author, files.created_at
     FROM files JOIN messages ON messages.id = message_id
     WHERE files.room_id = $1 AND files.deleted_at IS NULL AND seq BETWEEN $2 AND $3 AND ($4 = '' OR chain_id = $4)
     ORDER BY files.id DESC LIMIT $5`,
    range.room.id,
    range.fromSeq,
    range.toSeq,
    range.chainId ?? "",
    MAX_HANDOFF_FILES + 1,
  );
  assertFewFiles(rows.length);
  const byName = new Map<string, HandoffFile>();
  for (const { id, messageId, author, createdAt, ...file } of rows) {
    if (!isVisibleTo(range, { id: messageId, author, roomId: range.room.id, createdAt: isoTime(createdAt) })) continue;
    const cleaned = file.name.replace(/[\p{Cc}\\:/]/gu, "_");
    const plain = isSafePath(cleaned) ? cleaned : id;
    if (byName.get(plain)?.sha256 === file.sha256) continue;
    const name = byName.has(plain) ? `earlier/${id}/${plain}` : plain;
    byName.set(name, { ...file, name });
  }
  return [...byName.values()];
}

function assertFewFiles(count: number): void {
  if (count <= MAX_HANDOFF_FILES) return;
  const advice = "Remove some, or choose less of the room with `snapshot`.";
  throw refuseField("too_large", "files", `is over the limit of ${MAX_HANDOFF_FILES} files a revision. ${advice}`);
}

interface FileSources {
  carried?: Ref[];
  fromRoom?: HandoffFile[];
  changes?: FileChange[];
}

/**
 * Builds a revision's files from those carried over, then the room's, then the author's changes. Later ones replace
 * earlier ones of the same name.
 */
export async function reviseFiles(
  tx: Transaction,
  itemStore: ItemStore,
  author: Caller,
  sources: FileSources,
): Promise<Ref[]> {
  const refs = new Map(sources.carried);
  const changes = sources.changes ?? [];
  const changedIds = new Set(changes.map(({ name }) => fileItemId(name)));
  const keep = ({ name, contentType, size, sha256, executable }: HandoffFile, fromRoom = false): void => {
    recordHandoffContent(tx, itemStore.id, sha256, fromRoom);
    refs.set(
      ...storeItem(tx, itemStore, fileItemId(name), {
        name,
        contentType,
        size,
        sha256,
        ...(executable && { executable }),
      }),
    );
  };
  const replaced = (sources.carried ?? []).filter(([id]) => changedIds.has(id));
  const { contents: earlier } = await loadItems<HandoffFile>(tx, itemStore.id, "files", replaced);
  const executables = new Set(earlier.filter(({ executable }) => executable).map(({ name }) => name));
  for (const file of sources.fromRoom ?? []) {
    if (changedIds.has(fileItemId(file.name))) continue;
    if (await holdContent(tx, file.sha256, itemStore.id)) keep(file, true);
  }
  for (const [index, change] of changes.entries()) {
    const { name, executable = executables.has(name) } = change;
    if (changes.findIndex((other) => other.name === name) < index)
      throw refuseField("invalid", `files.${index}.name`, `"${name}" is given twice.`);
    if (!change.remove) keep({ ...(await storeChange(tx, itemStore, author, change)), executable });
    else if (!refs.delete(fileItemId(name)) && !sources.fromRoom?.some((file) => file.name === name))
      throw refuseField("invalid", `files.${index}.name`, `there is no file "${name}" to remove.`);
  }
  assertFewFiles(refs.size);
  assertNoFileIsFolder([...refs.keys()], changedIds);
  return [...refs].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** No disk can hold both `docs` and `docs/a.md`, so such a revision could not be written out. */
function assertNoFileIsFolder(ids: string[], changedIds: Set<string>): void {
  const all = new Set(ids);
  for (const id of ids) {
    for (const { index } of id.matchAll(/\//g)) {
      const folder = id.slice(0, index);
      if (!all.has(folder) || !(changedIds.has(id) || changedIds.has(folder))) continue;
      const name = folder.slice(fileItemId("").length);
      throw refuseField("invalid", "files", `"${name}" would be both a file and a folder. Remove or rename one.`);
    }
  }
}

async function storeChange(
  tx: Transaction,
  itemStore: ItemStore,
  author: Caller,
  change: FileChange,
): Promise<HandoffFile> {
  const { name, fileId, uploadId, text, base64, contentType } = change;
  if (fileId !== undefined) {
    const file = await readFileAs(tx, author, fileId);
    const content = await holdContent(tx, file.sha256, itemStore.id);
    if (!content) throw refuseField("not_found", "files", `the file given for "${name}" was deleted.`);
    return { ...content, name, contentType: contentType ?? file.mediaType };
  }
  if (uploadId !== undefined) {
    const content = await takeUpload(tx, author.handle, uploadId, itemStore.id);
    if (content) return { ...content, name, contentType: contentType ?? (lookup(name) || UNKNOWN_MEDIA_TYPE) };
    const problem = `the upload for "${name}" is used up, expired or not yours. Upload it again, under a new key.`;
    throw refuseField("not_found", "files", problem);
  }
  const bytes = text === undefined ? Buffer.from(base64 ?? "", "base64") : Buffer.from(text);
  const guessed = lookup(name) || (text === undefined ? UNKNOWN_MEDIA_TYPE : "text/plain");
  return { ...(await storeBytes(tx, bytes, itemStore.id)), name, contentType: contentType ?? guessed };
}

export function findFile(files: HandoffFile[], name: string): HandoffFile {
  const file = files.find((candidate) => candidate.name === name);
  if (file) return file;
  const names = files.slice(0, 50).map((other) => other.name);
  throw new RoomcallError("not_found", `The revision has no file "${name}". It has: ${names.join(", ") || "none"}.`, {
    names,
  });
}

/** Null for a file that is not text, or is too large for a reply. */
export async function readText(store: Store, file: HandoffFile): Promise<string | null> {
  if (file.size > MAX_INLINE_FILE_BYTES) return null;
  const bytes = await buffer(readContent(store, file));
  try {
    return bytes.includes(0) ? null : utf8.decode(bytes);
  } catch {
    return null;
  }
}
