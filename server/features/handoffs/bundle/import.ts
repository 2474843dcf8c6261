import { decodeText } from "../../../../shared/decode.ts";
import { RecordInput } from "../../../../shared/entities/handoff-record.ts";
import { messageOf, RoomcallError } from "../../../../shared/errors.ts";
import { newId } from "../../../../shared/ids.ts";
import { describeBytes, MAX_REQUEST_BYTES } from "../../../../shared/limits.ts";
import type { Output } from "../../../../shared/operations/index.ts";
import { assertSmallEnough, parseInput } from "../../../../shared/operations/parse.ts";
import { type ByteSource, commitUpload, storeStream } from "../../../content/files/contents.ts";
import type { Call, StreamCall } from "../../../workspace/identity/call.ts";
import { insertAnnotation } from "../annotations.ts";
import { audit } from "../audit.ts";
import { blankHandoff } from "../create.ts";
import { excerpt } from "../draft.ts";
import { recordHandoffContent } from "../files.ts";
import type { Item } from "../hash-tree.ts";
import { insertItem, storeItem } from "../items.ts";
import { blankRecord, partyOf, reviseRecord } from "../record.ts";
import { addRevision, headerOf, insertRevision, presentRevision, type StoredRevision } from "../revisions.ts";
import { saveHandoff } from "../rows.ts";
import { searchWordsOf } from "../search.ts";
import { inSteps, newItemStore } from "../snapshot.ts";
import { emptyIndex } from "../snapshot-pages.ts";
import { STEP_BYTES, STEP_ITEMS } from "../sources.ts";
import { isZip } from "./archive.ts";
import { partLimitOf } from "./limits.ts";
import { type Bundle, openBundle } from "./open.ts";
import { inPieces } from "./pieces.ts";
import { withSpool } from "./spool.ts";

type Importer = Pick<Call, "node" | "caller" | "write">;
type Imported = Promise<Output<"handoff.create">>;

/**
 * Imports a bundle or a bare JSON record as a handoff that the caller owns. Nothing is kept unless all of it
 * passes its checks.
 */
export function importHandoff({ node, caller, writeOnce }: StreamCall, source: ByteSource, signer?: string): Imported {
  return withSpool(node.store, source, async (bytes, sha256) => {
    const importer: Importer = { node, caller, write: (work) => writeOnce({ sha256 }, work) };
    if (await isZip(bytes)) return importBundle(importer, await openBundle(bytes, signer, partLimitOf(caller)));
    if (signer !== undefined)
      throw new RoomcallError("forbidden", "The file is not a bundle, so nobody has signed it.");
    const record = readJson(await bytes.read(0, MAX_REQUEST_BYTES + 1));
    assertSmallEnough(record);
    return importRecord(importer, parseInput(RecordInput, record));
  });
}

function readJson(bytes: Uint8Array): unknown {
  if (bytes.length > MAX_REQUEST_BYTES)
    throw new RoomcallError(
      "too_large",
      `The file is not a zip, and is over a record's limit of ${describeBytes(MAX_REQUEST_BYTES)}.`,
    );
  try {
    return JSON.parse(decodeText(bytes, "the record"));
  } catch (error) {
    throw new RoomcallError(
      "invalid",
      `The file is neither a bundle nor a record in JSON: ${messageOf(error).toWellFormed()}`,
    );
  }
}

function importRecord({ caller, write }: Importer, given: RecordInput): Imported {
  const record = reviseRecord(blankRecord(), given, partyOf(caller));
  const origin = record.provenance?.createdBy.id.replace(/^(agent|user):(?=\S)/, "");
  return write(async (tx) => {
    const handoff = blankHandoff(newItemStore(), null, excerpt(record.objective.summary, 120), caller.handle, tx.now);
    const revision = await addRevision(tx, handoff, {
      author: origin === undefined ? caller.handle : excerpt(origin, 100),
      foreign: origin !== undefined,
      unsigned: true,
      record,
      files: [],
      snapshot: storeItem(tx, handoff, "snapshot", emptyIndex()),
    });
    audit(tx, handoff.id, caller.handle, "imported", { subject: "an unsigned record" });
    return { ...saveHandoff(tx, handoff), revision: await presentRevision(tx, revision) };
  });
}

async function importBundle({ node, caller, write }: Importer, bundle: Bundle): Imported {
  const itemStore = newItemStore();
  const step = inSteps(node, itemStore.id);
  for await (const batch of inBatches(bundle.items())) {
    node.store.disk?.assertRoom(STEP_BYTES);
    await step(async (tx) => {
      for (const item of batch) insertItem(tx, itemStore.id, item);
    });
  }
  for (const content of bundle.contents.values()) {
    node.store.disk?.assertRoom(content.size);
    await storeStream(node.store, inPieces(content), (upload) =>
      step(async (tx) => recordHandoffContent(tx, itemStore.id, (await commitUpload(tx, upload, itemStore.id)).sha256)),
    );
  }

  return write(async (tx) => {
    const { title } = bundle.manifest.handoff;
    const handoff = blankHandoff(itemStore, null, title, caller.handle, tx.now);
    const revisions = bundle.revisions.map(
      (signed, index): StoredRevision => ({
        ...signed,
        id: newId("rev"),
        handoffId: itemStore.id,
        number: index + 1,
        isForeign: 1,
        isUnsigned: bundle.unsigned.includes(index + 1) ? 1 : 0,
      }),
    );
    for (const revision of revisions) insertRevision(tx, revision);
    for (const annotation of bundle.annotations)
      insertAnnotation(tx, { ...annotation, id: newId("ann"), handoffId: itemStore.id, foreign: true });
    const head = revisions.at(-1) as StoredRevision;
    Object.assign(handoff, {
      headId: head.id,
      revisions: head.number,
      words: searchWordsOf(title, bundle.record, headerOf(head).files),
    });
    audit(tx, handoff.id, caller.handle, "imported", { subject: `a bundle signed by ${bundle.signer}` });
    return { ...saveHandoff(tx, handoff), revision: await presentRevision(tx, head) };
  });
}

async function* inBatches(items: AsyncIterable<Item>): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for await (const item of items) {
    batch.push(item);
    bytes += item.content?.length ?? 0;
    if (batch.length < STEP_ITEMS && bytes < STEP_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  yield batch;
}
