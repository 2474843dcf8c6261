import { describe, expect, test } from "vitest";
import { mentionAt } from "../../client/web/features/composer/mention-query.ts";
import { toRows } from "../../client/web/features/timeline/rows.ts";
import { stillPending } from "../../client/web/state/workspace/outbox.ts";
import { coalesce } from "../../client/web/store/coalesce.ts";
import { bestMatches } from "../../client/web/ui/matches.ts";
import { formatDuration } from "../../client/web/ui/time.ts";

function said(seq, author, localTime, more = {}) {
  const createdAt = new Date(`2026-03-${localTime}`).toISOString();
  return { id: `m${seq}`, seq, kind: "text", author, text: "ok", createdAt, replyTo: null, deletedAt: null, ...more };
}

describe("the timeline's rows", () => {
  test("one author's messages run on, until a pause, a new day, a quote or the first unread", () => {
    const rows = toRows(
      [
        said(1, "bo", "02T23:40"),
        said(2, "bo", "02T23:44"),
        said(3, "bo", "02T23:59"),
        said(4, "bo", "03T00:00"),
        said(5, "bo", "03T00:01", { replyTo: "m1" }),
        said(6, "bo", "03T00:02"),
        said(7, "bo", "03T00:03"),
      ],
      6,
      "ana",
    );
    const seqsWith = (mark) => rows.filter((row) => row[mark]).map((row) => row.message.seq);
    expect(["continued", "startsDay", "quoted", "firstUnread"].map(seqsWith)).toEqual([[2, 6], [1, 4], [5], [7]]);
  });

  test("the first unread is neither the reader's own message nor a deleted one", () => {
    const messages = [
      said(1, "ana", "02T10:00"),
      said(2, "bo", "02T10:00", { deletedAt: "x" }),
      said(3, "bo", "02T10:00"),
    ];
    expect(toRows(messages, 0, "ana").map((row) => row.firstUnread)).toEqual([false, false, true]);
  });
});

test("an echo gives way to its own message only, whether the event or the answer comes first", () => {
  const echo = (key, more = {}) => ({ input: { key, text: "ok" }, afterSeq: 1, uploads: [], ...more });
  const keys = (sent, messages) => stillPending(sent, messages, "ana").map(({ input }) => input.key);
  const [earlier, first, bos] = [said(1, "ana", "02T10:00"), said(2, "ana", "02T10:00"), said(3, "bo", "02T10:00")];

  expect(keys([echo("a"), echo("b")], [earlier])).toEqual(["a", "b"]);
  expect(keys([echo("a"), echo("b")], [earlier, first, bos])).toEqual(["b"]);
  expect(keys([echo("a", { seq: 2 }), echo("b")], [earlier])).toEqual(["a", "b"]);
  expect(keys([echo("a", { seq: 2 }), echo("b")], [earlier, first])).toEqual(["b"]);
});

test.each([
  ["@|", ""],
  ["ask (@Co|", "Co"],
  ["请＠co|", "co"],
  ["@José|", "José"],
  ["me@co|", undefined],
  ["src/@ty|", undefined],
  ["`@co|", undefined],
  ["```\n@co|", undefined],
  ["```\nx\n```\n@co|", "co"],
  ["@co |", undefined],
])("the name being typed in %j is %j", (marked, query) => {
  expect(mentionAt(marked.replace("|", ""), marked.indexOf("|"))?.query).toBe(query);
});

test("choosing someone in the middle of a name replaces all of it", () => {
  expect(mentionAt("hi @coder now", 6)).toEqual({ query: "co", start: 3, end: 10 });
});

test("names match whatever their case and accents, the closest first", () => {
  const names = ["decafe", "Le Café", "other", "cafeteria", "CAFE"];
  expect(bestMatches(names, "@café", (name) => [name])).toEqual(["CAFE", "cafeteria", "Le Café", "decafe"]);
});

test("durations read in their two largest units", () => {
  const durations = [-50, 440, 1000, 1600, 9990, 59_999, 200_000, 7_500_000, 90_000_000];
  expect(durations.map(formatDuration)).toEqual([
    "0.1s",
    "0.4s",
    "1s",
    "1.6s",
    "10s",
    "59s",
    "3m 20s",
    "2h 5m",
    "1d 1h",
  ]);
});

test("requests during a refresh share one more, even when the first fails", async () => {
  const runs = [];
  const refresh = coalesce(() => new Promise((resolve, reject) => runs.push({ resolve, reject })));
  const first = refresh();
  await expect.poll(() => runs.length).toBe(1);
  const later = Promise.all([refresh(), refresh()]);
  runs[0].reject(new Error("offline"));
  await expect(first).rejects.toThrow("offline");
  await expect.poll(() => runs.length).toBe(2);
  runs[1].resolve();
  await later;
  expect(runs).toHaveLength(2);
});
