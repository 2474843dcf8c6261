import { createContext, useContext } from "react";
import type { Output } from "../../../sdk/index.ts";
import { roleIn } from "../../state/room/roles.ts";
import { useMe, useRooms } from "../../state/workspace/workspace.ts";

/** The handoff on the page, at the revision that is shown. */
export type OpenHandoff = Output<"handoff.get">;

export const HandoffContext = createContext<OpenHandoff | undefined>(undefined);

export function useHandoff(): OpenHandoff {
  const open = useContext(HandoffContext);
  if (!open) throw new Error("This component needs an open handoff.");
  return open;
}

export function useCanManage(): boolean {
  const { handoff } = useHandoff();
  const ownsRoom = useRooms().some((room) => room.id === handoff.roomId && roleIn(room, room.role) === "owner");
  return useMe().handle === handoff.owner || ownsRoom;
}
