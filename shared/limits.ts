export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

export const MAX_TEXT_BYTES = 256 * KIB;
export const MAX_FILE_BYTES = 64 * MIB;
/** JSON may spell each byte of a text as a six-character escape. */
export const MAX_REQUEST_BYTES = 2 * MIB;
/** A page ends once its texts come to this. One of 500 of the longest would stop the event loop for a second. */
export const PAGE_BYTES = 2 * MIB;
export const MAX_RESULT_BYTES = 4 * MIB;
/** The most text that is loaded for one part of a turn, or for a handoff's open annotations. */
export const MAX_READ_BYTES = 8 * MIB;
export const MAX_RECIPIENTS = 100;
export const MAX_MEMBERS = 1000;
export const MAX_JSON_DEPTH = 32;
/** Checking a value costs far more than sending it. */
export const MAX_JSON_VALUES = 50_000;
export const MAX_PAGE_SIZE = 500;
export const MAX_ERROR_CHARS = 2000;
export const MAX_WAIT_MS = 10 * MINUTE_MS;

export const DEFAULT_PAGE_SIZE = 100;
export const DEFAULT_LEASE_MS = 30 * SECOND_MS;
export const DEFAULT_GATHER_MS = 5 * MINUTE_MS;
/** The most deliveries that one turn ends, and the most text that those after the first may add. The rest come next. */
export const MAX_BATCH_SIZE = 100;
export const MAX_BATCH_CHARS = 1024 * 1024;
export const DEFAULT_CONCURRENCY = 16;
export const DEFAULT_BYTES_PER_DAY = 4 * GIB;
export const DEFAULT_PORT = 4180;

/** What a room allows unless a person changes it. */
export const DEFAULT_ROOM_LIMITS = {
  maxAttempts: 5,
  maxTurnMs: 2 * HOUR_MS,
  maxDepth: 8,
  maxExchanges: 24,
  maxRepeats: 3,
  maxChainDeliveries: 64,
  maxAgentWakesPerHour: 600,
};

const encoder = new TextEncoder();

export function fitsBytes(text: string, maxBytes: number): boolean {
  // A UTF-16 unit takes one to three bytes, so most texts need no encoding.
  if (text.length * 3 <= maxBytes) return true;
  return text.length <= maxBytes && encoder.encode(text).length <= maxBytes;
}

/** "256 KiB" */
export function describeBytes(bytes: number): string {
  if (bytes < KIB) return bytes === 1 ? "1 byte" : `${bytes} bytes`;
  const [unit, name] = bytes >= GIB ? [GIB, "GiB"] : bytes >= MIB ? [MIB, "MiB"] : [KIB, "KiB"];
  return `${Number((bytes / unit).toFixed(2))} ${name}`;
}
