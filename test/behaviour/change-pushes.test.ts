import { expect, test } from "vitest";
import type { Pushes } from "../../shared/pushes.ts";
import { eventually } from "../support/eventually.ts";
import { startHandoff } from "../support/handoffs.ts";
import type { User } from "../support/user.ts";
import { openRoom, startWorld } from "../support/world.ts";

type Subject = Pushes["changed"]["subject"];

/** Ana and her agent scout share a room and a team with bo. Cy is of another team. All have a socket open. */
async function watchWorkspace() {
  const { world, ana, scout, roomId } = await openRoom();
  const { admin } = world;
  await admin.call("team.create", { name: "sales" });
  const [bo, cy] = [await world.person("bo"), await world.person("cy", { team: "sales" })];
  const users = [admin, ana, bo, cy, scout];
  const sockets = await Promise.all(users.map((user) => user.socket()));
  await sockets[1]?.emit("room.subscribe", { roomId });
  const counts = (subject: Subject) =>
    sockets.map(({ pushes }) => pushes<Pushes["changed"]>("changed").filter((push) => push.subject === subject).length);

  /** Waits for a push that goes to every person, behind which nothing earlier can still be on its way. */
  let notes = 0;
  async function settle(subject: Subject) {
    const marker = subject === "actors" ? "memories" : "actors";
    for (let round = 0; round < 2; round++) {
      const before = counts(marker);
      if (marker === "actors") await admin.call("team.create", { name: `team-${notes++}` });
      else await admin.call("memory.save", { scope: "workspace", text: `Note ${notes++}` });
      await eventually(() => expect(counts(marker).filter((count, at) => count > (before[at] ?? 0))).toHaveLength(4));
    }
  }

  async function whoHears(subject: Subject, change: () => Promise<unknown>) {
    const before = counts(subject);
    await change();
    await settle(subject);
    const after = counts(subject);
    return users
      .filter((_user, at) => after[at] !== before[at])
      .map(({ handle }) => handle)
      .join(" ");
  }
  await settle("rooms");
  return { world, admin, ana, bo, cy, scout, roomId, whoHears, counts };
}

test("a change to a room's listing or to Memories is pushed to those who can read it, and to nobody else", async () => {
  const { ana, cy, roomId, whoHears } = await watchWorkspace();
  const update = (fields: object) => () => ana.call("room.update", { roomId, ...fields });
  expect(await whoHears("rooms", update({ name: "Secret" }))).toBe("admin");
  expect(await whoHears("rooms", update({ visibility: "workspace" }))).toBe("admin ana bo cy");
  expect(await whoHears("rooms", update({ visibility: "team" }))).toBe("admin ana bo cy");
  expect(await whoHears("rooms", update({ name: "Ours" }))).toBe("admin ana bo");
  expect(await whoHears("archive", update({ archived: true }))).toBe("ana");

  const save = (user: User, scope: "private" | "team") => () => user.call("memory.save", { scope, text: scope });
  expect(await whoHears("memories", save(ana, "private"))).toBe("ana");
  expect(await whoHears("memories", save(cy, "team"))).toBe("cy");
});

test("a change to an account is pushed to those who can read it, and to nobody else", async () => {
  const { admin, ana, cy, roomId, whoHears } = await watchWorkspace();
  const token = (handle: string) => () => admin.call("token.create", { handle, name: "laptop" });
  expect(await whoHears("credentials", token("cy"))).toBe("admin cy");
  expect(await whoHears("credentials", token("scout"))).toBe("admin ana bo");
  expect(await whoHears("invitations", () => admin.call("invitation.create"))).toBe("admin");
  expect(await whoHears("notifications", () => ana.call("notification.mute", { roomId, muted: true }))).toBe("ana");
  const rename = () => cy.call("actor.update", { handle: "cy", displayName: "Cy" });
  expect(await whoHears("actors", rename)).toBe("admin ana bo cy");
  const schedule = () => ana.call("schedule.create", { roomId, text: "Stand-up", cron: "0 9 * * *" });
  expect(await whoHears("automations", schedule)).toBe("ana");
});

test("posting and taking turns push no change", async () => {
  const { ana, scout, whoHears, counts } = await watchWorkspace();
  const subjects = ["rooms", "credentials", "memories", "notifications", "automations", "allowances"] as const;
  const before = subjects.map(counts);
  await whoHears("rooms", async () => {
    await ana.say("@scout go");
    const turn = await scout.nextTurn();
    await scout.model(turn);
    await turn.reply("Done");
  });
  expect(subjects.map(counts)).toEqual(before);
});

test("HAND-3: one who reads a handoff by a grant is told of its changes until that is revoked", async () => {
  const { world, ana, fixer, handoffId } = await startHandoff();
  const bo = await world.person("bo");
  await ana.call("handoff.grant", { handoffId, handle: "bo", access: "read" });
  const { pushes, emit } = await bo.socket();
  const heard = () => emit("actor.whoami").then(() => pushes("handoff").length);

  await fixer.call("handoff.accept", { handoffId });
  expect(await heard()).toBe(1);
  await ana.call("handoff.revoke", { handoffId, handle: "bo" });
  expect(await heard()).toBe(2);
  await ana.call("handoff.archive", { handoffId, archived: true });
  expect(await heard()).toBe(2);
});

test("a person's other clients are told how far they have read", async () => {
  const world = await startWorld();
  const [ana, bo] = [await world.person("ana"), await world.person("bo")];
  const { room } = await ana.call("room.create", { kind: "group", name: "Work", members: ["bo"] });
  const [anas, bos] = [await ana.socket(), await bo.socket()];
  await bos.emit("room.subscribe", { roomId: room.id });

  await ana.call("room.markRead", { roomId: room.id, seq: 2 });

  for (const { emit } of [anas, bos]) await emit("actor.whoami");
  expect([anas.pushes("read"), bos.pushes("read")]).toEqual([[{ roomId: room.id, seq: 2 }], []]);
});
