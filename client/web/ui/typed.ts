import type { SyntheticEvent } from "react";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Tells whether the forms inside an element hold anything that a person entered. */
export class TypedFields {
  readonly #before = new WeakMap<Field, string>();
  readonly #edited = new Set<Field>();

  /** For the element around the forms. */
  readonly listeners = {
    onFocus: ({ target }: SyntheticEvent): void => {
      if (isInForm(target) && !this.#edited.has(target)) this.#before.set(target, contentOf(target));
    },
    onChange: ({ target }: SyntheticEvent): void => {
      if (isInForm(target)) this.#edited.add(target);
    },
  };

  /** A form marks with `data-entered` what it holds outside its fields, such as a list of chosen people. */
  existIn(element: HTMLElement | null): boolean {
    const differs = (field: Field): boolean => field.isConnected && contentOf(field) !== this.#before.get(field);
    return [...this.#edited].some(differs) || Boolean(element?.querySelector("[data-entered]"));
  }
}

function isInForm(target: EventTarget): target is Field {
  return target instanceof Element && target.matches("form :is(input, textarea, select)");
}

function contentOf(field: Field): string {
  return `${"checked" in field && field.checked} ${field.value}`;
}
