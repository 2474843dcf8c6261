import { looksAfter } from "../../../../shared/rights.ts";
import type { Memory } from "../../../sdk/index.ts";
import { useActor, useMe, useRooms } from "../../state/workspace/workspace.ts";

interface MemoryRights {
  /** Edit or pin it. */
  mayChange: boolean;
  /** Replace it or set its expiry. */
  mayReplace: boolean;
  mayForget: boolean;
}

/** What the server lets this person do with a Memory, on whichever screen it is shown. */
export function useMemoryRights({ scope, roomId, createdBy, supersededBy }: Memory): MemoryRights {
  const me = useMe();
  const creator = useActor(createdBy);
  // An archived room is not among these.
  const room = useRooms().find(({ id }) => id === roomId);
  const isMine = createdBy === me.handle;
  const mayWrite = scope !== "room" || (room !== undefined && !room.archived && room.role !== "observer");
  const mayErase = scope !== "workspace" || isMine || (creator !== undefined && looksAfter(me, creator));
  const mayChange = mayWrite && supersededBy === null;
  return { mayChange, mayReplace: mayChange && mayErase, mayForget: isMine || (mayWrite && mayErase) };
}
