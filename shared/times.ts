import { z } from "zod";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Only forms whose day and month cannot be mistaken for each other. */
const DATES = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?!\d)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  /^(?:[a-z]{3,9},? )?(?<day>\d\d?)[ -](?<month>[a-z]{3})[a-z]*\.?,?[ -](?<year>\d{4})(?!\d)/,
  /^(?:[a-z]{3,9},? )?(?<month>[a-z]{3})[a-z]*\.? (?<day>\d\d?),? (?<year>\d{4})(?!\d)/,
];
const CLOCK =
  /^(?:t|,? (?:at )?)(?<hour>\d\d?):?(?<minute>\d\d)(?::?(?<second>\d\d)(?:[.,](?<fraction>\d+))?)? ?(?<half>[ap]m)? ?/;
/** What may follow an offset is the zone's name, as Go, Java and JavaScript write it. */
const ZONE = /^(?:z|utc|gmt)?(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?(?: [a-z]{3,5}| \(.+\)|\[.+\])?)?$/;

const twoDigits = (number: string | number): string => String(number).padStart(2, "0");

/**
 * Rewrites a date or a time as people and tools write it, such as "2026-03-31 9:12 UTC", in the form of RFC 3339. It
 * supplies no clock time and no zone, and gives back as it is what it cannot read. The caller checks the result.
 */
export function normalizeTime(given: string): string {
  const text = given.trim().toLowerCase().replace(/\s+/g, " ");
  const date = DATES.map((form) => form.exec(text)).find(Boolean);
  if (!date) return given;
  const { year = "", month = "", day = "" } = date.groups ?? {};
  const isoDate = `${year}-${twoDigits(Number(month) || MONTHS.indexOf(month) + 1)}-${twoDigits(day)}`;
  const rest = text.slice(date[0].length);
  if (rest === "") return isoDate;

  const clock = CLOCK.exec(rest);
  const zone = clock && ZONE.exec(rest.slice(clock[0].length));
  if (!clock || !zone) return given;
  const { hour = "", minute, second = "00", fraction, half } = clock.groups ?? {};
  if (half && Number(hour) > 12) return given;
  const hours24 = half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : hour;
  const { sign, hours = "", minutes = "00" } = zone.groups ?? {};
  const offset = sign ? `${sign}${twoDigits(hours)}:${minutes}` : zone[0] && "Z";
  return `${isoDate}T${twoDigits(hours24)}:${minute}:${second}${fraction ? `.${fraction}` : ""}${offset}`;
}

const Instant = z.iso.datetime({ offset: true });
const WithoutZone = z.union([z.iso.datetime({ local: true }), z.iso.date()]);

/** A moment that a user or their file gives. One with no zone is refused, because any guess could be hours out. */
export const givenTime = z
  .string()
  .overwrite(normalizeTime)
  .refine((value) => Instant.safeParse(value).success, {
    error: ({ input }) => {
      const shown = JSON.stringify(String(input).slice(0, 60));
      const fault = WithoutZone.safeParse(input).success ? "has no time zone" : "cannot be read as one time";
      return `${shown} ${fault}. Write it as 2030-01-31 09:00Z for UTC, or as 2030-01-31 09:00+01:00`;
    },
  })
  .meta({ format: "date-time" });
