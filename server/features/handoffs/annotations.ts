import type { Actor } from "../../../shared/entities/actor.ts";
import type { Annotation } from "../../../shared/entities/handoff.ts";
import type { HandoffRecord } from "../../../shared/entities/handoff-record.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { newId } from "../../../shared/ids.ts";
import { describeBytes, MAX_READ_BYTES } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { Excerpts } from "../../kernel/store/excerpts.ts";
import { cursorAfter, readCursor, readTexts } from "../../kernel/store/paging.ts";
import { type Flag, isoTime, type Reader, type Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { isVisibleTo } from "../../workspace/identity/caller.ts";
import { assertNotArchived, lockHandoffAs, readHandoffAs } from "./access.ts";
import { checkAnchor } from "./anchors.ts";
import { audit } from "./audit.ts";
import { readRevision } from "./revisions.ts";
import { type StoredHandoff, saveHandoff } from "./rows.ts";

/** Open annotations are limited because every read of a revision returns all of them. */
const MAX_OPEN = 500;

type Row = Omit<Annotation, "anchor" | "foreign" | "createdAt"> & {
  anchor: string | null;
  isForeign: Flag;
  createdAt: number;
};

function toAnnotation({ anchor, isForeign, createdAt, ...row }: Row): Annotation {
  return { ...row, anchor: anchor && JSON.parse(anchor), foreign: isForeign === 1, createdAt: isoTime(createdAt) };
}

export function insertAnnotation(tx: Writer, annotation: Annotation): void {
  tx.run(
    `INSERT INTO handoff_annotations (id, handoff_id, revision, anchor, author, is_foreign, created_at, resolved_in,
       resolved_by, text) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
    annotation.id,
    annotation.handoffId,
    annotation.revision,
    annotation.anchor && JSON.stringify(annotation.anchor),
    annotation.author,
    annotation.foreign,
    Date.parse(annotation.createdAt),
    annotation.resolvedIn,
    annotation.resolvedBy,
    annotation.text,
  );
}

export async function readAnnotations(db: Reader, ids: string[]): Promise<Annotation[]> {
  return (await db.all<Row>("SELECT * FROM handoff_annotations WHERE id = ANY($1) ORDER BY id", ids)).map(toAnnotation);
}

export async function annotationsOf(db: Reader, handoffId: string): Promise<Annotation[]> {
  const sql = "SELECT * FROM handoff_annotations WHERE handoff_id = $1 ORDER BY id";
  return (await db.all<Row>(sql, handoffId)).map(toAnnotation);
}

/** HAND-4: an annotation is open at every revision from its own up to the one that resolved it. */
export async function annotationsOpenAt(db: Reader, handoffId: string, number: number): Promise<Annotation[]> {
  const sql = `SELECT id FROM handoff_annotations
    WHERE handoff_id = $1 AND revision <= $2 AND (resolved_in IS NULL OR resolved_in > $2) ORDER BY id`;
  const open = (await db.all<{ id: string }>(sql, handoffId, number)).map(({ id }) => id);
  return new Excerpts().read(open, (ids) => readAnnotations(db, ids));
}

/** ACC-6: a model whose turn had to be allowed is not shown what outsiders have annotated since. */
export function visibleAnnotations(caller: Caller, annotations: Annotation[]): Annotation[] {
  return annotations.filter((annotation) => isVisibleTo(caller, { ...annotation, roomId: null }));
}

export async function listAnnotations(
  db: Reader,
  caller: Caller,
  input: Parsed<"handoff.annotations">,
): Promise<Output<"handoff.annotations">> {
  const { handoff } = await readHandoffAs(db, caller, input.handoffId);
  const from = "FROM handoff_annotations WHERE handoff_id = $1 AND id > $2 ORDER BY id LIMIT $3";
  const page = await readTexts<Row>(db, from, [handoff.id, ...readCursor(input.cursor, "")], input.limit);
  return {
    annotations: visibleAnnotations(caller, page.rows.map(toAnnotation)),
    nextCursor: cursorAfter(page, ({ id }) => [id]),
  };
}

export async function annotate(
  { node, caller, write }: Call,
  input: Parsed<"handoff.annotate">,
): Promise<Output<"handoff.annotate">> {
  const revision = await node.store.read(async (db) =>
    readRevision(db, (await readHandoffAs(db, caller, input.handoffId)).handoff, input.revisionId),
  );
  // The error is thrown inside the write, because a repeated key must get its first result even if the anchor does not
  // fit the present head.
  const refusal = input.anchor && (await checkAnchor(node.store, revision, input.anchor));
  return write(async (tx) => {
    const { handoff, access } = await lockHandoffAs(tx, caller, input.handoffId);
    if (access === "read") throw new RoomcallError("forbidden", "You are an observer in the handoff's room.");
    assertNotArchived(handoff);
    if (refusal) throw refuseField("invalid", refusal.field, refusal.problem);
    await assertRoomFor(tx, handoff, input.text);
    const annotation: Annotation = {
      id: newId("ann"),
      handoffId: handoff.id,
      revision: revision.number,
      anchor: input.anchor ?? null,
      text: input.text,
      author: caller.handle,
      foreign: false,
      createdAt: isoTime(tx.now),
      resolvedIn: null,
      resolvedBy: null,
    };
    insertAnnotation(tx, annotation);
    audit(tx, handoff.id, caller.handle, "annotated", { subject: `revision ${revision.number}` });
    saveHandoff(tx, handoff);
    return { annotation };
  });
}

async function assertRoomFor(db: Reader, handoff: StoredHandoff, text: string): Promise<void> {
  const sql = `SELECT COUNT(*) AS open, COALESCE(SUM(OCTET_LENGTH(text)), 0) AS bytes FROM handoff_annotations
    WHERE handoff_id = $1 AND resolved_in IS NULL`;
  const { open, bytes } = (await db.get(sql, handoff.id)) as { open: number; bytes: number };
  if (open < MAX_OPEN && bytes + Buffer.byteLength(text) <= MAX_READ_BYTES) return;
  const limit = `${MAX_OPEN} open annotations, or ${describeBytes(MAX_READ_BYTES)} of them`;
  throw new RoomcallError("too_large", `The handoff is at the limit of ${limit}. Resolve some.`);
}

async function readAnnotation(db: Reader, handoff: StoredHandoff, id: string): Promise<Annotation> {
  const [annotation] = await readAnnotations(db, [id]);
  if (annotation?.handoffId === handoff.id) return annotation;
  throw new RoomcallError("not_found", `The handoff has no annotation ${JSON.stringify(id.slice(0, 100))}.`);
}

function markResolved(tx: Writer, annotation: Annotation, by: Actor, number: number): Annotation {
  if (annotation.resolvedIn !== null) return annotation;
  const sql = "UPDATE handoff_annotations SET resolved_in = $2, resolved_by = $3 WHERE id = $1";
  tx.run(sql, annotation.id, number, by.handle);
  const subject = `the annotation of @${annotation.author} in revision ${number}`;
  audit(tx, annotation.handoffId, by.handle, "resolved", { subject });
  return { ...annotation, resolvedIn: number, resolvedBy: by.handle };
}

export async function resolveAnnotation(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"handoff.resolve">,
): Promise<Output<"handoff.resolve">> {
  const { handoff, access } = await lockHandoffAs(tx, caller, input.handoffId);
  assertNotArchived(handoff);
  const annotation = await readAnnotation(tx, handoff, input.annotationId);
  if (access !== "write" && (annotation.foreign || annotation.author !== caller.handle))
    throw new RoomcallError(
      "forbidden",
      "Only its author, or one who can continue the handoff, resolves an annotation.",
    );
  const { number } = await readRevision(tx, handoff, input.revisionId);
  if (number < annotation.revision)
    throw refuseField("invalid", "revisionId", `is older than revision ${annotation.revision}, which was annotated.`);
  if (annotation.resolvedIn !== null && annotation.resolvedIn !== number)
    throw new RoomcallError("conflict", `The annotation was already resolved in revision ${annotation.resolvedIn}.`);
  saveHandoff(tx, handoff);
  return { annotation: markResolved(tx, annotation, caller, number) };
}

/** Resolves annotations, and items of the record's own `openReview`, in the revision that is about to be added. */
export async function resolveInRevision(
  tx: Transaction,
  handoff: StoredHandoff,
  by: Actor,
  record: HandoffRecord,
  ids: string[],
): Promise<HandoffRecord> {
  const number = handoff.revisions + 1;
  for (const id of ids) {
    if (!record.openReview.some((item) => item.id === id))
      markResolved(tx, await readAnnotation(tx, handoff, id), by, number);
  }
  const openReview = record.openReview.map((item) =>
    item.status === "open" && ids.includes(item.id)
      ? { ...item, status: "resolved" as const, resolvedByRevision: number }
      : item,
  );
  return { ...record, openReview };
}
