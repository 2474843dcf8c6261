import { expect, test } from "vitest";
import { fieldIssuesOf } from "../../shared/errors.ts";
import { assertFileFits } from "../../shared/files.ts";
import { openRoom } from "../support/world.ts";

test("a refusal about a field gives its path, and a problem that reads well after a label", async () => {
  const { ana, roomId } = await openRoom();
  await ana.call("password.change", { current: "", password: "correct horse" });
  const handoff = (record, more = {}) => [
    "handoff.create",
    { roomId, title: "Login", to: "ana", record: { objective: "Fix it", nextAction: "Test it", ...record }, ...more },
  ];
  const file = { name: "a", text: "" };
  for (const [[name, input], field, problem] of [
    [handoff({ nextAction: { summary: " " } }), "record.nextAction.summary", "must not be blank"],
    [handoff({ decisions: ["Yes", { summary: 7 }] }), "record.decisions.1.summary", "must be text"],
    [handoff({ nextAction: 7 }), "record.nextAction", "must be text, or have the fields of the record format"],
    [handoff({ colour: "red" }), "record", 'has no field "colour"'],
    [handoff({}, { title: "x".repeat(201) }), "title", "must have at most 200 characters"],
    [handoff({}, { files: [file, file] }), "files.1.name", '"a" is given twice.'],
    [["message.list", { roomId, limit: 0 }], "limit", "must be at least 1"],
    [["message.list", { roomId, limit: 1.5 }], "limit", "must be a whole number"],
    [["room.setRole", { roomId, handle: "ana", role: "x" }], "role", 'must be one of "owner", "member", "observer"'],
    [["message.post", { roomId, text: "x".repeat(300_000) }], "text", "is over the limit of 256 KiB"],
    [["message.post", { roomId, text: "a\0" }], "text", "must not contain NUL"],
    [["message.post", { roomId, text: "hi", replyTo: "msg_none" }], "replyTo", "is not a message of this room."],
    [["password.change", { current: "wrong", password: "battery staple" }], "current", "is not your password."],
    [["schedule.preview", { cron: "0 9 31 2 *" }], "cron", "names a day that never comes."],
  ] as never[]) {
    const error = await ana.call(name, input).catch((refusal) => refusal);
    expect(fieldIssuesOf(error)).toEqual([{ field, problem }]);
    expect(error.message).toBe(`${field}: ${problem}`);
  }
});

test("a size is written as people write it", () => {
  expect(() => assertFileFits(2 ** 26 + 1)).toThrow(/^The file is over the limit of 64 MiB\.$/);
});
