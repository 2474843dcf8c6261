import { z } from "zod";
import { Delivery } from "../entities/delivery.ts";
import { Activity, ActivityKind, Message } from "../entities/message.ts";
import { anyText, handles, id, label, nextCursor, paging, text } from "../fields.ts";
import { MAX_RECIPIENTS, MAX_TEXT_BYTES } from "../limits.ts";
import { read, write } from "./define.ts";
import { attachments } from "./files.ts";

/** Names one attempt. */
export const attemptFields = { deliveryId: id, attempt: z.int().min(1) };

export const readDuring = id.optional().describe("For an agent: shows only what this delivery's turn may be shown");

export const posted = {
  message: Message,
  deliveries: z.array(Delivery),
  unresolved: z.array(z.string()).describe("Names that reached nobody in the room"),
};

export const messageOperations = {
  "message.post": write(
    "Posts a message. Each agent that it addresses gets a delivery.",
    {
      roomId: id,
      text: anyText.describe("Blank only beside `files`"),
      files: attachments,
      to: handles(MAX_RECIPIENTS, "recipients").optional().describe("Recipients besides those that the text mentions"),
      replyTo: id.nullish(),
      during: id.optional().describe("For an agent: the delivery whose turn it posts from, in whichever room"),
      followUp: z.boolean().optional().describe("For a person: joins the oldest of your requests that is still queued"),
      interrupt: z.boolean().optional().describe("For a person: ends the request being served for you, and goes next"),
      answers: z.boolean().optional().describe("False sends it as something new, though a question awaits you"),
      answering: z
        .array(id)
        .max(MAX_RECIPIENTS)
        .optional()
        .describe("It answers no question but these, by message id, as when another may have come since you looked"),
    },
    posted,
    { posts: true },
  ),
  "message.get": read("Reads one message.", { messageId: id }, { message: Message }),
  "message.list": read(
    "Lists a room's messages, newest first.",
    { roomId: id, during: readDuring, ...paging },
    { messages: z.array(Message), nextCursor },
  ),
  "message.edit": write(
    "Changes your message. It asks the names that it adds, and withdraws from those it removes.",
    { messageId: id, text },
    posted,
    {
      posts: true,
    },
  ),
  "message.delete": write(
    "Erases a message, leaves a tombstone and cancels its open deliveries. For its author or a room owner.",
    { messageId: id },
    { message: Message },
  ),
  "mention.list": read(
    "Lists the messages that addressed you, newest first. For people; agents get deliveries.",
    {
      unread: z.boolean().default(false).describe("Only those that you have not read"),
      roomId: id.optional().describe("Only those in this room"),
      ...paging,
    },
    { mentions: z.array(z.object({ message: Message, read: z.boolean() })), nextCursor },
  ),

  "activity.post": write(
    "Shows a thought, a tool call or its result during a turn. It wakes nobody.",
    { ...attemptFields, kind: ActivityKind, tool: label.optional(), text: anyText },
    { activity: Activity },
  ),
  "activity.list": read(
    "Lists what an agent showed while it worked on a delivery, oldest first.",
    { deliveryId: id, ...paging },
    { activities: z.array(Activity), nextCursor },
  ),
  "activity.delete": write(
    "Erases an activity. For its author or a room owner.",
    { activityId: id },
    { activity: Activity },
  ),
  "draft.write": read(
    "Pushes a piece of the reply being written to the room's subscribers, as `draft`.",
    { ...attemptFields, offset: z.int().min(0).max(MAX_TEXT_BYTES), text: anyText },
    { messageId: z.string() },
  ),
};
