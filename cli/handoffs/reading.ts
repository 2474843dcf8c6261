import { pagesOf } from "../../client/sdk/pages.ts";
import type { Handoff } from "../../shared/entities/handoff.ts";
import { writeBrief } from "../../shared/handoff-brief.ts";
import { MAX_PAGE_SIZE } from "../../shared/limits.ts";
import type { Output } from "../../shared/operations/index.ts";
import { type CommonOptions, call } from "../remote/connection.ts";
import { asTyped } from "../terminal/hints.ts";
import { columns, print, remark } from "../terminal/output.ts";
import { writeFiles } from "./write-out.ts";

export function describeStanding({ status, owner, to, offeredBy = owner }: Handoff): string {
  const offer = `offered to @${to}${offeredBy === owner ? "" : ` by @${offeredBy}`}`;
  return `${status === "offered" ? offer : status}, owned by @${owner}`;
}

export async function list(words: string[], options: CommonOptions & { archived?: boolean }): Promise<void> {
  const handoffs: Handoff[] = [];
  const input = { query: words.join(" "), archived: options.archived, limit: MAX_PAGE_SIZE };
  const pages = pagesOf((cursor) => call(options, "handoff.list", { ...input, cursor }));
  for await (const page of pages) handoffs.push(...page.handoffs);
  const rows = handoffs.map((handoff) => [handoff.id, describeStanding(handoff), handoff.title]);
  print(options, { handoffs }, columns([["ID", "STATUS", "TITLE"], ...rows]));
}

function briefOf({
  handoff,
  revision,
  annotations,
}: Pick<Output<"handoff.get">, "handoff" | "revision" | "annotations">): string {
  const footer = `Handoff ${handoff.id}, ${describeStanding(handoff)}. This is revision ${revision.id}.`;
  return `${writeBrief(handoff.title, revision, annotations)}\n${footer}`;
}

export async function show(handoffId: string, options: CommonOptions & { revision?: string }): Promise<void> {
  const read = await call(options, "handoff.get", { handoffId, revisionId: options.revision });
  print(options, read, briefOf(read));
}

interface ResumeOptions extends CommonOptions {
  out?: string;
  seed?: "memories" | "room";
  accept: boolean;
}

export async function resume(words: string[], options: ResumeOptions): Promise<void> {
  const wanted = words.join(" ");
  const which = /^hnd_\w+$/.test(wanted) ? { handoffId: wanted } : { query: wanted };
  const resumed = await call(options, "handoff.resume", { ...which, accept: options.accept, seed: options.seed });
  const { actor, handoff, revision, room, memoryIds } = resumed;
  remark(options, `You are @${actor.handle}.`);
  if (options.out !== undefined) await writeFiles(resumed, options.out, options);
  if (room) remark(options, `Opened the task room ${room.id}.`);
  if (memoryIds.length > 0) remark(options, `Saved ${memoryIds.length} Memories.`);
  print(options, resumed, briefOf(resumed));
  remark(options, asTyped(`To go on: roomcall handoff continue ${handoff.id} --after ${revision.id}`));
}
