import { SECOND_MS } from "../../../../shared/limits.ts";
import { placeholderOf } from "../../state/room/placeholder.ts";
import { useOnline } from "../../store/online.ts";
import { TimelinePlaceholder } from "../timeline/TimelinePlaceholder.tsx";
import "./room.css";
import { DoorClosed } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useParams } from "wouter";
import { hasCode } from "../../../sdk/index.ts";
import { Page } from "../../components/page/Page.tsx";
import { OpenRoom } from "../../state/room/open-room.ts";
import { RoomContext } from "../../state/room/room-context.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { save } from "../../store/saved.ts";
import { useStore } from "../../store/store.ts";
import { EmptyState, Failure, Loading } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { Composer } from "../composer/Composer.tsx";
import { HeldBanner } from "../deliveries/HeldBanner.tsx";
import { TaskBar } from "../tasks/TaskBar.tsx";
import { focusLastMessage } from "../timeline/keyboard.ts";
import { Timeline } from "../timeline/Timeline.tsx";
import { useLinkedMessage } from "./linked-message.ts";
import { RoomHeader } from "./RoomHeader.tsx";
import { SidePanel } from "./SidePanel.tsx";

/** A link can be dead for a while before that shows, so a room that takes this long is treated as offline. */
const SLOW_MS = 2 * SECOND_MS;

/** The shell mounts a page afresh for each path, so one of these shows one room. */
export function RoomPage(): ReactNode {
  const { roomId = "" } = useParams();
  const { client, rooms, actors } = useWorkspace();
  const [room] = useState(() => new OpenRoom(client, roomId));
  const messageId = useLinkedMessage(room);
  const ready = useStore(room.state, (state) => state !== undefined);
  const failure = useStore(room.failure);
  const isPlaceholder = useStore(room.isPlaceholder);
  const online = useOnline();
  const isMember = useStore(rooms, (all) => all.some(({ id }) => id === roomId));

  function open(): void {
    const listed = rooms.find(roomId);
    void room.open({ messageId, unreadAfter: listed?.unread ? listed.readSeq : undefined });
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: a room is opened once
  useEffect(() => {
    open();
    save("lastRoom", roomId);
    return () => room.close();
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: being added, or a reconnection, may let it open after all
  useEffect(() => {
    const tryAgain = (): unknown => isMember && client.state === "connected" && room.failure.value && open();
    tryAgain();
    return client.onState(tryAgain);
  }, [isMember]);
  useEffect(() => {
    if (messageId && room.state.value && !room.isPlaceholder.value) runAction(() => room.reveal(messageId));
  }, [room, messageId]);
  useEffect(() => {
    const listed = rooms.find(roomId);
    if (ready || !listed) return;
    const show = (): void => room.showPlaceholder(placeholderOf(listed, client.actor.handle, actors.value));
    const timer = setTimeout(show, online ? SLOW_MS : 0);
    return () => clearTimeout(timer);
  }, [client, rooms, actors, room, roomId, ready, online]);

  if (failure)
    return (
      <Page title="Room">
        {hasCode(failure, "not_found") ? <NotAMember /> : <Failure error={failure} retry={open} />}
      </Page>
    );
  if (!ready) {
    return (
      <Page title="">
        <Loading />
      </Page>
    );
  }
  return (
    <RoomContext value={room}>
      <div className="room">
        <div className="conversation">
          <RoomHeader />
          <TaskBar />
          {isPlaceholder ? <TimelinePlaceholder /> : <Timeline />}
          <div className="room-foot">
            <HeldBanner />
            <Composer onFocusMessages={focusLastMessage} />
          </div>
        </div>
        <SidePanel />
      </div>
    </RoomContext>
  );
}

function NotAMember(): ReactNode {
  const browse = (
    <Link href="/directory" className="button">
      Browse the directory
    </Link>
  );
  return (
    <EmptyState icon={DoorClosed} title="You are not in this room" actions={browse}>
      Ask one of its members to add you, or look for it among the rooms that you can join.
    </EmptyState>
  );
}
