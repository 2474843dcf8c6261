import { buffer } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { hasCode } from "../../../shared/errors.ts";
import type { Output } from "../../../shared/operations/index.ts";
import { readContent } from "../../content/files/contents.ts";
import { type FileRow, filterVisibleFiles, readFiles } from "../../content/files/rows.ts";
import { indexNextPassages, readPassage, splitIntoPassages } from "../../content/search/documents.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { readAllowancesStart } from "../../kernel/store/allowances-start.ts";
import { yieldBeforeWrite, yieldSlice } from "../../kernel/store/pace.ts";
import type { Reader, Store } from "../../kernel/store/store.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { tryLockRoom } from "../../workspace/rooms/lock.ts";
import { chargeTo, storageUseOf } from "../../workspace/storage/use.ts";
import type { Passage } from "./passages.ts";

type Attached = Pick<FileRow, "id" | "roomId" | "author" | "sha256" | "size" | "mediaType" | "createdAt"> & {
  isComplete: number | null;
};

const MAX_FILES = 1000;
const MAX_INDEXED_BYTES = 2 ** 20;
/** A recall indexes about this much before it answers, and leaves the rest to the periodic job. */
const BYTES_BEFORE_ANSWERING = 4 * MAX_INDEXED_BYTES;
const SAMPLE_BYTES = 4096;
/** Text in an older encoding has a few bytes that are not UTF-8, whereas compressed data is full of them. */
const MAX_UNDECODED_SHARE = 0.2;

const ATTACHED = `SELECT id, room_id, author, sha256, size, media_type, files.created_at, is_complete
  FROM files LEFT JOIN documents ON source_id = id WHERE message_id IS NOT NULL AND deleted_at IS NULL`;

/** Indexes a room's newest attached files where that is still to do, and gives their ids. */
export async function indexFilesOf(node: ServerNode, roomId: string): Promise<string[]> {
  const sql = `${ATTACHED} AND room_id = $1 ORDER BY id DESC LIMIT ${MAX_FILES}`;
  const files = await node.store.read((db) => db.all<Attached>(sql, roomId));
  let bytes = 0;
  for (const file of files)
    if (!file.isComplete && bytes < BYTES_BEFORE_ANSWERING) bytes += await indexFile(node, file);
  return files.map(({ id }) => id);
}

export async function indexFiles(node: ServerNode): Promise<void> {
  const sql = `${ATTACHED} AND id > $1 ORDER BY id LIMIT 500`;
  for (let after: string | undefined = ""; after !== undefined && !node.stopping; ) {
    await yieldSlice();
    const files: Attached[] = await node.store.read((db) => db.all<Attached>(sql, after as string));
    for (const file of files) if (!file.isComplete && !node.store.disk?.shortage) await indexFile(node, file);
    after = files.at(-1)?.id;
  }
}

/** Returns about how many bytes that took. Passages count as stored by the file's author, and wait for its allowance. */
async function indexFile(node: ServerNode, file: Attached): Promise<number> {
  if (node.stopping) return 0;
  const isFree = file.createdAt < (await node.store.read(readAllowancesStart));
  const mayGoOn = (): boolean => !node.stopping && (isFree || storageUseOf(node).allows(file.author, SAMPLE_BYTES));
  if (!mayGoOn()) return 0;
  const text = await readText(node.store, file).catch((error) =>
    hasCode(error, "not_found") ? "" : Promise.reject(error),
  );
  const passages = splitIntoPassages(text);
  for (let isDone = false; !isDone && mayGoOn(); ) {
    await yieldBeforeWrite();
    isDone = await node.write(async (tx) => {
      // The room's lock keeps the file from being deleted between this check and the commit.
      await tryLockRoom(tx, file.roomId);
      const isThere = await tx.get("SELECT 1 FROM files WHERE id = $1 AND deleted_at IS NULL", file.id);
      if (!isFree) chargeTo(tx, file.author);
      return !isThere || indexNextPassages(tx, file.id, passages);
    });
  }
  return SAMPLE_BYTES + text.length;
}

/** The beginning of a text file, or nothing for any other. Its bytes decide, since source code has all kinds of media types. */
async function readText(store: Store, file: Attached): Promise<string> {
  const decode = async (end: number): Promise<string> =>
    legacyHookDecode(await buffer(readContent(store, file, { end })));
  if (file.mediaType === "application/pdf") return "";
  const sample = await decode(SAMPLE_BYTES);
  if (sample.includes("\0") || sample.split("\ufffd").length - 1 > MAX_UNDECODED_SHARE * sample.length) return "";
  const text = file.size <= SAMPLE_BYTES ? sample : await decode(MAX_INDEXED_BYTES);
  // A log's colour code would join the word after it, and Windows' line ends would hide where a paragraph ends.
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n").replaceAll("\0", " ");
}

export async function presentFiles(
  db: Reader,
  caller: Caller,
  passages: Passage[],
  limit: number,
): Promise<Output<"room.recall">["files"]> {
  const found: Output<"room.recall">["files"] = [];
  for (const { sourceId, number } of passages) {
    if (found.length === limit) break;
    const [file] = await filterVisibleFiles(db, caller, await readFiles(db, [sourceId]));
    const text = file && (await readPassage(db, sourceId, number));
    if (file && text !== undefined) found.push({ file, text });
  }
  return found;
}
