import { hash } from "node:crypto";
import type { Actor } from "../../../shared/entities/actor.ts";
import type { InboxItem } from "../../../shared/entities/inbox.ts";
import { DEFAULT_PAGE_SIZE } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { announceChange } from "../../kernel/changes.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { lockRoomAs } from "../../workspace/rooms/access.ts";
import { listInbox } from "../inbox/list.ts";
import { type ChannelRow, lockChannels, readMutedRoomIds, saveChannel } from "./rows.ts";

/** More than an inbox lists at once. */
const MAX_SETTLED = 2000;

/** Work that is put to a team again, and a handoff that is offered again, keep their ids and are news all the same. */
export function keyOf(item: InboxItem): string {
  const round = item.type === "held_work" ? item.version : item.type === "handoff_offer" ? item.createdAt : "";
  return hash("sha256", `${item.id} ${round}`, "base64url").slice(0, 12);
}

export function settledOf(row: ChannelRow): Set<string> {
  return new Set(JSON.parse(row.settled));
}

export function withSettled(row: ChannelRow, added: string[], dropped: string[] = []): ChannelRow {
  const keys = [...new Set([...settledOf(row), ...added])].filter((key) => !dropped.includes(key));
  return { ...row, settled: JSON.stringify(keys.slice(-MAX_SETTLED)) };
}

export interface Waiting extends Output<"inbox.list"> {
  /** The keys of the items in muted rooms, and of questions that the person has read in their rooms. */
  quiet: Set<string>;
}

/** OUT-2: it is read afresh for each try, so nothing goes out that the person could no longer read. */
export async function readWaiting(db: Reader, person: Actor): Promise<Waiting> {
  const inbox = await listInbox(db, person, { limit: DEFAULT_PAGE_SIZE });
  if (inbox.items.length === 0) return { ...inbox, quiet: new Set() };
  const muted: (string | null)[] = await readMutedRoomIds(db, person.handle);
  const read = await db.all<{ id: string }>(
    `SELECT messages.id FROM messages JOIN members ON members.room_id = messages.room_id AND members.handle = $1
     WHERE messages.id = ANY($2) AND messages.seq <= read_seq AND NOT EXISTS (
       SELECT 1 FROM mentions
       WHERE mentions.handle = $1 AND mentions.room_id = messages.room_id AND mentions.seq = messages.seq AND unread = 1)`,
    person.handle,
    inbox.items.flatMap((item) => (item.type === "question" && item.messageId) || []),
  );
  const isQuiet = ({ type, roomId, messageId }: InboxItem): boolean =>
    muted.includes(roomId) || (type === "question" && read.some(({ id }) => id === messageId));
  return { ...inbox, quiet: new Set(inbox.items.filter(isQuiet).map(keyOf)) };
}

export async function markSeen(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"notification.markSeen">,
): Promise<Output<"notification.markSeen">> {
  assertPerson(caller, "be notified");
  const channels = await lockChannels(tx, caller.handle);
  if (channels.length === 0) return {};
  const { items } = await listInbox(tx, caller, { limit: DEFAULT_PAGE_SIZE });
  const keys = items.filter(({ id }) => input.itemIds.includes(id)).map(keyOf);
  for (const row of channels) {
    const marked = withSettled(row, keys);
    if (marked.settled !== row.settled) saveChannel(tx, marked);
  }
  return {};
}

export async function muteRoom(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"notification.mute">,
): Promise<Output<"notification.mute">> {
  const room = await lockRoomAs(tx, caller, input.roomId);
  assertPerson(caller, "mute a room");
  const sql = input.muted
    ? "INSERT INTO muted_rooms (room_id, handle) VALUES ($1, $2) ON CONFLICT DO NOTHING"
    : "DELETE FROM muted_rooms WHERE room_id = $1 AND handle = $2";
  tx.run(sql, room.id, caller.handle);
  announceChange(tx, "notifications", { handles: [caller.handle] });
  return {};
}
