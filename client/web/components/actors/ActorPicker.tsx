import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import type { ListedActor } from "../../../sdk/index.ts";
import { useActors, useWorkspace } from "../../state/workspace/workspace.ts";
import { TextField } from "../../ui/fields.tsx";
import { Listbox, useListbox } from "../../ui/Listbox.tsx";
import { bestMatches } from "../../ui/matches.ts";
import { ActorSummary } from "./ActorSummary.tsx";

const MAX_SHOWN = 5;

interface ActorPickerProps {
  label: string;
  /** Handles not to offer. */
  without: string[];
  onPick(actor: ListedActor): void;
}

/** Finds a person or an agent by name. */
export function ActorPicker({ label, without, onPick }: ActorPickerProps): ReactNode {
  const { actors: directory } = useWorkspace();
  useEffect(directory.refreshSoon, []);
  const [query, setQuery] = useState("");
  const offered = [...useActors().values()].filter(({ handle, active }) => active && !without.includes(handle));
  const matches = bestMatches(offered, query, (actor) => [actor.handle, actor.displayName]).slice(0, MAX_SHOWN);
  // With no name typed, the first in the list is nobody's choice.
  const listbox = useListbox(matches, query, pick, { highlightsFirst: /[^\s@#]/.test(query) });

  function pick(actor: ListedActor): void {
    setQuery("");
    onPick(actor);
  }

  function onKeyDown(event: KeyboardEvent): void {
    // An Enter that picks nobody would otherwise send the form without them.
    if (!listbox.onKeyDown(event) && event.key === "Enter") event.preventDefault();
  }

  return (
    <div className="actor-picker stack tight">
      <TextField
        label={label}
        placeholder="Search people and agents"
        role="combobox"
        autoComplete="off"
        aria-expanded={matches.length > 0}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={onKeyDown}
        hint={
          matches.length === 0 && (query ? "Nobody by that name. Try their handle." : "There is nobody else to add.")
        }
        {...listbox.fieldProps}
      />
      <Listbox label="People and agents" listbox={listbox} keyOf={(actor) => actor.handle}>
        {(actor) => <ActorSummary handle={actor.handle} />}
      </Listbox>
    </div>
  );
}
