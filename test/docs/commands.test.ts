import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { createProgram } from "../../cli/program.ts";
import { isOperationName } from "../../shared/operations/index.ts";
import { emptyFolder } from "../support/folder.ts";
import { ROOT } from "../support/paths.ts";
import { PAGES, samplesIn } from "./pages.ts";

const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const OTHER_PROGRAMS = ["roomcall", "npm", "npx", "node", "curl", "docker", "git", "openssl", "mkdir"];

/** The words of each command, as a shell splits them. Every program is a function that only writes them down. */
function commandsOf(code: string) {
  const stubs = OTHER_PROGRAMS.map((name) => `${name}() { printf '%s\\0' ${name} "$@" $'\\1' >&3; }`);
  const script = ["set -e; PATH=/nowhere", ...stubs, "cd() { :; }", code].join("\n");
  const { status, output } = spawnSync("/bin/bash", ["-c", script], {
    cwd: emptyFolder(),
    env: {},
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
  });
  expect(status, output[2]).toBe(0);
  return output[3]
    .split("\0\u0001\0")
    .filter(Boolean)
    .map((command) => command.split("\0"));
}

/** The real command line, which parses and then does nothing. */
function inertProgram() {
  const disarm = (command: Command) => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(disarm);
    return command;
  };
  return disarm(createProgram());
}

/** What is wrong with a command. One in running text may leave out what is required. */
function faultOf([name, ...words]: string[], { whole }: { whole: boolean }) {
  if (name === "npm" && words[0] === "run" && !(words[1] in scripts)) return "no such script";
  if (name === "npx" && words[0] === "tsx" && !existsSync(join(ROOT, words[1]))) return "no such file";
  if (name === "npx" && words[0] === "roomcall") return faultOf(words, { whole });
  if (name !== "roomcall") return undefined;
  if (words[0] === "call" && words[1]?.includes(".") && !isOperationName(words[1])) return "no such operation";
  try {
    inertProgram().parse(words, { from: "user" });
  } catch (error) {
    const isIncomplete = /missing|commander\.help$/i.test(error.code);
    if (error.exitCode !== 0 && (whole || !isIncomplete)) return error.message;
  }
}

test("a wrong command, flag, operation or script is noticed", () => {
  const wrong = "roomcall sned; roomcall send Lab --wiat; roomcall tail; roomcall call room.make; npm run nothing";

  expect(commandsOf(wrong).map((words) => faultOf(words, { whole: true }))).toEqual(Array(5).fill(expect.any(String)));
});

test.each(samplesIn("sh"))("$place uses commands, flags and scripts that exist", ({ code }) => {
  const commands = commandsOf(code);

  expect(commands.flatMap((words) => faultOf(words, { whole: true }) ?? [])).toEqual([]);
});

test.each(PAGES)("$file names commands, flags and scripts that exist", ({ spans }) => {
  const named = spans.filter((span) => /^(roomcall|npm|npx) /.test(span));

  expect(
    named.filter((span) =>
      faultOf(
        span.split(" ").filter((word) => word !== "…"),
        { whole: false },
      ),
    ),
  ).toEqual([]);
});
