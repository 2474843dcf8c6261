import { useState } from "react";
import { applyEdits, type Edits, effectiveEdits, filterEdits, type Values } from "./edits.ts";

type NameOf<Saved, Value> = { [Name in keyof Saved]: Saved[Name] extends Value ? Name : never }[keyof Saved];

export interface TextBinding {
  value: string;
  /** Lets a refusal that is about this field be shown at it. */
  "data-field": string;
  onChange(event: { target: { value: string } }): void;
}

export interface TickBinding {
  checked: boolean;
  onChange(event: { target: { checked: boolean } }): void;
}

export interface Editing<Saved> {
  /** What the fields show. */
  values: Saved;
  edits: Edits<Saved>;
  set<Name extends keyof Saved>(name: Name, to: Saved[Name]): void;
  /** The props of a text field or a select. */
  text(name: NameOf<Saved, string>): TextBinding;
  /** The props of a checkbox. */
  tick(name: NameOf<Saved, boolean>): TickBinding;
  /** The props of the checkbox for one item of a list. */
  item(name: NameOf<Saved, string[]>, item: string): TickBinding;
  /** Lets the fields follow again once these edits are saved. What was typed since stays. */
  forget(sent: Edits<Saved>): void;
}

/** Keeps only what the person changes, so that every other field shows `saved` as it is at each drawing. */
export function useEditing<Saved extends Values>(saved: Saved, begun: Edits<Saved> = {}): Editing<Saved> {
  const [kept, setKept] = useState(begun);
  const edits = effectiveEdits(saved, kept);
  if (Object.keys(edits).length < Object.keys(kept).length) setKept(edits);
  const values = applyEdits(saved, edits);

  function set(name: keyof Saved, to: Values[string]): void {
    // A list is shown merged with what is saved, so that is what each tick starts from. Text is shown as it was typed.
    setKept((all) => ({
      ...all,
      [name]: { from: Array.isArray(to) ? saved[name] : (all[name]?.from ?? saved[name]), to },
    }));
  }

  return {
    values,
    edits,
    set,
    text: (name) => ({
      value: values[name] as string,
      "data-field": String(name),
      onChange: ({ target }) => set(name, target.value),
    }),
    tick: (name) => ({ checked: values[name] as boolean, onChange: ({ target }) => set(name, target.checked) }),
    item(name, item) {
      const list = values[name] as string[];
      return {
        checked: list.includes(item),
        onChange: ({ target }) => set(name, target.checked ? [...list, item] : list.filter((other) => other !== item)),
      };
    },
    forget: (sent) => setKept((all) => filterEdits(all, (name) => all[name] !== sent[name])),
  };
}
