import { z } from "zod";
import { text } from "../fields.ts";
import { givenTime } from "../times.ts";

// The fields of the Handoff Continuity Record 1.0, an open format. What it demands and a sender may leave out is
// optional here, and is filled in on export.

const line = text;
const lines = z.array(line);
const revisionNumber = z.int().min(1);

const Party = z.strictObject({ id: line, displayName: line.optional(), type: z.enum(["human", "agent", "service"]) });
export type Party = z.infer<typeof Party>;

const Objective = z.strictObject({ summary: line, acceptanceCriteria: lines });
const CurrentState = z.strictObject({ complete: lines, inProgress: lines, blocked: lines, unverified: lines });
const Decision = z.strictObject({
  summary: line,
  rationale: line.optional(),
  status: z.enum(["active", "superseded"]),
  supersedes: line.optional(),
});
const Evidence = z.strictObject({
  id: line,
  label: line,
  claim: line.optional(),
  uri: z
    .string()
    .regex(/^(?:[\w\-.~:/?#[\]@!$&'()*+,;=]|%[0-9a-fA-F]{2})*$/, "must be a URI, with spaces and the like escaped")
    .optional(),
  artifactRef: line.optional().describe("The name of one of the revision's files"),
  contentType: line.optional(),
  sha256: z
    .string()
    .regex(/^[a-fA-F0-9]{64}$/, "must be 64 hexadecimal digits")
    .optional(),
});
const Constraint = z.strictObject({
  kind: z.enum(["permission", "safety", "deadline", "budget", "dependency", "exclusion", "other"]),
  text: line,
});
const NextAction = z.strictObject({ summary: line, verification: line.optional(), dueAt: givenTime.optional() });
const Ownership = z.strictObject({ nextActor: Party, reviewers: z.array(Party).optional() });
const ReviewItem = z.strictObject({
  id: line,
  summary: line,
  status: z.enum(["open", "resolved"]),
  artifactRef: line.optional(),
  revision: revisionNumber.optional(),
  assignee: Party.optional(),
  resolvedByRevision: revisionNumber.optional(),
});
export type ReviewItem = z.infer<typeof ReviewItem>;

export const HandoffRecord = z
  .strictObject({
    schemaVersion: z.literal("1.0"),
    recordId: z.string().min(1).max(200).optional(),
    objective: Objective,
    currentState: CurrentState,
    decisions: z.array(Decision),
    evidence: z.array(Evidence),
    constraints: z.array(Constraint),
    nextAction: NextAction,
    ownership: Ownership,
    openReview: z.array(ReviewItem),
    provenance: z
      .strictObject({ createdBy: Party, createdAt: givenTime, sourceRevision: revisionNumber.optional() })
      .optional(),
    extensions: z.record(z.string(), z.unknown()).optional(),
  })
  .meta({ id: "HandoffRecord" });
export type HandoffRecord = z.infer<typeof HandoffRecord>;

function explainUnion({ input }: z.core.$ZodRawIssue): string | undefined {
  return input === undefined ? undefined : "must be text, or have the fields of the record format";
}

function orText<Full extends z.ZodType>(full: Full): z.ZodUnion<[typeof line, Full]> {
  return z.union([line, full], { error: explainUnion });
}

const someLines = orText(lines).optional();

/** A record as a sender writes it. */
export const RecordInput = HandoffRecord.partial().extend({
  objective: orText(Objective.extend({ acceptanceCriteria: someLines })).describe("What the work is for"),
  currentState: orText(
    z.strictObject({ complete: someLines, inProgress: someLines, blocked: someLines, unverified: someLines }),
  )
    .optional()
    .describe("Where it stands. A plain string is one `inProgress` item"),
  decisions: orText(z.array(orText(Decision.partial({ status: true })))).optional(),
  evidence: orText(z.array(orText(Evidence.partial({ id: true })))).optional(),
  constraints: orText(z.array(orText(Constraint.partial({ kind: true })))).optional(),
  nextAction: orText(NextAction).describe("What the receiver should do first"),
  ownership: Ownership.partial().optional().describe("By default the receiver is the next actor"),
  openReview: orText(z.array(orText(ReviewItem))).optional(),
});
export type RecordInput = z.infer<typeof RecordInput>;

export const RecordChanges = RecordInput.partial();
export type RecordChanges = z.infer<typeof RecordChanges>;
