import { type ReactNode, useState } from "react";
import { refuseField } from "../../../../shared/errors.ts";
import type { Memory, MemoryScope, RoomcallError } from "../../../sdk/index.ts";
import { useRoomActors } from "../../state/workspace/reach.ts";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { openDialog } from "../../ui/Dialog.tsx";
import { useEditing } from "../../ui/editing.ts";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Checkbox, Select, TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { toast } from "../../ui/toasts.tsx";
import { ContentFields } from "./ContentFields.tsx";
import { assertHasContent, toChanges, toContent } from "./content.ts";
import { useLatest } from "./latest.ts";
import { describePin, describeUnrecalled } from "./recall.ts";
import { openSimilarMemories } from "./SimilarMemories.tsx";

/** What a new Memory starts from. With `replaces`, it takes that one's place, name and filing. */
interface InitialValues {
  roomId?: string | undefined;
  text?: string;
  sourceMessageId?: string;
  replaces?: Memory;
}

export function openNewMemory(initial: InitialValues): void {
  openDialog(initial.replaces ? "Replace a Memory" : "New Memory", (close) => <NewMemory {...{ initial, close }} />);
}

function NewMemory({ initial, close }: { initial: InitialValues; close(): void }): ReactNode {
  const client = useClient();
  const { roomId, text = "", sourceMessageId } = initial;
  const replaces = useLatest(initial.replaces);
  const form = useEditing({ ...toContent(replaces), text, value: "", pinned: replaces?.pinned ?? false });
  const readers = {
    ...(roomId && { room: "This room" }),
    private: "Only you",
    ...Object.fromEntries(useMe().teams.map((team) => [`team:${team}`, `The team ${team}`])),
    workspace: "Everyone in the workspace",
  };
  const [chosen, setChosen] = useState(roomId ? "room" : "private");
  const [scope, team = null] = chosen.split(/:(.*)/s) as [MemoryScope, string?];
  const members = useRoomActors(roomId) ?? [];
  const unrecalled = team === null ? undefined : describeUnrecalled(team, members);

  async function save(field: FieldReader): Promise<void> {
    assertHasContent(form.values);
    const place = replaces
      ? {
          scope: replaces.scope,
          roomId: replaces.roomId,
          team: replaces.team,
          namespace: replaces.namespace,
          supersedes: replaces.id,
        }
      : { scope, roomId, team };
    const name = field("name").trim() || undefined;
    // A name that is taken would otherwise get a new version with no warning.
    const needsNewName = name !== undefined && name !== replaces?.name;
    const input = {
      ...place,
      ...toChanges(form.edits, replaces),
      text: form.values.text.trim() ? form.values.text : undefined,
      pinned: form.edits.pinned?.to,
      name,
      expectedVersion: needsNewName ? 0 : undefined,
      sourceMessageId,
    };
    const { memory, created, similar } = await client.call("memory.save", input).catch((error: RoomcallError) => {
      throw needsNewName && !error.details?.supersededBy && error.code === "conflict"
        ? refuseField("conflict", "name", `A Memory is already named “${name}”. Edit that one, or choose another name.`)
        : error;
    });
    toast(created ? "Remembered" : "That was already remembered");
    close();
    if (similar) openSimilarMemories({ saved: memory, similar });
  }
  return (
    <Form submit="Remember" onSubmit={save} onCancel={close}>
      <ContentFields
        bind={form.text}
        more={
          <TextField
            label="Name"
            name="name"
            hint="Lets an agent read and change it by name."
            defaultValue={replaces?.name ?? ""}
          />
        }
      >
        {!replaces && (
          <Select
            label="Who can read it"
            options={readers}
            value={chosen}
            onChange={(event) => setChosen(event.target.value)}
          />
        )}
      </ContentFields>
      {unrecalled && <Notice tone="attention">{unrecalled}</Notice>}
      <Checkbox label="Pin it" hint={describePin(replaces ?? { scope, team })} {...form.tick("pinned")} />
    </Form>
  );
}
