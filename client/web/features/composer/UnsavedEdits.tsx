import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useRoom } from "../../state/room/room-context.ts";
import { useStore } from "../../store/store.ts";
import { Button } from "../../ui/Button.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { runAction } from "../../ui/toasts.tsx";

/** Leads back to an edit that was left unsaved, since its message may be far out of view. */
export function UnsavedEdits(): ReactNode {
  const room = useRoom();
  const editingId = useStore(room.editingId);
  const messageId = useStore(room.unsavedEdits).find((id) => id !== editingId);
  if (!messageId) return null;

  const actions = (
    <>
      <Button compact onClick={() => runAction(() => room.reveal(messageId))}>
        Show it
      </Button>
      <Button compact variant="quiet" onClick={() => room.unsavedEdits.finish(messageId)}>
        Discard it
      </Button>
    </>
  );
  return (
    <Notice icon={Pencil} actions={actions}>
      You have an edit here that is not saved.
    </Notice>
  );
}
