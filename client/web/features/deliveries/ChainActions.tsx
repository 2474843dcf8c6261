import { CircleStop, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { runAction } from "../../ui/toasts.tsx";

interface ChainActionsProps {
  chainId: string;
  held: boolean;
}

/** Stop, and for a chain that is held, Resume. */
export function ChainActions({ chainId, held }: ChainActionsProps): ReactNode {
  const client = useClient();
  return (
    <>
      {held && (
        <Button
          compact
          variant="primary"
          icon={Play}
          onClick={() => runAction(() => client.call("chain.resume", { chainId }))}
        >
          Resume
        </Button>
      )}
      <Button compact icon={CircleStop} onClick={() => runAction(() => client.call("chain.stop", { chainId }))}>
        Stop
      </Button>
    </>
  );
}
