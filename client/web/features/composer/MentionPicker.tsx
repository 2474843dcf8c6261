import { Megaphone } from "lucide-react";
import type { ReactNode } from "react";
import { EVERYONE } from "../../../../shared/handles.ts";
import { ActorSummary } from "../../components/actors/ActorSummary.tsx";
import { useIsPlaceholder, useRoomState } from "../../state/room/room-context.ts";
import { useActors, useClient } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Listbox, type ListboxState } from "../../ui/Listbox.tsx";
import { bestMatches } from "../../ui/matches.ts";

const MAX_SHOWN = 6;

export interface Candidate {
  handle: string;
  outside: boolean;
}

/** Whom a name being typed may mean: the room's agents, its people, everyone, and then those outside the room. */
export function useCandidates(query: string | undefined): Candidate[] {
  const me = useClient().actor.handle;
  const actors = useActors();
  const members = useRoomState((state) => state.members);
  const direct = useRoomState(({ room }) => room.kind === "direct");
  if (query === undefined) return [];

  const match = (handles: string[]): string[] =>
    bestMatches(handles, query, (handle) => [handle, actors.get(handle)?.displayName ?? ""]);
  const inside = members
    .filter(({ handle, kind, role }) => handle !== me && (kind === "person" || role !== "observer"))
    .sort((a, b) => a.kind.localeCompare(b.kind))
    .map(({ handle }) => handle);
  const present = new Set(members.map(({ handle }) => handle));
  const outside = [...actors.values()].filter(({ handle, active }) => active && !direct && !present.has(handle));
  const candidates = [
    ...match(direct || inside.length < 2 ? inside : [...inside, EVERYONE]).map((handle) => ({
      handle,
      outside: false,
    })),
    ...match(outside.map(({ handle }) => handle)).map((handle) => ({ handle, outside: true })),
  ];
  // A handle typed in full is never traded for a longer one.
  const exact = (candidate: Candidate): number => Number(candidate.handle === query.toLowerCase());
  return candidates.sort((a, b) => exact(b) - exact(a)).slice(0, MAX_SHOWN);
}

export function MentionPicker({ listbox }: { listbox: ListboxState<Candidate> }): ReactNode {
  const knowsMembers = !useIsPlaceholder();
  if (listbox.items.length === 0) return null;
  return (
    <div className="mention-picker popover">
      <Listbox label="Mention someone" listbox={listbox} keyOf={({ handle }) => handle}>
        {({ handle, outside }) =>
          handle === EVERYONE ? (
            <>
              <Megaphone className="everyone" />
              <strong>@all</strong>
              <span className="hint">Everyone in this room, agents too</span>
            </>
          ) : (
            <>
              <ActorSummary handle={handle} />
              {outside && knowsMembers && <Badge>not in room</Badge>}
            </>
          )
        }
      </Listbox>
    </div>
  );
}
