import { z } from "zod";
import { Memory, MemoryKind, MemoryNamespace, MemoryScope } from "../entities/memory.ts";
import { MeaningUse } from "../entities/recall.ts";
import { anyText, handle, id, label, nextCursor, paging, TOO_LARGE, text } from "../fields.ts";
import { DAY_MS, describeBytes, fitsBytes, MAX_PAGE_SIZE, MAX_TEXT_BYTES } from "../limits.ts";
import { givenTime } from "../times.ts";
import { read, write } from "./define.ts";
import { readDuring } from "./messages.ts";

const MOST_TAGS = 32;

const namespace = z.string().max(400);
const ttlMs = z
  .int()
  .min(1)
  .max(36_500 * DAY_MS);
const expectedVersion = z.int().min(0).optional().describe("Refuses with `conflict` unless this is the latest version");

const place = {
  scope: MemoryScope,
  roomId: id.nullish().describe("The room, for the scope `room`"),
  team: label.nullish().describe("For the scope `team`: one of yours, by default the first"),
  namespace: namespace.default("").describe("Keeps apart Memories that may share a name"),
};

const content = {
  text: text.optional().describe("Required, unless there is a value"),
  value: z
    .unknown()
    .refine((value) => fitsBytes(JSON.stringify(value) ?? "", MAX_TEXT_BYTES), {
      error: `is over the limit of ${describeBytes(MAX_TEXT_BYTES)}`,
      params: TOO_LARGE,
    })
    .optional()
    .describe("Any JSON; null removes it"),
  kind: MemoryKind.optional(),
  tags: z.array(label).max(MOST_TAGS).optional(),
  subject: label.nullish().describe("Who or what it is about"),
  sourceMessageId: id.nullish().describe("The message that it came from"),
  pinned: z.boolean().optional(),
  ttlMs: ttlMs.nullish().describe("Forgets it after this long; null leaves that to its namespace"),
};

const during = id.optional().describe("For an agent: the delivery whose turn it saves from");

const filters = {
  roomId: id.optional().describe("Only what may be recalled in this room"),
  scope: MemoryScope.optional(),
  team: label.optional(),
  namespace: namespace.optional(),
  namespacePrefix: namespace.optional(),
  kind: MemoryKind.optional(),
  tag: label.optional(),
  subject: label.optional(),
  author: handle.optional(),
  pinned: z.boolean().optional(),
  during: readDuring,
};

export const query = anyText.describe("Any text");
export const resultLimit = z.int().min(1).max(MAX_PAGE_SIZE).default(10);

/** One line of an export. What an export adds, such as ids and authors, is ignored. */
const ImportedMemory = z.object({
  ...place,
  ...content,
  name: label.nullish(),
  text: anyText.optional(),
  expiresAt: givenTime.nullish(),
  line: z.int().min(1).optional().describe("Where it stands in its file, for errors"),
});

export const memoryOperations = {
  "memory.save": write(
    "Remembers something. Saving under a name again makes a new version, in which fields left out carry over; " +
      "saving the same text again with no name makes no duplicate.",
    {
      ...place,
      name: label.nullish(),
      ...content,
      expectedVersion: expectedVersion.describe("The named Memory's latest version, or 0 if it must be new"),
      supersedes: id
        .optional()
        .describe("A Memory of the same scope that this one replaces. Its kind, tags, subject and pin carry over"),
      during,
    },
    {
      memory: Memory,
      created: z.boolean(),
      similar: z
        .array(Memory)
        .optional()
        .describe("Others of its scope that a new Memory closely resembles, and may be meant to supersede"),
    },
  ),
  "memory.get": read(
    "Reads one Memory, by its id or by its scope and name.",
    { memoryId: id.optional(), ...place, scope: MemoryScope.optional(), name: label.optional() },
    { memory: Memory },
  ),
  "memory.list": read(
    "Lists the Memories that you may read, newest first.",
    { ...filters, includeSuperseded: z.boolean().default(false), ...paging },
    { memories: z.array(Memory), nextCursor },
  ),
  "memory.search": read(
    "Finds Memories that you may read, best first.",
    { query, ...filters, limit: resultLimit },
    { memories: z.array(Memory), meaning: MeaningUse.optional() },
  ),
  "memory.update": write(
    "Makes a new version of a Memory. Fields left out carry over.",
    { memoryId: id, ...content, expectedVersion, during },
    { memory: Memory },
  ),
  "memory.pin": write(
    "Pins a Memory, so that the turns which may recall it carry it whatever they are about, or unpins it.",
    { memoryId: id, pinned: z.boolean().default(true) },
    { memory: Memory },
  ),
  "memory.history": read(
    "Lists a Memory's versions, newest first.",
    { memoryId: id, ...paging },
    { versions: z.array(Memory), nextCursor },
  ),
  "memory.forget": write(
    "Erases a Memory and all its versions.",
    { memoryId: id, expectedVersion },
    { memory: Memory },
  ),
  "memory.namespaces": read(
    "Lists the namespaces that hold Memories you may read, or that have a retention.",
    { roomId: filters.roomId, scope: filters.scope, team: filters.team, ...paging },
    { namespaces: z.array(MemoryNamespace), nextCursor },
  ),
  "memory.setRetention": write(
    "Sets how long a namespace keeps a Memory after its latest version, unless the Memory has a `ttlMs` of its own.",
    { ...place, ttlMs: ttlMs.nullable().describe("Null keeps them for ever") },
    {},
  ),
  "memory.import": write(
    "Saves many Memories, all or none. What one request cannot hold goes in parts, and the last saves them all.",
    {
      memories: z.array(ImportedMemory),
      importId: id.optional().describe("From the answer to the previous part"),
      more: z.boolean().default(false).describe("More parts follow"),
    },
    { importId: z.string(), created: z.int(), updated: z.int(), unchanged: z.int() },
  ),
};
