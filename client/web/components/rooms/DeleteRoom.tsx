import type { ReactNode } from "react";
import type { Room } from "../../../sdk/index.ts";
import { useWorkspace } from "../../state/workspace/workspace.ts";
import { openDialog } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { TextField } from "../../ui/fields.tsx";
import { toast } from "../../ui/toasts.tsx";

type NamedRoom = Pick<Room, "id" | "name">;

export function confirmRoomDeletion(room: NamedRoom, onDeleted?: () => void): void {
  openDialog(`Delete ${room.name}?`, (close) => <DeleteRoom {...{ room, onDeleted, close }} />);
}

function DeleteRoom({
  room,
  onDeleted,
  close,
}: {
  room: NamedRoom;
  onDeleted: (() => void) | undefined;
  close(): void;
}): ReactNode {
  const { client, rooms } = useWorkspace();
  async function erase(typed: string): Promise<void> {
    if (typed.trim().toLowerCase() !== "delete") throw new Error("Type the word delete to go ahead.");
    await client.call("room.delete", { roomId: room.id });
    await rooms.refresh();
    close();
    onDeleted?.();
    toast("The room was deleted");
  }
  return (
    <Form submit="Delete for good" variant="danger" onSubmit={(field) => erase(field("word"))} onCancel={close}>
      <p className="muted">
        Its messages, files and Memories are erased for everyone, and its open work is cancelled. This cannot be undone.
      </p>
      <p className="muted">Its handoffs stay, with the parts of the conversation that they hold.</p>
      <TextField label="Type “delete” to confirm" name="word" autoComplete="off" autoCapitalize="none" required />
    </Form>
  );
}
