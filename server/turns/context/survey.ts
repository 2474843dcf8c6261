import type { Reader } from "../../kernel/store/store.ts";
import type { StoredDelivery } from "../deliveries/delivery.ts";
import { isToldSql } from "./changes.ts";
import { laterSql } from "./later.ts";

/** What a lane has for a turn to carry. Most turns have none of it, and so need only the one statement that asks. */
export interface Survey {
  /** The agent has had the messages up to here. */
  seenSeq: number;
  reset: { seq: number; createdAt: number } | undefined;
  fresh: boolean;
  hasMissed: boolean;
  hasLater: boolean;
  hasChanges: boolean;
}

/** Every turn of a long queue asks, so this looks only a little way in from each end of what follows its message. */
const LATER_WINDOW = 24;

const SURVEY = `SELECT seen_seq, resets.seq AS reset_seq, resets.created_at AS reset_at,
    CASE WHEN resets.seq IS NULL THEN 0 WHEN ${isToldSql("resets")} THEN 0 ELSE 1 END AS fresh,
    (SELECT 1 FROM messages WHERE room_id = $1 AND seq < $3 AND seq > lane.seen_seq
       AND deleted_at IS NULL AND COALESCE(author, '') <> $2 LIMIT 1) AS missed,
    (SELECT seq FROM messages WHERE room_id = $1 ORDER BY seq DESC LIMIT 1) AS last_seq,
    (SELECT 1 FROM changed_messages WHERE agent = $2 AND room_id = $1 LIMIT 1) AS changes
  FROM (SELECT COALESCE((SELECT seen_seq FROM lanes WHERE agent = $2 AND room_id = $1), 0) AS seen_seq) AS lane
  LEFT JOIN resets ON resets.agent = $2 AND resets.room_id = $1`;

// As a part of the survey, this would make Postgres plan the whole again for every turn.
const HAS_LATER = `SELECT 1 AS found
  WHERE EXISTS (${laterSql("ASC", LATER_WINDOW)}) OR EXISTS (${laterSql("DESC", LATER_WINDOW)})`;

interface SurveyRow extends Record<"seenSeq" | "resetAt" | "fresh", number> {
  lastSeq: number | null;
  resetSeq: number | null;
  missed: 1 | null;
  changes: 1 | null;
}

export async function surveyLane(db: Reader, { roomId, agent, seq }: StoredDelivery): Promise<Survey> {
  const row = (await db.get<SurveyRow>(SURVEY, roomId, agent, seq)) as SurveyRow;
  return {
    seenSeq: row.seenSeq,
    reset: row.resetSeq === null ? undefined : { seq: row.resetSeq, createdAt: row.resetAt },
    fresh: row.fresh === 1,
    hasMissed: row.missed === 1,
    hasLater: (row.lastSeq ?? 0) > seq && (await db.get(HAS_LATER, roomId, agent, seq)) !== undefined,
    hasChanges: row.changes === 1,
  };
}
