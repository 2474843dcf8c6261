import { refuseField } from "../../../shared/errors.ts";
import { RoomEvent } from "../../../shared/events.ts";
import { listHandles } from "../../../shared/handles.ts";
import { canBeReached } from "../../content/messages/addressing.ts";
import type { ServerNode } from "../../kernel/node.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { hashSecret, newSecret } from "../../workspace/identity/credentials.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { assertOwner } from "../../workspace/rooms/access.ts";
import type { Roster } from "../../workspace/rooms/roster.ts";
import { eventFilterOf, type WebhookRow } from "./rows.ts";

export const HOOKS_PATH = "/hooks";

const EVENT_TYPES = RoomEvent.options.map((event) => event.shape.type.value);

/** A direct room has no owner, so there either person may. */
export function assertGoverns(room: Roster, caller: Caller, action: string): void {
  assertPerson(caller, action);
  if (room.details.kind !== "direct") assertOwner(room, caller.handle, action);
}

/** The address is the credential, so only its hash is stored. */
export function newAddress(node: ServerNode): { url: string; tokenHash: string } {
  const token = newSecret("rcw");
  return { url: `${node.url}${HOOKS_PATH}/${token}`, tokenHash: hashSecret(token) };
}

export function storedRecipients(room: Roster, to: string[]): string {
  const absent = to.filter((handle) => !canBeReached(room.members.get(handle)));
  if (absent.length === 0) return JSON.stringify([...new Set(to)]);
  throw refuseField("invalid", "to", `${listHandles(absent)} cannot be reached in this room. Add them first.`);
}

/** A misspelt event would otherwise make a webhook that never calls. */
export function assertKnownEvents(row: WebhookRow): void {
  const types = row.format === "slack" ? ["message.posted"] : EVENT_TYPES;
  for (const name of JSON.parse(row.events) as string[]) {
    if (types.some(eventFilterOf({ ...row, events: JSON.stringify([name]) }))) continue;
    throw refuseField("invalid", "events", `${JSON.stringify(name)} is not among ${types.join(", ")}.`);
  }
}
