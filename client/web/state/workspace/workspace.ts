import type { QueryClient } from "@tanstack/react-query";
import { createContext, useContext, useEffect } from "react";
import { SECOND_MS } from "../../../../shared/limits.ts";
import type { Actor, Client, ListedActor, ListedRoom } from "../../../sdk/index.ts";
import { useStore } from "../../store/store.ts";
import { Directory } from "./directory.ts";
import { Inbox } from "./inbox.ts";
import { watchChanges } from "./invalidation.ts";
import { Outbox } from "./outbox.ts";
import { createQueryClient } from "./query-cache.ts";
import { RoomList } from "./room-list.ts";

/** All that the page holds for one signed-in person. It ends when its client closes. */
export interface Workspace {
  client: Client;
  rooms: RoomList;
  actors: Directory;
  outbox: Outbox;
  inbox: Inbox;
  queries: QueryClient;
}

export async function openWorkspace(client: Client): Promise<Workspace> {
  const rooms = new RoomList(client);
  const actors = new Directory(client, rooms.events);
  const changes = watchChanges(client, rooms.events);
  changes.subscribe(({ subject }) => {
    if (subject === "archive") rooms.refreshSoon();
    if (subject === "actors") actors.refreshSoon();
  });
  await Promise.all([rooms.refresh(), actors.refresh()]);
  const inbox = new Inbox(client, rooms, changes);
  return { client, rooms, actors, inbox, outbox: new Outbox(client), queries: createQueryClient(client, changes) };
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  const workspace = useContext(WorkspaceContext);
  if (!workspace) throw new Error("This component needs a signed-in person.");
  return workspace;
}

export function useClient(): Client {
  return useWorkspace().client;
}

/** Every actor, by handle. */
export function useActors(): ReadonlyMap<string, ListedActor> {
  return useStore(useWorkspace().actors);
}

export function useActor(handle: string | null): ListedActor | undefined {
  return useStore(useWorkspace().actors, (actors) => actors.get(handle ?? ""));
}

/** For a page on which someone waits for an agent to connect. */
export function useLivePresence(): void {
  const { actors } = useWorkspace();
  useEffect(() => {
    const poll = setInterval(actors.refreshSoon, 2 * SECOND_MS);
    return () => clearInterval(poll);
  }, [actors]);
}

export function useMe(): Actor {
  const { actor } = useClient();
  return useActor(actor.handle) ?? actor;
}

/** The person's rooms that are not archived. */
export function useRooms(): ListedRoom[] {
  return useStore(useWorkspace().rooms);
}

export function useWaitingCount(): number {
  return useStore(useWorkspace().inbox, (listed) => listed?.items.length ?? 0);
}
