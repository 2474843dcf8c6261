import { useMayMessage } from "../../state/workspace/reach.ts";
import "./directory.css";
import { MessageSquare, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { ListedActor } from "../../../sdk/index.ts";
import { ActorSummary } from "../../components/actors/ActorSummary.tsx";
import { Page } from "../../components/page/Page.tsx";
import { RoomRow } from "../../components/rooms/RoomRow.tsx";
import { useList } from "../../state/workspace/queries.ts";
import { openDirectRoom } from "../../state/workspace/room-actions.ts";
import { useActors, useRooms, useWorkspace } from "../../state/workspace/workspace.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Choices } from "../../ui/fields.tsx";
import { bestMatches } from "../../ui/matches.ts";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";

const TABS = { rooms: "Rooms", agent: "Agents", person: "People" };
const MAX_SHOWN = 200;

export default function DirectoryPage(): ReactNode {
  const [tab, setTab] = useState<keyof typeof TABS>("rooms");
  const [query, setQuery] = useState("");
  return (
    <Page title="Directory">
      <div className="stack">
        <div className="row wrap">
          <Choices label="Show" options={TABS} value={tab} onChange={setTab} />
          <input
            className="input directory-filter"
            type="search"
            aria-label="Filter"
            placeholder="Filter by name, team or purpose"
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
        </div>
        {tab === "rooms" ? <Rooms query={query} /> : <Actors kind={tab} query={query} />}
      </div>
    </Page>
  );
}

function Results({ rows, advice }: { rows: ReactNode[]; advice: string }): ReactNode {
  if (rows.length === 0) {
    return (
      <EmptyState icon={SearchX} title="Nothing here">
        {advice}
      </EmptyState>
    );
  }
  return (
    <>
      <ul className="list">{rows.slice(0, MAX_SHOWN)}</ul>
      {rows.length > MAX_SHOWN && <p className="hint">These are the first {MAX_SHOWN}. Filter to find the others.</p>}
    </>
  );
}

function Rooms({ query }: { query: string }): ReactNode {
  const mine = useRooms();
  const joinable = useList("room.browse", {});
  const archived = useList("room.list", { archived: true }).data?.rooms ?? [];
  return (
    <Loaded query={joinable}>
      {({ rooms }) => {
        const byId = new Map([...rooms, ...mine, ...archived].map((room) => [room.id, room]));
        const named = [...byId.values()]
          .filter(({ kind }) => kind !== "direct")
          .sort((a, b) => Number(a.archived) - Number(b.archived) || a.name.localeCompare(b.name));
        const matches = bestMatches(named, query, (room) => [room.name, room.objective ?? "", room.team ?? ""]);
        const rows = matches.map((room) => <RoomRow key={room.id} room={room} />);
        return (
          <Results
            rows={rows}
            advice="Create a room from the sidebar. To enter a private one, ask a member to add you."
          />
        );
      }}
    </Loaded>
  );
}

function Actors({ kind, query }: { kind: ListedActor["kind"]; query: string }): ReactNode {
  const workspace = useWorkspace();
  const mayMessage = useMayMessage();
  useEffect(workspace.actors.refreshSoon, []);
  const active = [...useActors().values()].filter((actor) => actor.kind === kind && actor.active);
  const matches = bestMatches(active, query, (actor) => [
    actor.handle,
    actor.displayName,
    actor.description,
    ...actor.teams,
  ]);
  const rows = matches.map((actor) => {
    const { handle, teams, description } = actor;
    return (
      <li key={handle} className="directory-actor">
        <ActorSummary handle={handle} detail={[teams.join(", "), description].filter(Boolean).join(" · ")} />
        <IconButton
          label={`Message @${handle}`}
          icon={MessageSquare}
          disabled={!mayMessage(actor)}
          onClick={() => runAction(() => openDirectRoom(workspace, handle))}
        />
      </li>
    );
  });
  return (
    <Results
      rows={rows}
      advice={query ? "Try another word, or clear the filter." : "Create an agent, and it is listed here."}
    />
  );
}
