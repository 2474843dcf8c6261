import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { useMayMessage } from "../../state/workspace/reach.ts";
import { openDirectRoom } from "../../state/workspace/room-actions.ts";
import { useActor, useWorkspace } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { ActorSummary } from "./ActorSummary.tsx";
import { describeKeepers, KEEPERS_NOTE } from "./keepers.ts";

export function openProfile(handle: string): void {
  openDialog(`About @${handle}`, (close) => <Profile handle={handle} close={close} />);
}

function Profile({ handle, close }: { handle: string; close(): void }): ReactNode {
  const workspace = useWorkspace();
  const actor = useActor(handle);
  const mayMessage = useMayMessage();
  if (!actor) return <p className="muted">They are not in the directory yet. Try again in a moment.</p>;

  const role = actor.kind === "agent" ? "Agent" : actor.admin ? "Admin" : "Person";
  const write = (): void => runAction(() => openDirectRoom(workspace, handle).finally(close));
  return (
    <>
      <div className="row">
        <ActorSummary handle={handle} detail={`${role} in ${actor.teams.join(", ")}`} />
      </div>
      {actor.description && <p>{actor.description}</p>}
      {actor.kind === "agent" && (
        <p className="muted small">
          {describeKeepers(actor)}. {KEEPERS_NOTE}
        </p>
      )}
      {actor.kind === "agent" && actor.access === "team" && (
        <p className="muted small">Only its own team and admins can bring it into a room.</p>
      )}
      {actor.kind === "agent" && actor.takesWorkFrom === "team" && (
        <p className="muted small">Work from other teams waits until someone on its team allows it.</p>
      )}
      {mayMessage(actor) && (
        <Button icon={MessageSquare} onClick={write}>
          Message directly
        </Button>
      )}
    </>
  );
}
