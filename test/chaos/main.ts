import { rmSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import { wholeNumber } from "../../cli/terminal/input.ts";
import { makeFolder } from "../support/daemon.ts";
import { type Campaign, runCampaign } from "./campaign.ts";
import { check, type Verdict } from "./check.ts";
import { readJournal } from "./journal.ts";
import { SABOTAGE } from "./sabotage.ts";

const FULL = { mentions: 101_000, rooms: 32, longestFaultMs: 5000, calmMs: 8000, patienceMs: 60_000 };
const SHORT = { mentions: 1000, rooms: 8, longestFaultMs: 1000, calmMs: 500, patienceMs: 30_000 };

type Flags = Pick<Campaign, "store" | "seed"> &
  Partial<Pick<Campaign, "mentions" | "minutes" | "calmMs" | "sabotage">> & { short?: boolean; check?: string };

function describe({
  mentions,
  events,
  batches,
  retried,
  reconnections,
  callsGivenUp,
  faults,
  breaches,
}: Verdict): string {
  const count = (number: number): string => number.toLocaleString("en");
  const found = Object.entries(breaches).map(([kind, all]) => `BROKEN: ${kind} (${all.length}), such as: ${all[0]}`);
  return [
    `${count(mentions)} mentions acknowledged; ${count(batches)} replies ended a batch; subscribers saw ${count(events)} events.`,
    `Faults: ${Object.entries(faults)
      .map(([name, times]) => `${name} ×${times}`)
      .join(", ")}.`,
    `Clients felt them: ${count(reconnections)} reconnections of subscribers, ${count(retried)} replies from a later attempt, ${callsGivenUp} calls given up.`,
    ...(found.length > 0 ? found : ["None lost, none answered twice, and no gap or reordering in any subscriber."]),
  ].join("\n");
}

async function judge(journalPath: string): Promise<boolean> {
  const verdict = await check(readJournal(journalPath));
  console.log(`\n${describe(verdict)}`);
  return Object.keys(verdict.breaches).length === 0;
}

async function play({ short, ...flags }: Flags): Promise<boolean> {
  const folder = makeFolder("chaos");
  const journalPath = join(folder, "journal.jsonl");
  console.log(`A campaign on ${flags.store}, with --seed ${flags.seed}. Its journal is ${journalPath}`);
  const startedAt = performance.now();
  await runCampaign({ ...(short ? SHORT : FULL), sabotage: [], ...flags, journalPath, say: console.log });
  const passed = await judge(journalPath);
  console.log(
    `It took ${Math.round((performance.now() - startedAt) / 1000)} s.${passed ? "" : " The journal is kept."}`,
  );
  if (passed) rmSync(folder, { recursive: true });
  return passed;
}

// Exiting ends the servers and removes their data.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

await new Command("npm run chaos --")
  .description("Drives real servers through faults, and checks what their clients saw.")
  .addOption(
    new Option("--store <store>", "three nodes behind the proxy, or one")
      .choices(["postgres", "sqlite"])
      .default("postgres"),
  )
  .option("--seed <number>", "decides the faults and the messages", wholeNumber(0, 2 ** 32), 1)
  .option("--mentions <count>", `how many to reach (default: ${FULL.mentions})`, wholeNumber(1, 10_000_000))
  .option("--minutes <count>", "stop after this long, and judge what there is", wholeNumber(1, 10_000))
  .option("--calm-ms <count>", `the longest time between two faults (default: ${FULL.calmMs})`, wholeNumber(0, 600_000))
  .option("--short", `${SHORT.mentions} mentions, and short faults`)
  .addOption(
    new Option("--sabotage <ways...>", "break guarantees, to see the checker fail").choices(Object.keys(SABOTAGE)),
  )
  .option("--check <journal>", "only judge the journal of an earlier campaign")
  .action(async (flags: Flags) => {
    process.exitCode = (await (flags.check ? judge(flags.check) : play(flags))) ? 0 : 1;
  })
  .parseAsync();
