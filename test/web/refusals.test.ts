import { expect, test } from "vitest";
import { callHttp, RoomcallError } from "../../client/sdk/index.ts";
import { describeError, describeIssue } from "../../client/web/ui/refusals.ts";
import { assertFileFits } from "../../shared/files.ts";
import { RECORD, startHandoff } from "../support/handoffs.ts";

test("the server's refusals are put in sentences with no operation, path, id or count of bytes", async () => {
  const { world, ana, scout, roomId, handoffId, revision } = await startHandoff();
  const { memory } = await ana.call("memory.save", { scope: "private", text: "Old" });
  await ana.call("memory.save", { scope: "private", text: "New", supersedes: memory.id });
  await ana.call("room.update", { roomId, settings: { handoffsMayLeave: false } });
  const next = { handoffId, expectedRevisionId: revision.id };
  await ana.call("handoff.continue", next);
  const record = { ...RECORD, nextAction: { summary: " " } };

  const cases: [() => unknown, string | RegExp][] = [
    [
      () => ana.call("handoff.create", { roomId, title: "T", to: "scout", record }),
      "“Next action: summary” must not be blank.",
    ],
    [() => ana.call("handoff.continue", next), /^Someone saved revision 2 meanwhile\. [^_]*$/],
    [() => ana.call("handoff.get", { handoffId, revisionId: "none" }), "The handoff has no such revision."],
    [() => ana.call("handoff.offer", { handoffId, to: "ana" }), "@ana already owns the handoff."],
    [
      () => ana.call("handoff.grant", { handoffId, handle: "admin", access: "read" }),
      /keep its handoffs inside\. Add them/,
    ],
    [() => ana.call("room.addMember", { roomId, handle: "nobody" }), "There is no @nobody."],
    [() => ana.call("memory.update", { memoryId: memory.id, text: "x" }), "This Memory has been replaced by another."],
    [() => ana.call("memory.forget", { memoryId: memory.id, expectedVersion: 9 }), /^Someone has just changed it/],
    [() => ana.say("x".repeat(300_000)), "The text is over the limit of 256 KiB."],
    [() => ana.say("x", { files: [roomId] }), /^That is not an upload of yours/],
    [() => ana.call("schedule.preview", { at: "2001-01-01T00:00" }), /^“At” has passed\. It is now [^TZ]+\.$/],
    [
      () => scout.call("room.update", { roomId, name: "Mine" }),
      "Only an owner of the room can change the name. Ask @ana.",
    ],
    [
      () => scout.call("room.update", { roomId, archived: true }),
      "Only an owner of the room can change whether it is archived. Ask @ana.",
    ],
    [
      () => scout.call("actor.update", { handle: "scout", startsChains: true }),
      "Only an admin can change whether each post starts a new chain.",
    ],
    [() => callHttp({ url: world.url, token: "" }, "room.list", {}), "Your session has ended. Sign in again."],
    [() => assertFileFits(2 ** 30), "The file is over the limit of 64 MiB."],
  ];

  for (const [attempt, expected] of cases) {
    const said = await Promise.resolve()
      .then(attempt)
      .then(() => "Not refused", describeError);
    expect.soft(said).toEqual(typeof expected === "string" ? expected : expect.stringMatching(expected));
  }
});

test("a problem follows its field's label, in a unit that a person knows", () => {
  expect(describeIssue({ field: "limits.maxTurnMs", problem: "must be at least 1,000" }, "Minutes a turn")).toBe(
    "“Minutes a turn” must be at least 1s.",
  );
});

test("what people named stays as they wrote it", () => {
  for (const message of [
    'There is already a team "room.list".',
    "example.com is not a public address.",
    "@a_b is taken.",
  ])
    expect(describeError(new RoomcallError("conflict", message))).toBe(message);
});
