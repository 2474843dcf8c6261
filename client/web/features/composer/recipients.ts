import { useMemo } from "react";
import { EVERYONE } from "../../../../shared/handles.ts";
import { findMentions } from "../../../../shared/mentions.ts";
import { useRoomState } from "../../state/room/room-context.ts";
import { useActors, useClient } from "../../state/workspace/workspace.ts";

/** Whom a text would address if the person sent it now: by name, by reply, or by a direct room. */
export function useRecipients(text: string, repliedTo?: string | null): string[] {
  const me = useClient().actor.handle;
  const actors = useActors();
  const members = useRoomState((state) => state.members);
  const direct = useRoomState(({ room }) => room.kind === "direct");
  const names = useMemo(() => findMentions(text), [text]);

  const reachable = members
    .filter(
      ({ handle, kind, role }) =>
        handle !== me && actors.get(handle)?.active !== false && (kind === "person" || role !== "observer"),
    )
    .map(({ handle }) => handle);
  if (direct || names.includes(EVERYONE)) return reachable;
  const named = reachable.filter((handle) => names.includes(handle));
  return named.length > 0 ? named : reachable.filter((handle) => handle === repliedTo);
}
