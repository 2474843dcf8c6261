import { expect, test } from "vitest";
import { ACTIONS, describeEntry } from "../../client/web/features/manage/audit-wording.ts";
import { operations } from "../../shared/operations/index.ts";

const describe = (action: string, details: Record<string, unknown>) =>
  describeEntry({ actor: "ana", action, details }, (id) => (id === "room_1" ? "Launch" : undefined));

test("every operation that is audited has words for it", () => {
  const audited = Object.entries(operations).flatMap(([name, { audit }]) => (audit ? name : []));

  expect(audited).toContain("room.update");
  expect(audited.filter((name) => !ACTIONS[name])).toEqual([]);
});

test("an audit entry names people, rooms and settings as the screens do", () => {
  expect(describe("room.update", { roomId: "room_1", limits: { maxTurnMs: 5000 }, archived: true })).toEqual({
    did: "changed a room",
    facts: ["Room: Launch", "Longest turn: 5s", "Archived: yes"],
  });
  expect(describe("storage.setAllowance", { handle: "bo", bytesPerDay: 2 ** 26 })).toEqual({
    did: "set the storage allowance of @bo",
    facts: ["Daily allowance: 64 MiB"],
  });
  expect(describe("token.create", { name: "laptop", credentialId: "cred_1" })).toEqual({
    did: "made a token for @ana",
    facts: ["Name: laptop"],
  });
  expect(describe("roomcall recover", { handle: "bo" })).toEqual({
    did: "ran “roomcall recover”",
    facts: ["For: @bo"],
  });
});
