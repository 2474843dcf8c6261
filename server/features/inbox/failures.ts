import type { Actor } from "../../../shared/entities/actor.ts";
import type { InboxItem } from "../../../shared/entities/inbox.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readDeliveryAs } from "../../turns/deliveries/access.ts";
import { toSummary } from "../../turns/deliveries/present.ts";
import { type DeliveryRow, toStored } from "../../turns/deliveries/rows.ts";
import { refreshInbox } from "../../workspace/identity/actors.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertPerson } from "../../workspace/identity/rights.ts";
import { narrowRoomIds, roomsOfRows } from "../../workspace/rooms/narrow.ts";
import { readRetryRefusal } from "../retrying/refusal.ts";

const SHOWN_FOR_MS = 7 * DAY_MS;

/**
 * Lists the failures of work that the person began. Work that an agent began by itself is shown to the room's owners.
 */
export async function failures(db: Reader, person: Actor, limit: number): Promise<InboxItem[]> {
  const since = db.now - SHOWN_FOR_MS;
  const recent = "SELECT room_id FROM deliveries WHERE state = 'failed' AND ended_at > $1 ORDER BY ended_at LIMIT $2";
  const roomIds = await narrowRoomIds(db, { handle: person.handle }, [roomsOfRows(db, recent, since)]);
  // The query repeats the condition of the partial index on held and failed deliveries, so that the planner can use it.
  const rows = await db.all<DeliveryRow>(
    `SELECT failed.* FROM members
     JOIN rooms ON rooms.id = members.room_id AND archived = 0
     JOIN deliveries AS failed ON failed.room_id = members.room_id AND (state = 'held' OR state = 'failed')
     JOIN messages AS asking ON asking.id = failed.message_id AND asking.deleted_at IS NULL
     JOIN messages AS opening ON opening.id = failed.chain_id
     LEFT JOIN actors AS starter ON starter.handle = opening.author AND starter.kind = 'person'
     WHERE members.handle = $1 AND members.room_id = ANY($4) AND role <> 'observer' AND failed.ended_at > $2
       AND (sender = $1 OR starter.handle = $1 OR (starter.handle IS NULL AND (role = 'owner' OR rooms.kind = 'direct')))
       AND NOT EXISTS (SELECT 1 FROM dismissed_failures AS dismissed WHERE dismissed.handle = $1
                       AND delivery_id = failed.id AND dismissed.ended_at = failed.ended_at)
     ORDER BY failed.ended_at DESC LIMIT $3`,
    person.handle,
    since,
    limit,
    roomIds,
  );
  const items: InboxItem[] = [];
  for (const delivery of rows.map(toStored)) {
    const { id, roomId, messageId, agent, lastAttempt, endedAt } = toSummary(delivery);
    items.push({
      type: "failure",
      id: `failure:${id}:${lastAttempt?.number}`,
      createdAt: endedAt as string,
      roomId,
      messageId,
      deliveryId: id,
      agent,
      error: lastAttempt?.error ?? null,
      ...(await readRetryRefusal(db, delivery)),
    });
  }
  return items;
}

export async function dismissFailure(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"inbox.dismiss">,
): Promise<Output<"inbox.dismiss">> {
  const { id, status } = await readDeliveryAs(tx, caller, input.deliveryId);
  assertPerson(caller, "dismiss a failure");
  if (status.state !== "failed") return {};
  const { handle } = caller;
  tx.run("DELETE FROM dismissed_failures WHERE handle = $1 AND ended_at < $2", handle, tx.now - SHOWN_FOR_MS);
  tx.run(
    `INSERT INTO dismissed_failures (handle, delivery_id, ended_at) VALUES ($1, $2, $3)
     ON CONFLICT (handle, delivery_id) DO UPDATE SET ended_at = $3`,
    handle,
    id,
    status.endedAt,
  );
  refreshInbox(tx, handle);
  return {};
}
