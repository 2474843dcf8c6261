// Tells what a person has entered in the forms inside an element, and has not saved.
import type { SyntheticEvent } from "react";

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELDS = "form :is(input, textarea, select)";
const before = new WeakMap<Field, string>();
const edited = new WeakSet<Field>();

/** For the element around the forms. */
export const typingListeners = {
  onFocus({ target }: SyntheticEvent): void {
    if (isField(target) && !edited.has(target)) before.set(target, contentOf(target));
  },
  onChange({ target }: SyntheticEvent): void {
    if (isField(target)) edited.add(target);
  },
};

export function fieldsIn(element: Element): Field[] {
  return [...element.querySelectorAll<Field>(FIELDS)];
}

export function changedFieldsIn(element: Element): Field[] {
  return fieldsIn(element).filter((field) => edited.has(field) && contentOf(field) !== before.get(field));
}

/** A form marks with `data-entered` what it holds outside its fields, such as a list of chosen people. */
export function holdsTyped(element: HTMLElement | null): boolean {
  if (!element) return false;
  return changedFieldsIn(element).length > 0 || element.querySelector("[data-entered]") !== null;
}

/** For a form that stays on screen after it was saved. */
export function forgetTyped(form: HTMLFormElement): void {
  for (const field of fieldsIn(form)) {
    edited.delete(field);
    before.set(field, contentOf(field));
  }
}

function isField(target: EventTarget): target is Field {
  return target instanceof Element && target.matches(FIELDS);
}

function contentOf(field: Field): string {
  return `${"checked" in field && field.checked} ${field.value}`;
}
