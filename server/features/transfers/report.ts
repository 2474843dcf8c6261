import { TransferMode, type TransferStats } from "../../../shared/entities/transfer.ts";
import { MINUTE_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { median, p95 } from "../../kernel/runtime/quantiles.ts";
import { LAST_ID, readCursor, toPage } from "../../kernel/store/paging.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertAdmin } from "../../workspace/identity/rights.ts";
import { readRoomAs } from "../../workspace/rooms/access.ts";
import { type StoredTransfer, toTransfer } from "./rows.ts";

/** Latency is computed from this many of a mode's latest transfers. */
const LATENCY_SAMPLES = 2000;

/**
 * A transfer counts as adaptive if that mode chose how to send it. One that was forced to use clarity counts as
 * clarity.
 */
const COUNTED_AS = "CASE WHEN reason IN ('receiver_healthy', 'receiver_failing') THEN 'adaptive' ELSE mode END";
const IN_WINDOW = "created_at > $1 AND ($2 = '' OR room_id = $2)";

export async function listTransfers(
  db: Reader,
  caller: Caller,
  input: Parsed<"transfer.list">,
): Promise<Output<"transfer.list">> {
  const room = await readRoomAs(db, caller, input.roomId);
  const sql = "SELECT * FROM transfers WHERE room_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
  const found = await db.all<StoredTransfer>(sql, room.id, ...readCursor(input.cursor, LAST_ID), input.limit + 1);
  const { rows, nextCursor } = toPage(found, input.limit, ({ id }) => [id]);
  return { transfers: rows.map(toTransfer), nextCursor };
}

export async function reportTransfers(
  db: Reader,
  caller: Caller,
  input: Parsed<"transfer.stats">,
): Promise<Output<"transfer.stats">> {
  if (input.roomId === undefined) assertAdmin(caller, "see the transfers of every room");
  else await readRoomAs(db, caller, input.roomId);
  const window = [db.now - input.windowMs, input.roomId ?? ""];
  const totals = await db.all<Pick<TransferStats, "transfers" | "failures" | "recoveries"> & { countedAs: string }>(
    `SELECT ${COUNTED_AS} AS counted_as, COUNT(*) AS transfers, COUNT(failure) AS failures,
       COUNT(NULLIF(recovered, 0)) AS recoveries FROM transfers WHERE ${IN_WINDOW} GROUP BY 1`,
    ...window,
  );
  const modes: TransferStats[] = [];
  for (const mode of TransferMode.options) {
    const { transfers = 0, failures = 0, recoveries = 0 } = totals.find(({ countedAs }) => countedAs === mode) ?? {};
    const sql = `SELECT taken_at - created_at AS ms FROM transfers WHERE ${IN_WINDOW} AND ${COUNTED_AS} = $3
      AND taken_at IS NOT NULL ORDER BY created_at DESC LIMIT ${LATENCY_SAMPLES}`;
    const samples = transfers > 0 ? await db.all<{ ms: number }>(sql, ...window, mode) : [];
    const sorted = samples.map(({ ms }) => ms).sort((a, b) => a - b);
    const [middle, high] = [median(sorted), p95(sorted)];
    const latencyMs = middle === null || high === null ? null : { median: Math.round(middle), p95: high };
    modes.push({
      mode,
      transfers,
      perMinute: (transfers * MINUTE_MS) / input.windowMs,
      failures,
      recoveries,
      latencyMs,
    });
  }
  return { modes };
}
