import { describeBytes, KIB } from "../../../shared/limits.ts";
import type { Operation } from "../../../shared/operations/define.ts";
import type { Bus } from "../../kernel/bus/bus.ts";
import { spendOrRefuse } from "../../kernel/rate-limit.ts";

const MIN_IN_TURN_PER_SECOND = 1000;
/** A call up to this size counts only as a call. Larger ones share as many bytes as the most calls of this size hold. */
const USUAL_CALL_BYTES = 16 * KIB;
const MIN_USUAL_CALLS_PER_SECOND = 512;
const BURST_SECONDS = 4;

/** Renewing and ending turns has an allowance of its own, so that a chatty agent does not lose its leases. */
export function limitRate(bus: Bus, limit: number, handle: string, { inTurn }: Operation, bytes = 0): Promise<void> {
  const key = `${inTurn ? "turn" : "call"} ${handle}`;
  const perSecond = inTurn ? Math.max(limit, MIN_IN_TURN_PER_SECOND) : limit;
  const rate = { perSecond, burst: Math.max(1, 2 * perSecond) };
  const counting = spendOrRefuse(bus, key, rate, `The limit is ${perSecond} calls a second.`);
  return bytes > USUAL_CALL_BYTES ? counting.then(() => limitBytes(bus, limit, key, bytes)) : counting;
}

export async function limitBytes(bus: Bus, limit: number, key: string, bytes: number): Promise<void> {
  if (bytes <= USUAL_CALL_BYTES) return;
  const bytesPerSecond = USUAL_CALL_BYTES * Math.max(Math.round(limit), MIN_USUAL_CALLS_PER_SECOND);
  const perSecond = bytesPerSecond / bytes;
  const reason = `The limit is ${describeBytes(bytesPerSecond)} of large calls a second.`;
  return spendOrRefuse(bus, `bytes ${key}`, { perSecond, burst: BURST_SECONDS * perSecond }, reason);
}
