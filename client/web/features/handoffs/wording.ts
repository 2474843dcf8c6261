import { describeAnchor } from "../../../../shared/handoff-brief.ts";
import type { Anchor } from "../../../sdk/index.ts";
import { fieldWords } from "../../ui/field-words.ts";

const KINDS_BY_ID: Record<string, string> = {
  act: "a step of an agent's",
  ann: "an annotation",
  dlv: "a delivery",
  mem: "a Memory",
  msg: "a message",
  room: "the room's details",
};

/** One of the items that an admin can redact, by its id: "the file report.sql", "a message". */
export function describeItem(id: string): string {
  const [kind = "", name] = id.split(/:(.*)/s);
  if (name === undefined) return KINDS_BY_ID[kind.split("_")[0] ?? ""] ?? "an item";
  if (kind === "file") return `the file ${name}`;
  return kind === "member" ? `the member @${name}` : `the ${kind} of revision ${name}`;
}

export function describeRedacted(gaps: { id: string }[]): string {
  const items = gaps.map(({ id }) => describeItem(id));
  const count = (item: string): number => items.filter((other) => other === item).length;
  return [...new Set(items)].map((item) => (count(item) > 1 ? `${item} (${count(item)} in all)` : item)).join(", ");
}

/** What an annotation is about, with a part of the record in words and not by its path. */
export function describePlace(anchor: Anchor | null): string {
  return anchor?.field && !anchor.file ? `the ${fieldWords(anchor.field)}` : describeAnchor(anchor);
}
