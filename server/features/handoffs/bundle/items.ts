import { RoomcallError } from "../../../../shared/errors.ts";
import { yieldSlice } from "../../../kernel/store/pace.ts";
import { type FindItems, type Item, keyOfRef, refOf } from "../hash-tree.ts";
import { BundledItem, PATHS, parseFile } from "./format.ts";
import { assertFewValues, assertPartFits, type PartLimit, readPart } from "./limits.ts";
import { type Bytes, inPieces, sliceOf } from "./pieces.ts";

const LINES_AT_A_TIME = 200;
/** More than real items can come to in the largest bundle. */
const MAX_ITEMS = 1_000_000;

/** A bundle's items. Only their positions are kept, and each is read again when it is wanted. */
export interface BundledItems {
  find: FindItems;
  /** Those with these keys, in the order of the file. */
  each(keys: Set<string>): AsyncGenerator<Item>;
}

export async function indexItems(lines: Bytes, limit: PartLimit): Promise<BundledItems> {
  const starts = await findLineStarts(lines);
  const rangeOf = (line: number): [start: number, end: number] => [
    starts[line] as number,
    starts[line + 1] ?? lines.size,
  ];
  async function readLine(line: number): Promise<Item> {
    if (line % LINES_AT_A_TIME === 0) await yieldSlice();
    const [start, end] = rangeOf(line);
    const item = parseFile(PATHS.items, await readPart(sliceOf(lines, start, end - start), limit), BundledItem);
    assertFewValues(item.content ?? "", limit);
    return item;
  }
  const lineByKey = new Map<string, number>();
  for (const line of starts.keys()) lineByKey.set(keyOfRef(refOf(await readLine(line))), line);

  return {
    async find(refs) {
      if (refs.length > 1) await yieldSlice();
      const items: (Item | undefined)[] = [];
      let bytes = 0;
      for (const line of refs.map((ref) => lineByKey.get(keyOfRef(ref)))) {
        const [start, end] = line === undefined ? [0, 0] : rangeOf(line);
        bytes += end - start;
        assertPartFits(bytes, limit);
        items.push(line === undefined ? undefined : await readLine(line));
      }
      return items;
    },
    async *each(keys) {
      for (const [key, line] of lineByKey) if (keys.has(key)) yield await readLine(line);
    },
  };
}

async function findLineStarts(lines: Bytes): Promise<number[]> {
  const starts = [0];
  let offset = 0;
  for await (const piece of inPieces(lines)) {
    for (let at = piece.indexOf("\n"); at !== -1; at = piece.indexOf("\n", at + 1)) starts.push(offset + at + 1);
    if (starts.length > MAX_ITEMS)
      throw new RoomcallError("too_large", `The bundle is over the limit of ${MAX_ITEMS} items.`);
    offset += piece.length;
  }
  if (starts.at(-1) === lines.size) starts.pop();
  return starts;
}
