import { mayBring } from "../../../../shared/rights.ts";
import type { Actor } from "../../../sdk/index.ts";
import { useList } from "./queries.ts";
import { useMe, useRooms } from "./workspace.ts";

/** ACC-3: gives a test of whether the person has, or may open, a direct room with someone. */
export function useMayMessage(): (actor: Actor) => boolean {
  const me = useMe();
  const rooms = useRooms();
  return (actor) =>
    actor.active &&
    actor.handle !== me.handle &&
    (mayBring(me, actor) || rooms.some(({ peer }) => peer === actor.handle));
}

/** A room's members, also for a dialog, which stands outside its room. Undefined until they are read. */
export function useRoomActors(roomId: string | undefined): Actor[] | undefined {
  return useList("actor.list", roomId ? { roomId } : undefined).data?.actors;
}
