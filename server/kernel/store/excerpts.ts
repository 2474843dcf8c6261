import { PAGE_BYTES } from "../../../shared/limits.ts";

/** What is kept of each text once a result is full. */
const EXCERPT_BYTES = 400;
const IDS_AT_A_TIME = 16;

function cutMark(bytes: number, whereWhole: string | undefined): string {
  return `\n[… ${bytes} bytes cut from the middle${whereWhole ? `: ${whereWhole}` : ""} …]\n`;
}

/** A text's two ends within `maxBytes`, split between whole characters. */
export function cutMiddle(text: string, maxBytes: number, whereWhole?: string): string {
  const bytes = Buffer.from(text);
  const room = maxBytes - Buffer.byteLength(cutMark(bytes.length, whereWhole));
  const isInsideCharacter = (index: number): boolean => ((bytes[index] ?? 0) & 0xc0) === 0x80;
  let headEnd = Math.floor(room / 2);
  let tailStart = bytes.length - headEnd;
  while (isInsideCharacter(headEnd)) headEnd--;
  while (isInsideCharacter(tailStart)) tailStart++;
  return (
    bytes.toString("utf8", 0, headEnd) + cutMark(tailStart - headEnd, whereWhole) + bytes.toString("utf8", tailStart)
  );
}

/** For a result that has no next page and must name everything: texts are whole until they fill a page, and then cut. */
export class Excerpts {
  #bytesLeft: number;

  constructor(bytes = PAGE_BYTES) {
    this.#bytesLeft = bytes;
  }

  /** `whereWhole` goes into the mark of a cut, for a reader who has no manual at hand. */
  fit(text: string, whereWhole?: string): string {
    const bytes = Buffer.byteLength(text);
    if (bytes > this.#bytesLeft && bytes > EXCERPT_BYTES) return cutMiddle(text, EXCERPT_BYTES, whereWhole);
    this.#bytesLeft -= bytes;
    return text;
  }

  /** Reads a few at a time, so that the long texts are never all in memory. */
  async read<Item extends { text: string }>(
    ids: string[],
    read: (ids: string[]) => Promise<Item[]>,
    whereWhole?: (item: Item) => string,
  ): Promise<Item[]> {
    const items: Item[] = [];
    for (let start = 0; start < ids.length; start += IDS_AT_A_TIME) {
      for (const item of await read(ids.slice(start, start + IDS_AT_A_TIME)))
        items.push({ ...item, text: this.fit(item.text, whereWhole?.(item)) });
    }
    return items;
  }
}
