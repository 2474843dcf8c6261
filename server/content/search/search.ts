import { normalizeHandle } from "../../../shared/handles.ts";
import { SECOND_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { PacedReader } from "../../kernel/store/pace.ts";
import { countFilling, NEWEST, readCursor, toPage } from "../../kernel/store/paging.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { filterVisible } from "../../workspace/identity/caller.ts";
import { readableRoomIds, readRoomAs } from "../../workspace/rooms/access.ts";
import { narrowRoomIds, type RoomsOfRows } from "../../workspace/rooms/narrow.ts";
import { readRoom } from "../../workspace/rooms/roster.ts";
import { type MessageRow, toMessage } from "../messages/rows.ts";
import { findBlocks, findCandidates, roomsMeeting } from "./candidates.ts";
import { roomsBehind, updateIndex } from "./indexing.ts";
import { foldRoomName, type Highlight, matchText, parseQuery, type Query } from "./query.ts";
import { searchableTextOfRow } from "./searchable.ts";
import { readFullMessages, readMessageStubs } from "./stubs.ts";

type Position = Pick<MessageRow, "createdAt" | "roomId" | "seq">;
type Hit = MessageRow & { bytes: number; highlights: Highlight[] };

/** A message gets its time before its room is locked, so one with a higher seq may have a slightly earlier time. */
const MAX_TIME_SKEW_MS = SECOND_MS;
const MAX_READ_AT_A_TIME = 256;

function newestFirst(a: Position, b: Position): number {
  return b.createdAt - a.createdAt || (a.roomId === b.roomId ? b.seq - a.seq : a.roomId < b.roomId ? 1 : -1);
}

export async function searchMessages(
  { node, caller }: Call,
  input: Parsed<"message.search">,
): Promise<Output<"message.search">> {
  const named = /\bin:/i.test(input.query) ? await node.store.read((db) => readRooms(db, caller, input.roomId)) : [];
  const query = parseQuery(
    input.query,
    input.utcOffsetMinutes,
    named.map(({ name }) => name),
  );
  const [createdAt, roomId, seq] = readCursor(input.cursor, NEWEST, "", 0);
  const paced = new PacedReader(node.store);
  const isEverywhere = input.roomId === undefined && query.rooms.length === 0 && !isEmpty(query);
  const findRooms = (sources: RoomsOfRows[]): Promise<string[]> =>
    isEverywhere
      ? narrowRoomIds(paced, caller, sources)
      : node.store.read((db) => roomsToSearch(db, caller, query, input.roomId));
  const page: Page = { query, after: { createdAt, roomId, seq }, size: input.limit + 1, hits: [] };
  let roomIds = await findRooms([roomsBehind(paced)]);
  await updateIndex(node, roomIds);
  if (isEverywhere) roomIds = await findRooms(roomsMeeting(paced, query));
  do {
    page.hits = [];
    await fillPage(paced, page, roomIds);
    // The caller may have been removed from a room meanwhile (ACC-2).
    const searched = roomIds;
    roomIds = await (isEverywhere ? node.store.read((db) => readableRoomIds(db, caller, searched)) : findRooms([]));
  } while (page.hits.some((hit) => !roomIds.includes(hit.roomId)));
  const { rows, nextCursor } = toPage(page.hits, Math.min(input.limit, countFilling(page.hits) ?? Infinity), (hit) => [
    hit.createdAt,
    hit.roomId,
    hit.seq,
  ]);
  return {
    messages: filterVisible(
      caller,
      rows.map((hit) => ({ ...toMessage(hit), highlights: hit.highlights })),
    ),
    nextCursor,
    ...(query.rooms.length > 0 && roomIds.length === 0 && { hint: noSuchRoomHint(query) }),
  };
}

function noSuchRoomHint({ rooms }: Query): string {
  const name = JSON.stringify(rooms[0]?.slice(0, 80));
  return `You are in no room named ${name}. Give its whole name, as in in:"Release train", or in:@handle for a direct room.`;
}

async function readRooms(
  db: Reader,
  caller: Caller,
  roomId: string | undefined,
): Promise<{ id: string; kind: string; name: string }[]> {
  const ids = roomId === undefined ? await readableRoomIds(db, caller) : [(await readRoomAs(db, caller, roomId)).id];
  return db.all("SELECT id, kind, name FROM rooms WHERE id = ANY($1)", ids);
}

function isEmpty({ phrases, authors, rooms, sinceMs, untilMs }: Query): boolean {
  return phrases.length + authors.length + rooms.length === 0 && sinceMs === -Infinity && untilMs === Infinity;
}

async function roomsToSearch(db: Reader, caller: Caller, query: Query, roomId: string | undefined): Promise<string[]> {
  const mine = await readRooms(db, caller, roomId);
  if (isEmpty(query)) return [];
  const { rooms } = query;
  const peers = rooms.map(normalizeHandle).filter((handle) => handle !== caller.handle);
  const names = rooms.map(foldRoomName);
  const chosen: string[] = [];
  for (const { id, kind, name } of mine) {
    const members = kind === "direct" && peers.length > 0 ? (await readRoom(db, id))?.members : undefined;
    const isNamed = rooms.includes(id) || names.includes(foldRoomName(name));
    if (rooms.length === 0 || isNamed || peers.some((peer) => members?.has(peer))) chosen.push(id);
  }
  return chosen;
}

interface Page {
  query: Query;
  after: Position;
  size: number;
  /** The newest hits found so far, newest first. */
  hits: Hit[];
}

/** One more hit than fits in a page is collected, to tell whether there is a next page. */
function maxHits({ size, hits }: Page): number {
  return Math.min(size, (countFilling(hits) ?? Infinity) + 1);
}

function lastHitIfFull(page: Page): Hit | undefined {
  return page.hits[maxHits(page) - 1];
}

async function fillPage(db: PacedReader, page: Page, roomIds: string[]): Promise<void> {
  let finishedRoom: string | undefined;
  for await (const block of findBlocks(db, roomIds, page.query)) {
    if (block.roomId === finishedRoom) continue;
    const mayHaveMore = await addHits(db, page, block.roomId, await findCandidates(db, block));
    if (!mayHaveMore) finishedRoom = block.roomId;
  }
}

/**
 * Adds a room's matching candidates to the page, and stops at those that are too old for it. Returns whether older
 * candidates could still belong in the page.
 */
async function addHits(db: PacedReader, page: Page, roomId: string, candidates: number[]): Promise<boolean> {
  const { query, after, size, hits } = page;
  const fits = (row: Position): boolean => {
    const last = lastHitIfFull(page);
    const isInTime = row.createdAt >= query.sinceMs && row.createdAt < query.untilMs;
    return isInTime && newestFirst(after, row) < 0 && (!last || newestFirst(row, last) < 0);
  };
  for (let start = 0, count = 16; start < candidates.length; count = Math.min(2 * count, MAX_READ_AT_A_TIME)) {
    const stubs = await readMessageStubs(db, roomId, candidates.slice(start, start + count));
    start += count;
    for await (const row of readFullMessages(db, stubs.filter(fits).sort(newestFirst), size)) {
      if (!fits(row)) break;
      const matches = await matchText(query, searchableTextOfRow(row), () => db.pace());
      if (!matches) continue;
      const highlights = matches
        .filter(({ start }) => start < row.text.length)
        .map(({ start, end }) => ({ start, end: Math.min(end, row.text.length) }));
      hits.splice(hits.findLastIndex((hit) => newestFirst(hit, row) < 0) + 1, 0, { ...row, highlights });
      hits.splice(maxHits(page));
    }
    const oldestWanted = lastHitIfFull(page)?.createdAt ?? query.sinceMs;
    if (stubs.some((row) => row.createdAt < oldestWanted - MAX_TIME_SKEW_MS)) return false;
  }
  return true;
}
