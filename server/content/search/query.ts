import { isHandle, normalizeHandle } from "../../../shared/handles.ts";
import { DAY_MS, MINUTE_MS } from "../../../shared/limits.ts";
import { normalizeTime } from "../../../shared/times.ts";
import { withAlternateStem } from "./english.ts";
import { areForms } from "./forms.ts";
import { areJoined, findWords, findWordsPaced, fold, formsOf, pairOf, type Word } from "./words.ts";

export interface QueryWord extends Word {
  /** It also finds the words that begin with it. */
  byBeginning: boolean;
}

/** A parsed search. A message must contain every phrase, and match at least one filter of each kind. */
export interface Query {
  /** A single word is a phrase of one. */
  phrases: QueryWord[][];
  authors: string[];
  rooms: string[];
  sinceMs: number;
  untilMs: number;
}

export interface Highlight {
  start: number;
  end: number;
}

export const MIN_BEGINNING_CHARS = 3;
const MAX_ROOM_NAME_CHARS = 200;
const MAX_QUERY_CHARS = 2000;
const MAX_HIGHLIGHTS = 100;
/** An optional filter name, followed by a word or by a quoted phrase whose closing quote may be missing. */
const PART = /(?:(from|in|before|after|on):)?(?:["“”]([^"“”]*)["“”]?|([^\s"“”]+))/gi;

/** MEM-4: any text is a valid query. A filter that does not parse, such as "before:lunch", is searched for as words. */
export function parseQuery(whole: string, utcOffsetMinutes: number, roomNames: string[]): Query {
  const query: Query = { phrases: [], authors: [], rooms: [], sinceMs: -Infinity, untilMs: Infinity };
  const text = whole.slice(0, MAX_QUERY_CHARS);
  const names = new Set(roomNames.map(foldRoomName));
  const parts = new RegExp(PART);
  for (let match = parts.exec(text); match; match = parts.exec(text)) {
    const [part, filter = "", quoted, bare = ""] = match;
    let value = quoted ?? bare;
    if (filter.toLowerCase() === "in" && quoted === undefined) {
      const start = parts.lastIndex - bare.length;
      value = longestRoomName(text.slice(start, start + MAX_ROOM_NAME_CHARS), names) ?? bare;
      parts.lastIndex = start + value.length;
    }
    if (filter && addFilter(query, filter.toLowerCase(), value, utcOffsetMinutes)) continue;
    const words = findWords(part).map((word) => ({ ...word, byBeginning: quoted === undefined && isBeginning(word) }));
    query.phrases.push(...(quoted === undefined ? splitIntoWords(words) : [words]).filter(({ length }) => length > 0));
  }
  return query;
}

export function foldRoomName(name: string): string {
  return fold(name).replace(/^#/, "").trim().replace(/\s+/g, " ");
}

/** Reads `in:Big history` as one name if there is such a room, even if another is named Big. */
function longestRoomName(text: string, names: Set<string>): string | undefined {
  const starts = Array.from(text.matchAll(/\S+/g), (word) => text.slice(0, word.index + word[0].length));
  return starts.findLast((start) => names.has(foldRoomName(start)));
}

/** Someone who looks for 100 does not want 1000, nor "theory" for "the". */
function isBeginning({ plain, stop, unspaced }: Word): boolean {
  return plain.length >= MIN_BEGINNING_CHARS && !stop && !unspaced && /\p{L}/u.test(plain);
}

function addFilter(query: Query, filter: string, value: string, utcOffsetMinutes: number): boolean {
  if (filter === "in") return query.rooms.push(value) > 0;
  if (filter === "from") return isHandle(normalizeHandle(value)) && query.authors.push(normalizeHandle(value)) > 0;
  const date = normalizeTime(value);
  const midnight = Date.parse(`${date}T00:00:00Z`);
  if (Number.isNaN(midnight) || new Date(midnight).toISOString().slice(0, 10) !== date) return false;
  const start = midnight - utcOffsetMinutes * MINUTE_MS;
  if (filter !== "before") query.sinceMs = Math.max(query.sinceMs, filter === "on" ? start : start + DAY_MS);
  if (filter !== "after") query.untilMs = Math.min(query.untilMs, filter === "on" ? start + DAY_MS : start);
  return true;
}

/** In a script without spaces, characters that were typed together form one word, so they are matched as a phrase. */
function splitIntoWords(words: QueryWord[]): QueryWord[][] {
  const phrases: QueryWord[][] = [];
  for (const [index, word] of words.entries()) {
    if (areJoined(words[index - 1], word)) phrases.at(-1)?.push(word);
    else phrases.push([word]);
  }
  return phrases;
}

/** The indexed words that a message with these phrases must hold. */
export function requiredWords({ phrases }: Query): QueryWord[] {
  const words = phrases.flatMap((phrase) =>
    phrase.flatMap((word, index) => {
      const [before, after] = [phrase[index - 1], phrase[index + 1]];
      if (areJoined(before, word)) return pairOf(before, word);
      return after && areJoined(word, after) ? [] : word;
    }),
  );
  return [...new Map(words.map((word) => [word.plain, word])).values()];
}

/** Returns where the query's phrases occur in a text, or undefined if one of them does not. */
export async function matchText(
  { phrases }: Query,
  text: string,
  pace: () => Promise<void>,
): Promise<Highlight[] | undefined> {
  const words = await findWordsPaced(text, pace);
  const forms = formsOf(words);
  const matcherOf = ({ term, plain, form, byBeginning }: QueryWord): ((at: number) => boolean) => {
    const stems = withAlternateStem(term);
    return (at) => {
      const [word, itsForm] = [words[at] as Word, forms[at]];
      if (stems.includes(word.term) || (byBeginning && word.plain.startsWith(plain))) return true;
      return form !== undefined && itsForm !== undefined && areForms(form, itsForm);
    };
  };
  const found: Highlight[] = [];
  for (const phrase of phrases) {
    await pace();
    const before = found.length;
    const wanted = phrase.map(matcherOf);
    for (let at = 0; at + phrase.length <= words.length && found.length - before < MAX_HIGHLIGHTS; at++) {
      if (!wanted[0]?.(at) || !wanted.every((matches, index) => matches(at + index))) continue;
      found.push({ start: (words[at] as Word).start, end: (words[at + phrase.length - 1] as Word).end });
    }
    if (found.length === before) return undefined;
  }
  const merged: Highlight[] = [];
  for (const next of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && next.start <= last.end) last.end = Math.max(last.end, next.end);
    else merged.push(next);
  }
  return merged.slice(0, MAX_HIGHLIGHTS);
}
