import { Bell, BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { useQuery } from "../../../state/workspace/queries.ts";
import { useClient } from "../../../state/workspace/workspace.ts";
import { Button } from "../../../ui/Button.tsx";
import { runAction } from "../../../ui/toasts.tsx";

export function Mute({ roomId }: { roomId: string }): ReactNode {
  const client = useClient();
  const { data } = useQuery("notification.list", {});
  const muted = data?.mutedRoomIds.includes(roomId) ?? false;
  const flip = (): Promise<unknown> => client.call("notification.mute", { roomId, muted: !muted });
  return (
    <div className="stack tight">
      <Button icon={muted ? Bell : BellOff} onClick={() => runAction(flip)}>
        {muted ? "Unmute the room" : "Mute the room"}
      </Button>
      <p className="hint">For you alone. A muted room sends no notifications, and still shows in Needs you.</p>
    </div>
  );
}
