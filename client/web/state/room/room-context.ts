import { createContext, useContext, useEffect, useEffectEvent } from "react";
import type { Role, RoomEvent, RoomState } from "../../../sdk/index.ts";
import { useStore } from "../../store/store.ts";
import { useActor, useClient } from "../workspace/workspace.ts";
import type { OpenRoom } from "./open-room.ts";
import { roleIn } from "./roles.ts";

/** Provided only once the room's state has been read. */
export const RoomContext = createContext<OpenRoom | undefined>(undefined);

export function useRoom(): OpenRoom {
  const room = useContext(RoomContext);
  if (!room) throw new Error("This component needs an open room.");
  return room;
}

/** Watches one part of the open room's state. `select` must not build a new object. */
export function useRoomState<Part>(select: (state: RoomState) => Part): Part {
  return useStore(useRoom().state, (state) => select(state as RoomState));
}

/** Whether the room has yet to be read, so that nothing can be said of who is in it. */
export function useIsPlaceholder(): boolean {
  return useStore(useRoom().isPlaceholder);
}

/** Listens to each event of the open room from now on. */
export function useRoomEvents(listener: (event: RoomEvent) => void): void {
  const { events } = useRoom();
  const onEvent = useEffectEvent(listener);
  useEffect(
    () =>
      events.subscribe((batch) => {
        for (const event of batch) onEvent(event);
      }),
    [events],
  );
}

export function useMyRole(): Role | undefined {
  const me = useClient().actor.handle;
  return useRoomState(({ room, members }) => {
    const stored = members.find(({ handle }) => handle === me)?.role;
    return stored && roleIn(room, stored);
  });
}

/** The other member of a direct room, if they are deactivated. */
export function useDeactivatedPeer(): string | undefined {
  const me = useClient().actor.handle;
  const peer = useRoomState(({ room, members }) =>
    room.kind === "direct" ? members.find(({ handle }) => handle !== me)?.handle : undefined,
  );
  return useActor(peer ?? null)?.active === false ? peer : undefined;
}

/** Observers only read, and so does everyone in an archived room. */
export function useCanWrite(): boolean {
  const role = useMyRole();
  return !useRoomState(({ room }) => room.archived) && (role === "owner" || role === "member");
}
