// Carries what was entered in a form over to another copy of that form. A field is known by its label.
import { flushSync } from "react-dom";
import { changedFieldsIn, type Field, fieldsIn } from "./typed.ts";

export type Entry = { label: string } & ({ text: string } | { option: string } | { checked: boolean });

/** A password must not be written to the browser's storage, and a page cannot choose a file. */
const UNKEPT_TYPES = ["password", "file"];

export function readEntries(element: Element): Entry[] {
  return changedFieldsIn(element)
    .filter((field) => !UNKEPT_TYPES.includes(field.type))
    .map((field) => {
      const label = labelOf(field);
      if (field instanceof HTMLSelectElement) return { label, option: field.value };
      return isTickable(field) ? { label, checked: field.checked } : { label, text: field.value };
    });
}

/** Enters them as a person would, in order, since a choice can bring up the next field. Returns those with no place. */
export function enterAgain(element: Element, entries: Entry[]): Entry[] {
  return entries.filter((entry) => {
    const field = fieldsIn(element).find((other) => labelOf(other) === entry.label);
    if (!field || field.disabled) return true;
    field.closest("details")?.setAttribute("open", "");
    field.focus();
    return !flushSync(() => enter(field, entry));
  });
}

function enter(field: Field, entry: Entry): boolean {
  if ("checked" in entry) {
    if (isTickable(field) && field.checked !== entry.checked) field.click();
    return true;
  }
  const value = "text" in entry ? entry.text : entry.option;
  if (field instanceof HTMLSelectElement && ![...field.options].some((option) => option.value === value)) return false;
  // React ignores a change whose value was assigned through the element's own property.
  Reflect.set(Object.getPrototypeOf(field), "value", value, field);
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return true;
}

function isTickable(field: Field): field is HTMLInputElement {
  return field.type === "checkbox" || field.type === "radio";
}

/** Leaves out a hint inside the label, which can depend on the other fields. */
function labelOf(field: Field): string {
  const words = [...(field.labels?.[0]?.childNodes ?? [])].filter((node) => node instanceof Text);
  return field.ariaLabel ?? words.map(({ data }) => data).join("");
}
