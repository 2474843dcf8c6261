import type { ReactNode } from "react";
import type { IncomingFormat } from "../../../sdk/index.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useEditing } from "../../ui/editing.ts";
import { ifEdited } from "../../ui/edits.ts";
import { Form } from "../../ui/Form.tsx";
import { Checkbox, Select, TextArea, TextField } from "../../ui/fields.tsx";
import { showOnce, splitEvents, useLatestWebhook, type WebhookFormProps } from "./webhook-form.ts";

const FORMATS: Record<IncomingFormat, string> = {
  auto: "Whatever it is sent",
  github: "GitHub's events",
  alertmanager: "Alertmanager's alerts",
  grafana: "Grafana's alerts",
  slack: "Messages meant for Slack",
  json: "JSON, shown as it is",
  text: "Text, shown as it is",
};

export function IncomingForm({ roomId, members, webhook: opened, close }: WebhookFormProps<"incoming">): ReactNode {
  const webhook = useLatestWebhook(roomId, opened);
  const client = useClient();
  const reachable = members.filter(({ kind, role }) => kind === "person" || role !== "observer");
  const form = useEditing({
    name: webhook?.name ?? "",
    to: webhook?.to.filter((handle) => reachable.some((member) => member.handle === handle)) ?? [],
    instruction: webhook?.instruction ?? "",
    events: webhook?.events.join(", ") ?? "",
    format: "auto" as string,
    secret: "" as string,
  });

  async function save(): Promise<void> {
    const { name, to, instruction, events, secret } = form.edits;
    const changes = {
      to: to?.to,
      instruction: instruction?.to,
      events: ifEdited(events, splitEvents),
      secret: secret?.to,
    };
    if (webhook) {
      await client.call("webhook.update", { ...changes, webhookId: webhook.id, name: name?.to });
      close();
    } else {
      const format = form.values.format as IncomingFormat;
      showOnce(await client.call("webhook.createIncoming", { ...changes, roomId, name: form.values.name, format }));
    }
  }

  return (
    <Form submit={webhook ? "Save" : "Create"} onSubmit={save} onCancel={close}>
      <TextField
        label="Name"
        hint="Its messages are posted under it."
        placeholder="Alerts"
        required
        {...form.text("name")}
      />
      <fieldset className="checkboxes stack tight">
        <legend>Whom each message wakes or notifies</legend>
        {reachable.map(({ handle }) => (
          <Checkbox key={handle} label={`@${handle}`} {...form.item("to", handle)} />
        ))}
      </fieldset>
      <TextArea
        label="Instruction"
        rows={2}
        hint="What the agents are to do with each message. Their work counts as yours."
        {...form.text("instruction")}
      />
      {!webhook && <Select label="It takes" options={FORMATS} {...form.text("format")} />}
      <TextField
        label="Only these events"
        hint="Such as issues.opened, push or firing. Empty is all."
        {...form.text("events")}
      />
      <TextField
        label="Secret"
        type="password"
        autoComplete="new-password"
        hint={webhook?.signed ? "Leave it empty to keep the one it has." : "Optional. Give the sender the same one."}
        {...form.text("secret")}
      />
    </Form>
  );
}
