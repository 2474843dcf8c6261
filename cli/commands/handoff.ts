import { type Command, Option } from "commander";
import { exportTo, importFrom, showSigner, verify } from "../handoffs/bundles.ts";
import { list, resume, show } from "../handoffs/reading.ts";
import { continueFrom, create, decide } from "../handoffs/writing.ts";
import { optionsOf } from "../remote/connection.ts";
import { ROOM_ARGUMENT } from "../remote/find-room.ts";
import { collect } from "../terminal/input.ts";

const EXAMPLES = `
Examples:
  roomcall handoff create Lab --to fixer --next "Correct the query" --file report.sql
  roomcall handoff resume inventory report --out work
  roomcall handoff continue hnd_… --after rev_… --file report.sql --next "Review it"
  roomcall handoff export hnd_… --out report.zip
  roomcall handoff verify report.zip --signer FINGERPRINT`;

const PIN = "refuse a bundle that this fingerprint's key did not sign";

function withRecordOptions(command: Command): Command {
  return command
    .option("--record <file>", "the record as JSON; - reads stdin")
    .option("--objective <text>", "what the work is for")
    .option("--next <text>", "what the receiver should do first")
    .option(
      "--file <path>",
      "add or replace a file, or a folder's files, named by their paths from here; may be repeated",
      collect,
    )
    .option("--remove <name>", "leave out one of the handoff's files; may be repeated", collect)
    .option("--key <key>", "running this again with the same key changes nothing");
}

/** Commander passes the arguments, then the options, then the command. */
function run<Argument, Options>(
  action: (argument: Argument, options: Options) => Promise<void>,
): (argument: Argument, own: unknown, command: Command) => Promise<void> {
  return (argument, _own, command) => action(argument, optionsOf<Options>(command));
}

export function addHandoff(program: Command): void {
  const handoff = program
    .command("handoff")
    .description("hand work off, take it up, and carry it between servers")
    .addHelpText("after", EXAMPLES);
  const add = (name: string, description: string): Command => handoff.command(name).description(description);

  withRecordOptions(add("create", "snapshot a room and offer it; what the room knows fills in the record"))
    .argument("<room>", ROOM_ARGUMENT)
    .requiredOption("--to <handle>", "the receiver")
    .option("--title <text>", "by default the room's name")
    .action(run(create));
  add("list [words...]", "find the handoffs that you can read")
    .option("--archived", "list the archived ones instead")
    .action(run(list));
  add("show <id>", "print a handoff as Markdown").option("--revision <id>", "by default the latest").action(run(show));
  add("resume [words...]", "find a handoff by its id or words, accept it if it is offered to you, and print it")
    .option("--out <folder>", "also write its files there")
    .addOption(
      new Option("--seed <what>", "also save it as Memories, or open a task room").choices(["memories", "room"]),
    )
    .option("--no-accept", "only read it")
    .action(run(resume));
  withRecordOptions(add("continue <id>", "add a revision; what you leave out carries over"))
    .requiredOption("--after <revision>", "the id of the revision that you read")
    .option("--note <text>", "what changed, and why")
    .option("--resolve <annotation>", "an annotation that this deals with; may be repeated", collect)
    .action(run(continueFrom));
  for (const [name, description] of [
    ["accept", "become the owner of a handoff that is offered to you"],
    ["decline", "turn an offer down"],
  ] as const) {
    add(`${name} <id>`, description)
      .option("--reason <text>", name === "decline" ? "told to its sender" : "kept in the audit trail")
      .action(run(decide(name)));
  }
  add("export <id>", "save a handoff as a signed zip")
    .option("--out <file>", "by default <id>.zip")
    .action(run(exportTo));
  add("verify <file>", "check a bundle, with no server").option("--signer <fingerprint>", PIN).action(run(verify));
  add("import <file>", "take in a bundle, or a record as JSON")
    .option("--signer <fingerprint>", PIN)
    .action(run(importFrom));
  const signer = add("signer", "print the fingerprint of this server's signing key");
  signer.action(() => showSigner(optionsOf(signer)));
}
