import { z } from "zod";
import { seq, time } from "../fields.ts";

export const DeliveryKind = z.enum(["request", "answer"]);
export type DeliveryKind = z.infer<typeof DeliveryKind>;

export const DeliveryState = z.enum([
  "queued",
  "held",
  "processing",
  "processed",
  "failed",
  "cancelled",
  "transferred",
]);
export type DeliveryState = z.infer<typeof DeliveryState>;

export const AttemptOutcome = z.enum([
  "processed",
  "failed",
  "expired",
  "timed_out",
  "released",
  "cancelled",
  "transferred",
]);
export type AttemptOutcome = z.infer<typeof AttemptOutcome>;

/** How a request ended when it was never answered. */
export const RequestOutcome = z.enum(["failed", "cancelled", "processed"]);
export type RequestOutcome = z.infer<typeof RequestOutcome>;

/** The holds that `chain.resume` lifts. */
export const ChainHold = z.enum([
  "maxDepth",
  "maxExchanges",
  "maxRepeats",
  "maxChainDeliveries",
  "maxAgentWakesPerHour",
  "maxChainCostUsd",
  "stopped",
]);
export type ChainHold = z.infer<typeof ChainHold>;

/** The holds that midnight UTC lifts, or the agent's team by raising the cap. */
export const DailyHold = z.enum(["maxTurnsPerDay", "maxCostUsdPerDay"]);
export type DailyHold = z.infer<typeof DailyHold>;

export const HoldReason = z.enum([...ChainHold.options, "approval", "paused", ...DailyHold.options]);
export type HoldReason = z.infer<typeof HoldReason>;

/** An answer waits while the other answers to its request are gathered, or while another turn for that request runs. */
export const WaitReason = z.enum(["gathering", "turn"]);
export type WaitReason = z.infer<typeof WaitReason>;

export const Usage = z
  .object({
    inputTokens: z.int().min(0).optional(),
    outputTokens: z.int().min(0).optional(),
    costUsd: z.number().min(0).max(1e9).optional(),
  })
  .meta({ id: "Usage" });
export type Usage = z.infer<typeof Usage>;

export const Attempt = z
  .object({
    number: z.int(),
    worker: z.string(),
    startedAt: time,
    endedAt: time.nullable(),
    outcome: AttemptOutcome.nullable(),
    error: z.string().nullable(),
    usage: Usage.optional(),
  })
  .meta({ id: "Attempt" });
export type Attempt = z.infer<typeof Attempt>;

/** Where a delivery stands with its agent's team, if it has had to be put to them. */
export const Consent = z
  .object({
    state: z.enum(["pending", "allowed", "refused"]),
    team: z.string().describe("The agent's team, whose people are shown the work's text"),
    by: z.string().nullable().describe("Who allowed or refused it"),
    version: z.int().describe("Goes up each time that it is put to them again, as after an edit or a retry"),
  })
  .meta({ id: "Consent" });
export type Consent = z.infer<typeof Consent>;

/** A delivery with its latest attempt only, as events carry it. */
export const DeliverySummary = z
  .object({
    id: z.string(),
    roomId: z.string(),
    messageId: z.string(),
    seq: seq.describe("The seq of its message"),
    agent: z.string(),
    sender: z.string().nullable(),
    kind: DeliveryKind,
    state: DeliveryState,
    heldFor: HoldReason.nullable(),
    consent: Consent.optional(),
    batchId: z
      .string()
      .optional()
      .describe("The delivery whose turn carries this one too, and whose attempts it shares"),
    waitingFor: WaitReason.optional().describe("Why it stays queued though its agent may be free"),
    retryAt: time.nullable().describe("When it is tried again, while it waits for that"),
    retries: z.int().optional().describe("How many times a person has retried it, if any has"),
    chainId: z.string(),
    causeId: z.string().nullable().describe("The delivery that led to this one"),
    lastAttempt: Attempt.nullable(),
    createdAt: time,
    endedAt: time.nullable(),
  })
  .meta({ id: "DeliverySummary" });
export type DeliverySummary = z.infer<typeof DeliverySummary>;

export const Delivery = DeliverySummary.extend({
  attempts: z.array(Attempt).describe("The latest 100 at most, oldest first"),
  hasEarlierAttempts: z.literal(true).optional().describe("`delivery.get` gives them, with `beforeAttempt`"),
}).meta({ id: "Delivery" });
export type Delivery = z.infer<typeof Delivery>;

export const retryRefusal = z
  .string()
  .optional()
  .describe("Why it cannot be retried, if it failed or was cancelled and cannot");

export const Chain = z
  .object({
    id: z.string(),
    state: z.enum(["running", "held", "stopped", "finished"]),
    startedBy: z.string().nullable(),
    traceId: z.string().optional().describe("Its OpenTelemetry trace, if the server exports traces"),
  })
  .meta({ id: "Chain" });
export type Chain = z.infer<typeof Chain>;
