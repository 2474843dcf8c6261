import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { mayBring } from "../../../../shared/rights.ts";
import type { ListedActor } from "../../../sdk/index.ts";
import { useActors, useMe, useWorkspace } from "../../state/workspace/workspace.ts";
import { TextField } from "../../ui/fields.tsx";
import { Listbox, useListbox } from "../../ui/Listbox.tsx";
import { bestMatches } from "../../ui/matches.ts";
import { ActorSummary } from "./ActorSummary.tsx";
import { describeWhoMayBring } from "./bringing.ts";

const MAX_SHOWN = 5;

interface ActorPickerProps {
  label: string;
  /** Handles not to offer. */
  without: string[];
  /** Who can be chosen, if not just those whom the person may bring into a room. */
  mayPick?(actor: ListedActor): boolean;
  onPick(actor: ListedActor): void;
}

/** Finds a person or an agent by name. */
export function ActorPicker({ label, without, mayPick, onPick }: ActorPickerProps): ReactNode {
  const { actors: directory } = useWorkspace();
  useEffect(directory.refreshSoon, []);
  const [query, setQuery] = useState("");
  const me = useMe();
  const offered = [...useActors().values()].filter(({ handle, active }) => active && !without.includes(handle));
  const found = bestMatches(offered, query, (actor) => [actor.handle, actor.displayName]);
  const matches = found.filter(mayPick ?? ((actor) => mayBring(me, actor))).slice(0, MAX_SHOWN);
  const notFound = found[0] ? describeWhoMayBring(found[0]) : "Nobody by that name. Try their handle.";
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
        hint={matches.length === 0 && (query ? notFound : "There is nobody else to add.")}
        {...listbox.fieldProps}
      />
      <Listbox label="People and agents" listbox={listbox} keyOf={(actor) => actor.handle}>
        {(actor) => <ActorSummary handle={actor.handle} />}
      </Listbox>
    </div>
  );
}
