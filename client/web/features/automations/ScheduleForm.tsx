import type { ReactNode } from "react";
import { listHandles } from "../../../../shared/handles.ts";
import type { Input, Schedule } from "../../../sdk/index.ts";
import { useList, useQuery } from "../../state/workspace/queries.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { useEditing } from "../../ui/editing.ts";
import { Form } from "../../ui/Form.tsx";
import { Choices, Select, TextArea, TextField } from "../../ui/fields.tsx";
import { describeError } from "../../ui/refusals.ts";
import { toast } from "../../ui/toasts.tsx";
import { formatInZone, OWN_ZONE, toLocalField } from "./zoned-time.ts";

interface ScheduleFormProps {
  roomId: string;
  /** Absent for a new one. */
  schedule?: Schedule;
  close(): void;
}

export function ScheduleForm({ roomId, schedule: opened, close }: ScheduleFormProps): ReactNode {
  const schedule = useList("schedule.list", { roomId }).data?.schedules.find(({ id }) => id === opened?.id) ?? opened;
  const client = useClient();
  const isOnce = schedule?.cron === null;
  const form = useEditing({
    text: schedule?.text ?? "",
    kind: isOnce ? "at" : "cron",
    cron: schedule?.cron ?? "0 9 * * MON-FRI",
    at: isOnce ? toLocalField(schedule.nextAt, schedule.timeZone) : "",
    timeZone: schedule?.timeZone ?? OWN_ZONE,
  });
  const { text, kind, cron, at, timeZone } = form.values;
  const timing = { ...(kind === "cron" ? { cron } : { at }), timeZone };
  const zones = [...new Set(["UTC", timeZone, ...Intl.supportedValuesOf("timeZone")])].sort();

  async function save(): Promise<void> {
    const { text: newText, ...newTiming } = form.edits;
    const changes = { text: newText?.to, ...(Object.keys(newTiming).length > 0 && timing) };
    const { unresolved } = await (schedule
      ? client.call("schedule.update", { scheduleId: schedule.id, ...changes })
      : client.call("schedule.create", { roomId, text, ...timing }));
    if (unresolved.length > 0) toast(`Saved, but ${listHandles(unresolved)} would reach nobody in this room.`);
    close();
  }

  return (
    <Form submit="Save" onSubmit={save} onCancel={close}>
      <TextArea label="Message" hint="Mention the agents that it is to wake." required {...form.text("text")} />
      <Choices
        label="How often"
        options={{ cron: "Repeating", at: "Once" } as Record<string, string>}
        value={kind}
        onChange={(chosen) => form.set("kind", chosen)}
      />
      {kind === "cron" ? (
        <TextField label="Cron" hint="Minute, hour, day, month and weekday." required {...form.text("cron")} />
      ) : (
        <TextField label="At" type="datetime-local" required {...form.text("at")} />
      )}
      <Select
        label="Time zone"
        options={Object.fromEntries(zones.map((zone) => [zone, zone]))}
        {...form.text("timeZone")}
      />
      {(kind === "cron" ? cron : at).trim() && <Firings timing={timing} />}
    </Form>
  );
}

function Firings({ timing }: { timing: Input<"schedule.preview"> & { timeZone: string } }): ReactNode {
  const { data, error } = useQuery("schedule.preview", timing);
  return (
    <div className="firings small" role="status">
      {error ? <p className="muted">{describeError(error)}</p> : <strong>It would fire on</strong>}
      <ul className="muted" aria-label="Next firings">
        {data?.times.map((time) => (
          <li key={time}>{formatInZone(time, timing.timeZone)}</li>
        ))}
      </ul>
    </div>
  );
}
