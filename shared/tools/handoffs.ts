import { z } from "zod";
import { Anchor, type Handoff, type Revision } from "../entities/handoff.ts";
import { RecordInput } from "../entities/handoff-record.ts";
import { describeAuthor } from "../handoff-brief.ts";
import type { Output } from "../operations/index.ts";
import { briefMessage, filled, offset, shortPage } from "./brief.ts";
import { offer, type Tool } from "./define.ts";
import { pieceOf } from "./fit.ts";

/** The parts of a record that a model writes. The rest of the format is let through, and not described. */
const record = RecordInput.pick({
  objective: true,
  currentState: true,
  decisions: true,
  evidence: true,
  constraints: true,
  nextAction: true,
}).loose();

const files = z
  .array(z.looseObject({ name: z.string(), text: z.string().optional(), executable: z.boolean().optional() }))
  .optional()
  .describe("Text files to include; one with the name of an earlier one replaces it");

function briefHandoff({ id, title, status, owner, to, offeredBy, headId }: Handoff): object {
  return filled({ id, title, status, owner, to, offeredBy, latestRevisionId: headId });
}

function showHandoff({ handoff }: { handoff: Handoff }): object {
  return { handoff: briefHandoff(handoff) };
}

/** A model takes a bare handle for the member who has it. */
function briefAuthor(by: Pick<Revision, "author" | "foreign" | "unsigned">): object {
  return { author: by.foreign ? describeAuthor(by) : by.author, ...(by.unsigned && { unsigned: true }) };
}

function briefRevision({ id, number, note, record, files, snapshot, ...by }: Revision): object {
  const names = files.map(({ name, size, executable }) => ({ name, size, ...(executable && { executable }) }));
  return filled({
    id,
    number,
    ...briefAuthor(by),
    note,
    record,
    files: names,
    snapshotMessages: snapshot.counts.messages,
  });
}

function showRevised({ handoff, revision, annotations }: Omit<Output<"handoff.get">, "access" | "grants">): object {
  return {
    handoff: briefHandoff(handoff),
    revision: briefRevision(revision),
    annotations: annotations.map(({ id, anchor, text, ...by }) => filled({ id, ...briefAuthor(by), anchor, text })),
  };
}

/** A file comes whole or not at all, so that none crowds out the record. */
function showResumed(resumed: Output<"handoff.resume">, maxChars: number): object {
  const shown = { you: resumed.actor.handle, ...showRevised(resumed) };
  const all = resumed.files.map(({ name, text }) => ({ name, text }));
  let charsLeft = maxChars - JSON.stringify({ ...shown, files: [], notIncluded: all.map(({ name }) => name) }).length;
  const files = all.filter((file) => {
    const chars = JSON.stringify(file).length + 1;
    if (file.text === null || chars > charsLeft) return false;
    charsLeft -= chars;
    return true;
  });
  return {
    ...shown,
    ...filled({ files, notIncluded: all.filter((file) => !files.includes(file)).map(({ name }) => name) }),
  };
}

export const handoffTools: Tool[] = [
  offer("handoff.draft", { fields: ["roomId"] }),
  offer("handoff.create", { fields: ["roomId", "title", "to"], own: { record, files }, show: showHandoff }),
  offer("handoff.list", {
    fields: ["query", "status", "to"],
    own: shortPage,
    show: ({ handoffs, nextCursor }) => ({ handoffs: handoffs.map(briefHandoff), nextCursor }),
  }),
  offer("handoff.get", {
    description: "Reads a handoff: its record, the names of its files, and the annotations that are open.",
    fields: ["handoffId", "revisionId"],
    show: (read) => ({ ...showRevised(read), access: read.access }),
  }),
  offer("handoff.resume", {
    advice: "handoff_read_file reads the files that are `notIncluded`.",
    fields: ["handoffId", "query", "accept"],
    show: (resumed, _input, maxChars) => showResumed(resumed, maxChars),
  }),
  offer("handoff.snapshot", {
    description: "Reads the room's messages as a handoff keeps them, oldest first.",
    fields: ["handoffId", "revisionId"],
    own: { cursor: shortPage.cursor },
    show: ({ messages, nextCursor, foreign }) => ({
      ...(foreign && { foreign: "These were written on another server, where a handle may mean someone else." }),
      messages: messages.map(briefMessage),
      nextCursor,
    }),
  }),
  offer("handoff.readFile", {
    fields: ["handoffId", "revisionId", "name"],
    own: { offset },
    show: ({ file, text }, { offset }, maxChars) => ({
      ...file,
      ...(text === null ? { text } : pieceOf(text, offset, maxChars)),
    }),
  }),
  offer("handoff.verify", { fields: ["handoffId"] }),
  offer("handoff.accept", { fields: ["handoffId"], show: showHandoff }),
  offer("handoff.decline", { fields: ["handoffId", "reason"], show: showHandoff }),
  offer("handoff.annotate", {
    fields: ["handoffId", "text"],
    // A copy has no name, and so is written out in place of a `$ref`, which some model APIs refuse.
    own: { anchor: z.object(Anchor.shape).optional() },
    show: ({ annotation }) => ({ annotationId: annotation.id }),
  }),
  offer("handoff.continue", {
    fields: ["handoffId", "expectedRevisionId", "note", "resolves"],
    own: { record: record.partial().optional(), files },
    show: showHandoff,
  }),
  offer("handoff.offer", { fields: ["handoffId", "to", "reason"], show: showHandoff }),
  offer("handoff.complete", { fields: ["handoffId", "reply"], show: showHandoff }),
];
