import { Handshake } from "lucide-react";
import type { ReactNode } from "react";
import { useCanWrite, useRoom } from "../../state/room/room-context.ts";
import { useList } from "../../state/workspace/queries.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { HandOffForm } from "./forms.tsx";
import { HandoffList } from "./HandoffList.tsx";

export default function HandoffsPanel(): ReactNode {
  const roomId = useRoom().id;
  const found = useList("handoff.list", { roomId });
  const begin = (): void => openDialog("Hand off this room's work", (close) => <HandOffForm {...{ roomId, close }} />);
  return (
    <>
      {useCanWrite() && (
        <Button variant="primary" icon={Handshake} onClick={begin}>
          Hand off
        </Button>
      )}
      <Loaded query={found}>
        {({ handoffs }) =>
          handoffs.length === 0 ? (
            <EmptyState icon={Handshake} title="No handoffs yet">
              A handoff takes a signed snapshot of this room, so that someone else can carry on without you.
            </EmptyState>
          ) : (
            <HandoffList handoffs={handoffs} />
          )
        }
      </Loaded>
    </>
  );
}
