import type { AttemptOutcome, Delivery } from "../../../shared/entities/delivery.ts";
import type { Tally } from "../../../shared/entities/stats.ts";
import { median, p95 } from "../../kernel/runtime/quantiles.ts";

const FAILED_OUTCOMES: (AttemptOutcome | null)[] = ["failed", "expired", "timed_out"];

/** Adds up deliveries as they are read, keeping only a number for each. */
export class RunningTally {
  readonly #sums = {
    deliveries: 0,
    turns: 0,
    failed: 0,
    failedAttempts: 0,
    inputTokens: 0,
    outputTokens: 0,
    costUsd: 0,
  };
  readonly #latenciesMs: number[] = [];

  add({ state, attempts, createdAt, endedAt }: Delivery): void {
    const sums = this.#sums;
    sums.deliveries++;
    if (attempts.length > 0) sums.turns++;
    if (state === "failed") sums.failed++;
    if (state === "processed") this.#latenciesMs.push(Date.parse(endedAt as string) - Date.parse(createdAt));
    for (const { outcome, usage } of attempts) {
      if (FAILED_OUTCOMES.includes(outcome)) sums.failedAttempts++;
      sums.inputTokens += usage?.inputTokens ?? 0;
      sums.outputTokens += usage?.outputTokens ?? 0;
      sums.costUsd += usage?.costUsd ?? 0;
    }
  }

  result(): Tally {
    const sorted = Float64Array.from(this.#latenciesMs).sort();
    const finished = sorted.length + this.#sums.failed;
    return {
      ...this.#sums,
      // Rounding removes the floating-point error of adding decimal fractions.
      costUsd: Number(this.#sums.costUsd.toPrecision(12)),
      processed: sorted.length,
      failureRate: finished === 0 ? null : this.#sums.failed / finished,
      medianMs: median(sorted),
      p95Ms: p95(sorted),
    };
  }
}

/** Keeps a tally for each name. Deliveries whose name is hidden or unknown are counted under null. */
export class TallyTable {
  readonly #rows = new Map<string | null, RunningTally>();

  add(name: string | null, delivery: Delivery): void {
    const row = this.#rows.get(name) ?? new RunningTally();
    this.#rows.set(name, row);
    row.add(delivery);
  }

  /** The costliest first, then the busiest. */
  rows(): [name: string | null, tally: Tally][] {
    const rows = Array.from(this.#rows, ([name, row]): [string | null, Tally] => [name, row.result()]);
    return rows.sort(([, a], [, b]) => b.costUsd - a.costUsd || b.turns - a.turns || b.deliveries - a.deliveries);
  }
}
