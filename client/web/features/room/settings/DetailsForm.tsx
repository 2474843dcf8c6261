import type { ReactNode } from "react";
import { readVisibility, VisibilityField, visibilityOf } from "../../../components/rooms/VisibilityField.tsx";
import { useRoomState } from "../../../state/room/room-context.ts";
import { EditForm } from "../../../ui/EditForm.tsx";
import { type Edits, ifEdited } from "../../../ui/edits.ts";
import { Select, TextArea, TextField } from "../../../ui/fields.tsx";
import type { RoomChange, RoomFormProps } from "./room-change.ts";

type Details = Record<"name" | "objective" | "owner" | "reference" | "visibility", string>;

function toChange({ name, objective, owner, reference, visibility }: Edits<Details>): RoomChange {
  return {
    name: name?.to,
    objective: ifEdited(objective, (text) => text.trim() || null),
    owner: owner?.to,
    reference: ifEdited(reference, (text) => text.trim() || null),
    ...ifEdited(visibility, readVisibility),
  };
}

export function DetailsForm({ room, onSave }: RoomFormProps): ReactNode {
  const members = useRoomState((state) => state.members);
  const saved: Details = {
    name: room.name,
    objective: room.objective ?? "",
    owner: room.owner ?? "",
    reference: room.reference ?? "",
    visibility: visibilityOf(room),
  };
  // A handoff can leave a task with someone outside the room.
  const owners = (chosen: string): Record<string, string> =>
    Object.fromEntries(
      [...members.flatMap(({ handle, role }) => (role === "observer" ? [] : handle)), saved.owner, chosen].map(
        (handle) => [handle, `@${handle}`],
      ),
    );

  return (
    <EditForm saved={saved} submit="Save details" onSave={(edits) => onSave(toChange(edits))}>
      {(form) => (
        <>
          <TextField label="Name" required {...form.text("name")} />
          <TextArea label="Objective" hint="Agents get it with every turn." {...form.text("objective")} />
          {room.kind === "task" && (
            <div className="field-pair">
              <Select label="Task owner" options={owners(form.values.owner)} {...form.text("owner")} />
              <TextField label="Reference" placeholder="Ticket or link" {...form.text("reference")} />
            </div>
          )}
          <VisibilityField room={room} {...form.text("visibility")} />
        </>
      )}
    </EditForm>
  );
}
