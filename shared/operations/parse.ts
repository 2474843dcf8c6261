import type { z } from "zod";
import { RoomcallError, refuseField, refuseFields } from "../errors.ts";
import { TOO_LARGE } from "../fields.ts";
import { describeBytes, MAX_JSON_DEPTH, MAX_JSON_VALUES, MAX_REQUEST_BYTES, MAX_TEXT_BYTES } from "../limits.ts";
import { describeProblem, inMeantForm } from "./problems.ts";

const MOST_ISSUES = 10;
const BYTES_A_VALUE = 32;

/** Checks outside data against a schema, and refuses it with the name of each field that is wrong. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  assertStorable(input, []);
  const result = schema.safeParse(input, { error: describeProblem });
  if (result.success) return result.data;

  const found = result.error.issues.slice(0, MOST_ISSUES).flatMap(inMeantForm).slice(0, MOST_ISSUES);
  const issues = found.map((issue) => ({ field: fieldName(issue.path), problem: issue.message.slice(0, 300) }));
  const tooLarge = found.some((issue) => issue.code === "custom" && issue.params === TOO_LARGE);
  throw refuseFields(tooLarge ? "too_large" : "invalid", issues);
}

/**
 * `parseInput` for a call. Many languages, and some models, write null for a field that they leave out, so a null that
 * means nothing else to its field is taken as that.
 */
export function parseCall<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  assertStorable(input, []);
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const copy: unknown = structuredClone(input);
  dropRefusedNulls(copy, result.error.issues);
  return parseInput(schema, copy);
}

function dropRefusedNulls(input: unknown, issues: readonly z.core.$ZodIssue[]): void {
  for (const issue of issues) {
    const holder = valueAt(input, issue.path.slice(0, -1));
    const value = valueAt(input, issue.path);
    const field = issue.path.at(-1);
    if (value === null && typeof field === "string") Reflect.deleteProperty(holder as object, field);
    else if (issue.code === "invalid_union") for (const form of issue.errors) dropRefusedNulls(value, form);
  }
}

function valueAt(input: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((value, step) => (value as Record<PropertyKey, unknown> | null | undefined)?.[step], input);
}

export function callTooLarge(): RoomcallError {
  const limits = `${describeBytes(MAX_REQUEST_BYTES)}. A text holds up to ${describeBytes(MAX_TEXT_BYTES)}.`;
  return new RoomcallError("too_large", `The call is over the limit of ${limits}`);
}

export function tooManyValues(limit = MAX_JSON_VALUES): RoomcallError {
  return new RoomcallError("too_large", `The call is over the limit of ${limit} JSON values.`);
}

/** Refuses a call that is too large to be worth checking, whichever transport has let it in. Gives its rough size. */
export function assertSmallEnough(input: unknown): number {
  const values = [input];
  let chars = 0;
  for (const value of values) {
    if (typeof value === "string") chars += value.length;
    if (chars > MAX_REQUEST_BYTES) throw callTooLarge();
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) continue;
    const items = Array.isArray(value) ? value : Object.values(value);
    if (values.length + items.length > MAX_JSON_VALUES) throw tooManyValues();
    for (const item of items) values.push(item);
    if (items !== value) for (const name in value) chars += name.length;
  }
  return chars + BYTES_A_VALUE * values.length;
}

function fieldName(path: readonly PropertyKey[]): string {
  return path.map(String).join(".").slice(0, 200).toWellFormed() || "input";
}

/** Postgres refuses NUL and lone surrogates and SQLite mangles them, so neither store is offered any. */
function assertStorable(value: unknown, path: string[]): void {
  if (typeof value === "string") {
    if (value.includes("\0")) throw refuseField("invalid", fieldName(path), `must not contain NUL`);
    if (!value.isWellFormed()) throw refuseField("invalid", fieldName(path), `has a lone surrogate`);
  }
  if (typeof value !== "object" || value === null) return;
  if (ArrayBuffer.isView(value)) throw refuseField("invalid", fieldName(path), `must be JSON, not bytes`);
  if (path.length >= MAX_JSON_DEPTH) {
    const field = fieldName(path.slice(0, 1));
    throw refuseField("too_large", field, `is nested deeper than the limit of ${MAX_JSON_DEPTH} levels`);
  }
  for (const [name, item] of Object.entries(value)) {
    assertStorable(name, path);
    path.push(name);
    assertStorable(item, path);
    path.pop();
  }
}
