import { newId } from "../../../shared/ids.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import {
  type ByteSource,
  type Content,
  commitUpload,
  holdContent,
  releaseContent,
  storeStream,
} from "../../content/files/contents.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { StreamCall } from "../../workspace/identity/call.ts";

// A file that is too large for a call is uploaded first. Such an upload belongs to no room, since whoever continues a
// handoff may be outside its room, and an imported handoff has none. Nobody can read it until a revision takes it.

/** `callFor` gives the call by the content's hash, so that a key which is used again for other content is a new key. */
export function uploadForHandoff(
  node: ServerNode,
  source: ByteSource,
  callFor: (sha256: string) => StreamCall,
): Promise<{ uploadId: string }> {
  return storeStream(node.store, source, (upload) => {
    const { caller, writeOnce } = callFor(upload.sha256);
    return writeOnce({}, async (tx) => {
      const uploadId = newId("upl");
      await commitUpload(tx, upload, uploadId);
      const sql = "INSERT INTO handoff_uploads (id, author, sha256, created_at) VALUES ($1, $2, $3, $4)";
      tx.run(sql, uploadId, caller.handle, upload.sha256, tx.now);
      return { uploadId };
    });
  });
}

/** LOG-5: passes an upload's content to a handoff, so that purging the handoff leaves no copy. */
export async function takeUpload(
  tx: Transaction,
  author: string,
  uploadId: string,
  handoffId: string,
): Promise<Content | undefined> {
  const sql = "DELETE FROM handoff_uploads WHERE id = $1 AND author = $2 RETURNING sha256";
  const upload = await tx.get<{ sha256: string }>(sql, uploadId, author);
  if (!upload) return undefined;
  const content = await holdContent(tx, upload.sha256, handoffId);
  await releaseContent(tx, upload.sha256, uploadId);
  return content;
}

/** Erases what was uploaded over a day ago, and that no revision has taken. */
export async function dropUnusedUploads(node: ServerNode): Promise<void> {
  const sql = "SELECT id FROM handoff_uploads WHERE created_at < $1";
  for (const { id } of await node.store.read((db) => db.all<{ id: string }>(sql, db.now - DAY_MS))) {
    if (node.stopping) return;
    await node.write(async (tx) => {
      const upload = await tx.get<{ sha256: string }>("DELETE FROM handoff_uploads WHERE id = $1 RETURNING sha256", id);
      if (upload) await releaseContent(tx, upload.sha256, id);
    });
  }
}
