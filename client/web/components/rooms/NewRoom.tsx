import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Room } from "../../../sdk/index.ts";
import { useMayMessage } from "../../state/workspace/reach.ts";
import { createRoom, openDirectRoom } from "../../state/workspace/room-actions.ts";
import { useMe, useWorkspace } from "../../state/workspace/workspace.ts";
import { IconButton } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { TextArea, TextField } from "../../ui/fields.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { ActorPicker } from "../actors/ActorPicker.tsx";
import { Avatar } from "../actors/Avatar.tsx";
import { readVisibility, VisibilityField } from "./VisibilityField.tsx";

export function openNewRoom(kind: Room["kind"]): void {
  if (kind === "direct") openDialog("New direct room", (close) => <NewDirectRoom close={close} />);
  else openDialog(kind === "task" ? "New task" : "New room", (close) => <NewRoom kind={kind} close={close} />);
}

function NewDirectRoom({ close }: { close(): void }): ReactNode {
  const workspace = useWorkspace();
  return (
    <ActorPicker
      label="With"
      without={[useMe().handle]}
      mayPick={useMayMessage()}
      onPick={({ handle }) => {
        close();
        runAction(() => openDirectRoom(workspace, handle));
      }}
    />
  );
}

function NewRoom({ kind, close }: { kind: "group" | "task"; close(): void }): ReactNode {
  const workspace = useWorkspace();
  const me = useMe();
  const [members, setMembers] = useState<string[]>([]);

  function create(field: FieldReader): Promise<void> {
    const objective = field("objective").trim() || undefined;
    return createRoom(workspace, {
      kind,
      members,
      name: field("name"),
      objective,
      ...readVisibility(field("visibility")),
    });
  }

  return (
    <Form submit={kind === "task" ? "Create task" : "Create room"} onSubmit={create} onCancel={close}>
      <TextField label="Name" name="name" maxLength={200} autoComplete="off" required />
      {kind === "task" && (
        <TextArea
          label="Objective"
          name="objective"
          rows={2}
          hint="What done looks like. Agents get it with every turn."
          required
        />
      )}
      <VisibilityField />
      <ActorPicker
        label="Members"
        without={[me.handle, ...members]}
        onPick={({ handle }) => setMembers([...members, handle])}
      />
      {members.length > 0 && (
        <ul className="row wrap" aria-label="Chosen members" data-entered>
          {members.map((handle) => (
            <li key={handle} className="row picked-actor">
              <Avatar handle={handle} size="small" />@{handle}
              <IconButton
                label={`Leave out @${handle}`}
                icon={X}
                compact
                onClick={() => setMembers(members.filter((other) => other !== handle))}
              />
            </li>
          ))}
        </ul>
      )}
    </Form>
  );
}
