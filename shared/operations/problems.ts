import type { z } from "zod";

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Record<string, string> = {
  base64: "base64",
  datetime: "a time such as 2030-01-31T09:00:00Z",
  email: "a mail address",
  url: "a URL",
};

/** Words for what a schema has no words of its own for. Each follows a field's name, which zod's do not. */
export function describeProblem(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_small":
      if (issue.minimum === 1 && issue.origin === "string") return "must not be blank";
      return describeBound(issue.origin, issue.inclusive === false ? "more than" : "at least", issue.minimum);
    case "too_big":
      return describeBound(issue.origin, issue.inclusive === false ? "less than" : "at most", issue.maximum);
    case "invalid_value":
      return describeChoices(issue.values);
    case "invalid_format":
      if (issue.format === "regex") return `must match ${issue.pattern}`;
      return `must be ${FORMATS[issue.format] ?? `a valid ${issue.format}`}`;
    case "unrecognized_keys":
      return `has no ${issue.keys.length === 1 ? "field" : "fields"} ${quoteAll(issue.keys)}`;
    case "invalid_union":
      return Array.isArray(issue.options) ? describeChoices(issue.options) : "has none of the forms that it may take";
    default:
      return "is not valid";
  }
}

function describeBound(origin: string, relation: string, bound: number | bigint): string {
  const amount = `${relation} ${bound.toLocaleString("en")}`;
  const unit = origin === "string" ? "character" : origin === "array" ? "item" : undefined;
  return unit ? `must have ${amount} ${unit}${bound === 1 ? "" : "s"}` : `must be ${amount}`;
}

function describeChoices(values: readonly unknown[]): string {
  return `must be ${values.length === 1 ? "" : "one of "}${quoteAll(values)}`;
}

function quoteAll(values: readonly unknown[]): string {
  return values.map((value) => JSON.stringify(value)).join(", ");
}

/** Where a field may take several forms and the value has the type of just one, what is wrong with it in that form. */
export function inMeantForm(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const [meant, another] = issue.errors.filter((form) =>
    form.some(({ code, path }) => code !== "invalid_type" || path.length > 0),
  );
  if (!meant || another) return [issue];
  return meant.flatMap((inner) => inMeantForm({ ...inner, path: [...issue.path, ...inner.path] }));
}
