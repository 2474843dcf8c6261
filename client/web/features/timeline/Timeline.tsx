import "./timeline.css";
import { ArrowDown, AtSign } from "lucide-react";
import { Fragment, type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import { useSearch } from "wouter";
import { useDeactivatedPeer, useRoom, useRoomState } from "../../state/room/room-context.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { Button } from "../../ui/Button.tsx";
import { overlays } from "../../ui/overlays.ts";
import { EmptyState, Loading } from "../../ui/states.tsx";
import { formatDay } from "../../ui/time.ts";
import { runAction } from "../../ui/toasts.tsx";
import { DraftRows } from "../deliveries/DraftRows.tsx";
import { moveAmongMessages } from "./keyboard.ts";
import { MessageRow } from "./MessageRow.tsx";
import { PendingRows } from "./PendingRows.tsx";
import { ReadTracker } from "./read-tracker.ts";
import { toRows } from "./rows.ts";
import { SkippedMentions } from "./SkippedMentions.tsx";

export function Timeline(): ReactNode {
  const workspace = useWorkspace();
  const room = useRoom();
  const messages = useRoomState((state) => state.messages);
  const hasEarlier = useRoomState((state) => state.hasEarlier);
  const hasLater = useRoomState((state) => state.hasLater);
  const unreadAfter = useStore(room.unreadAfter);
  const target = useStore(room.target);
  const me = workspace.client.actor.handle;
  const rows = useMemo(() => toRows(messages, unreadAfter, me), [messages, unreadAfter, me]);

  // Each of these can make more of what is in view count as read, which the drawing's effect then does.
  useSearch();
  useStore(overlays);
  useStore(workspace.rooms, () => workspace.rooms.find(room.id)?.unreadMentions);

  const scroller = useRef<HTMLDivElement>(null);
  const tracker = useRef<ReadTracker>(undefined);
  useLayoutEffect(() => {
    tracker.current = new ReadTracker(scroller.current as HTMLElement, room, workspace);
    return () => tracker.current?.stop();
  }, [room, workspace]);
  useLayoutEffect(() => {
    tracker.current?.settle(target);
    if (target) room.target.set(undefined);
  });

  return (
    <div className="timeline-frame">
      <div
        ref={scroller}
        className="timeline"
        role="log"
        aria-label="Messages"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        onKeyDown={(event) => moveAmongMessages(event, room)}
      >
        <div className="timeline-content">
          {hasEarlier && <Loading>Loading earlier messages…</Loading>}
          {messages.length === 0 && !hasEarlier && <NoMessages />}
          {rows.map(({ message, startsDay, firstUnread, continued, quoted }) => (
            <Fragment key={message.id}>
              {startsDay && <h2 className="day-line">{formatDay(message.createdAt)}</h2>}
              {firstUnread && <p className="unread-line">New</p>}
              <MessageRow {...{ message, continued, quoted }} />
            </Fragment>
          ))}
          {hasLater ? (
            <Loading>Loading later messages…</Loading>
          ) : (
            <>
              <PendingRows />
              <DraftRows />
            </>
          )}
        </div>
      </div>
      <SkippedMentions />
      <JumpToLatest />
    </div>
  );
}

function NoMessages(): ReactNode {
  const direct = useRoomState(({ room }) => room.kind === "direct");
  const agent = useRoomState(({ members }) => members.find(({ kind }) => kind === "agent")?.handle);
  const advice = agent
    ? `Mention @${agent} to give it work. You will see the request go from queued to answered.`
    : "Say hello, or type @ to bring in a person or an agent.";
  const gone = useDeactivatedPeer();
  const reach = gone
    ? `@${gone} is deactivated, and reads nothing here.`
    : "Whatever you write here reaches them, with no need for an @.";
  return (
    <EmptyState icon={AtSign} title="Nothing has been said yet">
      {direct ? reach : advice}
    </EmptyState>
  );
}

function JumpToLatest(): ReactNode {
  const room = useRoom();
  const following = useStore(room.following);
  const unread = useStore(useWorkspace().rooms, (rooms) => rooms.find(({ id }) => id === room.id)?.unread ?? 0);
  if (following) return null;
  return (
    <Button className="jump-to-latest" compact icon={ArrowDown} onClick={() => runAction(() => room.showLatest())}>
      {unread > 0 && `${unread > 99 ? "99+" : unread} new · `}Jump to latest
    </Button>
  );
}
