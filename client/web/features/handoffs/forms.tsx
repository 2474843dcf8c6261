import { useMayMessage, useRoomActors } from "../../state/workspace/reach.ts";
import "./handoffs.css";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import type { RecordInput } from "../../../sdk/index.ts";
import { handoffPath } from "../../state/workspace/paths.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { useActors, useClient, useRooms } from "../../state/workspace/workspace.ts";
import { useEditing } from "../../ui/editing.ts";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Select, TextField } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/states.tsx";
import { RecordFields } from "./RecordFields.tsx";
import { type Known, readRecord, toTexts } from "./record-fields.ts";

interface ActorSelectProps {
  label: string;
  /** The handoff's room, which may keep its handoffs inside. */
  roomId: string | null;
  without: string;
  /** An offer goes to an agent in a direct room, which not everyone may open. */
  offers?: boolean;
}

export function ActorSelect({ label, roomId, without, offers }: ActorSelectProps): ReactNode {
  const closedRoom = useRooms().find(({ id, settings }) => id === roomId && !settings.handoffsMayLeave);
  const members = useRoomActors(closedRoom?.id) ?? [];
  const everyone = [...useActors().values()];
  const mayMessage = useMayMessage();
  const options = (closedRoom ? members : everyone)
    .filter(
      (actor) => actor.active && actor.handle !== without && (!offers || actor.kind === "person" || mayMessage(actor)),
    )
    .map(({ handle, kind }) => [`@${handle}`, `@${handle} (${kind})`]);
  return (
    <Select
      label={label}
      name="handle"
      data-field={offers ? "to" : "handle"}
      hint={closedRoom && "This room keeps its handoffs among its members."}
      required
      options={{ "": "Choose…", ...Object.fromEntries(options) }}
    />
  );
}

export function HandOffForm({ roomId, close }: { roomId: string; close(): void }): ReactNode {
  return (
    <Loaded query={useQuery("handoff.draft", { roomId })}>
      {({ title, record }) => <DraftForm {...{ roomId, title, close }} known={record as Known} />}
    </Loaded>
  );
}

interface DraftFormProps {
  roomId: string;
  title: string;
  known: Known;
  close(): void;
}

function DraftForm({ roomId, title, known, close }: DraftFormProps): ReactNode {
  const client = useClient();
  const form = useEditing(toTexts(known));
  async function send(field: FieldReader): Promise<void> {
    const record = readRecord(form.values, known) as RecordInput;
    const { handoff } = await client.call("handoff.create", {
      roomId,
      title: field("title"),
      to: field("handle"),
      record,
    });
    close();
    navigate(handoffPath(handoff.id));
  }
  return (
    <Form submit="Hand off" onSubmit={send} onCancel={close}>
      <div className="field-pair">
        <TextField label="Title" name="title" defaultValue={title} required />
        <ActorSelect label="Receiver" roomId={roomId} without={client.actor.handle} offers />
      </div>
      <RecordFields form={form} />
      <p className="hint">
        The receiver gets the room's messages, activity, Memories and files as they are now, even from outside the room.
        You stay the owner until they accept.
      </p>
    </Form>
  );
}
