import type { ReactNode } from "react";
import type { Schedule } from "../../../sdk/index.ts";
import { useCanWrite } from "../../state/room/room-context.ts";
import { useActor, useClient } from "../../state/workspace/workspace.ts";
import { Badge } from "../../ui/Badge.tsx";
import { confirmThen, openDialog } from "../../ui/Dialog.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { ScheduleForm } from "./ScheduleForm.tsx";
import { formatInZone, OWN_ZONE } from "./zoned-time.ts";

interface ScheduleRowProps {
  schedule: Schedule;
  ownsRoom: boolean;
}

export function ScheduleRow({ schedule, ownsRoom }: ScheduleRowProps): ReactNode {
  const client = useClient();
  const canWrite = useCanWrite();
  const { id: scheduleId, roomId, owner, text, cron, timeZone, nextAt, paused, skipped } = schedule;
  const isMine = owner === client.actor.handle;
  const isReminder = useActor(owner)?.kind === "agent";
  const mayEnd = isMine || (isReminder ? canWrite : ownsRoom);

  const pause = (to: boolean): Promise<unknown> => client.call("schedule.update", { scheduleId, paused: to });
  const edit = (): void =>
    openDialog("Change the schedule", (close) => <ScheduleForm {...{ roomId, schedule, close }} />);
  const remove = (): void =>
    confirmThen({ title: "Delete this schedule?", text: "It does not fire again.", action: "Delete" }, () =>
      client.call("schedule.delete", { scheduleId }),
    );

  return (
    <li>
      <div className="grow automation">
        <div className="schedule-text">{text}</div>
        <div className="hint">
          {cron === null ? "Once" : `${cron} in ${timeZone}`} · {isReminder ? "a reminder of" : "by"} @{owner}
        </div>
        {paused ? (
          <Badge tone="attention">Paused</Badge>
        ) : (
          <div className="hint">Next: {formatInZone(nextAt, OWN_ZONE)}</div>
        )}
        {skipped && <div className="hint">Skipped last time: {skipped}</div>}
      </div>
      <Menu
        label="Actions for the schedule"
        items={[
          isMine && canWrite && { label: "Change", run: edit },
          isMine && canWrite && paused && { label: "Resume", run: () => pause(false) },
          mayEnd && !isReminder && !paused && { label: "Pause", run: () => pause(true) },
          mayEnd && { label: "Delete", danger: true, run: remove },
        ]}
      />
    </li>
  );
}
