import { useEffect, useState } from "react";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../shared/limits.ts";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });

/** "14:05" */
export function formatClock(time: string): string {
  return clock.format(new Date(time));
}

/** "3 Mar 2026, 14:05:09" */
export function formatMoment(time: string): string {
  return moment.format(new Date(time));
}

export function isSameDay(a: string | Date, b: string | Date): boolean {
  return new Date(a).toDateString() === new Date(b).toDateString();
}

export function formatDay(time: string, now = new Date()): string {
  if (isSameDay(time, now)) return "Today";
  if (isSameDay(time, new Date(now.getFullYear(), now.getMonth(), now.getDate() - 1))) return "Yesterday";
  return day.format(new Date(time));
}

/** "0.4s", "1.6s", "12s", "3m 20s", "2h 5m" */
export function formatDuration(ms: number): string {
  const whole = (unitMs: number, ofMs = Number.POSITIVE_INFINITY): number => Math.floor((ms % ofMs) / unitMs);
  if (ms < 10 * SECOND_MS) return `${Math.max(Math.round(ms / 100), 1) / 10}s`;
  if (ms < MINUTE_MS) return `${whole(SECOND_MS)}s`;
  if (ms < HOUR_MS) return `${whole(MINUTE_MS)}m ${whole(SECOND_MS, MINUTE_MS)}s`;
  if (ms < DAY_MS) return `${whole(HOUR_MS)}h ${whole(MINUTE_MS, HOUR_MS)}m`;
  return `${whole(DAY_MS)}d ${whole(HOUR_MS, DAY_MS)}h`;
}

/** For a time that is drawn again each second, whose tenths would only flicker. */
export function formatTicking(ms: number): string {
  return formatDuration(ms < SECOND_MS ? ms : ms - (ms % SECOND_MS));
}

/** The time now. While `ticking`, the component is drawn again each second. */
export function useNow(ticking: boolean): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), SECOND_MS);
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
