import type { z } from "zod";
import { parseInput } from "../../../shared/operations/parse.ts";
import { hasTooManyValues } from "../../kernel/json-size.ts";

const MOST_EXPLAINED_VALUES = 2000;

/** Naming a fault has zod describe every one of them, at kilobytes each, so a long text is first only tested. */
export function parseJson<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> {
  const value: unknown = JSON.parse(text);
  if (hasTooManyValues(text, MOST_EXPLAINED_VALUES) && !schema.validate(value))
    throw new Error("it is not of the form that a bundle needs");
  return parseInput(schema, value);
}
