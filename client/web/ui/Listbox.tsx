import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { isComposing } from "./keys.ts";

export interface ListboxState<Item> {
  id: string;
  items: Item[];
  index: number;
  pick(item: Item): void;
  /** For the field that keeps the focus while the list is shown. */
  fieldProps: Pick<ComponentProps<"input">, "aria-controls" | "aria-activedescendant" | "aria-autocomplete">;
  /** Handles the arrows and Enter, and says whether it did. */
  onKeyDown(event: KeyboardEvent): boolean;
}

/**
 * A list of suggestions driven from a text field. The highlight returns to the top when `query` changes or an item is
 * picked. Without `highlightsFirst`, there is then none until an arrow key is pressed.
 */
export function useListbox<Item>(
  items: Item[],
  query: string,
  onPick: (item: Item) => void,
  { highlightsFirst = true } = {},
): ListboxState<Item> {
  const id = useId();
  const start = { query, index: -1 };
  const [moved, setMoved] = useState(start);
  if (moved.query !== query) setMoved(start);
  const index = Math.max(highlightsFirst ? 0 : -1, Math.min(moved.index, items.length - 1));
  const current = items[index];

  function pick(item: Item): void {
    setMoved(start);
    onPick(item);
  }

  function onKeyDown(event: KeyboardEvent): boolean {
    if (items.length === 0 || isComposing(event) || event.shiftKey || event.altKey) return false;
    const next = { ArrowDown: index + 1, ArrowUp: Math.max(0, index) + items.length - 1 }[event.key];
    if (next !== undefined) setMoved({ query, index: next % items.length });
    else if (event.key === "Enter" && current !== undefined) pick(current);
    else return false;
    event.preventDefault();
    return true;
  }

  const active = current === undefined ? undefined : `${id}-${index}`;
  const shown = items.length > 0 && { "aria-controls": id, "aria-activedescendant": active };
  return { id, items, index, pick, onKeyDown, fieldProps: { "aria-autocomplete": "list", ...shown } };
}

interface ListboxProps<Item> {
  label: string;
  listbox: ListboxState<Item>;
  keyOf(item: Item): string;
  children(item: Item): ReactNode;
}

export function Listbox<Item>({ label, listbox, keyOf, children }: ListboxProps<Item>): ReactNode {
  const { id, items, index, pick } = listbox;
  useEffect(() => {
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: "nearest" });
  }, [id, index]);

  if (items.length === 0) return null;
  return (
    <div className="options" role="listbox" id={id} aria-label={label}>
      {items.map((item, position) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the keys go to the field, which keeps the focus
        <div
          key={keyOf(item)}
          id={`${id}-${position}`}
          className="option"
          role="option"
          tabIndex={-1}
          aria-selected={position === index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => pick(item)}
        >
          {children(item)}
        </div>
      ))}
    </div>
  );
}
