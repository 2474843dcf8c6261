import { z } from "zod";
import { time } from "../fields.ts";
import { DeliveryKind, RequestOutcome } from "./delivery.ts";
import { Memory } from "./memory.ts";
import { ActivityKind, Message, MessageSource } from "./message.ts";
import { MeaningUse } from "./recall.ts";
import { Member, Room } from "./room.ts";
import { UsedMode } from "./transfer.ts";

/** What an agent wants its turns to carry. */
export const ContextOptions = z.object({
  budgetTokens: z.int().min(0).max(1_000_000).default(4000).describe("For messages, Memories and the trace together"),
  messages: z
    .enum(["missed", "recent"])
    .default("missed")
    .describe("What others said since the agent's last turn, or, for one that keeps no state, the latest of all"),
  recall: z.boolean().default(true).describe("Carry pinned Memories, and those relevant to the message"),
  maxRecalled: z.int().min(0).max(100).default(5).describe("The most Memories to carry besides pinned ones"),
  trace: z.boolean().default(false).describe("Carry all that was said and done in the chain, tool calls included"),
});
export type ContextOptions = z.infer<typeof ContextOptions>;

/** A message or an activity of a chain. */
export const TraceEntry = z
  .object({
    id: z.string(),
    roomId: z.string(),
    author: z.string().nullable(),
    source: MessageSource.optional(),
    kind: z.enum(["message", ...ActivityKind.options]),
    tool: z.string().nullable(),
    text: z.string(),
    createdAt: time,
  })
  .meta({ id: "TraceEntry" });
export type TraceEntry = z.infer<typeof TraceEntry>;

export const TurnContext = z
  .object({
    room: Room.pick({ id: true, kind: true, name: true, objective: true, status: true }),
    members: z.array(Member.extend({ displayName: z.string(), description: z.string() })),
    messages: z.array(Message).describe("What the agent missed, or the recent history, oldest first"),
    memories: z.array(Memory).describe("The pinned ones, then the most relevant"),
    meaning: MeaningUse.optional(),
    trace: z.array(TraceEntry).optional().describe("The chain so far, oldest first, if it was asked for"),
    omitted: z
      .object({
        members: z.int(),
        messages: z.boolean(),
        memories: z.int(),
        trace: z.boolean(),
        later: z.literal(true).optional(),
      })
      .describe("What did not fit"),
  })
  .meta({ id: "TurnContext" });
export type TurnContext = z.infer<typeof TurnContext>;

export const Turn = z
  .object({
    deliveryId: z.string(),
    attempt: z.int(),
    retries: z.int().optional().describe("How often a person has retried it. Each time voids the approvals before it"),
    kind: DeliveryKind,
    roomId: z.string(),
    chainId: z.string(),
    agent: z.string(),
    message: Message,
    batch: z.array(Message).optional().describe("Every message that the turn ends, oldest first. Left off if only one"),
    repliedTo: Message.optional().describe("The message that `message` replies to, however old"),
    quoted: z.array(Message).optional().describe("Any other messages that its follow-ups reply to"),
    interrupted: Message.optional().describe("The request that `message` interrupted"),
    later: z.array(Message).optional().describe("What others have said in the room since, oldest first"),
    queued: z.array(z.string()).optional().describe("The ids of those in `later` that will get a turn of their own"),
    changed: z
      .array(Message)
      .optional()
      .describe("What the agent was given before, and has since been edited or deleted"),
    answers: z
      .array(Message)
      .optional()
      .describe(
        "In a turn for an answer: all the answers so far to its request. Past 4 MiB, the oldest have their texts cut",
      ),
    fresh: z.literal(true).optional().describe("The agent was reset here: drop any conversation kept for this room"),
    now: time,
    outcome: RequestOutcome.optional().describe("Set when the answer is a notice that no reply will come"),
    returnTo: z
      .object({ handle: z.string(), roomId: z.string(), messageId: z.string() })
      .nullable()
      .describe("Where a reply goes; null when the turn serves no request"),
    request: Message.optional().describe("In a turn for an answer: the request that the turn serves"),
    awaiting: z.array(z.string()).describe("Who else the agent asked for this request and has yet to hear from"),
    handoffId: z.string().optional().describe("The handoff that this turn offers, or that its transfer wrote"),
    incomingTransfer: z
      .object({
        id: z.string(),
        from: z.string(),
        mode: UsedMode,
        note: z.string().nullable(),
        awaitsAcceptance: z.boolean().describe("Accept or decline the handoff. Completing the turn accepts it too"),
      })
      .optional()
      .describe("Set when another agent passed this work on. `message` is then the request, or the sender's input"),
    leaseMs: z.int(),
    deadlineAt: time,
    traceparent: z
      .string()
      .optional()
      .describe("This attempt's span, as W3C Trace Context, if the server exports traces"),
    context: TurnContext,
  })
  .meta({ id: "Turn" });
export type Turn = z.infer<typeof Turn>;
