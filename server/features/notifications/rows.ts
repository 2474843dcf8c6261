import type { ChannelFormat, NotificationChannel } from "../../../shared/entities/notification.ts";
import { newId } from "../../../shared/ids.ts";
import { MINUTE_MS } from "../../../shared/limits.ts";
import { announceChange } from "../../kernel/changes.ts";
import { type Flag, isoTime, type Reader, type Writer } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { notFound } from "../../workspace/rooms/access.ts";

/** The migration says what the less obvious columns hold. */
export interface ChannelRow {
  id: string;
  handle: string;
  kind: NotificationChannel["kind"];
  name: string;
  address: string;
  format: ChannelFormat | null;
  pushKeys: string | null;
  secret: string | null;
  oldSecret: string | null;
  rotatedAt: number | null;
  codeHash: string | null;
  resetsPassword: Flag;
  credentialId: string | null;
  delayMs: number;
  settled: string;
  dueAt: number | null;
  failures: number;
  problem: string | null;
  sentAt: number | null;
  createdAt: number;
}

export type NewChannel = Pick<ChannelRow, "handle" | "kind" | "name" | "address"> & Partial<ChannelRow>;

/** A channel that is off, unless `fields` give it a `dueAt`. */
export function blankChannel(now: number, fields: NewChannel): ChannelRow {
  return {
    id: newId("chan"),
    format: null,
    pushKeys: null,
    secret: null,
    oldSecret: null,
    rotatedAt: null,
    codeHash: null,
    resetsPassword: 0,
    credentialId: null,
    delayMs: 2 * MINUTE_MS,
    settled: "[]",
    dueAt: null,
    failures: 0,
    problem: null,
    sentAt: null,
    createdAt: now,
    ...fields,
  };
}

const FIELDS = Object.keys(blankChannel(0, { handle: "", kind: "url", name: "", address: "" })) as (keyof ChannelRow)[];
const COLUMNS = FIELDS.map((field) => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
const SAVE = `INSERT INTO notification_channels (${COLUMNS}) VALUES (${COLUMNS.map((_name, at) => `$${at + 1}`)})
  ON CONFLICT (id) DO UPDATE SET ${COLUMNS.slice(1).map((name) => `${name} = excluded.${name}`)}`;

/** For a new row, or one that the transaction has locked. */
export function saveChannel(tx: Transaction, row: ChannelRow): { channel: NotificationChannel } {
  tx.run(SAVE, ...FIELDS.map((field) => row[field]));
  announceChange(tx, "notifications", { handles: [row.handle] });
  return { channel: toChannel(row) };
}

export function toChannel(row: ChannelRow): NotificationChannel {
  const { id, kind, name, format, delayMs, problem } = row;
  const flags = { on: row.dueAt !== null, confirmed: row.codeHash === null, resetsPassword: row.resetsPassword === 1 };
  return {
    id,
    kind,
    name,
    format,
    ...flags,
    delayMs,
    problem,
    sentAt: isoTime(row.sentAt),
    createdAt: isoTime(row.createdAt),
  };
}

export function readChannels(db: Reader, handle: string): Promise<ChannelRow[]> {
  return db.all("SELECT * FROM notification_channels WHERE handle = $1 ORDER BY id", handle);
}

export function lockChannels(tx: Writer, handle: string): Promise<ChannelRow[]> {
  return tx.all("SELECT * FROM notification_channels WHERE handle = $1 ORDER BY id FOR UPDATE", handle);
}

export function tryLockChannel(tx: Writer, id: string): Promise<ChannelRow | undefined> {
  return tx.get("SELECT * FROM notification_channels WHERE id = $1 FOR UPDATE", id);
}

export async function lockOwnChannel(tx: Writer, handle: string, id: string): Promise<ChannelRow> {
  const row = await tryLockChannel(tx, id);
  if (row?.handle !== handle) throw notFound("channel");
  return row;
}

export async function readMutedRoomIds(db: Reader, handle: string): Promise<string[]> {
  const sql = `SELECT room_id FROM muted_rooms WHERE handle = $1
    AND room_id IN (SELECT room_id FROM members WHERE handle = $1) ORDER BY room_id`;
  return (await db.all<{ roomId: string }>(sql, handle)).map(({ roomId }) => roomId);
}
