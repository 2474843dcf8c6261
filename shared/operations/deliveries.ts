import { z } from "zod";
import { Allowance } from "../entities/actor.ts";
import { Chain, Delivery, DeliveryState, RequestOutcome, retryRefusal, Usage } from "../entities/delivery.ts";
import { Message } from "../entities/message.ts";
import { Progress } from "../entities/progress.ts";
import { ContextOptions, Turn } from "../entities/turn.ts";
import { anyText, handle, handles, id, label, nextCursor, paging, text, time } from "../fields.ts";
import {
  DAY_MS,
  DEFAULT_CONCURRENCY,
  DEFAULT_GATHER_MS,
  DEFAULT_LEASE_MS,
  HOUR_MS,
  MAX_RECIPIENTS,
  MAX_WAIT_MS,
  SECOND_MS,
} from "../limits.ts";
import { read, write } from "./define.ts";
import { attachments } from "./files.ts";
import { attemptFields, posted } from "./messages.ts";

const taking = {
  leaseMs: z.int().min(SECOND_MS).max(HOUR_MS).default(DEFAULT_LEASE_MS),
  worker: label.optional().describe("Names this process in the attempt history; unique among the agent's workers"),
  context: ContextOptions.prefault({}),
  batch: z.boolean().default(false).describe("One turn may end several deliveries of a room: follow-ups, or answers"),
  gatherMs: z
    .int()
    .min(0)
    .max(DAY_MS)
    .default(DEFAULT_GATHER_MS)
    .describe("With `batch`: how long the first answer to a request waits for the others"),
};

const usage = Usage.optional().describe("What the attempt cost, kept with it");
const delivery = { delivery: Delivery };

export const deliveryOperations = {
  "delivery.listen": read(
    "Pushes `turn` whenever the agent has work and this connection a free slot.",
    {
      concurrency: z.int().min(0).max(1000).default(DEFAULT_CONCURRENCY).describe("Slots; 0 takes no more turns"),
      ...taking,
      running: z
        .array(z.object(attemptFields))
        .max(1000)
        .optional()
        .describe("After reconnecting: the turns that `worker` still has. Its others never arrived, and are released"),
    },
    {},
    { only: "socket" },
  ),
  "delivery.next": read(
    "Starts the agent's next turn, waiting up to `waitMs` for one.",
    { waitMs: z.int().min(0).max(MAX_WAIT_MS).default(0), ...taking },
    { turn: Turn.nullable() },
  ),
  "delivery.heartbeat": write("Renews an attempt's lease.", attemptFields, { leaseUntil: time }, { inTurn: true }),
  "delivery.complete": write(
    "Ends a turn and posts its reply, which goes back to whoever asked unless a line or sentence of it opens with another agent's name.",
    {
      ...attemptFields,
      text: text.nullish(),
      files: attachments,
      to: handles(MAX_RECIPIENTS, "recipients")
        .optional()
        .describe("Exactly whom it asks, whatever the text names; [] is the answer"),
      question: z.boolean().default(false).describe("The reply asks whom it mentions, else the asker, and awaits them"),
      usage,
    },
    { ...posted, message: Message.nullable() },
    { inTurn: true, posts: true },
  ),
  "delivery.fail": write(
    "Ends an attempt with an error. The delivery is retried with backoff, up to the room's `maxAttempts`.",
    {
      ...attemptFields,
      error: anyText,
      retry: z.boolean().default(true).describe("False ends the delivery now"),
      retryAfterMs: z.int().min(0).max(DAY_MS).optional().describe("Postpones the agent's whole queue, at no cost"),
      usage,
    },
    delivery,
    { inTurn: true },
  ),
  "delivery.release": write("Gives a turn back at no cost, as on shutdown.", { ...attemptFields, usage }, delivery, {
    inTurn: true,
  }),
  "delivery.ask": write(
    "Asks another agent from inside a turn and waits for its answer. A later answer comes as a turn of its own.",
    {
      ...attemptFields,
      to: handle,
      text,
      roomId: id.optional().describe("By default the turn's room"),
      timeoutMs: z.int().min(1).max(DAY_MS).default(MAX_WAIT_MS),
    },
    {
      message: Message.describe("The question, as posted"),
      answer: Message.nullable().describe(
        "The reply, or the notice that none will come; null when the wait ran out or the request is held",
      ),
      outcome: z
        .enum(["answered", "timed_out", "held", ...RequestOutcome.options])
        .describe(
          "With `held`, a loop limit holds the request: do not ask again, since its answer will come as a turn",
        ),
    },
    { posts: true },
  ),
  "delivery.get": read(
    "Reads a delivery with its latest 100 attempts.",
    { deliveryId: id, beforeAttempt: z.int().min(1).optional().describe("Gives the attempts before this number") },
    {
      ...delivery,
      progress: Progress.optional().describe("For whoever asked: how the request stands as a whole"),
      retryRefusal,
    },
  ),
  "delivery.list": read(
    "Lists a room's deliveries, newest first.",
    { roomId: id, state: DeliveryState.optional(), agent: handle.optional(), ...paging },
    { deliveries: z.array(Delivery), nextCursor },
  ),
  "delivery.retry": write(
    "Queues a failed or cancelled delivery again, or skips its wait for a retry. It must be allowed and approved afresh. For people.",
    { deliveryId: id },
    delivery,
  ),
  "delivery.cancel": write(
    "Cancels a delivery and tells its worker. For people, and for the agent that asked.",
    { deliveryId: id },
    delivery,
  ),
  "agent.stop": write(
    "Ends all of an agent's requests in a room, with all that it asked of others for them. For people.",
    { roomId: id, handle },
    { deliveries: z.array(Delivery).describe("Those of this room that it cancelled") },
    { audit: ["roomId", "handle"] },
  ),
  "delivery.allow": write(
    "Lets an agent of your team take work that is held because it comes from another team.",
    {
      deliveryId: id,
      scope: z.enum(["once", "room"]).default("once"),
      version: z.int().optional().describe("The `version` that you saw. If the work has changed since, a `conflict`"),
    },
    {},
    { audit: ["deliveryId", "scope"] },
  ),
  "delivery.refuse": write(
    "Cancels work that is held until your team allows it.",
    { deliveryId: id },
    {},
    { audit: ["deliveryId"] },
  ),

  "agent.reset": write(
    "Has an agent start afresh in a room: its turns there carry no earlier history. For people.",
    { roomId: id, handle },
    {},
    { audit: ["roomId", "handle"] },
  ),

  "allowance.list": read(
    "Lists the rooms in which an agent's team has allowed all work. For its team's people and admins.",
    { handle, ...paging },
    { allowances: z.array(Allowance), nextCursor },
  ),
  "allowance.revoke": write(
    "Withdraws a room's allowance. Other teams' work there that has not begun is held again.",
    { allowanceId: id },
    {},
    { audit: ["allowanceId"] },
  ),
  "token.createForTurn": write(
    "Gives a token for a model to hold. It works while this attempt runs, and lends the model none of the agent's reach.",
    {
      ...attemptFields,
      token: z
        .string()
        .regex(/^rc_[\w-]{32}$/, "must be a token that this operation gave")
        .optional()
        .describe("The token of an earlier turn, to serve this one instead: for a process that outlives its turns"),
    },
    { token: z.string() },
    { secret: true, inTurn: true },
  ),
  "chain.get": read(
    "Reads a chain, with those of its deliveries that are in your rooms, oldest first.",
    { chainId: id, ...paging },
    { chain: Chain, deliveries: z.array(Delivery), nextCursor },
  ),
  "chain.resume": write(
    "Lets a held chain go on with a fresh allowance. For people.",
    { chainId: id },
    { chain: Chain },
    { audit: ["chainId"] },
  ),
  "chain.stop": write(
    "Cancels all that is open in a chain. For people.",
    { chainId: id },
    { chain: Chain },
    { audit: ["chainId"] },
  ),
};
