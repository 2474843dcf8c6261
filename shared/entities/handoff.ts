import { z } from "zod";
import { id, seq, time } from "../fields.ts";
import { DeliverySummary } from "./delivery.ts";
import { HandoffRecord } from "./handoff-record.ts";
import { Activity, Message } from "./message.ts";
import { Member, Room } from "./room.ts";

export const HandoffStatus = z.enum(["offered", "accepted", "declined", "withdrawn", "completed", "purged"]);
export type HandoffStatus = z.infer<typeof HandoffStatus>;

export const Handoff = z
  .object({
    id: z.string(),
    roomId: z.string().nullable().describe("Null for one that was imported"),
    title: z.string(),
    status: HandoffStatus,
    owner: z.string(),
    to: z.string().nullable().describe("The receiver of the latest offer"),
    offeredBy: z.string().optional().describe("While an offer is open: who made it, the owner or an owner of the room"),
    headId: z.string().describe("The latest revision"),
    revisions: z.int(),
    archived: z.boolean(),
    createdBy: z.string(),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: "Handoff" });
export type Handoff = z.infer<typeof Handoff>;

export const HandoffFile = z
  .object({
    name: z.string(),
    contentType: z.string(),
    size: z.int(),
    sha256: z.string(),
    executable: z.boolean().optional().describe("True for a file that has its run bit"),
  })
  .meta({ id: "HandoffFile" });
export type HandoffFile = z.infer<typeof HandoffFile>;

export const SnapshotMemory = z.object({
  id: z.string(),
  name: z.string().nullable(),
  kind: z.string(),
  text: z.string(),
  value: z.unknown(),
  version: z.int(),
  author: z.string(),
});
export type SnapshotMemory = z.infer<typeof SnapshotMemory>;

export const SnapshotPart = z.enum(["messages", "activities", "members", "deliveries", "memories"]);
export type SnapshotPart = z.infer<typeof SnapshotPart>;

/** What an admin took out. Its hash stays, so that the rest still verifies. */
export const Gap = z.object({ part: z.string(), id: z.string(), hash: z.string() }).meta({ id: "Gap" });
export type Gap = z.infer<typeof Gap>;

export const SnapshotPage = z.object({
  messages: z.array(Message).describe("Oldest first"),
  activities: z.array(Activity),
  members: z.array(Member),
  deliveries: z.array(DeliverySummary).describe("Those that were open"),
  memories: z.array(SnapshotMemory),
});
export type SnapshotPage = z.infer<typeof SnapshotPage>;

export const Snapshot = SnapshotPage.extend({
  room: Room.pick({ id: true, kind: true, name: true, objective: true }).nullable(),
  fromSeq: seq,
  seq,
  chainId: z.string().nullable(),
  counts: z.record(SnapshotPart, z.int()),
  nextCursors: z.record(SnapshotPart, z.string().nullable()).describe("For handoff.snapshot, where a part goes on"),
}).meta({ id: "Snapshot" });
export type Snapshot = z.infer<typeof Snapshot>;

export const RevisionSummary = z
  .object({
    id: z.string(),
    handoffId: z.string(),
    number: z.int(),
    author: z.string(),
    foreign: z.boolean().describe("Written on another server, where its author's handle may mean someone else"),
    unsigned: z
      .literal(true)
      .optional()
      .describe("A bare record that was imported. The signature shows only what came in, and `author` is its claim"),
    createdAt: time,
    hash: z.string(),
    parentHash: z.string().nullable(),
    signature: z.string(),
    signer: z.string().describe("The fingerprint of the key that signed it"),
  })
  .meta({ id: "RevisionSummary" });
export type RevisionSummary = z.infer<typeof RevisionSummary>;

export const Revision = RevisionSummary.extend({
  note: z.string().nullable(),
  record: HandoffRecord,
  files: z.array(HandoffFile),
  snapshot: Snapshot,
  redacted: z.array(Gap),
}).meta({ id: "Revision" });
export type Revision = z.infer<typeof Revision>;

const position = z.int().min(1);

export const Anchor = z
  .object({
    field: z.string().min(1).max(200).optional().describe("A path in the record, such as `decisions.0.rationale`"),
    file: z.string().min(1).max(500).optional().describe("The name of one of the revision's files"),
    line: position.optional().describe("Where the span starts, from 1"),
    endLine: position.optional(),
    column: position.optional(),
    endColumn: position.optional(),
  })
  .meta({ id: "Anchor" });
export type Anchor = z.infer<typeof Anchor>;

export const Annotation = z
  .object({
    id: z.string(),
    handoffId: z.string(),
    revision: z.int().describe("The number of the revision that it is about"),
    anchor: Anchor.nullable().describe("Null for an annotation on the whole revision"),
    text: z.string(),
    author: z.string(),
    foreign: z.boolean(),
    createdAt: time,
    resolvedIn: z.int().nullable().describe("The number of the revision that resolved it"),
    resolvedBy: z.string().nullable(),
  })
  .meta({ id: "Annotation" });
export type Annotation = z.infer<typeof Annotation>;

export const HandoffAccess = z.enum(["read", "write"]);
export type HandoffAccess = z.infer<typeof HandoffAccess>;

export const Grant = z.object({ handle: z.string(), access: HandoffAccess }).meta({ id: "Grant" });
export type Grant = z.infer<typeof Grant>;

export const HandoffDeed = z.enum([
  "created",
  "imported",
  "offered",
  "read",
  "exported",
  "accepted",
  "declined",
  "withdrawn",
  "continued",
  "annotated",
  "resolved",
  "granted",
  "revoked",
  "completed",
  "archived",
  "restored",
  "redacted",
  "purged",
]);
export type HandoffDeed = z.infer<typeof HandoffDeed>;

/** The deeds that end an offer or the work, of which whoever handed it off is told. */
export const HandoffEnding = HandoffDeed.extract(["completed", "declined", "withdrawn", "archived", "purged"]);
export type HandoffEnding = z.infer<typeof HandoffEnding>;

export const HandoffAuditEntry = z
  .object({
    id: z.string(),
    deed: HandoffDeed,
    actor: z.string().nullable().describe("Null when the server did it"),
    subject: z.string().nullable().describe("Whom or what it was done to"),
    reason: z.string().nullable(),
    at: time,
  })
  .meta({ id: "HandoffAuditEntry" });
export type HandoffAuditEntry = z.infer<typeof HandoffAuditEntry>;

export const Selection = z
  .strictObject({
    fromSeq: seq.optional(),
    toSeq: seq.optional(),
    chainId: id.optional().describe("Only this chain's messages, activity, deliveries, files and Memories"),
    messagesOnly: z.boolean().optional().describe("Leaves out activity, deliveries, Memories and the room's files"),
  })
  .describe("What of the room to take: by default, all of it. A part has only the files and Memories of its messages");
export type Selection = z.infer<typeof Selection>;

export const Comparison = z.object({
  fields: z.array(z.object({ field: z.string(), removed: z.array(z.string()), added: z.array(z.string()) })),
  files: z.array(
    z.object({
      name: z.string(),
      change: z.enum(["added", "removed", "changed"]),
      patch: z.string().nullable().describe("Unified hunks; null for a file that is not text, or is too large"),
    }),
  ),
  snapshot: z.object({ fromSeq: seq, toSeq: seq, addedMessages: z.int() }).nullable().describe("Null when the same"),
});
export type Comparison = z.infer<typeof Comparison>;

export const Verdict = z.object({
  verified: z.boolean().describe("There are no problems, and the latest revision is not an unsigned record"),
  problems: z.array(z.string()),
  unsigned: z.array(z.int()).optional().describe("The numbers of the revisions that are unsigned records, if any"),
  signers: z.array(z.string()).describe("The fingerprints of the keys that signed its revisions"),
  redacted: z.int(),
});
export type Verdict = z.infer<typeof Verdict>;
