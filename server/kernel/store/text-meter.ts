/** Thrown into a read that has loaded more text than its meter allows. */
export class TooMuchText extends Error {
  /** How many rows with a text it took to get there. */
  readonly rows: number;

  constructor(rows: number) {
    super("The read loaded more text than it may.");
    this.rows = rows;
  }
}

/** Counts what a call loads from the columns `text` and `value`, which are the ones that can be long. */
export class TextMeter {
  /** How much has been loaded. */
  chars = 0;
  #maxChars: number;
  #rows = 0;

  constructor(maxChars: number) {
    this.#maxChars = maxChars;
  }

  /** Counts a row, and says whether there is still room. */
  admits(row: unknown): boolean {
    if (this.chars > this.#maxChars) return false;
    const { text, value } = row as { text?: unknown; value?: unknown };
    if (typeof text !== "string") return true;
    this.#rows++;
    this.chars += text.length + (typeof value === "string" ? value.length : 0);
    return this.chars <= this.#maxChars;
  }

  assertRoom(): void {
    if (this.chars > this.#maxChars) throw new TooMuchText(this.#rows);
  }

  /** Work that outlives the call is no longer limited. */
  stop(): void {
    this.#maxChars = Infinity;
  }
}
