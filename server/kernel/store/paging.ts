import { refuseField } from "../../../shared/errors.ts";
import { PAGE_BYTES } from "../../../shared/limits.ts";
import type { Reader, Value } from "./store.ts";

type Position = (string | number)[];

/** A position past every seq and every time. */
export const NEWEST = Number.MAX_SAFE_INTEGER;
/** A position past every id. */
export const LAST_ID = "~";

/** Where a page starts: the position in `cursor`, which must have the shape of `start`, or else `start`. */
export function readCursor<Start extends Position>(cursor: string | null | undefined, ...start: Start): Widened<Start> {
  const position = cursor ? decode(cursor) : start;
  const fits = (part: unknown, index: number): boolean =>
    typeof start[index] === "number" ? Number.isSafeInteger(part) : typeof part === "string" && !part.includes("\0");
  if (Array.isArray(position) && position.length === start.length && position.every(fits)) {
    return position as Widened<Start>;
  }
  throw refuseField("invalid", "cursor", "is not one that this list gave. Pass a `nextCursor`, or leave it out.");
}

type Widened<Start> = { [Index in keyof Start]: Start[Index] extends number ? number : string };

function decode(cursor: string): unknown {
  try {
    return JSON.parse(Buffer.from(cursor, "base64url").toString());
  } catch {
    return undefined;
  }
}

/** How many rows of these sizes fill a page, if they do fill one. */
export function countFilling(sizes: { bytes: number }[]): number | undefined {
  let total = 0;
  for (const [index, { bytes }] of sizes.entries()) {
    total += bytes;
    if (total >= PAGE_BYTES) return index + 1;
  }
  return undefined;
}

export interface RowPage<Row> {
  rows: Row[];
  hasMore: boolean;
}

/**
 * Reads up to `most` rows, or fewer if the texts in their `columns` fill a page. `from` is the query from its FROM on,
 * and takes its LIMIT from the parameter after `values`.
 */
export async function readTexts<Row>(
  db: Reader,
  from: string,
  values: Value[],
  most: number,
  columns = ["text"],
): Promise<RowPage<Row>> {
  const bytes = columns.map((column) => `OCTET_LENGTH(${column})`).join(" + ");
  const sizes = await db.all<{ bytes: number }>(`SELECT ${bytes} AS bytes ${from}`, ...values, most + 1);
  const count = Math.min(countFilling(sizes) ?? sizes.length, most);
  const rows = count > 0 ? await db.all<Row>(`SELECT * ${from}`, ...values, count) : [];
  return { rows, hasMore: sizes.length > count };
}

/** The cursor of the page that follows these rows, if one does. */
export function cursorAfter<Row>({ rows, hasMore }: RowPage<Row>, positionOf: (row: Row) => Position): string | null {
  const last = hasMore ? rows.at(-1) : undefined;
  return last === undefined ? null : Buffer.from(JSON.stringify(positionOf(last))).toString("base64url");
}

/** Cuts rows that were read with `LIMIT limit + 1` down to a page. */
export function toPage<Row>(
  rows: Row[],
  limit: number,
  positionOf: (row: Row) => Position,
): { rows: Row[]; nextCursor: string | null } {
  const page = rows.slice(0, limit);
  return { rows: page, nextCursor: cursorAfter({ rows: page, hasMore: rows.length > limit }, positionOf) };
}
