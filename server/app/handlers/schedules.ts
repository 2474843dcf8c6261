import type { scheduleOperations } from "../../../shared/operations/schedules.ts";
import { createSchedule, deleteSchedule, updateSchedule } from "../../features/schedules/change.ts";
import { listSchedules } from "../../features/schedules/list.ts";
import { previewSchedule } from "../../features/schedules/timing.ts";
import { type HandlersOf, settingUp } from "./handler.ts";

export const scheduleHandlers: HandlersOf<typeof scheduleOperations> = {
  "schedule.create": settingUp(createSchedule),
  "schedule.preview": { read: previewSchedule },
  "schedule.list": { read: listSchedules },
  "schedule.update": settingUp(updateSchedule),
  "schedule.delete": { write: deleteSchedule },
};
