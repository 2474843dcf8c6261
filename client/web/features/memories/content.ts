import { refuseField } from "../../../../shared/errors.ts";
import { DAY_MS } from "../../../../shared/limits.ts";
import type { Input, Memory, MemoryKind } from "../../../sdk/index.ts";
import { type Edits, ifEdited, mergeList } from "../../ui/edits.ts";

/** A Memory as a form holds it. `keep` is "same", "never", or a number of days such as "7d". */
export type Content = Record<"text" | "kind" | "tags" | "subject" | "keep" | "value", string>;

export function toContent(memory: Memory | undefined): Content {
  const { text = "", kind = "fact", tags = [], subject, value = null } = memory ?? {};
  const json = value === null ? "" : JSON.stringify(value, null, 2);
  return { text, kind, tags: tags.join(", "), subject: subject ?? "", keep: "same", value: json };
}

/** What the edits change of a Memory as it is `now`. The server carries the rest over. */
export function toChanges(edits: Edits<Content>, now: Memory | undefined): Omit<Input<"memory.update">, "memoryId"> {
  const { text, kind, tags, subject, keep, value } = edits;
  return {
    text: ifEdited(text, (typed) => (typed.trim() ? typed : undefined)),
    kind: kind?.to as MemoryKind | undefined,
    tags: tags && mergeList({ from: splitTags(tags.from), to: splitTags(tags.to) }, now?.tags ?? []),
    subject: ifEdited(subject, (typed) => typed.trim() || null),
    ttlMs: ifEdited(keep, (days) => (days === "never" ? null : Number.parseInt(days, 10) * DAY_MS)),
    value: ifEdited(value, parseValue),
  };
}

export function assertHasContent({ text, value }: Content): void {
  if (text.trim() === "" && value.trim() === "") throw refuseField("invalid", "text", "Write what to remember.");
}

function splitTags(text: string): string[] {
  return text
    .split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);
}

function parseValue(text: string): unknown {
  try {
    return text.trim() === "" ? null : JSON.parse(text);
  } catch {
    throw refuseField("invalid", "value", 'must be JSON, such as {"step": 2}.');
  }
}
