import "./automations.css";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useCanWrite, useMyRole, useRoom, useRoomState } from "../../state/room/room-context.ts";
import { useList, useQuery } from "../../state/workspace/queries.ts";
import { Button } from "../../ui/Button.tsx";
import { openDialog } from "../../ui/Dialog.tsx";
import { Loaded } from "../../ui/states.tsx";
import { IncomingForm } from "./IncomingForm.tsx";
import { OutgoingForm } from "./OutgoingForm.tsx";
import { ScheduleForm } from "./ScheduleForm.tsx";
import { ScheduleRow } from "./ScheduleRow.tsx";
import { WebhookRow } from "./WebhookRow.tsx";

export default function AutomationsPanel(): ReactNode {
  const roomId = useRoom().id;
  const members = useRoomState((state) => state.members);
  const isDirect = useRoomState(({ room }) => room.kind === "direct");
  const ownsRoom = useMyRole() === "owner";
  const canWrite = useCanWrite();
  const governs = ownsRoom || isDirect;
  const schedules = useList("schedule.list", { roomId });
  const webhooks = useQuery("webhook.list", { roomId });

  const forWebhook = { roomId, members };
  const listWebhooks = (direction: string): ReactNode[] | undefined =>
    webhooks.data?.webhooks
      .filter((webhook) => webhook.direction === direction)
      .map((webhook) => <WebhookRow key={webhook.id} {...{ webhook, governs }} {...forWebhook} />);
  return (
    <Loaded query={schedules.data ? { ...webhooks, data: webhooks.data && schedules.data } : schedules}>
      {(data) => (
        <>
          <Group
            title="Schedules"
            lead="Post a message later, once or again and again."
            add={canWrite && ["New schedule", (close) => <ScheduleForm {...{ roomId, close }} />]}
          >
            {data.schedules.map((schedule) => (
              <ScheduleRow key={schedule.id} {...{ schedule, ownsRoom }} />
            ))}
          </Group>
          <Group
            title="Incoming webhooks"
            lead="Let GitHub, an alert or a script post here and wake an agent."
            add={
              governs && canWrite && ["New incoming webhook", (close) => <IncomingForm {...forWebhook} close={close} />]
            }
          >
            {listWebhooks("incoming")}
          </Group>
          <Group
            title="Outgoing webhooks"
            lead="Send what happens here to another system."
            add={
              governs && canWrite && ["New outgoing webhook", (close) => <OutgoingForm {...forWebhook} close={close} />]
            }
          >
            {listWebhooks("outgoing")}
          </Group>
          {!governs && <p className="hint">Only the room's owners can add webhooks.</p>}
        </>
      )}
    </Loaded>
  );
}

interface GroupProps {
  title: string;
  lead: string;
  add: false | [title: string, form: (close: () => void) => ReactNode];
  children: ReactNode[] | undefined;
}

function Group({ title, lead, add, children = [] }: GroupProps): ReactNode {
  return (
    <section className="stack tight">
      <div className="row">
        <h3 className="grow">{title}</h3>
        {add && (
          <Button compact icon={Plus} aria-label={add[0]} onClick={() => openDialog(...add)}>
            New
          </Button>
        )}
      </div>
      {children.length === 0 ? (
        <p className="hint">{lead}</p>
      ) : (
        <ul className="list" aria-label={title}>
          {children}
        </ul>
      )}
    </section>
  );
}
