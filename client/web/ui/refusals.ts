import { type FieldIssue, fieldIssuesOf, hasCode, messageOf, RoomcallError } from "../../../shared/errors.ts";
import type { OperationName } from "../../sdk/index.ts";
import { capitalise, fieldWords } from "./field-words.ts";
import { formatDuration, formatMoment } from "./time.ts";

// The server's refusals are written for programs and models too. Every error that the web room shows is worded here.

type SubjectOf<Name> = Name extends `${infer Subject}.${string}` ? Subject : never;

/** Those of which a refusal may recommend an operation. The whole table of operations is too large to load. */
const SUBJECTS: SubjectOf<OperationName>[] = [
  "actor",
  "agent",
  "chain",
  "delivery",
  "endpoint",
  "file",
  "handoff",
  "invitation",
  "memory",
  "message",
  "room",
  "team",
  "token",
];
const ID = /(?<![@\w])[a-z]+_[0-9a-z]{21}\b/g;
const ADVICE_FOR_PROGRAMS = new RegExp(
  `^(${SUBJECTS.join("|")})\\.[a-z]\\w+ |\\bwith (${SUBJECTS.join("|")})\\.[a-z]|\`\\w+\`|${ID.source}`,
);
const SETTING_IN_BRACKETS = / \((?:`\w+`|[a-z]+[A-Z]\w*)\)/g;
const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z/g;
/** Any other problem is a whole clause, such as "@ana owns the handoff". */
const NEEDS_SUBJECT = /^(are|belongs|cannot|has|is|must|names|needs|was)\b/;

/** How "Only an owner can change …" goes on, where the field's own name would not say it. */
const WHAT_IS_CHANGED: Record<string, string> = {
  access: "who may bring this agent into rooms",
  active: "whether an account is active",
  admin: "who is an admin",
  archived: "whether it is archived",
  maxCostUsdPerDay: "the daily budget",
  maxTurnsPerDay: "the daily cap on turns",
  owner: "who owns the task",
  paused: "whether this agent is paused",
  startsChains: "whether each post starts a new chain",
  takesWorkFrom: "whose work this agent takes",
  visibility: "who may find and join it",
};

/** What went wrong, for a person: with no operation, field path or id. */
export function describeError(error: unknown): string {
  if (error instanceof TypeError || error instanceof SyntaxError)
    return "That did not work. Reload the page, and try again.";
  if (!(error instanceof RoomcallError)) return messageOf(error);
  const issues = fieldIssuesOf(error).map((issue) => describeIssue(issue));
  return rewrite(error) ?? (issues.length > 0 ? [...new Set(issues)].join(" ") : toPlain(error.message));
}

/** What is wrong with one field, by its label if it has one on screen. */
export function describeIssue({ field, problem }: FieldIssue, label?: string): string {
  const said = problem
    .replace(/^is not your password/, "is not right")
    // A bound in milliseconds would mislead beside a field that takes minutes or days.
    .replace(/[\d,]+$/, (bound) => (field.endsWith("Ms") ? formatDuration(Number(bound.replaceAll(",", ""))) : bound));
  return toPlain(NEEDS_SUBJECT.test(said) ? `${label ? `“${label}”` : nameOf(field)} ${said}` : said);
}

function nameOf(field: string): string {
  const words = fieldWords(field.replace(/^(limits|record|settings)\./, ""));
  return /^[a-z ]*[^s]$/.test(words) && words.length > 2 ? `The ${words}` : `“${capitalise(words)}”`;
}

/** For the refusals whose advice is of no use in a browser. */
function rewrite(error: RoomcallError): string | undefined {
  const { details = {}, message, cause } = error;
  if (details.headId)
    return `Someone saved revision ${details.number} meanwhile. What you typed is kept. Look at what changed, above, and save again.`;
  if (details.supersededBy) return "This Memory has been replaced by another.";
  if (fieldIssuesOf(error).some(({ field }) => field === "expectedVersion"))
    return "Someone has just changed it. Look at it, and try again.";
  if (error.code === "internal") return "The server could not do that. Try again, and tell an admin if it goes on.";
  if (hasCode(error, "unavailable") && (cause || /^(Cannot reach|This client)/.test(message)))
    return "The server is not answering. Try again in a moment.";
  if (/^(This needs a token|The token is unknown)/.test(message)) return "Your session has ended. Sign in again.";
  return message.startsWith("The call is over") ? toPlain(message.replace("The call", "What you sent")) : undefined;
}

function toPlain(message: string): string {
  const [first = "", ...advice] = message.replace(SETTING_IN_BRACKETS, "").split(/(?<=\.) /);
  const text = [first, ...advice.filter((sentence) => !ADVICE_FOR_PROGRAMS.test(sentence))]
    .join(" ")
    .replace(ID, "that")
    .replace(/(?<=change )`(\w+)`/, (_quoted, field: string) => WHAT_IS_CHANGED[field] ?? `the ${fieldWords(field)}`)
    .replace(/`(\w+)`/g, (_quoted, field: string) => `“${fieldWords(field)}”`)
    .replace(/`([^`]+)`/g, "“$1”")
    .replace(ISO_TIME, formatMoment)
    .replace(/(?<![.?!])$/, ".");
  // A host or a file that opens the sentence keeps its case.
  return /^[a-z]+ /.test(text) ? capitalise(text) : text;
}
