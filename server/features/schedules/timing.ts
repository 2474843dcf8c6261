import { Cron } from "croner";
import { z } from "zod";
import { messageOf, RoomcallError, refuseField } from "../../../shared/errors.ts";
import { MINUTE_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { normalizeTime } from "../../../shared/times.ts";
import { isoTime, type Reader } from "../../kernel/store/store.ts";
import type { Caller } from "../../workspace/identity/caller.ts";

const PREVIEWED = 5;
/** A caller's clock may be a little behind the server's. */
const GRACE_MS = MINUTE_MS;
const IsoTime = z.iso.datetime({ offset: true, local: true });

export interface Timing {
  cron: string | null;
  timeZone: string;
  nextAt: number;
}

/**
 * As in Vixie cron: a time of day that the clocks skip fires as they jump, and one that they repeat fires once. A
 * pattern with `*` in its minutes or hours keeps to real time instead.
 */
export function nextFiring(cron: string, timeZone: string, afterMs: number): number | undefined {
  const options = { timezone: timeZone, mode: "5-part", fixedTimeRule: "no-wildcard", sloppyRanges: true } as const;
  return new Cron(cron, options).nextRun(new Date(afterMs))?.getTime();
}

function readTimeZone(timeZone: string): string {
  try {
    new Intl.DateTimeFormat("en", { timeZone }).format();
    return timeZone;
  } catch {
    throw refuseField("invalid", "timeZone", "must be a name such as Europe/Berlin or UTC.");
  }
}

function firstFiring(cron: string, timeZone: string, now: number): number {
  const advice = "Write five fields, for minute, hour, day, month and weekday, such as 0 9 * * MON-FRI.";
  // The library would take this for a date.
  if (cron.includes(":")) throw refuseField("invalid", "cron", advice);
  let first: number | undefined;
  try {
    first = nextFiring(cron, timeZone, now);
  } catch (error) {
    throw refuseField("invalid", "cron", `${messageOf(error).replace(/^CronPattern: |\.$/g, "")}. ${advice}`);
  }
  if (first === undefined) throw refuseField("invalid", "cron", "names a day that never comes.");
  return first;
}

function readAt(given: string, timeZone: string, now: number): number {
  const at = normalizeTime(given);
  if (!IsoTime.safeParse(at).success)
    throw refuseField("invalid", "at", "must be a time such as 2030-01-31T09:00, or with Z or +01:00.");
  const hasOffset = /(Z|[+-]\d\d:\d\d)$/.test(at);
  const atMs = hasOffset ? Date.parse(at) : new Cron(at, { timezone: timeZone }).getOnce()?.getTime();
  if (atMs === undefined || atMs < now - GRACE_MS)
    throw refuseField("invalid", "at", `has passed. It is now ${isoTime(now)}.`);
  return atMs;
}

export function readTiming({ cron, at, delayMs, timeZone: zone }: Parsed<"schedule.preview">, now: number): Timing {
  const timeZone = readTimeZone(zone ?? "UTC");
  if ([cron, at, delayMs].filter((given) => given !== undefined).length !== 1) {
    throw new RoomcallError("invalid", "Give exactly one of `cron`, `at` and `delayMs`.");
  }
  if (cron !== undefined) return { cron, timeZone, nextAt: firstFiring(cron, timeZone, now) };
  return { cron: null, timeZone, nextAt: at === undefined ? now + (delayMs ?? 0) : readAt(at, timeZone, now) };
}

export async function previewSchedule(
  db: Reader,
  _caller: Caller,
  input: Parsed<"schedule.preview">,
): Promise<Output<"schedule.preview">> {
  const { cron, timeZone, nextAt } = readTiming(input, db.now);
  const times: string[] = [];
  for (let at: number | undefined = nextAt; at !== undefined && times.length < PREVIEWED; ) {
    times.push(isoTime(at));
    at = cron === null ? undefined : nextFiring(cron, timeZone, at);
  }
  return { times };
}
