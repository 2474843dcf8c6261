import type { ReactNode } from "react";
import type { OutgoingFormat } from "../../../sdk/index.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useEditing } from "../../ui/editing.ts";
import { ifEdited } from "../../ui/edits.ts";
import { Form } from "../../ui/Form.tsx";
import { Select, TextField } from "../../ui/fields.tsx";
import { showOnce, splitEvents, useLatestWebhook, type WebhookFormProps } from "./webhook-form.ts";

const FORMATS: Record<OutgoingFormat, string> = {
  events: "The room's events, as signed JSON",
  slack: "Each message as text, for Slack",
};

export function OutgoingForm({ roomId, webhook: opened, close }: WebhookFormProps<"outgoing">): ReactNode {
  const webhook = useLatestWebhook(roomId, opened);
  const client = useClient();
  const form = useEditing({
    url: "" as string,
    name: webhook?.name ?? "",
    format: (webhook?.format ?? "events") as string,
    events: webhook?.events.join(", ") ?? "",
  });
  const format = form.values.format as OutgoingFormat;

  async function save(): Promise<void> {
    const { url, name, events } = form.edits;
    const changes = { name: name?.to, events: format === "events" ? ifEdited(events, splitEvents) : undefined };
    if (webhook) {
      await client.call("webhook.update", { ...changes, webhookId: webhook.id, url: url?.to });
    } else {
      const created = await client.call("webhook.createOutgoing", { ...changes, roomId, url: form.values.url, format });
      // Slack checks no signature.
      if (format === "events") showOnce(created);
    }
    close();
  }

  return (
    <Form submit={webhook ? "Save" : "Create"} onSubmit={save} onCancel={close}>
      <TextField
        label="Address"
        type="url"
        required={!webhook}
        hint={
          webhook
            ? `Leave it empty to keep the one at ${webhook.origin}.`
            : "It will hear all that is said here from now on."
        }
        {...form.text("url")}
      />
      <TextField label="Name" hint="By default the address's host." {...form.text("name")} />
      {!webhook && <Select label="It is sent" options={FORMATS} {...form.text("format")} />}
      {format === "events" && (
        <TextField
          label="Only these events"
          hint="Such as message.posted or delivery. Empty is all."
          {...form.text("events")}
        />
      )}
    </Form>
  );
}
