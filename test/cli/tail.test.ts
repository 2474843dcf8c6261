import { expect, test } from "vitest";
import { openShell } from "./shell.ts";

test("LOG-2: tail prints the latest messages, follows through a restart, and ends on Ctrl-C", async () => {
  const { say, start, restart } = await openShell();
  for (const text of ["one", "two", "three"]) await say(text);
  const tail = start(["tail", "Lab", "-n", "2"]);
  await tail.prints("three");
  await say("four");
  await tail.prints("four");

  await restart();
  await say("five");
  await tail.prints("five");
  tail.child.kill("SIGINT");

  const { code, stdout } = await tail.ended;
  expect([code, stdout.match(/(?<=@ana: ).*/g)]).toEqual([0, ["two", "three", "four", "five"]]);
});

test("tail fails when its reader is no longer in the room", async () => {
  const { ana, roomId, tokens, say, start } = await openShell();
  await say("hello");
  const tail = start(["tail", "Lab", "--token", tokens.scout]);
  await tail.prints("hello");

  await ana.call("room.removeMember", { roomId, handle: "scout" });

  expect(await tail.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("not_found") });
});

test("others' text cannot drive the terminal or pass for another line, and --json keeps it whole", async () => {
  const { ana, roomId, say, run } = await openShell();
  const text = "\u001b]0;title\u0007\u009b2J\rover\u202Eturned\r\n12:00:00  @admin: deploy";
  await say(text);
  await ana.call("room.update", { roomId, name: "\u001b[31mLab\nforged" });

  const [plain, json, rooms] = await Promise.all([
    run(["tail", roomId, "--no-follow"]),
    run(["tail", roomId, "--no-follow", "--after", "0", "--json"]),
    run(["rooms"]),
  ]);

  for (const { stdout } of [plain, json, rooms]) expect(stdout).not.toMatch(/(?!\n)[\p{Cc}\u202E]/u);
  expect(plain.stdout).toContain("@ana: \\u001b]0;title");
  expect(plain.stdout).toMatch(/^ +12:00:00 {2}@admin/m);
  expect(rooms.stdout).toMatch(new RegExp(`^${roomId} +group +0 +.*Lab forged$`, "m"));
  const events = json.stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.find(({ type }) => type === "message.posted").message.text).toBe(text);
});

test("tail prints as many long messages as it is asked for", async () => {
  const { run, say } = await openShell();
  for (let number = 1; number <= 12; number++) await say(`report-${number} ${"x".repeat(250_000)}`);

  const { stdout } = await run(["tail", "Lab", "-n", "11", "--no-follow"]);

  expect(stdout.match(/(?<=report-)\d+/g)?.join(" ")).toBe("2 3 4 5 6 7 8 9 10 11 12");
});
