import { refuseField } from "../../../shared/errors.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertMayErase, assertMayPin, readMemoryAs } from "./access.ts";
import { assertNotSuperseded } from "./change.ts";
import type { Changes } from "./revise.ts";
import type { MemoryRow } from "./rows.ts";

export async function readReplaced(
  tx: Transaction,
  author: Caller,
  replacement: MemoryRow,
  id: string,
): Promise<MemoryRow> {
  const row = await readMemoryAs(tx, author, id);
  assertNotSuperseded(row);
  await assertMayErase(tx, author, row);
  assertMayPin(author, row, false);
  if (row.scopeKey !== replacement.scopeKey) {
    throw refuseField("invalid", "supersedes", "must have the same scope, so that its readers can follow the link.");
  }
  if (row.id === replacement.id && row.name === null)
    throw refuseField("invalid", "supersedes", "is the Memory being saved. Give the replacement another text.");
  return row;
}

/**
 * A replacement should be found wherever the old Memory was, so it inherits the kind, pin, tags and subject unless
 * others are given. If it already `exists`, it keeps its own tags and subject.
 */
export function inherit(given: Changes, replaced: MemoryRow, exists: boolean): Changes {
  return {
    ...given,
    kind: given.kind ?? replaced.kind,
    pinned: given.pinned ?? (replaced.pinned === 1 || undefined),
    ...(!exists && {
      tags: given.tags ?? JSON.parse(replaced.tags),
      subject: given.subject === undefined ? replaced.subject : given.subject,
    }),
  };
}
