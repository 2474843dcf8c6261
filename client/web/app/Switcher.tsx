import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { Avatar } from "../components/actors/Avatar.tsx";
import { RoomIcon, roomName } from "../components/rooms/RoomName.tsx";
import { roomPath } from "../state/workspace/paths.ts";
import { useMayMessage } from "../state/workspace/reach.ts";
import { openDirectRoom } from "../state/workspace/room-actions.ts";
import { countUnread } from "../state/workspace/unread.ts";
import { useActors, useRooms, useWorkspace } from "../state/workspace/workspace.ts";
import { Count } from "../ui/Badge.tsx";
import { openDialog } from "../ui/Dialog.tsx";
import { Listbox, useListbox } from "../ui/Listbox.tsx";
import { bestMatches } from "../ui/matches.ts";
import { runAction } from "../ui/toasts.tsx";
import { sidebarLinks } from "./sidebar-links.ts";

const MAX_SHOWN = 30;

interface Destination {
  key: string;
  names: string[];
  icon: ReactNode;
  note: ReactNode;
  go(): unknown;
}

export function openSwitcher(): void {
  openDialog("Jump to", (close) => <Switcher close={close} />);
}

function useDestinations(): Destination[] {
  const workspace = useWorkspace();
  const mayMessage = useMayMessage();
  const actors = useActors();
  const rooms = useRooms().toSorted((a, b) => b.unreadMentions - a.unreadMentions || b.unread - a.unread);
  const strangers = [...actors.values()].filter(
    (actor) => mayMessage(actor) && !rooms.some(({ peer }) => peer === actor.handle),
  );
  return [
    ...rooms.map((room) => ({
      key: room.id,
      names: [roomName(room, actors), room.peer ?? ""],
      icon: <RoomIcon room={room} />,
      note: <Count value={countUnread(room)} what="unread" urgent={room.unreadMentions > 0} />,
      go: () => navigate(roomPath(room.id)),
    })),
    ...sidebarLinks.map(({ href, label, icon: Icon }) => ({
      key: href,
      names: [label],
      icon: <Icon />,
      note: "Page",
      go: () => navigate(href),
    })),
    ...strangers.map(({ handle, displayName }) => ({
      key: `@${handle}`,
      names: [displayName, handle],
      icon: <Avatar handle={handle} size="small" presence />,
      note: `Message @${handle}`,
      go: () => openDirectRoom(workspace, handle),
    })),
  ];
}

function Switcher({ close }: { close(): void }): ReactNode {
  const [query, setQuery] = useState("");
  const matches = bestMatches(useDestinations(), query, ({ names }) => names).slice(0, MAX_SHOWN);
  const listbox = useListbox(matches, query, ({ go }) => {
    close();
    runAction(go);
  });

  return (
    <div className="switcher stack tight">
      <input
        className="input"
        role="combobox"
        aria-label="Room, person or page"
        aria-expanded={matches.length > 0}
        placeholder="A room, a person, an agent or a page"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={listbox.onKeyDown}
        {...listbox.fieldProps}
      />
      <Listbox label="Destinations" listbox={listbox} keyOf={({ key }) => key}>
        {({ icon, names, note }) => (
          <>
            {icon}
            <span className="grow truncate">{names[0]}</span>
            <span className="hint">{note}</span>
          </>
        )}
      </Listbox>
      {matches.length === 0 && (
        <p className="muted small">Nothing by that name. Rooms you have not joined are in the directory.</p>
      )}
    </div>
  );
}
