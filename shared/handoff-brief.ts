import type { Anchor, Annotation, Revision } from "./entities/handoff.ts";
import { describeBytes } from "./limits.ts";

/** "report.sql, lines 3 to 5" */
export function describeAnchor(anchor: Anchor | null): string {
  if (!anchor) return "the whole revision";
  const { field, file, line, endLine = line } = anchor;
  if (line === undefined) return file ?? field ?? "";
  return endLine === line ? `${file}, line ${line}` : `${file}, lines ${line} to ${endLine}`;
}

/** Only someone of this server is written with an @. Any other name is a stranger's text, so it is quoted. */
export function describeAuthor({
  author,
  foreign,
  unsigned,
}: Pick<Revision, "author" | "foreign" | "unsigned">): string {
  if (!foreign) return `@${author}`;
  return `${JSON.stringify(author.replace(/[@＠]/g, ""))} (${unsigned ? "as the record claims" : "on another server"})`;
}

/** "by @ana", or what is known of an unsigned record in place of that. */
export function describeOrigin(revision: Pick<Revision, "author" | "foreign" | "unsigned">): string {
  if (!revision.unsigned) return `by ${describeAuthor(revision)}`;
  return revision.foreign
    ? `an unsigned record, by ${describeAuthor(revision)}`
    : `an unsigned record, imported by @${revision.author}`;
}

function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line.trim().replaceAll("\n", "\n  ")}`).join("\n");
}

function labelled(label: string, lines: string[]): string {
  return lines.length > 0 ? `**${label}**\n\n${bullets(lines)}` : "";
}

function section(heading: string, ...parts: (string | undefined)[]): string[] {
  const said = parts.filter((part): part is string => Boolean(part));
  return said.length > 0 ? [`## ${heading}`, ...said] : [];
}

/** A revision as Markdown, for a person or a model that reads nothing else. */
export function writeBrief(title: string, revision: Revision, openAnnotations: Annotation[]): string {
  const { objective, currentState, decisions, evidence, constraints, nextAction, ownership, openReview } =
    revision.record;
  const { nextActor } = ownership;
  const blocks = [
    `# ${title.replace(/\s+/g, " ")}`,
    `Revision ${revision.number}, ${describeOrigin(revision)} at ${revision.createdAt}. Next actor: ${nextActor.displayName ?? nextActor.id}.`,
    ...section("Objective", objective.summary, labelled("Done when", objective.acceptanceCriteria)),
    ...section(
      "Next action",
      nextAction.summary,
      nextAction.verification && `**How to check:** ${nextAction.verification}`,
      nextAction.dueAt && `**Due:** ${nextAction.dueAt}`,
    ),
    ...section(
      "Current state",
      labelled("Complete", currentState.complete),
      labelled("In progress", currentState.inProgress),
      labelled("Blocked", currentState.blocked),
      labelled("Unverified", currentState.unverified),
    ),
    ...section(
      "Decisions",
      bullets(
        decisions.map(({ summary, rationale, status }) =>
          [status === "superseded" && "(Superseded)", summary, rationale && `Why: ${rationale}`]
            .filter(Boolean)
            .join(" "),
        ),
      ),
    ),
    ...section(
      "Constraints",
      bullets(constraints.map(({ kind, text }) => (kind === "other" ? text : `${kind}: ${text}`))),
    ),
    ...section(
      "Evidence",
      bullets(
        evidence.map(({ label, claim, artifactRef, uri }) =>
          [...new Set([label, claim, artifactRef, uri])].filter(Boolean).join(" · "),
        ),
      ),
    ),
    ...section(
      "Open review",
      bullets([
        ...openReview.filter(({ status }) => status === "open").map(({ id, summary }) => `${summary} (\`${id}\`)`),
        ...openAnnotations.map(
          ({ id, anchor, text, ...by }) => `${describeAuthor(by)} on ${describeAnchor(anchor)}: ${text} (\`${id}\`)`,
        ),
      ]),
    ),
    ...section("Files", bullets(revision.files.map(({ name, size }) => `${name} (${describeBytes(size)})`))),
    ...section("Redacted", bullets(revision.redacted.map(({ id }) => id))),
  ];
  return `${blocks.join("\n\n")}\n`;
}
