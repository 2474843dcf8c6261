import { createContext } from "react";
import { fieldIssuesOf } from "../../../shared/errors.ts";
import { describeError, describeIssue } from "./refusals.ts";
import type { Field } from "./typed.ts";

/** Why a form was refused. */
export interface FormProblems {
  /** By the id of the control that each is about. */
  atFields: Record<string, string>;
  /** What is about none of its fields. */
  other?: string | undefined;
}

export const NO_PROBLEMS: FormProblems = { atFields: {} };

export const FormProblemsContext = createContext(NO_PROBLEMS);

/** Puts each part of a refusal at the field that it is about, and takes the person to the first of those. */
export function placeProblems(refusal: unknown, form: HTMLFormElement): FormProblems {
  const controls = [...form.querySelectorAll<Field>(".field > .input")];
  const issues = fieldIssuesOf(refusal).map((issue) => ({ issue, control: findControl(controls, issue.field) }));
  const first = controls.find((each) => issues.some(({ control }) => control === each));
  if (!first) return { atFields: {}, other: describeError(refusal) };

  const atFields: FormProblems["atFields"] = {};
  for (const { issue, control } of issues) {
    if (!control) continue;
    atFields[control.id] ??= describeIssue(issue, control.labels?.[0]?.textContent);
    control.closest("details")?.setAttribute("open", "");
  }
  first.focus();
  return { atFields, other: issues.flatMap(({ issue, control }) => (control ? [] : describeIssue(issue))).join(" ") };
}

/** A control stands for the part of the input that its `data-field`, or else its `name`, gives. The closest fit wins. */
function findControl(controls: Field[], path: string): Field | undefined {
  const fieldOf = (control: Field): string => control.dataset.field ?? control.name;
  return controls
    .filter((control) => `.${path}.`.includes(`.${fieldOf(control)}.`))
    .sort((a, b) => fieldOf(b).length - fieldOf(a).length)[0];
}
