import type { Actor } from "../../../shared/entities/actor.ts";
import { ChainHold, type Consent } from "../../../shared/entities/delivery.ts";
import type { InboxItem, InboxItemOf } from "../../../shared/entities/inbox.ts";
import type { Message } from "../../../shared/entities/message.ts";
import { writeBrief } from "../../../shared/handoff-brief.ts";
import { sourceIn } from "../../content/messages/extras.ts";
import type { MessageRow } from "../../content/messages/rows.ts";
import { toMessage } from "../../content/messages/rows.ts";
import { isoTime, type Reader } from "../../kernel/store/store.ts";
import { webhookIdOf } from "../../turns/chains/held-calls.ts";
import type { DeliveryRow } from "../../turns/deliveries/rows.ts";
import { toStored } from "../../turns/deliveries/rows.ts";
import { annotationsOpenAt } from "../handoffs/annotations.ts";
import { presentRevision, readRevision } from "../handoffs/revisions.ts";
import type { StoredHandoff } from "../handoffs/rows.ts";
import { findHandoff } from "../handoffs/rows.ts";

type HeldText = Pick<InboxItemOf<"held_work">, "text" | "fileNames">;

function heldTextOf({ text, files = [] }: Message): HeldText {
  return { text, fileNames: files.filter(({ deletedAt }) => !deletedAt).map(({ name }) => name) };
}

/** A webhook's instruction is not in its message's text, yet the turn acts on it. */
function instructionOf({ source }: Message): InboxItemOf<"held_work">["related"] {
  return source?.instruction ? [{ author: source.owner, text: source.instruction, fileNames: [] }] : [];
}

/** An offer's message does not describe the work, so the team is shown the handoff's record too. */
async function offeredRecord(
  db: Reader,
  handoffId: string,
  offeredAt: number,
): Promise<InboxItemOf<"held_work">["related"]> {
  const handoff = (await findHandoff(db, handoffId)) as StoredHandoff;
  if (handoff.status === "purged") return [];
  const head = await presentRevision(db, await readRevision(db, handoff));
  // The turn is shown no annotation that an outsider adds after the offer.
  const open = await annotationsOpenAt(db, handoffId, head.number);
  const annotations = open.filter(({ createdAt }) => Date.parse(createdAt) <= offeredAt);
  return [
    {
      author: head.author,
      text: writeBrief(handoff.title, head, annotations),
      fileNames: head.files.map(({ name }) => name),
    },
  ];
}

/**
 * ACC-6: lists other teams' held requests to the person's agents, with their text but nothing else about their rooms.
 */
export async function heldWork(db: Reader, person: Actor, limit: number): Promise<InboxItem[]> {
  const rows = await db.all<DeliveryRow & { role: string | null }>(
    `SELECT deliveries.*, role FROM actors
     JOIN deliveries ON agent = actors.handle AND state = 'held' AND ended_at IS NULL AND held_for = 'approval'
     LEFT JOIN members ON members.room_id = deliveries.room_id AND members.handle = $1
     WHERE actors.kind = 'agent' AND actors.teams = ANY($2) ORDER BY deliveries.id DESC LIMIT $3`,
    person.handle,
    // An agent has one team, so its stored list is one of these.
    person.teams.map((team) => JSON.stringify([team])),
    limit,
  );
  const items: InboxItem[] = [];
  for (const row of rows) {
    const { id, agent, sender, roomId, messageId, createdAt, consent, handoffId } = toStored(row);
    const sql = `SELECT * FROM messages WHERE id IN (SELECT message_id FROM consent_messages WHERE delivery_id = $1)
      ORDER BY created_at, seq`;
    const messages = (await db.all<MessageRow>(sql, id)).map(toMessage);
    items.push({
      type: "held_work",
      id: `held_work:${id}`,
      createdAt: isoTime(createdAt),
      ...(row.role === null ? { roomId: null, messageId: null } : { roomId, messageId }),
      deliveryId: id,
      agent,
      sender,
      ...heldTextOf(messages.find((message) => message.id === messageId) as Message),
      related: [
        ...messages
          .filter((message) => message.id !== messageId)
          .map((message) => ({ author: message.author, ...heldTextOf(message) })),
        ...messages.flatMap(instructionOf),
        ...(handoffId ? await offeredRecord(db, handoffId, createdAt) : []),
      ],
      version: (consent as Consent).version,
    });
  }
  return items;
}

interface HeldChain {
  id: string;
  chainId: string;
  heldFor: ChainHold;
  roomId: string;
  messageId: string;
  createdAt: number;
  /** Those of the chain's first message, if that is what the hourly limit holds. */
  extras: string | null;
}

/**
 * LOOP-3: lists the chains held in the person's rooms, and those that the person began. If such a chain is held in a
 * room where they cannot write, the item points to their own first message.
 */
export async function heldChains(db: Reader, person: Actor, limit: number): Promise<InboxItem[]> {
  const rows = await db.all<HeldChain>(
    `SELECT held.id, held.chain_id, held.held_for, held.created_at,
       CASE WHEN held.message_id = opening.id AND held.held_for = 'maxAgentWakesPerHour' THEN opening.extras END AS extras,
       COALESCE(here.room_id, opening.room_id) AS room_id,
       CASE WHEN here.room_id IS NULL THEN opening.id ELSE held.message_id END AS message_id
     FROM deliveries AS held JOIN messages AS opening ON opening.id = held.chain_id
     LEFT JOIN members AS here ON here.room_id = held.room_id AND here.handle = $1 AND here.role <> 'observer'
     WHERE held.id IN (SELECT MIN(id) FROM deliveries WHERE state = 'held' AND held_for = ANY($2) GROUP BY chain_id, room_id)
       AND (here.room_id IS NOT NULL
            OR (opening.author = $1 AND EXISTS (SELECT 1 FROM members WHERE room_id = opening.room_id AND handle = $1)))
     ORDER BY held.id DESC`,
    person.handle,
    ChainHold.options,
  );
  const oneEach = new Map(rows.map((row) => [webhookIdOf(sourceIn(row.extras)) ?? row.chainId, row]));
  return [...oneEach.values()].slice(0, limit).map(({ id, createdAt, extras: _extras, ...rest }) => ({
    type: "held_chain",
    id: `held_chain:${id}`,
    createdAt: isoTime(createdAt),
    ...rest,
  }));
}
