import { z } from "zod";
import { Annotation, HandoffStatus } from "../../../../shared/entities/handoff.ts";
import type { HandoffRecord, ReviewItem } from "../../../../shared/entities/handoff-record.ts";
import { messageOf } from "../../../../shared/errors.ts";
import { id, label, text } from "../../../../shared/fields.ts";
import { describeAnchor } from "../../../../shared/handoff-brief.ts";
import { sha256Hex } from "../hash-tree.ts";
import { parseJson } from "../parse-json.ts";
import { damaged } from "./archive.ts";

// This format is released, and bundles outlive the program that wrote them. A change that old readers cannot handle
// needs a new VERSION.

export const FORMAT = "roomcall-handoff";
export const VERSION = 1;

export const PATHS = {
  manifest: "manifest.json",
  signature: "manifest.sig",
  record: "record.json",
  brief: "brief.md",
  revisions: "revisions.json",
  items: "items.jsonl",
  annotations: "annotations.json",
  audit: "audit.json",
};

export const Manifest = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  exportedAt: z.iso.datetime(),
  exportedBy: z.string(),
  publicKey: z.string(),
  handoff: z.object({ id, title: label, status: HandoffStatus, owner: z.string(), head: sha256Hex }),
  files: z.array(z.object({ path: z.string(), size: z.int(), sha256: sha256Hex })),
});
export type Manifest = z.infer<typeof Manifest>;

export const Revisions = z.array(z.object({ header: z.string(), publicKey: z.string(), signature: z.string() }));

export const BundledItem = z.object({
  id: z.string(),
  hash: sha256Hex,
  salt: z
    .string()
    .regex(/^[0-9a-f]{32}$/)
    .nullable(),
  content: z.string().nullable(),
});

export const Annotations = z.array(
  Annotation.extend({
    text,
    author: label,
    createdAt: z.iso.datetime(),
    revision: z.int().min(1),
    resolvedIn: z.int().min(1).nullable(),
  }),
);

export function parseFile<Schema extends z.ZodType>(path: string, text: string, schema: Schema): z.output<Schema> {
  try {
    return parseJson(schema, text);
  } catch (error) {
    throw damaged(`${path} cannot be read (${messageOf(error).toWellFormed()}).`);
  }
}

const NOT_STATED = "Not stated";

/** Fills in the fields that the open format requires, and adds the annotations as review items. */
export function toPortableRecord(record: HandoffRecord, annotations: Annotation[]): HandoffRecord {
  return {
    ...record,
    decisions: record.decisions.map((decision) => ({ ...decision, rationale: decision.rationale ?? NOT_STATED })),
    evidence: record.evidence.map((item) =>
      item.uri === undefined ? { ...item, artifactRef: item.artifactRef ?? NOT_STATED } : item,
    ),
    nextAction: { ...record.nextAction, verification: record.nextAction.verification ?? NOT_STATED },
    openReview: [...record.openReview, ...annotations.map(toReviewItem)],
  };
}

function toReviewItem({ id, author, anchor, text, revision, resolvedIn }: Annotation): ReviewItem {
  return {
    id,
    summary: `@${author} on ${describeAnchor(anchor)}: ${text}`,
    status: resolvedIn === null ? "open" : "resolved",
    revision,
    ...(anchor?.file !== undefined && { artifactRef: anchor.file }),
    ...(resolvedIn !== null && { resolvedByRevision: resolvedIn }),
  };
}
