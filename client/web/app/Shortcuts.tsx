import { type ReactNode, useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import type { ListedRoom } from "../../sdk/index.ts";
import { drawerOpen } from "../components/page/drawer.ts";
import { roomPath } from "../state/workspace/paths.ts";
import { countUnread } from "../state/workspace/unread.ts";
import { useWorkspace } from "../state/workspace/workspace.ts";
import { dismissDialog, openDialog } from "../ui/Dialog.tsx";
import { COMMAND_KEY } from "../ui/keys.ts";
import { openSwitcher } from "./Switcher.tsx";
import { sidebarSections } from "./sidebar-sections.ts";

const KEYS = {
  "Jump to a room, person or page": `${COMMAND_KEY} K`,
  "Previous or next room": "Alt ↑ ↓",
  "Previous or next unread room": "Alt Shift ↑ ↓",
  "Mention someone": "@",
  "Start a new line": "Shift Enter",
  "Edit your last message": "↑",
  "Go from the composer to the messages": "Shift ↑",
  "Move among messages": "↑ ↓",
  "Reply to the message in focus, or edit it": "R, E",
  "Close, cancel, or return to the composer": "Esc",
  "Show this list": `${COMMAND_KEY} /`,
};

export function openShortcuts(): void {
  openDialog("Keyboard shortcuts", () => (
    <dl className="stack tight small">
      {Object.entries(KEYS).map(([action, keys]) => (
        <div key={action} className="row">
          <dt className="grow">{action}</dt>
          <dd>
            <kbd>{keys}</kbd>
          </dd>
        </div>
      ))}
    </dl>
  ));
}

function stepThroughRooms(all: ListedRoom[], { key, shiftKey }: KeyboardEvent): void {
  const rooms = sidebarSections(all, location.pathname).flatMap((section) => section.rooms);
  if (key === "ArrowUp") rooms.reverse();
  const here = rooms.findIndex(({ id }) => roomPath(id) === location.pathname);
  const onwards = [...rooms.slice(here + 1), ...rooms.slice(0, Math.max(here, 0))];
  const next = onwards.find((room) => !shiftKey || countUnread(room) > 0);
  if (next) navigate(roomPath(next.id));
}

/** The keys that work on every page. */
export function Shortcuts(): ReactNode {
  const { rooms } = useWorkspace();
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const command = COMMAND_KEY === "Ctrl" ? event.ctrlKey : event.metaKey;
      if (event.key === "Escape") drawerOpen.set(false);
      const open = command && { k: openSwitcher, "/": openShortcuts }[event.key];
      const steps = event.altKey && (event.key === "ArrowUp" || event.key === "ArrowDown");
      if (!open && !steps) return;
      event.preventDefault();
      if (!dismissDialog()) return;
      if (open) open();
      else stepThroughRooms(rooms.value, event);
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [rooms]);
  return null;
}
