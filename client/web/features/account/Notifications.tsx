import { Bell, KeyRound, Link2, Mail } from "lucide-react";
import type { ReactNode } from "react";
import type { ChannelFormat } from "../../../sdk/index.ts";
import { Section } from "../../components/page/Page.tsx";
import { useRoomName } from "../../components/rooms/RoomName.tsx";
import { useQuery } from "../../state/workspace/queries.ts";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { confirmThen, openDialog } from "../../ui/Dialog.tsx";
import { type FieldReader, Form } from "../../ui/Form.tsx";
import { Select, TextField } from "../../ui/fields.tsx";
import { Loaded } from "../../ui/states.tsx";
import { runAction } from "../../ui/toasts.tsx";
import { ChannelRow, showSigningSecret } from "./ChannelRow.tsx";
import { subscribeThisBrowser } from "./push.ts";

const FORMATS: Record<ChannelFormat, string> = { text: "Plain text, as for ntfy", slack: "Slack", json: "JSON" };

export function Notifications(): ReactNode {
  const client = useClient();
  const query = useQuery("notification.list", {});
  const { admin } = useMe();

  const addMail = (): void =>
    openDialog("Notify me by mail", (close) => (
      <Form
        submit="Send a code"
        onCancel={close}
        onSubmit={(field) => client.call("notification.addMail", { email: field("email") }).then(close)}
      >
        <TextField
          label="Mail address"
          name="email"
          type="email"
          autoComplete="email"
          hint="A forgotten password can be reset there too."
          required
        />
      </Form>
    ));
  async function saveUrl(field: FieldReader, close: () => void): Promise<void> {
    const added = await client.call("notification.addUrl", {
      url: field("url"),
      format: field("format") as ChannelFormat,
    });
    close();
    if (added.channel.format === "json") showSigningSecret(added);
  }
  const addUrl = (): void =>
    openDialog("Notify me at a URL", (close) => (
      <Form submit="Add" onCancel={close} onSubmit={(field) => saveUrl(field, close)}>
        <TextField
          label="Address"
          name="url"
          type="url"
          hint="Whoever can read it sees the start of each item."
          required
        />
        <Select label="Format" name="format" options={FORMATS} />
      </Form>
    ));
  const rotatePushKey = (): void =>
    confirmThen(
      {
        title: "Replace the server's push key?",
        text: "Do this if a copy of the database has leaked. Push stops for everyone, until they turn it on again in each browser.",
        action: "Replace it",
      },
      () => client.call("notification.rotatePushKey", {}),
    );

  return (
    <Section title="Notifications" lead="For what is in Needs you and still unseen after a short while.">
      <Loaded query={query}>
        {({ channels, mutedRoomIds, mail }) => (
          <>
            {channels.length > 0 && (
              <ul className="list" aria-label="Notification channels">
                {channels.map((channel) => (
                  <ChannelRow key={channel.id} channel={channel} />
                ))}
              </ul>
            )}
            <div className="row wrap">
              <Button icon={Bell} onClick={() => runAction(() => subscribeThisBrowser(client))}>
                Push to this device
              </Button>
              {mail && (
                <Button icon={Mail} onClick={addMail}>
                  Add a mail address
                </Button>
              )}
              <Button icon={Link2} onClick={addUrl}>
                Add a URL
              </Button>
              {admin && (
                <Button icon={KeyRound} onClick={rotatePushKey}>
                  Replace the push key
                </Button>
              )}
            </div>
            {mutedRoomIds.length > 0 && (
              <ul className="list" aria-label="Muted rooms">
                {mutedRoomIds.map((roomId) => (
                  <MutedRoom key={roomId} roomId={roomId} />
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function MutedRoom({ roomId }: { roomId: string }): ReactNode {
  const client = useClient();
  const unmute = (): Promise<unknown> => client.call("notification.mute", { roomId, muted: false });
  return (
    <li>
      <span className="grow truncate">{useRoomName(roomId) ?? "A room"} is muted</span>
      <Button compact onClick={() => runAction(unmute)}>
        Unmute
      </Button>
    </li>
  );
}
