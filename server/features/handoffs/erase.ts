import type { Actor } from "../../../shared/entities/actor.ts";
import type { HandoffFile } from "../../../shared/entities/handoff.ts";
import { refuseField } from "../../../shared/errors.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { releaseContent } from "../../content/files/contents.ts";
import { eraseDocument } from "../../content/search/documents.ts";
import type { ServerNode } from "../../kernel/node.ts";
import { readFact, setFact } from "../../kernel/store/facts.ts";
import { yieldBeforeWrite } from "../../kernel/store/pace.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertAdmin } from "../../workspace/identity/rights.ts";
import { assertNotPurged, noSuchHandoff } from "./access.ts";
import { audit } from "./audit.ts";
import { endWork } from "./ownership.ts";
import { REDACTED } from "./record.ts";
import { headerOf, readRevision, recordOf } from "./revisions.ts";
import { findHandoff, lockHandoff, type StoredHandoff, saveHandoff, scheduleCleanup, tryLockHandoff } from "./rows.ts";
import { searchWordsOf } from "./search.ts";

const RETENTION_DAYS = "handoffRetentionDays";
const ITEMS_AT_A_TIME = 200;

/** An admin need not be able to read a handoff to erase from it. */
async function lockAsAdmin(tx: Transaction, caller: Caller, id: string, action: string): Promise<StoredHandoff> {
  assertAdmin(caller, action);
  const locked = await tryLockHandoff(tx, id);
  if (!locked) throw noSuchHandoff();
  return locked.handoff;
}

/** HAND-1: the item's hash stays, so the revisions that name it still verify. */
export async function redactItem(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"handoff.redact">,
): Promise<Output<"handoff.redact">> {
  const handoff = await lockAsAdmin(tx, caller, input.handoffId, "redact a handoff");
  assertNotPurged(handoff);
  const { item } = input;
  const isStructure = item === "snapshot" || item.startsWith("page:");
  const sql = "SELECT content FROM handoff_items WHERE handoff_id = $1 AND id = $2";
  const versions = isStructure ? [] : await tx.all<{ content: string | null }>(sql, handoff.id, item);
  const annotation = await tx.get(
    "UPDATE handoff_annotations SET text = $3 WHERE handoff_id = $1 AND id = $2 RETURNING id",
    handoff.id,
    item,
    REDACTED,
  );
  if (versions.length === 0 && !annotation) {
    const forms = "the id of a message, activity, Memory or annotation, file:<name>, record:<number> or note:<number>";
    throw refuseField("not_found", "item", `is not in this handoff. Give ${forms}.`);
  }
  tx.run("UPDATE handoff_items SET salt = NULL, content = NULL WHERE handoff_id = $1 AND id = $2", handoff.id, item);
  if (item.startsWith("file:")) {
    for (const { content } of versions) if (content) await redactContent(tx, handoff.id, JSON.parse(content));
  }
  const head = await readRevision(tx, handoff);
  handoff.words = searchWordsOf(handoff.title, await recordOf(tx, head), headerOf(head).files);
  eraseDocument(tx, handoff.id);
  audit(tx, handoff.id, caller.handle, "redacted", { subject: item, reason: input.reason });
  saveHandoff(tx, handoff);
  tx.markErasure();
  return {};
}

/** Also redacts any other file of the handoff that has the same content. */
async function redactContent(tx: Transaction, handoffId: string, { sha256 }: HandoffFile): Promise<void> {
  const sql = `UPDATE handoff_items SET salt = NULL, content = NULL
    WHERE handoff_id = $1 AND id > 'file:' AND id < 'file;' AND content LIKE $2`;
  tx.run(sql, handoffId, `%"sha256":"${sha256}"%`);
  await releaseHandoffContent(tx, handoffId, sha256);
}

function releaseHandoffContent(tx: Transaction, handoffId: string, sha256: string): Promise<void> {
  tx.run("DELETE FROM handoff_contents WHERE sha256 = $1 AND handoff_id = $2", sha256, handoffId);
  return releaseContent(tx, sha256, handoffId);
}

/**
 * Makes the whole handoff unreadable as of this commit. Its items may be many, so `dropItems` deletes them afterwards.
 */
async function markPurged(tx: Transaction, handoff: StoredHandoff, by: Actor | null, reason?: string): Promise<void> {
  if (handoff.status === "purged") return;
  tx.run("UPDATE handoff_audit SET reason = NULL WHERE handoff_id = $1 AND deed <> 'redacted'", handoff.id);
  await endWork(tx, handoff, { deed: "purged", by, text: reason });
  for (const table of ["handoff_revisions", "handoff_annotations", "handoff_strays"])
    tx.run(`DELETE FROM ${table} WHERE handoff_id = $1`, handoff.id);
  eraseDocument(tx, handoff.id);
  scheduleCleanup(tx, handoff.id, tx.now);
  saveHandoff(tx, { ...handoff, status: "purged", title: "Purged", words: "", saltKey: "" });
}

export async function purgeHandoff(
  { node, caller, write }: Call,
  input: Parsed<"handoff.purge">,
): Promise<Output<"handoff.purge">> {
  await write(async (tx) => {
    await markPurged(tx, await lockAsAdmin(tx, caller, input.handoffId, "purge a handoff"), caller, input.reason);
    return {};
  });
  await dropItems(node, input.handoffId);
  return {};
}

async function dropItems(node: ServerNode, handoffId: string): Promise<void> {
  while (!node.stopping && (await node.write((tx) => dropSomeItems(tx, handoffId)))) await yieldBeforeWrite();
}

/** Returns whether there is more to delete. */
async function dropSomeItems(tx: Transaction, handoffId: string): Promise<boolean> {
  const handoff = await findHandoff(tx, handoffId);
  if (!handoff || handoff.status === "purged") {
    const dropped = await tx.all(
      `DELETE FROM handoff_items WHERE handoff_id = $1
         AND id IN (SELECT id FROM handoff_items WHERE handoff_id = $1 LIMIT ${ITEMS_AT_A_TIME}) RETURNING id`,
      handoffId,
    );
    if (dropped.length > 0) return true;
    const sql = "SELECT sha256 FROM handoff_contents WHERE handoff_id = $1 LIMIT 1";
    const content = await tx.get<{ sha256: string }>(sql, handoffId);
    if (content) return releaseHandoffContent(tx, handoffId, content.sha256).then(() => true);
    tx.markErasure();
  }
  tx.run("DELETE FROM handoff_leftovers WHERE handoff_id = $1", handoffId);
  return false;
}

export async function getRetention(db: Reader): Promise<Output<"handoff.getRetention">> {
  const days = await readFact(db, RETENTION_DAYS);
  return { days: days === undefined ? null : Number(days) };
}

export async function setRetention(
  tx: Transaction,
  caller: Caller,
  { days }: Parsed<"handoff.setRetention">,
): Promise<Output<"handoff.setRetention">> {
  assertAdmin(caller, "set how long handoffs are kept");
  setFact(tx, RETENTION_DAYS, days === null ? null : String(days));
  return { days };
}

/**
 * Purges the handoffs that are past the retention period, and deletes the items that a purge or a crash left behind.
 */
export async function cleanUpHandoffs(node: ServerNode): Promise<void> {
  const { days } = await node.store.read(getRetention);
  if (days !== null) await purgeOlderThan(node, days);
  const sql = "SELECT handoff_id FROM handoff_leftovers WHERE due_at <= $1";
  for (const { handoffId } of await node.store.read((db) => db.all<{ handoffId: string }>(sql, db.now)))
    await dropItems(node, handoffId);
}

async function purgeOlderThan(node: ServerNode, days: number): Promise<void> {
  const before = node.store.now() - days * DAY_MS;
  const sql = `SELECT id FROM handoffs WHERE updated_at < $1 AND status <> 'purged'
    AND (status = 'completed' OR archived = 1) LIMIT 1000`;
  for (const { id } of await node.store.read((db) => db.all<{ id: string }>(sql, before))) {
    if (node.stopping) return;
    await node.write(async (tx) => {
      const { handoff } = await lockHandoff(tx, id);
      if (handoff.updatedAt < before) await markPurged(tx, handoff, null, `Unchanged for over ${days} days`);
    });
  }
}
