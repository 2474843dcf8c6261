import { refuseField } from "../../../shared/errors.ts";
import type { Parsed } from "../../../shared/operations/index.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { canRead } from "../../workspace/rooms/access.ts";
import { readRoom } from "../../workspace/rooms/roster.ts";
import { findMessage } from "../messages/rows.ts";
import { assertMayErase, assertMayPin } from "./access.ts";
import type { TurnHints } from "./origins.ts";
import { originsAfter } from "./origins.ts";
import { expiryByNamespace } from "./retention.ts";
import type { MemoryRow } from "./rows.ts";

export type Changes = Omit<Parsed<"memory.update">, "memoryId" | "expectedVersion" | "key"> & TurnHints;

/** Returns the row with the given fields replaced. */
export function withChanges(row: MemoryRow, changes: Changes): MemoryRow {
  return {
    ...row,
    text: changes.text ?? row.text,
    value: changes.value === undefined ? row.value : JSON.stringify(changes.value),
    kind: changes.kind ?? row.kind,
    tags: changes.tags ? JSON.stringify([...new Set(changes.tags)]) : row.tags,
    subject: changes.subject === undefined ? row.subject : changes.subject,
    pinned: (changes.pinned ?? row.pinned) ? 1 : 0,
  };
}

export function changesContent(row: MemoryRow, changes: Changes): boolean {
  const after = withChanges(row, changes);
  return (["text", "value", "kind", "tags", "subject"] as const).some((field) => after[field] !== row[field]);
}

function kindOfChange(row: MemoryRow, changes: Changes): "rewritten" | "amended" | "repeated" {
  const { text, value } = withChanges(row, changes);
  const keepsText = row.text !== "" && changes.text === undefined;
  const keepsValue = row.value !== "null" && changes.value === undefined;
  if (keepsText || keepsValue) return "amended";
  return row.version > 0 && text === row.text && value === row.value ? "repeated" : "rewritten";
}

/** MEM-2: the next version, with its own author. With no source given, it keeps the old one unless it is rewritten. */
export async function nextVersion(
  tx: Transaction,
  author: Caller,
  row: MemoryRow,
  changes: Changes,
): Promise<MemoryRow> {
  assertMayPin(author, row, changes.pinned);
  const change = kindOfChange(row, changes);
  const { sourceMessageId = change === "rewritten" ? null : row.sourceMessageId } = changes;
  if (changes.sourceMessageId && !(await maySeeMessage(tx, author, changes.sourceMessageId))) {
    throw refuseField("not_found", "sourceMessageId", "is not a message of a room that you are a member of.");
  }
  const version = { version: row.version + 1, author: author.handle, sourceMessageId, updatedAt: tx.now };
  const origins = await originsAfter(tx, author, row, change, changes);
  const next = { ...withChanges(row, changes), ...version, origins };
  if (next.text === "" && next.value === "null") {
    throw refuseField("invalid", "text", "is required, unless there is a value");
  }
  return withExpiry(tx, author, next, changes.ttlMs);
}

export async function withExpiry(
  db: Reader,
  caller: Caller,
  row: MemoryRow,
  ttlMs: Changes["ttlMs"],
): Promise<MemoryRow> {
  if (ttlMs === undefined && row.ownExpiry) return row;
  if (ttlMs || row.ownExpiry) await assertMayErase(db, caller, row);
  if (ttlMs) return { ...row, expiresAt: db.now + ttlMs, ownExpiry: 1 };
  return { ...row, expiresAt: await expiryByNamespace(db, row), ownExpiry: 0 };
}

export async function maySeeMessage(db: Reader, caller: Caller, id: string): Promise<boolean> {
  const message = await findMessage(db, id);
  const room = message && (await readRoom(db, message.roomId));
  return room !== undefined && canRead(room, caller);
}
