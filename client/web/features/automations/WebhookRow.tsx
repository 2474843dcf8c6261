import type { ReactNode } from "react";
import { listHandles } from "../../../../shared/handles.ts";
import type { Webhook } from "../../../sdk/index.ts";
import { useCanWrite } from "../../state/room/room-context.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { confirmThen, openDialog } from "../../ui/Dialog.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { formatMoment } from "../../ui/time.ts";
import { IncomingForm } from "./IncomingForm.tsx";
import { OutgoingForm } from "./OutgoingForm.tsx";
import { WebhookCalls } from "./WebhookCalls.tsx";
import { showOnce, type WebhookFormProps } from "./webhook-form.ts";

interface WebhookRowProps extends Omit<WebhookFormProps<"incoming">, "webhook" | "close"> {
  webhook: Webhook;
  governs: boolean;
}

function describeTarget(webhook: Webhook): string {
  if (webhook.direction === "outgoing") return `Posts to ${webhook.origin}`;
  return webhook.to.length > 0 ? `For ${listHandles(webhook.to)}` : "Wakes nobody";
}

function describeRotation(webhook: Webhook): string {
  if (webhook.direction === "incoming") return "It gets a new address, and the old one stops working at once.";
  if (!webhook.revoked) return "It gets a new secret. Its calls carry the old signature too for a day.";
  return `It gets a new secret, and from now on sends what happens here to ${webhook.origin} in your name.`;
}

export function WebhookRow({ webhook, governs, ...forForm }: WebhookRowProps): ReactNode {
  const client = useClient();
  const canWrite = useCanWrite();
  const { id: webhookId, name, owner, enabled, offReason, revoked, events } = webhook;
  const isMine = owner === client.actor.handle && !revoked;
  const failingSince = enabled && webhook.direction === "outgoing" && webhook.failingSince;

  const turn = (on: boolean): Promise<unknown> => client.call("webhook.update", { webhookId, enabled: on });
  const edit = (): void =>
    openDialog(`Change ${name}`, (close) =>
      webhook.direction === "incoming" ? (
        <IncomingForm {...forForm} {...{ webhook, close }} />
      ) : (
        <OutgoingForm {...forForm} {...{ webhook, close }} />
      ),
    );
  const rotation = isMine ? "Rotate" : "Take over";
  const rotate = (): void =>
    confirmThen({ title: `${rotation} ${name}?`, text: describeRotation(webhook), action: rotation }, () =>
      client.call("webhook.rotate", { webhookId }).then(showOnce),
    );
  const remove = (): void =>
    confirmThen({ title: `Delete ${name}?`, text: "It stops at once. Its messages stay.", action: "Delete" }, () =>
      client.call("webhook.delete", { webhookId }),
    );

  return (
    <li>
      <div className="grow automation">
        <div>
          <strong>{name}</strong> {!enabled && <Badge tone="attention">Off</Badge>}
          {failingSince && <Badge tone="danger">Failing</Badge>}
        </div>
        <div className="hint">{[describeTarget(webhook), ...events, `by @${owner}`].join(" · ")}</div>
        {offReason && <div className="hint">{offReason}</div>}
        {failingSince && <div className="hint">Since {formatMoment(failingSince)}. It is tried again by itself.</div>}
      </div>
      <Menu
        label={`Actions for ${name}`}
        items={[
          {
            label: "Recent calls",
            run: () => openDialog(`Calls of ${name}`, () => <WebhookCalls webhookId={webhookId} />),
          },
          isMine && canWrite && { label: "Change", run: edit },
          isMine && canWrite && Boolean(failingSince) && { label: "Try now", run: () => turn(true) },
          isMine && canWrite && !enabled && { label: "Turn on", run: () => turn(true) },
          (isMine || governs) && enabled && { label: "Turn off", run: () => turn(false) },
          (isMine || governs) && canWrite && { label: rotation, run: rotate },
          (isMine || governs) && { label: "Delete", danger: true, run: remove },
        ]}
      />
    </li>
  );
}
