import "./sidebar.css";
import { Keyboard, Plus, Search } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { ListedRoom } from "../../sdk/index.ts";
import { Avatar } from "../components/actors/Avatar.tsx";
import { drawerOpen } from "../components/page/drawer.ts";
import { openNewRoom } from "../components/rooms/NewRoom.tsx";
import { RoomIcon, roomName } from "../components/rooms/RoomName.tsx";
import { roomPath } from "../state/workspace/paths.ts";
import { countUnread } from "../state/workspace/unread.ts";
import { useActors, useMe, useRooms } from "../state/workspace/workspace.ts";
import { Count } from "../ui/Badge.tsx";
import { IconButton } from "../ui/Button.tsx";
import { COMMAND_KEY } from "../ui/keys.ts";
import { openShortcuts } from "./Shortcuts.tsx";
import { openSwitcher } from "./Switcher.tsx";
import { sidebarLinks } from "./sidebar-links.ts";
import { sidebarSections } from "./sidebar-sections.ts";

export function Sidebar(): ReactNode {
  const me = useMe();
  const [path] = useLocation();
  const sections = sidebarSections(useRooms(), path);

  return (
    <nav className="sidebar" aria-label="Sidebar">
      <div className="brand row">
        <img src="/icon.svg" alt="" width={24} height={24} />
        Roomcall
      </div>
      <button type="button" className="jump row" onClick={openSwitcher}>
        <Search />
        <span className="grow">Jump to…</span>
        <kbd>{COMMAND_KEY} K</kbd>
      </button>
      <div className="sidebar-scroll">
        <ul>
          {sidebarLinks.map(({ href, label, icon: Icon, Marker }) => (
            <li key={href}>
              <NavLink href={href}>
                <Icon />
                <span className="grow">{label}</span>
                {Marker && <Marker />}
              </NavLink>
            </li>
          ))}
        </ul>
        {sections.map(({ kind, title, create, rooms }) => (
          <div key={kind}>
            <div className="sidebar-heading row">
              <h2 className="eyebrow grow">{title}</h2>
              <IconButton label={create} icon={Plus} compact onClick={() => openNewRoom(kind)} />
            </div>
            <ul aria-label={title}>
              {rooms.map((room) => (
                <RoomLink key={room.id} room={room} />
              ))}
            </ul>
          </div>
        ))}
      </div>
      <div className="sidebar-foot row">
        <NavLink href="/account">
          <Avatar handle={me.handle} size="small" />
          <span className="visually-hidden">Your account: </span>
          <span className="truncate">{me.displayName}</span>
        </NavLink>
        <IconButton label="Keyboard shortcuts" icon={Keyboard} compact onClick={openShortcuts} />
      </div>
    </nav>
  );
}

function NavLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const current = path === href || path.startsWith(`${href}/`);
  return (
    <Link
      href={href}
      className="nav-link"
      aria-current={current ? "page" : undefined}
      onClick={() => drawerOpen.set(false)}
    >
      {children}
    </Link>
  );
}

function RoomLink({ room }: { room: ListedRoom }): ReactNode {
  const name = roomName(room, useActors());
  return (
    <li className={countUnread(room) > 0 ? "unread" : undefined}>
      <NavLink href={roomPath(room.id)}>
        <RoomIcon room={room} />
        <span className="grow truncate">{name}</span>
        {room.unread > room.unreadMentions && <Count value={room.unread} what="unread" />}
        <Count value={room.unreadMentions} what="for you" urgent />
      </NavLink>
    </li>
  );
}
