import { ChevronsUp } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Hold } from "../../../../shared/entities/message.ts";
import { formatUsd } from "../../../../shared/money.ts";
import { useCanWrite, useMyRole, useRoomState } from "../../state/room/room-context.ts";
import { useActor, useClient, useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { runAction } from "../../ui/toasts.tsx";

/** What keeps a hold from coming back, where resuming only buys one more allowance. */
export function HoldCures({ hold, chainId }: { hold: Hold; chainId: string }): ReactNode {
  return (
    <>
      {hold.startsChains && <StartsChains handle={hold.startsChains} />}
      <HigherLimit {...{ hold, chainId }} />
    </>
  );
}

function HigherLimit({ hold: { reason, limit }, chainId }: { hold: Hold; chainId: string }): ReactNode {
  const client = useClient();
  const room = useRoomState((state) => state.room);
  const canWrite = useCanWrite();
  const governs = useMyRole() === "owner" || room.kind === "direct";
  if (reason === "stopped" || limit === undefined || !canWrite) return null;
  const show = reason === "maxChainCostUsd" ? formatUsd : String;
  const current = room.limits[reason];
  if (!current) return <p className="hint">The limit has since been removed.</p>;
  if (current > limit) return <p className="hint">The limit has since been raised to {show(current)}.</p>;
  if (!governs) return <p className="hint">An owner of this room can raise the limit.</p>;

  // Twice the limit that was passed, not the present one, so that two owners who both press raise it once.
  const higher = 2 * limit;
  async function raise(): Promise<void> {
    await client.call("room.update", { roomId: room.id, limits: { [reason]: higher } });
    await client.call("chain.resume", { chainId });
  }
  return (
    <div className="row">
      <Button compact icon={ChevronsUp} onClick={() => runAction(raise)}>
        Raise the limit to {show(higher)} and resume
      </Button>
    </div>
  );
}

/** The notice's own text describes the setting, which only an admin can change. */
function StartsChains({ handle }: { handle: string }): ReactNode {
  const { admin } = useMe();
  if (useActor(handle)?.startsChains)
    return <p className="hint">From now on, each post of @{handle} starts a new chain.</p>;
  if (!admin) return null;
  return (
    <p className="small">
      <Link href={`/manage/agents/${handle}`} className="link">
        Open the settings of @{handle}
      </Link>
    </p>
  );
}
