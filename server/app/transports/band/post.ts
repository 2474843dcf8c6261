import { hash } from "node:crypto";
import { z } from "zod";
import type { Message } from "../../../../shared/entities/message.ts";
import { RoomcallError, refuseField } from "../../../../shared/errors.ts";
import { text } from "../../../../shared/fields.ts";
import { normalizeHandle } from "../../../../shared/handles.ts";
import { MAX_RECIPIENTS, MINUTE_MS, SECOND_MS } from "../../../../shared/limits.ts";
import type { Reader } from "../../../kernel/store/store.ts";
import { isOpen, servedIdOf } from "../../../turns/deliveries/delivery.ts";
import { findDelivery } from "../../../turns/deliveries/rows.ts";
import { hasUsedKey } from "../../calls/receipts.ts";
import { type BegunTurn, findBegunTurn } from "./attempts.ts";
import { type BandCaller, type BandRequest, parse } from "./call.ts";
import type { Members } from "./present.ts";

/** Longer than an SDK goes on repeating a post whose answer it missed. */
const REPEAT_MS = 10 * SECOND_MS;

const name = z.string().max(200).nullish();
const Mention = z.object({ id: name, handle: name, kind: z.enum(["mention", "reference"]).nullish() });
const Post = z.object({
  message: z.object({
    content: text,
    mentions: z.array(Mention).min(1, "must name someone").max(MAX_RECIPIENTS),
    attachment_ids: z.array(z.unknown()).max(0, "cannot be sent in BAND's protocol here").nullish(),
  }),
});

interface Draft {
  roomId: string;
  text: string;
  to: string[];
}

function draftOf(roomId: string, body: unknown, author: string, members: Members): Draft {
  const { content, mentions } = parse(Post, body).message;
  const named = mentions.map(({ id, handle, kind }) => ({ handle: normalizeHandle(id || handle || ""), kind }));
  for (const { handle } of named) {
    if (handle === author) throw refuseField("invalid", "mentions", "you cannot mention yourself.");
    if (!members.has(handle)) throw refuseField("invalid", "mentions", `@${handle} is not in this room.`);
  }
  const to = [...new Set(named.filter(({ kind }) => kind !== "reference").map(({ handle }) => handle))];
  const written = content.replace(/@\[\[([\w-]{1,32})\]\]/g, "@$1");
  const missing = to.filter((handle) => !new RegExp(`@${handle}(?![\\w-])`, "i").test(written));
  // A block, such as code or a list, must still open its line.
  const gap = /^[\p{L}\p{N}@]/u.test(written) && !/^\d+[.)] /.test(written) ? " " : "\n\n";
  const names = missing.map((handle) => `@${handle}`).join(" ");
  return { roomId, to, text: names ? names + gap + written : written };
}

/** A post is the reply if it mentions the asker or, where the asker cannot be mentioned, if it asks no agent. */
async function isReply(db: Reader, { delivery }: BegunTurn, { to }: Draft, members: Members): Promise<boolean> {
  const servedId = servedIdOf(delivery);
  const asker = (servedId && (await findDelivery(db, servedId))?.sender) || "";
  return members.has(asker) ? to.includes(asker) : to.every((handle) => members.get(handle)?.kind !== "agent");
}

/** BAND's posts carry no key, so one is made from what is said, and from the turn or the moment that it is said in. */
async function planPost(
  db: Reader,
  agent: string,
  draft: Draft,
  members: Members,
): Promise<{ key: string; turn: BegunTurn | undefined; replies: boolean }> {
  const turn = await findBegunTurn(db, agent, draft.roomId);
  const keyOf = (occasion: unknown): string =>
    `band ${hash("sha256", JSON.stringify([draft, turn?.delivery.id, turn?.delivery.retries, occasion]), "base64url")}`;
  const status = turn?.delivery.status;
  if (turn && status && (!("endedAt" in status) || status.endedAt > db.now - MINUTE_MS)) {
    const replies = isOpen(turn.delivery)
      ? await isReply(db, turn, draft, members)
      : await hasUsedKey(db, agent, keyOf("reply"));
    const wasStopped = status.state === "cancelled" && status.endedAt > db.now - REPEAT_MS;
    if (wasStopped) throw new RoomcallError("lease_lost", "The request was cancelled. Stop working on it.");
    return { key: keyOf(replies ? "reply" : "post"), turn, replies };
  }
  const period = Math.floor(db.now / REPEAT_MS);
  const isRepeat = await hasUsedKey(db, agent, keyOf(period - 1));
  return { key: keyOf(isRepeat ? period - 1 : period), turn, replies: false };
}

export async function postMessage(agent: BandCaller, { params, body }: BandRequest): Promise<object> {
  const { handle } = agent.actor;
  const members = await agent.members(params.room);
  const draft = draftOf(params.room, body, handle, members);
  const { key, turn, replies } = await agent.node.store.read((db) => planPost(db, handle, draft, members));
  const { message } =
    turn && replies
      ? await agent.call("delivery.complete", { ...turn.attempt, text: draft.text, to: draft.to, key })
      : await agent.call("message.post", { ...draft, during: turn?.delivery.id, key });
  const { id, to } = message as Message;
  return { data: { id, success: true, recipients: to.map((each) => ({ id: each, handle: each })) } };
}
