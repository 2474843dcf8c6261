import { newId } from "../../../shared/ids.ts";
import { onSavedElsewhere, readSaved, readSavedInTab, save, savedNames, saveInTab } from "./saved.ts";
import { Store } from "./store.ts";

/** Saved for a moment before an emptied draft is removed, so that another tab can tell that from its being sent. */
const EMPTIED = false;

/**
 * Something typed and not yet sent, kept in the browser. A tab that has none of its own takes up the latest, which may
 * be a closed tab's. If the tab that wrote it is still open, it keeps its own version as a separate copy.
 */
export class Draft<Value> extends Store<Value | undefined> {
  readonly #name: string;
  /** The name under which this tab's copy is saved. */
  #copy: string | undefined;

  constructor(name: string) {
    super(undefined);
    this.#name = name;
    onSavedElsewhere((copy, value) => copy === this.#copy && this.#hear(value as Value | typeof EMPTIED | undefined));
  }

  /** Takes up what is saved, unless this tab already has a draft. */
  resume(): this {
    if (this.value !== undefined) return this;
    const copies = savedNames(this.#name).filter((copy) => draftNameOf(copy) === this.#name);
    const own = readSavedInTab(this.#name);
    this.#copy = copies.find((copy) => copy === own) ?? copies.at(-1);
    if (this.#copy) this.set(readSaved<Value>(this.#copy) || undefined);
    return this;
  }

  write(value: Value | undefined): void {
    if (value === undefined) {
      if (this.#copy) save(this.#copy, EMPTIED);
      this.finish();
      return;
    }
    this.#copy ??= `${this.#name}#${newId("draft")}`;
    save(this.#copy, value);
    saveInTab(this.#name, this.#copy);
    this.set(value);
  }

  /** Once it is sent or discarded, it leaves every tab that shows the same. */
  finish(): void {
    if (this.#copy) save(this.#copy, undefined);
    this.#copy = undefined;
    this.set(undefined);
  }

  #hear(value: Value | typeof EMPTIED | undefined): void {
    const keepsOwn = value !== undefined && readSavedInTab(this.#name) === this.#copy;
    if (keepsOwn || !value) this.#copy = undefined;
    if (keepsOwn) this.write(this.value);
    else this.set(value || undefined);
  }
}

const opened = new Map<string, Draft<unknown>>();

export function openDraft<Value>(name: string): Draft<Value> {
  const draft = opened.get(name) ?? new Draft(name);
  opened.set(name, draft);
  return draft.resume() as Draft<Value>;
}

/** How the names of the saved drafts that begin with `start` go on. */
export function draftsUnder(start: string): string[] {
  return [...new Set(savedNames(start).map((copy) => draftNameOf(copy).slice(start.length)))];
}

function draftNameOf(copy: string): string {
  return copy.replace(/#\w+$/, "");
}
