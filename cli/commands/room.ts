import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { listHandles } from "../../shared/handles.ts";
import { call, optionsOf } from "../remote/connection.ts";
import { findRoom, findRoomToGovern } from "../remote/find-room.ts";
import { CommandFailure } from "../terminal/failure.ts";
import { harmless, print, remark } from "../terminal/output.ts";

const ROOM = "a room's id or name";

export function addRoom(program: Command): void {
  const room = program
    .command("room")
    .description("add a team to a room, give it an owner, pass its task on, or delete it");

  const addTeam = room
    .command("add-team")
    .description("bring a team's people and agents into a room")
    .argument("<room>", ROOM)
    .argument("<team>", "the team's name")
    .addOption(new Option("--only <kind>", "bring only its people, or its agents").choices(["person", "agent"]));
  addTeam.action(async (wanted: string, team: string) => {
    const options = optionsOf<{ only?: "person" | "agent" }>(addTeam);
    const roomId = await findRoom(options, wanted);
    const result = await call(options, "room.addTeam", { roomId, team, only: options.only });
    print(options, result, `Added ${listHandles(result.added.map(({ handle }) => handle)) || "nobody"}.`);
    if (result.skipped.length > 0)
      remark(options, `Only that team or an admin can add ${listHandles(result.skipped)}.`);
  });

  const assignOwner = room
    .command("assign-owner")
    .description("make a person an owner of any room, which its members are told (admins only)")
    .argument("<room>", ROOM)
    .argument("<handle>", "the person");
  assignOwner.action(async (wanted: string, handle: string) => {
    const options = optionsOf(assignOwner);
    const { id, name } = await findRoomToGovern(options, wanted);
    const result = await call(options, "room.assignOwner", { roomId: id, handle });
    print(options, result, `@${result.member.handle} is an owner of ${name}.`);
  });

  const passTask = room
    .command("pass-task")
    .description("make another member the owner of a room's task (its present owner, and the room's owners)")
    .argument("<room>", ROOM)
    .argument("<handle>", "the person or agent");
  passTask.action(async (wanted: string, owner: string) => {
    const options = optionsOf(passTask);
    const result = await call(options, "room.update", { roomId: await findRoom(options, wanted), owner });
    print(options, result, `@${result.room.owner} owns the task ${result.room.name}.`);
  });

  const erase = room
    .command("delete")
    .description("erase a room and all that is in it, for good; its handoffs stay (its owners and admins)")
    .argument("<room>", ROOM)
    .option("--yes", "do not ask first");
  erase.action(async (wanted: string) => {
    const options = optionsOf<{ yes?: boolean }>(erase);
    const { id, name } = await findRoomToGovern(options, wanted);
    if (!options.yes) await confirmDeletion(name);
    print(options, await call(options, "room.delete", { roomId: id }), `Deleted ${name}.`);
  });
}

async function confirmDeletion(name: string): Promise<void> {
  const warning = `This erases "${name}" with its messages, files and Memories, for everyone and for good.`;
  if (!process.stdin.isTTY) throw new CommandFailure("usage", `${warning} Add --yes to go ahead.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(harmless(`${warning}\nType "delete" to go ahead: `)).catch(() => "");
  terminal.close();
  if (answer.trim().toLowerCase() !== "delete") throw new CommandFailure("usage", "Nothing was deleted.");
}
