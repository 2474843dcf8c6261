import { prepareHandoffFiles } from "../../client/sdk/handoff-files.ts";
import type { RecordChanges, RecordInput } from "../../shared/entities/handoff-record.ts";
import { messageOf } from "../../shared/errors.ts";
import type { FileChange } from "../../shared/operations/handoffs.ts";
import type { Output } from "../../shared/operations/index.ts";
import { type CommonOptions, call, signedIn } from "../remote/connection.ts";
import { findRoom } from "../remote/find-room.ts";
import { CommandFailure } from "../terminal/failure.ts";
import { readText } from "../terminal/input.ts";
import { print, remark } from "../terminal/output.ts";
import { gatherFiles } from "./gather.ts";
import { describeStanding } from "./reading.ts";

interface RecordOptions extends CommonOptions {
  record?: string;
  objective?: string;
  next?: string;
  file?: string[];
  remove?: string[];
  key?: string;
}

async function recordOf({ record, objective, next }: RecordOptions): Promise<RecordChanges> {
  const text = record === undefined ? "{}" : await readText(record);
  try {
    return { ...JSON.parse(text), ...(objective && { objective }), ...(next && { nextAction: next }) };
  } catch (error) {
    throw new CommandFailure("usage", `--record is not JSON: ${messageOf(error)}`);
  }
}

const MOST_REMARKS = 20;

async function filesOf(options: RecordOptions): Promise<FileChange[]> {
  const { files, leftOut } = await gatherFiles(options.file ?? []);
  for (const entry of leftOut.slice(0, MOST_REMARKS)) remark(options, `Left out ${entry}.`);
  if (leftOut.length > MOST_REMARKS) remark(options, `Left out ${leftOut.length - MOST_REMARKS} more.`);
  const removed = (options.remove ?? []).map((name) => ({ name, remove: true as const }));
  return [...(await prepareHandoffFiles(signedIn(options), files, { key: options.key })), ...removed];
}

function printRevised(options: CommonOptions, revised: Output<"handoff.create">): void {
  const { handoff, revision } = revised;
  print(
    options,
    revised,
    `${handoff.id} is at revision ${revision.number}, ${revision.id}: ${describeStanding(handoff)}`,
  );
}

export async function create(room: string, options: RecordOptions & { to: string; title?: string }): Promise<void> {
  const given = await recordOf(options);
  const roomId = await findRoom(options, room);
  const draft = await call(options, "handoff.draft", { roomId });
  const { to, title = draft.title, key } = options;
  const record = { ...draft.record, ...given } as RecordInput;
  const lacking = [!record.objective && "--objective", !record.nextAction && "--next"].filter(Boolean);
  if (lacking.length > 0)
    throw new CommandFailure("usage", `A handoff needs an objective and a next action: give ${lacking.join(" and ")}.`);
  const files = await filesOf(options);
  printRevised(options, await call(options, "handoff.create", { roomId, to, title, record, files, key }));
}

export async function continueFrom(
  handoffId: string,
  options: RecordOptions & { after: string; note?: string; resolve?: string[] },
): Promise<void> {
  const { after: expectedRevisionId, note, resolve: resolves, key } = options;
  const changes = { record: await recordOf(options), files: await filesOf(options), note, resolves };
  printRevised(options, await call(options, "handoff.continue", { handoffId, expectedRevisionId, ...changes, key }));
}

export function decide(
  decision: "accept" | "decline",
): (id: string, options: CommonOptions & { reason?: string }) => Promise<void> {
  return async (handoffId, options) => {
    const result = await call(options, `handoff.${decision}`, { handoffId, reason: options.reason });
    print(options, result, `${handoffId} is ${describeStanding(result.handoff)}`);
  };
}
