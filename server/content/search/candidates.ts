import type { Reader, Value } from "../../kernel/store/store.ts";
import { eitherOf, type RoomsOfRows, roomsOfRows } from "../../workspace/rooms/narrow.ts";
import { withAlternateStem } from "./english.ts";
import { beginningsOf } from "./expand.ts";
import { areForms, formPrefix } from "./forms.ts";
import { readHeads } from "./indexing.ts";
import { authorTerm, BLOCK_PLACES, blockOf, type PostingsRow, placesOf } from "./postings.ts";
import { MIN_BEGINNING_CHARS, type Query, type QueryWord, requiredWords } from "./query.ts";
import { inGroups, LAST_CHARACTER, termsStarting } from "./terms.ts";

export interface Block {
  roomId: string;
  block: number;
  /** A match holds a term from each of these lists. */
  needs: string[][];
}

/** The terms under which a message that meets one condition of a query may be indexed. */
interface Need {
  terms: string[];
  prefixes: string[];
  /** Whether a term with one of the prefixes will do. */
  accepts(term: string): boolean;
}

/** A query may have hundreds of words, and filtering by a few rules out nearly as many messages as using all of them. */
const MAX_FILTER_WORDS = 8;
const ROOMS_AT_A_TIME = 8;

function needOf({ term, plain, form, byBeginning }: QueryWord): Need {
  // The stem of a longer word may be shorter than what was typed, and the stemmer may have changed its last letter.
  const stems = byBeginning ? beginningsOf(plain, MIN_BEGINNING_CHARS).flatMap((s) => [s, `${s}i`, `${s}e`]) : [];
  return {
    terms: [...withAlternateStem(term), ...stems],
    prefixes: [...(byBeginning ? [plain] : []), ...(form ? [formPrefix(form)] : [])],
    accepts: (found) => (byBeginning && found.startsWith(plain)) || (form !== undefined && areForms(form, found)),
  };
}

function needsOf(query: Query): Need[] {
  const needs = requiredWords(query)
    .sort((a, b) => b.term.length - a.term.length)
    .slice(0, MAX_FILTER_WORDS)
    .map(needOf);
  if (query.authors.length > 0)
    needs.push({ terms: query.authors.map(authorTerm), prefixes: [], accepts: () => false });
  return needs;
}

/** For each of a query's conditions, the rooms of the whole index that may meet it. */
export function roomsMeeting(db: Reader, query: Query): RoomsOfRows[] {
  // With no ORDER BY, Postgres may scan the table in the hope of reaching the LIMIT soon.
  const rows = (condition: string, ...values: Value[]): RoomsOfRows =>
    roomsOfRows(
      db,
      `SELECT room_id FROM message_terms WHERE ${condition} ORDER BY term LIMIT $${values.length + 1}`,
      ...values,
    );
  return needsOf(query).map(({ terms, prefixes }) =>
    eitherOf([
      rows("term = ANY($1)", terms),
      ...prefixes.map((prefix) => rows("term >= $1 AND term < $2", prefix, prefix + LAST_CHARACTER)),
    ]),
  );
}

/** The blocks of these rooms that may hold a match, each room's newest first. */
export async function* findBlocks(db: Reader, roomIds: string[], query: Query): AsyncGenerator<Block> {
  const needs = needsOf(query);
  if (needs.length > 0) {
    for (const some of inGroups(roomIds, ROOMS_AT_A_TIME)) yield* await findBlocksMeeting(db, some, needs);
    return;
  }
  for (const { roomId, messages } of await readHeads(db, roomIds)) {
    for (let block = blockOf(messages - 1); block >= 0; block--) yield { roomId, block, needs: [] };
  }
}

async function findBlocksMeeting(db: Reader, roomIds: string[], needs: Need[]): Promise<Block[]> {
  const blocks = new Map<string, Block>();
  for (const [index, { terms, prefixes, accepts }] of needs.entries()) {
    const rows = await db.all<{ roomId: string; term: string; block: number }>(
      `SELECT room_id, term, block ${termsStarting("message_terms")}
       UNION SELECT room_id, term, block FROM message_terms WHERE room_id = ANY($1) AND term = ANY($4)`,
      roomIds,
      prefixes,
      LAST_CHARACTER,
      terms,
    );
    for (const { roomId, term, block } of rows) {
      if (!terms.includes(term) && !accepts(term)) continue;
      const key = `${roomId} ${block}`;
      if (!blocks.has(key)) blocks.set(key, { roomId, block, needs: needs.map(() => []) });
      blocks.get(key)?.needs[index]?.push(term);
    }
  }
  return [...blocks.values()]
    .filter((block) => block.needs.every(({ length }) => length > 0))
    .sort((a, b) => a.roomId.localeCompare(b.roomId) || b.block - a.block);
}

/** The places in a block that meet all its needs, newest first. */
export async function findCandidates(db: Reader, { roomId, block, needs }: Block): Promise<number[]> {
  if (needs.length === 0)
    return Array.from({ length: BLOCK_PLACES }, (_none, back) => (block + 1) * BLOCK_PLACES - 1 - back);
  const sql = "SELECT * FROM message_terms WHERE room_id = $1 AND term = ANY($2) AND block = $3";
  const rows = await db.all<PostingsRow>(sql, roomId, needs.flat(), block);
  const [fewest = [], ...others] = needs
    .map((terms) => new Set(terms))
    .map((terms) => placesOf(rows.filter(({ term }) => terms.has(term))))
    .sort((a, b) => a.size - b.size);
  return [...fewest].filter((place) => others.every((set) => set.has(place))).sort((a, b) => b - a);
}
