import "./rooms.css";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ListedRoom, Room } from "../../../sdk/index.ts";
import { roomPath } from "../../state/workspace/paths.ts";
import { joinRoom } from "../../state/workspace/room-actions.ts";
import { countUnread } from "../../state/workspace/unread.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { Badge, Count } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { RoomIcon } from "./RoomName.tsx";

/** A room in a list: a link for a member, and for anyone else a way to join. */
export function RoomRow({ room, children }: { room: Room | ListedRoom; children?: ReactNode }): ReactNode {
  const workspace = useWorkspace();
  const joined = "role" in room;
  return (
    <li className="room-row">
      <RoomIcon room={room} />
      <div className="grow">
        <div className="truncate">
          <strong>{joined ? <Link href={roomPath(room.id)}>{room.name}</Link> : room.name}</strong>
        </div>
        <div className="muted small truncate">{room.objective}</div>
      </div>
      {joined && <Count value={countUnread(room)} what="unread" urgent={room.unreadMentions > 0} />}
      {children}
      {room.archived && <Badge>Archived</Badge>}
      {!joined && (
        <Button compact aria-label={`Join ${room.name}`} onClick={() => runAction(() => joinRoom(workspace, room.id))}>
          Join
        </Button>
      )}
    </li>
  );
}
