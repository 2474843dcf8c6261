import { z } from "zod";
import type { Memory, MemoryKind } from "../../../../shared/entities/memory.ts";
import { RoomcallError } from "../../../../shared/errors.ts";
import { anyText, label, text } from "../../../../shared/fields.ts";
import { MAX_PAGE_SIZE, MAX_RESULT_BYTES } from "../../../../shared/limits.ts";
import type { Output } from "../../../../shared/operations/index.ts";
import { Excerpts } from "../../../kernel/store/excerpts.ts";
import { type BandCaller, parse, type Route, type Routes } from "./call.ts";
import { pageOf } from "./paging.ts";

/** The fields that only BAND has. They are kept in the Memory's value. */
const Own = z.object({
  system: label,
  type: label,
  segment: label,
  thought: anyText.nullish(),
  metadata: z.looseObject({ tags: z.array(label).nullish() }).nullish(),
});
const NewMemory = z.object({
  memory: Own.extend({
    content: text,
    scope: z.enum(["agent", "subject", "organization"]).nullish(),
    subject_id: label.nullish(),
  }),
});
const Filters = z
  .object({ subject_id: label, scope: label, system: label, type: label, segment: label, status: label })
  .extend({ content_query: anyText })
  .partial();
const Kept = z.object({ band: Own });
const Retirement = z.object({ retires: z.string() });

const KINDS = new Map<string, MemoryKind>([
  ["episodic", "episode"],
  ["procedural", "procedure"],
]);

function toMemory(memory: Memory): Record<string, unknown> {
  const type = [...KINDS].find(([, kind]) => kind === memory.kind)?.[0] ?? "semantic";
  const own = Kept.safeParse(memory.value).data?.band;
  return {
    ...(own ?? { system: "long_term", type, segment: "agent", metadata: { tags: memory.tags } }),
    id: memory.id,
    content: memory.text || JSON.stringify(memory.value),
    scope: memory.scope !== "private" ? "organization" : memory.subject ? "subject" : "agent",
    subject_id: memory.subject,
    source_agent_id: memory.createdBy,
    status: memory.supersededBy ? "superseded" : "active",
    inserted_at: memory.createdAt,
  };
}

async function* candidates(agent: BandCaller, filters: z.infer<typeof Filters>): AsyncGenerator<Memory> {
  const { content_query: query, subject_id: subject, status = "active" } = filters;
  const asked = { subject, limit: MAX_PAGE_SIZE };
  if (query?.trim()) return yield* (await agent.call("memory.search", { ...asked, query })).memories;
  let cursor: string | null = null;
  do {
    const input = { ...asked, includeSuperseded: status !== "active" };
    const page: Output<"memory.list"> = await agent.call("memory.list", { ...input, cursor });
    yield* page.memories;
    cursor = page.nextCursor;
  } while (cursor);
}

async function* matching(agent: BandCaller, filters: z.infer<typeof Filters>): AsyncGenerator<Record<string, unknown>> {
  const { scope, system, type, segment, status } = filters;
  const wanted = Object.entries({
    scope,
    system,
    type,
    segment,
    status: status === "archived" ? "superseded" : status,
  });
  for await (const memory of candidates(agent, filters)) {
    const shown = toMemory(memory);
    const matches = wanted.every(([field, value = "all"]) => value === "all" || shown[field] === value);
    if (matches && !Retirement.safeParse(memory.value).success) yield shown;
  }
}

/** BAND's way to set a Memory aside erases nothing, so a note supersedes it. */
function retiring(status: string): Route {
  return async (agent, { params }) => {
    const { memory } = await agent.call("memory.get", { memoryId: params.id });
    const { id, scope, roomId, team, namespace, createdBy, supersededBy } = memory;
    if (createdBy !== agent.actor.handle)
      throw new RoomcallError("forbidden", `Only @${createdBy}, who saved this Memory, can set it aside.`);
    const note = { text: `${id} was ${status}.`, value: { retires: id }, pinned: false, tags: [], subject: null };
    if (!supersededBy) await agent.call("memory.save", { scope, roomId, team, namespace, ...note, supersedes: id });
    return { data: { ...toMemory(memory), status } };
  };
}

export const memoryRoutes: Routes = {
  "get /memories": (agent, { query }) => {
    // BAND's pages go by number, so one cannot end early.
    const excerpts = new Excerpts(MAX_RESULT_BYTES);
    return pageOf(matching(agent, parse(Filters, query)), query, (memory) => ({
      ...memory,
      content: excerpts.fit(String(memory.content), `get the Memory ${memory.id} for all of it`),
    }));
  },
  "get /memories/:id": async (agent, { params }) => ({
    data: toMemory((await agent.call("memory.get", { memoryId: params.id })).memory),
  }),
  "post /memories": async (agent, { body }) => {
    const { content, scope, subject_id, ...band } = parse(NewMemory, body).memory;
    const { memory } = await agent.call("memory.save", {
      scope: scope === "organization" ? "workspace" : "private",
      // The same words about two subjects are two Memories.
      namespace: subject_id ?? "",
      text: content,
      kind: KINDS.get(band.type) ?? "fact",
      tags: band.metadata?.tags ?? undefined,
      subject: subject_id,
      value: { band },
    });
    return { data: toMemory(memory) };
  },
  "post /memories/:id/supersede": retiring("superseded"),
  "post /memories/:id/archive": retiring("archived"),
};
