import { z } from "zod";
import { isHandle, normalizeHandle } from "./handles.ts";
import { DEFAULT_PAGE_SIZE, describeBytes, fitsBytes, MAX_PAGE_SIZE, MAX_TEXT_BYTES } from "./limits.ts";

/** Marks a failed check as `too_large` rather than `invalid`. */
export const TOO_LARGE = { code: "too_large" };

export const id = z.string().min(1).max(100);
export const time = z.string().meta({ format: "date-time" });
export const seq = z.int().min(0);

export const handle = z
  .string()
  .overwrite(normalizeHandle)
  .refine(isHandle, "must have 1 to 32 letters (a to z), digits, - or _, and start and end with a letter or digit")
  .describe("A handle, in any letter case, with or without @");

export function handles(most: number, what: string): z.ZodArray<typeof handle> {
  return z.array(handle).refine((list) => list.length <= most, {
    error: `is over the limit of ${most} ${what}`,
    params: TOO_LARGE,
  });
}

export const anyText = z.string().refine((value) => fitsBytes(value, MAX_TEXT_BYTES), {
  error: `is over the limit of ${describeBytes(MAX_TEXT_BYTES)}`,
  params: TOO_LARGE,
});

export const text = anyText.refine((value) => /\S/.test(value), "must not be blank");

/** One line that names something. */
export const label = z.string().trim().min(1, "must not be blank").max(200);

/** An address that the server will call. Its handler checks it, since only the server knows which it may call. */
export const outboundUrl = z.string().trim().min(1).max(2000).meta({ format: "uri" });

export const paging = {
  cursor: z.string().max(500).nullish().describe("The `nextCursor` of the previous page"),
  limit: z.int().min(1).max(MAX_PAGE_SIZE).default(DEFAULT_PAGE_SIZE),
};

export const nextCursor = z.string().nullable();

/** A budget, in US dollars. */
export const budgetUsd = z.number().positive().max(1e9);

export const email = z
  .string()
  .trim()
  .max(254)
  .pipe(z.email({ pattern: z.regexes.html5Email, error: "must be one mail address" }));
