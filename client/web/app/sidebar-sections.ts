import type { ListedRoom, Room } from "../../sdk/index.ts";
import { isOver } from "../components/rooms/task-status.ts";
import { roomPath } from "../state/workspace/paths.ts";
import { countUnread } from "../state/workspace/unread.ts";

const SECTIONS = [
  { kind: "group", title: "Rooms", create: "New room" },
  { kind: "task", title: "Task rooms", create: "New task" },
  { kind: "direct", title: "Direct", create: "New direct room" },
] as const;

interface SidebarSection {
  kind: Room["kind"];
  title: string;
  create: string;
  rooms: ListedRoom[];
}

/** Rooms by kind and name. A task that is over leaves the sidebar once it is read and no longer open. */
export function sidebarSections(rooms: ListedRoom[], path: string): SidebarSection[] {
  const shown = rooms
    .filter((room) => !isOver(room.status) || countUnread(room) > 0 || path === roomPath(room.id))
    .sort((a, b) => (a.peer ?? a.name).localeCompare(b.peer ?? b.name, undefined, { numeric: true }));
  return SECTIONS.map((section) => ({ ...section, rooms: shown.filter(({ kind }) => kind === section.kind) }));
}
