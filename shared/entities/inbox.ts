import { z } from "zod";
import { time } from "../fields.ts";
import { ChainHold, DailyHold, retryRefusal } from "./delivery.ts";
import { HandoffEnding } from "./handoff.ts";
import { Message } from "./message.ts";
import { Question } from "./question.ts";

const common = {
  id: z.string().describe("Stays the same for as long as the item waits"),
  createdAt: time,
  roomId: z.string().nullable().describe("Null, as is `messageId`, when you are not in its room"),
  messageId: z.string().nullable(),
};

const heldText = { text: z.string(), fileNames: z.array(z.string()) };

function item<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & typeof common & Shape> {
  return z.object({ type: z.literal(type), ...common, ...shape });
}

/** Something that waits for a person. Clients skip types that they do not know. */
export const InboxItem = z
  .discriminatedUnion("type", [
    item("question", { agent: z.string(), text: z.string(), question: Question }),
    item("handoff_offer", { handoffId: z.string(), title: z.string(), owner: z.string(), offeredBy: z.string() }),
    item("handoff_outcome", {
      handoffId: z.string(),
      entry: z.int().describe("For `handoff.dismiss`"),
      title: z.string(),
      outcome: HandoffEnding,
      by: z.string().nullable().describe("Null when the server did it"),
      readable: z.boolean().describe("Whether you can still read the handoff"),
      text: z.string().nullable().describe("The result or the reason, if there is one and you can read the handoff"),
    }),
    item("held_work", {
      deliveryId: z.string(),
      agent: z.string(),
      sender: z.string().nullable(),
      ...heldText,
      related: z
        .array(z.object({ author: z.string().nullable(), ...heldText }))
        .describe("What else its turn is given to act on: the request that it serves, or the record of a handoff"),
      version: z.int().describe("For `delivery.allow`, so that it allows only what was seen"),
    }),
    item("held_chain", { chainId: z.string(), heldFor: ChainHold }),
    item("held_agent", {
      agent: z.string(),
      heldFor: DailyHold,
      limit: z.number().describe("The cap that was reached: turns, or US dollars"),
      count: z.int().describe("How many deliveries it holds"),
    }),
    item("failure", { deliveryId: z.string(), agent: z.string(), error: z.string().nullable(), retryRefusal }),
    item("mention", { message: Message }),
  ])
  .meta({ id: "InboxItem" });
export type InboxItem = z.infer<typeof InboxItem>;
export type InboxItemOf<Type extends InboxItem["type"]> = Extract<InboxItem, { type: Type }>;
