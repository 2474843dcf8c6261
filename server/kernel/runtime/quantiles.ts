/** The middle one of these sorted values or, of an even number, halfway between the middle two. */
export function median(sorted: ArrayLike<number>): number | null {
  const [lower, upper] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return lower === undefined || upper === undefined ? null : (lower + upper) / 2;
}

/** The least of these sorted values that 95% of them are within. */
export function p95(sorted: ArrayLike<number>): number | null {
  return sorted[Math.ceil(0.95 * sorted.length) - 1] ?? null;
}
