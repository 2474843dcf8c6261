import type { RoomFile } from "../../../shared/entities/file.ts";
import { refuseField } from "../../../shared/errors.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { readableRoomIds } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { type FileRow, toFile } from "./rows.ts";

/**
 * Attaches the author's uploads to a message that is about to be added. The files move to the message's room, because
 * an agent uploads them before it knows for certain which room its reply will go to.
 */
export async function attachFiles(
  tx: Transaction,
  room: LockedRoom,
  author: Caller,
  messageId: string,
  fileIds: string[],
): Promise<RoomFile[]> {
  const rows = await tx.all<FileRow>(
    `UPDATE files SET message_id = $1, room_id = $2
     WHERE id = ANY($4) AND author = $3 AND message_id IS NULL AND deleted_at IS NULL
       ${author.reach ? "AND room_id = ANY($5)" : ""} RETURNING *`,
    messageId,
    room.id,
    author.handle,
    fileIds,
    // ACC-8: a model must not move a file out of a room that it cannot read.
    ...(author.reach ? [await readableRoomIds(tx, author)] : []),
  );
  return [...new Set(fileIds)].map((id) => {
    const row = rows.find((attached) => attached.id === id);
    if (row) return toFile(row);
    throw refuseField("invalid", "files", `${id} is not an upload of yours that waits to be attached. Upload it.`);
  });
}
