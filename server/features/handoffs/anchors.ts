import type { Anchor } from "../../../shared/entities/handoff.ts";
import type { FieldIssue } from "../../../shared/errors.ts";
import type { Store } from "../../kernel/store/store.ts";
import { readText } from "./files.ts";
import { filesOf, recordOf, type StoredRevision } from "./revisions.ts";

/** Says what is wrong if the anchor points at nothing in the revision. */
export async function checkAnchor(
  store: Store,
  revision: StoredRevision,
  anchor: Anchor,
): Promise<FieldIssue | undefined> {
  const { field, file: name, line, endLine = line, column, endColumn } = anchor;
  if ((field === undefined) === (name === undefined))
    return { field: "anchor", problem: "needs either a field or a file." };
  if (line === undefined && (endLine ?? column ?? endColumn) !== undefined)
    return { field: "anchor.line", problem: "is required for a span." };
  if (field !== undefined) {
    if (line !== undefined) return { field: "anchor.line", problem: "is for a file, not a field." };
    const record = await store.read((db) => recordOf(db, revision));
    return hasField(record, field.split("."))
      ? undefined
      : { field: "anchor.field", problem: `the record has no "${field}".` };
  }

  const file = (await store.read((db) => filesOf(db, revision))).find((candidate) => candidate.name === name);
  if (!file) return { field: "anchor.file", problem: `revision ${revision.number} has no file "${name}".` };
  if (line === undefined || endLine === undefined) return undefined;
  if (endLine < line || (endLine === line && (endColumn ?? Infinity) < (column ?? 1)))
    return { field: "anchor", problem: "the span ends before it starts." };
  const text = await readText(store, file);
  if (text === null)
    return {
      field: "anchor.line",
      problem: `"${name}" is not text of a size that has lines. Anchor to the whole file.`,
    };
  const lines = text.replace(/\r?\n$/, "").split("\n").length;
  return endLine > lines ? { field: "anchor.line", problem: `"${name}" ends at line ${lines}.` } : undefined;
}

function hasField(value: unknown, [first, ...rest]: string[]): boolean {
  if (first === undefined) return true;
  if (typeof value !== "object" || value === null || !Object.keys(value).includes(first)) return false;
  return hasField((value as Record<string, unknown>)[first], rest);
}
