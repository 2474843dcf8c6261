import { availableParallelism, cpus, platform, tmpdir, totalmem } from "node:os";
import type { Measured } from "./run.ts";
import { pairedRatios, series, spreadOf } from "./statistics.ts";

const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function describeMachine(): string {
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}, ${platform()}, Node ${process.version}, data in ${tmpdir()}`;
}

/** "1,230 (1,180 to 1,290)" */
function describeSpread(values: number[]): string {
  if (!values.every(Number.isFinite)) return "";
  const { median, least, most } = spreadOf(values);
  return `${number.format(median)} (${number.format(least)} to ${number.format(most)})`;
}

export function markdownTable([head = [], ...body]: string[][]): string {
  const widths = head.map((title, column) => Math.max(title.length, ...body.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string =>
    `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

/** Each figure for each system, and the first system's figure as a multiple of it. */
export function formatResults(results: Measured[]): string {
  const [subject] = results;
  if (!subject) return "None of this scenario's systems ran.";
  const labels = Object.keys(subject.rounds[0] ?? {}).filter((label) =>
    series(subject.rounds, label).every(Number.isFinite),
  );
  const rows = labels.flatMap((label) =>
    results.map((result) => [
      result === subject ? label : "",
      result.system,
      describeSpread(series(result.rounds, label)),
      result === subject
        ? ""
        : describeSpread(pairedRatios(series(subject.rounds, label), series(result.rounds, label))),
    ]),
  );
  return markdownTable([["Figure", "System", "Median (range)", `${subject.system} ÷ this`], ...rows]);
}
