import type { ReactNode } from "react";
import { type Input, prepareHandoffFiles } from "../../../sdk/index.ts";
import { useQuery } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useEditing } from "../../ui/editing.ts";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import type { OpenHandoff } from "./handoff-context.ts";
import { RecordFields } from "./RecordFields.tsx";
import { readRecordChanges, toTexts } from "./record-fields.ts";
import { describePlace } from "./wording.ts";

export function ContinueForm({ open, close }: { open: OpenHandoff; close(): void }): ReactNode {
  const client = useClient();
  const latest = useQuery("handoff.get", { handoffId: open.handoff.id });
  const { handoff, revision, annotations } = latest.data ?? open;
  const record = useEditing(toTexts(revision.record));
  const toResolve = [
    ...annotations.map(({ id, anchor, text }) => ({ id, label: `${describePlace(anchor)}: ${text}` })),
    ...revision.record.openReview
      .filter(({ status }) => status === "open")
      .map(({ id, summary }) => ({ id, label: summary })),
  ];

  /** A browser tells no folder, so a file replaces the one of its name wherever that lies, if there is just one. */
  function nameFor({ name }: File): string {
    const [match, another] = revision.files.filter((file) => file.name.split("/").at(-1) === name);
    return match && !another ? match.name : name;
  }

  async function send(field: FieldReader, form: HTMLFormElement): Promise<void> {
    const data = new FormData(form);
    const chosen = (data.getAll("files") as File[]).filter(({ name }) => name !== "");
    const input: Input<"handoff.continue"> = {
      handoffId: handoff.id,
      expectedRevisionId: revision.id,
      record: readRecordChanges(record.edits, revision.record),
      note: field("note").trim() || undefined,
      resolves: data.getAll("resolves") as string[],
      files: await prepareHandoffFiles(
        client.address,
        chosen.map((file) => ({ name: nameFor(file), content: file })),
      ),
    };
    await client.call("handoff.continue", input);
    close();
  }
  return (
    <Form submit={`Save as revision ${revision.number + 1}`} onSubmit={send} onCancel={close}>
      <TextField label="What changed" name="note" />
      <RecordFields form={record} />
      <TextField label="Add or replace files" name="files" type="file" multiple />
      {toResolve.map(({ id, label }) => (
        <Checkbox key={id} name="resolves" value={id} label={`Resolves ${label.slice(0, 160)}`} />
      ))}
    </Form>
  );
}
