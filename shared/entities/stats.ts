import { z } from "zod";
import { time } from "../fields.ts";

/** What came of some of an agent's deliveries. */
export const Tally = z
  .object({
    deliveries: z.int(),
    turns: z.int().describe("The deliveries whose turn began, however many attempts it took"),
    processed: z.int(),
    failed: z.int(),
    failureRate: z.number().nullable().describe("The share that failed, of those processed or failed"),
    failedAttempts: z.int().describe("Attempts that failed, expired or timed out, retried or not"),
    medianMs: z.number().nullable().describe("From the message to the end of its turn, for those processed"),
    p95Ms: z.number().nullable(),
    inputTokens: z.number(),
    outputTokens: z.number(),
    costUsd: z.number().describe("As its workers reported it, over all attempts"),
  })
  .meta({ id: "Tally" });
export type Tally = z.infer<typeof Tally>;

export const Backlog = z
  .object({ queued: z.int(), held: z.int(), processing: z.int(), oldestAt: time.nullable() })
  .meta({ id: "Backlog" });
export type Backlog = z.infer<typeof Backlog>;
