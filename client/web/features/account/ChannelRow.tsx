import { Bell, BellOff, Clock, KeyRound, Link2, Mail, Send, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { MINUTE_MS } from "../../../../shared/limits.ts";
import type { NotificationChannel } from "../../../sdk/index.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { openDialog } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { TextField } from "../../ui/fields.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { plural } from "../../ui/plural.ts";
import { toast } from "../../ui/toasts.tsx";
import { showSecret } from "../manage/Tokens.tsx";

const ICONS = { push: Bell, mail: Mail, url: Link2 };

export function showSigningSecret({ secret }: { secret: string }): void {
  showSecret("Its signing secret", "Calls are signed with it, as Standard Webhooks. It is not shown again.", secret);
}

function stateOf({ confirmed, on, delayMs, resetsPassword }: NotificationChannel): string {
  if (!confirmed) return "Waiting for its code";
  const state = on ? `On, after ${plural(Number((delayMs / MINUTE_MS).toFixed(2)), "minute")}` : "Off";
  return resetsPassword ? `${state} · Can reset your password` : state;
}

export function ChannelRow({ channel }: { channel: NotificationChannel }): ReactNode {
  const client = useClient();
  const { id: channelId, kind, name, on, confirmed, problem } = channel;
  const Icon = ICONS[kind];
  const update = (change: { on?: boolean; delayMs?: number }): Promise<unknown> =>
    client.call("notification.update", { channelId, ...change });

  async function sendTrial(): Promise<void> {
    const tried = await client.call("notification.test", { channelId });
    if (!tried.channel.problem) toast("Sent");
  }
  const askDelay = (): void =>
    openDialog("How long to wait", (close) => (
      <Form
        submit="Save"
        onCancel={close}
        onSubmit={(field) => update({ delayMs: Math.round(Number(field("minutes")) * MINUTE_MS) }).then(close)}
      >
        <TextField
          label="Minutes"
          name="minutes"
          type="number"
          min={0}
          max={1440}
          step="any"
          defaultValue={channel.delayMs / MINUTE_MS}
          hint="Also the least time between two notifications."
          required
        />
      </Form>
    ));

  return (
    <li>
      <Icon className="muted" />
      <div className="grow stack tight">
        <div>
          <div className="truncate">{name}</div>
          <div className="hint">{stateOf(channel)}</div>
        </div>
        {problem && <Notice tone="danger">{problem}</Notice>}
        {!confirmed && (
          <Form
            submit="Confirm"
            onSubmit={(field) => client.call("notification.confirm", { channelId, code: field("code") })}
          >
            <TextField
              label="Code from the mail"
              name="code"
              inputMode="numeric"
              autoComplete="one-time-code"
              required
            />
          </Form>
        )}
      </div>
      <Menu
        label={`Options for ${name}`}
        items={[
          { label: confirmed ? "Send a trial" : "Send a new code", icon: Send, run: sendTrial },
          confirmed && {
            label: on ? "Turn off" : "Turn on",
            icon: on ? BellOff : Bell,
            run: () => update({ on: !on }),
          },
          { label: "Change the delay", icon: Clock, run: askDelay },
          kind === "url" && {
            label: "New secret",
            icon: KeyRound,
            run: () => client.call("notification.rotate", { channelId }).then(showSigningSecret),
          },
          {
            label: "Remove",
            icon: Trash2,
            danger: true,
            run: () => client.call("notification.remove", { channelId }),
          },
        ]}
      />
    </li>
  );
}
