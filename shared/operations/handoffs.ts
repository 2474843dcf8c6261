import { z } from "zod";
import { Actor } from "../entities/actor.ts";
import {
  Anchor,
  Annotation,
  Comparison,
  Gap,
  Grant,
  Handoff,
  HandoffAccess,
  HandoffAuditEntry,
  HandoffFile,
  HandoffStatus,
  Revision,
  RevisionSummary,
  Selection,
  SnapshotPage,
  SnapshotPart,
  Verdict,
} from "../entities/handoff.ts";
import { RecordChanges, RecordInput } from "../entities/handoff-record.ts";
import { Room } from "../entities/room.ts";
import { handle, id, label, nextCursor, paging, text } from "../fields.ts";
import { isSafePath, MAX_HANDOFF_FILES } from "../handoff-files.ts";
import { MAX_ERROR_CHARS } from "../limits.ts";
import { read, write } from "./define.ts";

const fileName = z.string().refine(isSafePath, "must be a relative path with / between its parts, and no `..` or `:`");

export const FileChange = z
  .strictObject({
    name: fileName,
    text: z.string().optional(),
    base64: z.base64().optional(),
    fileId: id.optional().describe("A file in one of your rooms"),
    uploadId: id.optional().describe("From `POST /api/v1/handoffs/uploads`, for content that is too large for a call"),
    executable: z.boolean().optional().describe("Its run bit. By default that of the file that it replaces"),
    remove: z.literal(true).optional(),
    contentType: z
      .string()
      .regex(/^[\w.+-]+\/[\w.+-]+$/, "must be a media type such as text/plain")
      .max(200)
      .optional(),
  })
  .refine(
    (file) =>
      [file.text, file.base64, file.fileId, file.uploadId, file.remove].filter((given) => given !== undefined)
        .length === 1,
    "needs exactly one of text, base64, fileId, uploadId and remove",
  );
export type FileChange = z.infer<typeof FileChange>;

const files = z.array(FileChange).max(MAX_HANDOFF_FILES).default([]);
const reason = z.string().max(MAX_ERROR_CHARS).optional();
const revisionId = id.optional().describe("By default the latest");
const one = { handoffId: id };
const handoff = { handoff: Handoff };
const revised = { handoff: Handoff, revision: Revision };
const annotations = z.array(Annotation).describe("Those that are open at this revision");
const fileText = z.string().nullable().describe("Null for a file that is not text or is too large; HTTP serves it");
const days = z.int().min(1).max(36_500).nullable().describe("Null keeps them for ever");

export const handoffOperations = {
  "handoff.draft": read(
    "Fills in a record from what a room already knows, and names what is still missing. It stores nothing.",
    { roomId: id },
    { title: z.string(), record: RecordChanges, files: z.array(HandoffFile), missing: z.array(z.string()) },
  ),
  "handoff.create": write(
    "Snapshots a room with a record of the work, and offers it to someone. You own it until they accept.",
    {
      roomId: id,
      title: label,
      to: handle.describe("The receiver, who may be outside the room. Name yourself to keep it"),
      record: RecordInput,
      files: files.describe("Added to the room's own files"),
      snapshot: Selection.optional(),
    },
    revised,
  ),
  "handoff.get": read(
    "Reads a handoff at a revision, with the first page of its snapshot.",
    { ...one, revisionId },
    { ...revised, annotations, grants: z.array(Grant), access: z.enum(["read", "comment", "write"]) },
  ),
  "handoff.list": read(
    "Finds the handoffs that you can read, the last changed first.",
    {
      query: z.string().max(2000).optional().describe("Words that its title, record or file names must all hold"),
      roomId: id.optional(),
      status: HandoffStatus.optional(),
      owner: handle.optional(),
      to: handle.optional(),
      archived: z.boolean().default(false),
      ...paging,
    },
    { handoffs: z.array(Handoff), nextCursor },
  ),
  "handoff.continue": write(
    "Adds a revision. Fields and files that are left out carry over.",
    {
      ...one,
      expectedRevisionId: id.describe("The revision that you read; if another has come since, this is a `conflict`"),
      record: RecordChanges.default({}),
      files,
      note: text.optional().describe("What changed, and why"),
      resolves: z.array(z.string()).max(500).default([]).describe("Ids of annotations and `openReview` items"),
      snapshot: Selection.optional().describe("Takes a new snapshot of the room, for its members"),
    },
    revised,
  ),
  "handoff.resume": write(
    "Takes up a handoff in one call: finds it, accepts it if it is offered to you, and reads all that you need.",
    {
      handoffId: id.optional(),
      query: z.string().max(2000).optional().describe("In place of an id. With neither, the one that is yours to do"),
      accept: z.boolean().default(true),
      seed: z.enum(["memories", "room"]).optional().describe("Also saves it as private Memories, or opens a task room"),
    },
    {
      actor: Actor.describe("Who you are"),
      ...revised,
      files: z.array(HandoffFile.extend({ text: fileText })),
      annotations,
      room: Room.nullable(),
      memoryIds: z.array(z.string()),
    },
  ),

  "handoff.accept": write("Makes you the owner of a handoff that is offered to you.", { ...one, reason }, handoff),
  "handoff.decline": write("Turns an offer down. Its sender is told your reason.", { ...one, reason }, handoff),
  "handoff.offer": write(
    "Offers a handoff to someone, in place of any open offer. For its owner and the room's owners.",
    { ...one, to: handle, reason },
    handoff,
  ),
  "handoff.withdraw": write("Takes an open offer back.", { ...one, reason }, handoff),
  "handoff.complete": write(
    "Marks the work as done, and tells whoever handed it off.",
    { ...one, reply: text.optional().describe("The result. If it came by a transfer, it answers whoever first asked") },
    handoff,
  ),
  "handoff.dismiss": write(
    "Takes how a handoff ended out of your inbox.",
    { ...one, entry: z.int().min(1).optional().describe("That of one item; by default, all about this handoff") },
    {},
  ),
  "handoff.grant": write(
    "Lets someone read a handoff, or continue it too.",
    { ...one, handle, access: HandoffAccess },
    { grants: z.array(Grant) },
  ),
  "handoff.revoke": write("Takes a grant back.", { ...one, handle }, { grants: z.array(Grant) }),

  "handoff.revisions": read(
    "Lists a handoff's revisions, newest first.",
    { ...one, ...paging },
    { revisions: z.array(RevisionSummary), nextCursor },
  ),
  "handoff.snapshot": read(
    "Reads one page of one part of a revision's snapshot.",
    { ...one, revisionId, part: SnapshotPart.default("messages"), cursor: paging.cursor },
    {
      ...SnapshotPage.shape,
      redacted: z.array(Gap),
      nextCursor,
      foreign: z.literal(true).optional().describe("Taken on another server, where its handles may mean someone else"),
    },
  ),
  "handoff.readFile": read(
    "Reads a text file of a revision.",
    { ...one, revisionId, name: z.string().min(1).max(500) },
    { file: HandoffFile, text: fileText },
  ),
  "handoff.compare": read(
    "Says what differs between two revisions.",
    { ...one, fromRevisionId: id, toRevisionId: revisionId },
    Comparison.shape,
  ),
  "handoff.verify": read("Checks every hash, signature and file of a handoff.", one, Verdict.shape),
  "handoff.signer": read(
    "Gives the key that this server signs handoffs with, for pinning.",
    {},
    { fingerprint: z.string(), publicKey: z.string() },
  ),

  "handoff.annotate": write(
    "Annotates a revision or, with an anchor, one of its fields or a span of a file.",
    { ...one, revisionId, text, anchor: Anchor.optional() },
    { annotation: Annotation },
  ),
  "handoff.resolve": write(
    "Resolves an annotation, naming the revision that dealt with it.",
    { ...one, annotationId: id, revisionId: id },
    { annotation: Annotation },
  ),
  "handoff.annotations": read(
    "Lists a handoff's annotations, open and resolved, oldest first.",
    { ...one, ...paging },
    { annotations: z.array(Annotation), nextCursor },
  ),

  "handoff.audit": read(
    "Says who did what to a handoff, newest first. For its readers and for admins.",
    { ...one, ...paging },
    { entries: z.array(HandoffAuditEntry), nextCursor },
  ),
  "handoff.archive": write(
    "Puts a handoff away, where it can be read and not changed, or brings it back.",
    { ...one, archived: z.boolean().default(true) },
    handoff,
  ),
  "handoff.redact": write(
    "Erases one item from every revision. The rest still verifies, and the gap shows. For admins.",
    {
      ...one,
      item: z.string().min(1).max(600).describe("An id, `file:<name>`, `record:<number>` or `note:<number>`"),
      reason,
    },
    {},
    { audit: ["handoffId", "item"] },
  ),
  "handoff.purge": write(
    "Erases all of a handoff but its audit trail. For admins.",
    { ...one, reason },
    {},
    { audit: ["handoffId"] },
  ),
  "handoff.getRetention": read("Says how long completed and archived handoffs are kept.", {}, { days }),
  "handoff.setRetention": write(
    "Purges completed and archived handoffs once they have not changed for this long. For admins.",
    { days },
    { days },
    { audit: ["days"] },
  ),
};
