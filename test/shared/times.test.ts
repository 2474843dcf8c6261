import { expect, test } from "vitest";
import { givenTime } from "../../shared/times.ts";

test.each([
  ["2026-03-31T09:12:00.123456+05:30", "2026-03-31T09:12:00.123456+05:30"],
  ["2026-03-31 09:12:00Z", "2026-03-31T09:12:00Z"],
  [" 2026-03-31t09:12z ", "2026-03-31T09:12:00Z"],
  ["2026/3/31 9:12 UTC", "2026-03-31T09:12:00Z"],
  ["20260331T091200Z", "2026-03-31T09:12:00Z"],
  ["2026-03-31 09:12:00,5+02", "2026-03-31T09:12:00.5+02:00"],
  ["2026-03-31 09:12:00 -0700", "2026-03-31T09:12:00-07:00"],
  ["2026-03-31 09:12:00 +0200 CEST", "2026-03-31T09:12:00+02:00"],
  ["2026-03-31T09:12+02:00[Europe/Berlin]", "2026-03-31T09:12:00+02:00"],
  ["Tue, 31 Mar 2026 09:12:00 GMT", "2026-03-31T09:12:00Z"],
  ["Tue Mar 31 2026 09:12:00 GMT+0200 (Central European Summer Time)", "2026-03-31T09:12:00+02:00"],
  ["March 31, 2026 at 12:05\u202fAM UTC+5:30", "2026-03-31T00:05:00+05:30"],
  ["31-Mar-2026 12:05 pm Z", "2026-03-31T12:05:00Z"],
])("%j is read as %s", (given, read) => {
  expect(givenTime.parse(given)).toBe(read);
});

test.each([
  ["2026-03-31 09:12", "has no time zone"],
  ["2026-03-31", "has no time zone"],
  ["01/02/2026 09:12Z", "cannot be read"],
  ["2026-02-30 09:12Z", "cannot be read"],
  ["2026-03-31 09:12 CST", "cannot be read"],
  ["2026-03-31 13:12 pm Z", "cannot be read"],
  ["31 Foo 2026 09:12Z", "cannot be read"],
])("%j is not guessed at: it %s", (given, fault) => {
  expect(givenTime.safeParse(given).error?.issues[0]?.message).toContain(fault);
});
