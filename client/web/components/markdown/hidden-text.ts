import type { Token } from "markdown-it";
import { createMarkdown } from "../../../../shared/mentions.ts";

const markdown = createMarkdown();

/** Characters that take no room or reorder their neighbours. A model reads them all the same. */
const INVISIBLE_RUN = /(?:(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}])+/gu;
/** What emoji and joined scripts need between two characters. */
const JOINER = /^[\uFE0E\uFE0F]?[\u200C\u200D]?$/;
/** Unicode's tag characters are an invisible copy of ASCII, this far up. */
const TAGS = 0xe0000;

export interface Piece {
  /** Where it starts in the text. */
  at: number;
  text: string;
  /** The text names characters that would not have been seen. */
  invisible: boolean;
}

/** A text in pieces, with its invisible characters spelled out. */
export function revealInvisible(text: string): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  for (const { 0: run, index } of text.matchAll(INVISIBLE_RUN)) {
    if (JOINER.test(run)) continue;
    pieces.push({ at, text: text.slice(at, index), invisible: false });
    pieces.push({ at: index, text: Array.from(run, spellOut).join(""), invisible: true });
    at = index + run.length;
  }
  return [...pieces, { at, text: text.slice(at), invisible: false }].filter((piece) => piece.text !== "");
}

function spellOut(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (code >= TAGS + 0x20 && code < TAGS + 0x7f) return String.fromCodePoint(code - TAGS);
  return `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;
}

/** Whether drawing a text as Markdown leaves some of it unseen, such as a link's address, title or definition. */
export function hidesWords(text: string): boolean {
  if (revealInvisible(text).some(({ invisible }) => invisible)) return true;
  return countLetters(markdown.parse(text, {}).map(drawnText).join("")) < countLetters(text);
}

/** Whether drawing these tokens would show a reader no character at all, as for "#" or "&nbsp;". */
export function drawsNothing(tokens: Token[]): boolean {
  return !tokens.some((token) => /\S/.test(drawnText(token).replace(INVISIBLE_RUN, "")));
}

function drawnText({ type, children, content, info }: Token): string {
  if (type === "inline") return children?.map(drawnText).join("") ?? "";
  return type === "fence" ? info.trim().split(/\s/)[0] + content : content;
}

function countLetters(text: string): number {
  return text.match(/\p{L}/gu)?.length ?? 0;
}
