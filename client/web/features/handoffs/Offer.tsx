import { Handshake } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { INBOX_PATH } from "../../state/workspace/paths.ts";
import { useClient, useRooms } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { openFormDialog } from "./form-dialog.tsx";
import { useHandoff } from "./handoff-context.ts";

export function Offer(): ReactNode {
  const client = useClient();
  const open = useHandoff();
  const { id: handoffId, status, to, owner, offeredBy = owner } = open.handoff;
  const isMember = useRooms().some(({ id }) => id === open.handoff.roomId);
  if (status !== "offered" || to !== client.actor.handle) return null;
  const decline = (): void =>
    openFormDialog(
      { title: "Decline this handoff", submit: "Decline" },
      <TextField label="Reason" name="reason" hint={`@${offeredBy} is told.`} />,
      async (field) => {
        await client.call("handoff.decline", { handoffId, reason: field("reason") });
        // One who declines from outside the room has nothing left to read here.
        if (!isMember) navigate(INBOX_PATH);
      },
    );
  const actions = (
    <>
      <Button compact variant="primary" onClick={() => runAction(() => client.call("handoff.accept", { handoffId }))}>
        Accept
      </Button>
      <Button compact onClick={decline}>
        Decline
      </Button>
    </>
  );
  return (
    <Notice tone="attention" icon={Handshake} actions={actions}>
      @{offeredBy} offers you this work, and {offeredBy !== owner && `@${owner} `}owns it until you accept.
    </Notice>
  );
}
