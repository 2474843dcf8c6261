import type { ReactNode } from "react";
import { useCanWrite, useMyRole, useRoomState } from "../../state/room/room-context.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { Select } from "../../ui/fields.tsx";

/** Gives the task to another member. Its present owner may do that, though only a room's owners have its settings. */
export function PassTask(): ReactNode {
  const client = useClient();
  const { id: roomId, owner } = useRoomState((state) => state.room);
  const members = useRoomState((state) => state.members);
  const ownsRoom = useMyRole() === "owner";
  const canWrite = useCanWrite();
  const others = members.filter(({ handle, role }) => handle !== owner && role !== "observer");
  if (!canWrite || !(ownsRoom || owner === client.actor.handle) || others.length === 0) return null;

  const options = { "": "Choose a member", ...Object.fromEntries(others.map(({ handle }) => [handle, `@${handle}`])) };
  const ask = (): void =>
    openDialog("Pass this task on", (close) => (
      <Form
        submit="Pass it on"
        onSubmit={(field) => client.call("room.update", { roomId, owner: field("owner") }).then(close)}
        onCancel={close}
      >
        <Select label="New owner" name="owner" options={options} defaultValue="" required />
      </Form>
    ));
  return (
    <Button variant="quiet" compact onClick={ask}>
      Pass on
    </Button>
  );
}
