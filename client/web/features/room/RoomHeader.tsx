import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { PageHeader } from "../../components/page/Page.tsx";
import { useTitle } from "../../components/page/title.ts";
import { RoomIcon, roomName } from "../../components/rooms/RoomName.tsx";
import { closePanel, openPanel } from "../../state/room/open-panel.ts";
import { useIsPlaceholder, useRoomState } from "../../state/room/room-context.ts";
import { useActors, useClient } from "../../state/workspace/workspace.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { plural } from "../../ui/plural.ts";
import { roomPanels } from "./panels.ts";

export function RoomHeader(): ReactNode {
  const me = useClient().actor.handle;
  const actors = useActors();
  const room = useRoomState((state) => state.room);
  const members = useRoomState((state) => state.members);
  const peer = room.kind === "direct" ? members.find(({ handle }) => handle !== me)?.handle : undefined;
  const name = roomName({ ...room, peer }, actors);
  useTitle(name);

  const size = !useIsPlaceholder() && plural(members.length, "member");
  const topic = room.kind === "group" && room.objective;
  return (
    <PageHeader>
      <div className="row grow">
        <RoomIcon room={{ ...room, peer }} />
        <h1 className="truncate">{name}</h1>
        <span className="room-topic muted small grow truncate">
          {peer ? actors.get(peer)?.description : topic || size}
        </span>
      </div>
      <PanelButtons />
    </PageHeader>
  );
}

/** A button for each panel or, where a narrow screen needs the room for its name, one menu of them. */
function PanelButtons(): ReactNode {
  const shown = useSearchParams()[0].get("panel");
  const panels = Object.entries(roomPanels).flatMap(([name, { title, icon }]) =>
    icon ? [{ name, label: title, icon, run: () => (name === shown ? closePanel() : openPanel(name)) }] : [],
  );
  return (
    <>
      <div className="row panel-buttons">
        {panels.map(({ name, label, icon, run }) => (
          <IconButton key={name} {...{ label, icon }} aria-pressed={name === shown} onClick={run} />
        ))}
      </div>
      <div className="panel-menu">
        <Menu label="About this room" items={panels} />
      </div>
    </>
  );
}
