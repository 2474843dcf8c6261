import "./inbox.css";
import { Bell, BellOff, CheckCheck } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useSearchParams } from "wouter";
import type { InboxItem } from "../../../sdk/index.ts";
import { Markdown } from "../../components/markdown/Markdown.tsx";
import { Page, Section } from "../../components/page/Page.tsx";
import { useRoomName } from "../../components/rooms/RoomName.tsx";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { useStore } from "../../store/store.ts";
import { Button } from "../../ui/Button.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { PressGuard } from "../../ui/PressGuard.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { formatClock, formatMoment, isSameDay } from "../../ui/time.ts";
import { runAction, toast } from "../../ui/toasts.tsx";
import { HOLDS } from "../deliveries/holds.ts";
import { describeItem } from "./describe.ts";
import { ItemActions } from "./ItemActions.tsx";
import { type NotificationState, notificationState, wantNotifications } from "./notifications.ts";
import { useMarkSeen } from "./seen.ts";

const UNAVAILABLE_REASONS: Partial<Record<NotificationState, string>> = {
  blocked: "This browser blocks notifications from Roomcall. Allow them in its settings for this site.",
  unavailable: "Notifications need a browser that has them, and an https:// or localhost address.",
};

const TO_READ: InboxItem["type"][] = ["handoff_outcome", "mention"];

export default function InboxPage(): ReactNode {
  const { inbox } = useWorkspace();
  const query = { data: useStore(inbox), error: useStore(inbox.error), refetch: inbox.refreshSoon };
  useEffect(inbox.refreshSoon, []);
  useMarkSeen(query.data?.items);
  const linkedId = useLinkedId();
  // Said only of an item that was gone when the page opened, not of one that the person then deals with.
  const [wasGone, setWasGone] = useState<boolean>();
  if (wasGone === undefined && query.data)
    setWasGone(linkedId !== null && !query.data.hasMore && !query.data.items.some(({ id }) => id === linkedId));
  return (
    <Page title="Needs you" actions={<NotificationSwitch />}>
      {wasGone && <Notice>What you were notified of has been dealt with.</Notice>}
      <Loaded query={query}>
        {({ items, hasMore }) =>
          items.length === 0 ? (
            <EmptyState icon={CheckCheck} title="Nothing needs you">
              Mentions, agents' questions, held work and failures gather here. Go back to your rooms.
            </EmptyState>
          ) : (
            <>
              <Items title="To decide" items={items.filter(({ type }) => !TO_READ.includes(type))} />
              <Items title="To read" items={items.filter(({ type }) => TO_READ.includes(type))} />
              {hasMore && <p className="hint">There are more, which appear as you deal with these.</p>}
            </>
          )
        }
      </Loaded>
      <p className="hint">
        To hear of these while Roomcall is closed,{" "}
        <Link href="/account" className="link">
          set up notifications
        </Link>
        .
      </p>
    </Page>
  );
}

/** The item that a notification's link names. */
function useLinkedId(): string | null {
  return useSearchParams()[0].get("item");
}

function reveal(row: HTMLElement | null): void {
  row?.scrollIntoView({ block: "center" });
}

function NotificationSwitch(): ReactNode {
  const [state, setState] = useState(notificationState);
  async function flip(): Promise<void> {
    const next = state === "unavailable" ? state : await wantNotifications(state !== "on");
    const reason = UNAVAILABLE_REASONS[next];
    if (reason) toast(reason, "danger");
    setState(next);
  }
  return (
    <Button icon={state === "on" ? BellOff : Bell} onClick={() => runAction(flip)}>
      {state === "on" ? "Stop notifying" : "Notify me"}
    </Button>
  );
}

function Items({ title, items }: { title: string; items: InboxItem[] }): ReactNode {
  if (items.length === 0) return null;
  const places = items.map(({ id }) => id);
  return (
    <Section title={title}>
      <ul className="list inbox" aria-label={title}>
        {items.map((item, index) => (
          <Item key={item.id} item={item} place={places.slice(0, index).join()} />
        ))}
      </ul>
    </Section>
  );
}

/** `place` changes when what is above the item does, which slides it under a pointer that was aimed at another. */
function Item({ item, place }: { item: InboxItem; place: string }): ReactNode {
  const { icon: Icon, tone, title, detail, href } = describeItem(item);
  const room = useRoomName(item.roomId);
  const where = room && item.messageId ? room : href ? "Open" : "in a room that you are not in";
  const { createdAt } = item;
  const isLinked = useLinkedId() === item.id;
  return (
    <li aria-current={isLinked || undefined} ref={isLinked ? reveal : undefined}>
      <span className="inbox-icon" data-tone={tone}>
        <Icon />
      </span>
      <div className="grow stack tight">
        <div>
          <div className="inbox-heading">
            <h3>{title}</h3>
            {href ? <Link href={href}>{where}</Link> : <span className="muted">{where}</span>}
            <time className="hint" dateTime={createdAt} title={formatMoment(createdAt)}>
              {isSameDay(createdAt, new Date()) ? formatClock(createdAt) : new Date(createdAt).toLocaleDateString()}
            </time>
          </div>
          {item.type === "question" && <Markdown text={item.text} />}
          {item.type === "held_work" && <p className="hint">{HOLDS.approval.long}</p>}
          {item.type !== "question" && item.type !== "held_work" && <p className="inbox-detail">{detail}</p>}
        </div>
        <PressGuard showing={place}>
          <ItemActions item={item} />
        </PressGuard>
      </div>
    </li>
  );
}
