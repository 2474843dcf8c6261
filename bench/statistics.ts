import type { Figures } from "./scenario.ts";

interface Spread {
  median: number;
  least: number;
  most: number;
}

/** The value that `share` of the values lie below, interpolated between neighbours. */
export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = (sorted.length - 1) * share;
  const below = sorted[Math.floor(rank)] ?? Number.NaN;
  const above = sorted[Math.ceil(rank)] ?? Number.NaN;
  return below + (above - below) * (rank % 1);
}

export function spreadOf(values: number[]): Spread {
  return { median: quantile(values, 0.5), least: Math.min(...values), most: Math.max(...values) };
}

/** Ratios are taken round by round, so that a slow spell of the machine weighs on both sides. */
export function pairedRatios(values: number[], others: number[]): number[] {
  return values.map((value, round) => value / (others[round] ?? Number.NaN));
}

/** One figure of each round. */
export function series(rounds: Figures[], label: string): number[] {
  return rounds.map((round) => round[label] ?? Number.NaN);
}
