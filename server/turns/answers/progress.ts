import type { Progress } from "../../../shared/entities/progress.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Reader } from "../../kernel/store/store.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { readDeliveryAs } from "../deliveries/access.ts";
import { hasEnded, isOpen, replyIdOf, type StoredDelivery, servedIdOf } from "../deliveries/delivery.ts";
import { toDeliveryResult } from "../deliveries/present.ts";
import { type DeliveryRow, findDelivery, toStored } from "../deliveries/rows.ts";
import type { Wait } from "./waits.ts";

/** A delivery and, for whoever asked, how the request that it serves stands. */
export async function getDelivery(
  db: Reader,
  caller: Caller,
  input: Parsed<"delivery.get">,
): Promise<Output<"delivery.get">> {
  const stored = await readDeliveryAs(db, caller, input.deliveryId);
  const { delivery } = await toDeliveryResult(db, stored, input.beforeAttempt);
  const carrier = delivery.batchId ? await findDelivery(db, delivery.batchId) : stored;
  const servedId = carrier && servedIdOf(carrier);
  const request = servedId === carrier?.id ? carrier : servedId && (await findDelivery(db, servedId));
  if (!request || request.sender !== caller.handle) return { delivery };
  return { delivery, progress: { chainId: request.chainId, state: await readProgress(db, request) } };
}

/** How a request stands as a whole, in whichever rooms its work goes on. */
export async function readProgress(db: Reader, request: StoredDelivery): Promise<Progress["state"]> {
  const sql = "SELECT * FROM deliveries WHERE chain_id = $1 AND parent_id = $2 ORDER BY created_at, id";
  const below = (await db.all<DeliveryRow>(sql, request.chainId, request.id)).map(toStored);
  const passedOn = new Set([request, ...below].flatMap(({ id, status }) => (status.state === "transferred" ? id : [])));
  const serves = (turn: StoredDelivery): boolean =>
    servedIdOf(turn) === request.id && (!turn.transferId || passedOn.has(turn.causeId ?? ""));
  const turns = [request, ...below.filter(serves)];
  if (turns.some(isOpen)) return "working";
  const waits = await db.all<Pick<Wait, "awaited">>("SELECT awaited FROM waits WHERE parent_id = $1", request.id);
  const asked = below.filter((each) => servedIdOf(each) === each.id);
  if (waits.length > 0) return waits.some(({ awaited }) => awaited === request.sender) ? "asking" : "working";

  const last = turns.reduce((latest, turn) => (endOf(turn) >= endOf(latest) ? turn : latest));
  const { state } = last.status;
  if (state === "failed" || state === "cancelled" || state === "transferred") return state;
  // Had what it asked been answered, or had a notice come, there would be a later turn. So it was stopped meanwhile.
  const wasStopped = asked.some(
    (each) => each.messageId === replyIdOf(last) || (each.status.state === "cancelled" && endOf(each) > endOf(last)),
  );
  return wasStopped ? "cancelled" : "processed";
}

function endOf({ status }: StoredDelivery): number {
  return hasEnded(status) ? status.endedAt : Infinity;
}
