import type { Message } from "../../../shared/entities/message.ts";
import { MAX_RESULT_BYTES } from "../../../shared/limits.ts";
import { readMessages } from "../../content/messages/rows.ts";
import { Excerpts } from "../../kernel/store/excerpts.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { StoredConsent, StoredDelivery } from "../deliveries/delivery.ts";
import { servedIdOf } from "../deliveries/delivery.ts";
import type { Visibility } from "./visibility.ts";

/** The SQL condition for a delivery that belongs to the request `id`, or to the chain `id` if there is no request. */
export function belongsSql(servedId: string | null, id = "$1"): string {
  return servedId === null ? `asked.chain_id = ${id} AND asked.parent_id IS NULL` : `asked.parent_id = ${id}`;
}

/**
 * DEL-9: all the answers so far to the request that an answer's turn serves, oldest first, from the rooms that its agent
 * is still in (ACC-2). Those that it waited for inside a turn are among them. Past a budget the oldest are
 * cut, since earlier turns have carried them.
 */
export async function readAnswers(db: Reader, delivery: StoredDelivery, visibility: Visibility): Promise<Message[]> {
  const servedId = servedIdOf(delivery);
  const rows = await db.all<{ id: string; consent: string | null }>(
    `SELECT messages.id, answer.consent FROM (
       SELECT message_id, consent FROM deliveries AS asked
       WHERE ${belongsSql(servedId)} AND agent = $2 AND kind = 'answer' AND state NOT IN ('held', 'cancelled')
       UNION ALL SELECT answer_id, NULL FROM deliveries AS asked JOIN asks ON request_id = asked.id
       WHERE ${belongsSql(servedId)} AND sender = $2) AS answer
     JOIN messages ON messages.id = answer.message_id
     WHERE deleted_at IS NULL AND EXISTS (SELECT 1 FROM members WHERE room_id = messages.room_id AND handle = $2)
     ORDER BY created_at, messages.id`,
    servedId ?? delivery.chainId,
    delivery.agent,
  );
  const ids = [...new Set(rows.map(({ id }) => id))];
  // The team may allow answers in any order, and each that they have allowed may be carried by the last turn.
  const isAllowed = (id: string): boolean =>
    rows.some(
      (row) => row.id === id && (JSON.parse(row.consent ?? "null") as StoredConsent | null)?.state === "allowed",
    );
  async function readShown(some: string[]): Promise<Message[]> {
    const shown: Message[] = [];
    for (const message of await readMessages(db, some)) {
      if (message.id === delivery.messageId) shown.push(message);
      else shown.push(...(await visibility.filter([message], isAllowed(message.id))));
    }
    return shown.sort((a, b) => some.indexOf(a.id) - some.indexOf(b.id));
  }
  const whereWhole = ({ id }: Message): string => `message.get has all of ${id}`;
  return (await new Excerpts(MAX_RESULT_BYTES).read(ids.reverse(), readShown, whereWhole)).reverse();
}

/**
 * Whom else the agent awaits for the request that a turn serves. An answer is awaited until a turn ends it, so only the
 * last turn finds nobody here. `ended` are the deliveries that this turn ends.
 */
export async function readAwaited(db: Reader, delivery: StoredDelivery, ended: StoredDelivery[]): Promise<string[]> {
  const servedId = servedIdOf(delivery);
  // A person's answer has no wait: that ended as they wrote.
  const rows = await db.all<{ id: string; awaited: string }>(
    `SELECT id, awaited FROM waits AS asked WHERE ${belongsSql(servedId)} AND asker = $2
     UNION ALL SELECT id, sender FROM deliveries AS asked WHERE ${belongsSql(servedId)} AND agent = $2
       AND kind = 'answer' AND wait_id IS NULL AND sender IS NOT NULL AND ended_at IS NULL
     ORDER BY 1`,
    servedId ?? delivery.chainId,
    delivery.agent,
  );
  const own = new Set(ended.map(({ id, waitId }) => waitId ?? id));
  return [...new Set(rows.filter(({ id }) => !own.has(id)).map(({ awaited }) => awaited))];
}
