import { Brain, Plus, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Input, Memory } from "../../../sdk/index.ts";
import { usePage, useQuery } from "../../state/workspace/queries.ts";
import { useRoomActors } from "../../state/workspace/reach.ts";
import { useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { Checkbox, Choices } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { Paged } from "../../ui/Paged.tsx";
import { SearchField } from "../../ui/SearchField.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { MemoryCard } from "./MemoryCard.tsx";
import { openNewMemory } from "./MemoryForm.tsx";
import { describeUnrecalled } from "./recall.ts";

const SCOPES = { all: "All", room: "Room", team: "Team", workspace: "Workspace", private: "Mine" };
const PAGE_SIZE = 30;

type Filters = Pick<Input<"memory.list">, "roomId" | "scope" | "team" | "includeSuperseded">;

interface Shown {
  filters: Filters;
}

/** Finds, adds and changes Memories: those that may be recalled in one room, or all that the person may read. */
export function Memories({ roomId, roomIsReadOnly = false }: { roomId?: string; roomIsReadOnly?: boolean }): ReactNode {
  const [query, setQuery] = useState("");
  const [scope, setScope] = useState<keyof typeof SCOPES>("all");
  const [includeSuperseded, setIncludeSuperseded] = useState(false);
  const filters = { roomId, scope: scope === "all" ? undefined : scope, includeSuperseded };
  const members = useRoomActors(roomId) ?? [];
  const { teams } = useMe();
  const unrecalled = (scope === "all" || scope === "team" ? teams : []).flatMap((team) => {
    const why = describeUnrecalled(team, members);
    return why ? { team, why } : [];
  });
  return (
    <div className="stack memories">
      <div className="stack tight">
        <div className="row">
          <SearchField label="Search Memories" placeholder="Search Memories" onSearch={setQuery} />
          <Button
            variant="primary"
            icon={Plus}
            onClick={() => openNewMemory({ roomId: roomIsReadOnly ? undefined : roomId })}
          >
            Add
          </Button>
        </div>
        <Choices label="Scope" options={SCOPES} value={scope} onChange={setScope} />
      </div>
      <div className="stack tight" key={JSON.stringify(filters)}>
        {query ? <Found {...{ query, filters }} /> : <Listed filters={filters} />}
      </div>
      {unrecalled.map((each) => (
        <Unrecalled key={each.team} {...each} {...{ query, includeSuperseded }} />
      ))}
      {!query && (
        <Checkbox
          label="Show replaced Memories"
          checked={includeSuperseded}
          onChange={(event) => setIncludeSuperseded(event.target.checked)}
        />
      )}
    </div>
  );
}

function Found({ query, filters }: Shown & { query: string }): ReactNode {
  const found = useQuery("memory.search", { query, ...filters, limit: PAGE_SIZE });
  const nothing = (
    <EmptyState icon={SearchX} title={filters.roomId ? "No Memories found for this room" : "No Memories found"}>
      Try other words, or another scope.
    </EmptyState>
  );
  return (
    <Loaded query={found}>
      {({ memories, meaning }) => (
        <>
          {meaning === "unavailable" && <Notice>The model is slow or away, so these were found by words alone.</Notice>}
          {memories.length > 0 ? cardsOf(memories) : nothing}
        </>
      )}
    </Loaded>
  );
}

function Listed(shown: Shown): ReactNode {
  const any = useQuery("memory.list", { ...shown.filters, limit: 1 });
  return (
    <Loaded query={any}>
      {({ memories }) =>
        memories.length > 0 ? (
          <>
            <ListedPage {...shown} pinned />
            <ListedPage {...shown} pinned={false} />
          </>
        ) : (
          <EmptyState
            icon={Brain}
            title={shown.filters.roomId ? "Nothing remembered yet for this room" : "Nothing remembered yet"}
          >
            Agents recall Memories when they are mentioned. Add one, or choose Remember this on a message.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function ListedPage({ pinned, cursor, ...shown }: Shown & { pinned: boolean; cursor?: string }): ReactNode {
  const page = usePage("memory.list", { ...shown.filters, pinned, cursor, limit: PAGE_SIZE });
  return (
    <Paged query={page} next={(next) => <ListedPage {...shown} pinned={pinned} cursor={next} />}>
      {({ memories }) => cardsOf(memories)}
    </Paged>
  );
}

function cardsOf(memories: Memory[]): ReactNode {
  return memories.map((memory) => <MemoryCard key={memory.id} memory={memory} />);
}

/** A team's Memories, in a room that does not recall them. Left out, one that was just saved here would seem lost. */
function Unrecalled({
  team,
  why,
  query,
  includeSuperseded,
}: Filters & { team: string; why: string; query: string }): ReactNode {
  const filters = { scope: "team", team, includeSuperseded } as const;
  const found = useQuery("memory.search", query ? { query, ...filters, limit: PAGE_SIZE } : undefined);
  const any = useQuery("memory.list", query ? undefined : { ...filters, limit: 1 });
  const memories = (query ? found : any).data?.memories ?? [];
  if (memories.length === 0) return null;
  return (
    <section className="stack tight" aria-label={`Team ${team}, not recalled here`}>
      <h3 className="eyebrow">Team {team} · not recalled here</h3>
      <p className="hint">{why}</p>
      {query ? cardsOf(memories) : <Listed filters={filters} />}
    </section>
  );
}
