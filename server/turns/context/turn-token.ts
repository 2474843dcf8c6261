import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Store } from "../../kernel/store/store.ts";
import type { Call } from "../../workspace/identity/call.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import type { Identity } from "../../workspace/identity/credentials.ts";
import { issueTurnToken } from "../../workspace/identity/credentials.ts";
import type { Roster } from "../../workspace/rooms/roster.ts";
import { readRoom } from "../../workspace/rooms/roster.ts";
import { lockOwnDelivery } from "../deliveries/access.ts";
import { assertRunning, isRunning } from "../deliveries/attempts.ts";
import { findDelivery } from "../deliveries/rows.ts";
import { readReach } from "./reach.ts";

// ACC-8. A model holds a token for one turn, which can call these and nothing else. Each of them finds rooms, handoffs
// and Memories through functions that heed the caller's reach.
const OPEN_TO_MODELS = new Set<string>([
  ...["actor.whoami", "actor.get", "actor.list", "team.list", "server.get"],
  ...["room.create", "room.get", "room.list", "room.recall"],
  ...["message.post", "message.get", "message.list", "message.search"],
  ...["schedule.create", "schedule.list", "schedule.delete"],
  ...["file.create", "file.get", "file.read", "file.list"],
  ...["memory.save", "memory.get", "memory.list", "memory.search", "memory.update", "memory.forget"],
  ...["handoff.draft", "handoff.create", "handoff.list", "handoff.get", "handoff.resume", "handoff.revisions"],
  ...["handoff.snapshot", "handoff.readFile", "handoff.compare", "handoff.verify", "handoff.annotations"],
  ...["handoff.accept", "handoff.decline", "handoff.annotate", "handoff.continue", "handoff.offer", "handoff.complete"],
]);

/** Who makes a call. A turn's token, or a read that names its turn in `during`, limits the agent to that turn's reach. */
export function callerOf(
  store: Store,
  { actor, turn }: Identity,
  name: string,
  during?: unknown,
): Caller | Promise<Caller> {
  // A host asks who it is before any turn has begun.
  if (name === "actor.whoami") return actor;
  if (turn && !OPEN_TO_MODELS.has(name)) throw closedToModels(`call ${name}`);
  const deliveryId = turn?.deliveryId ?? during;
  if (typeof deliveryId !== "string") return actor;
  return store.read(async (db) => {
    const delivery = await findDelivery(db, deliveryId);
    if (turn && !(delivery && isRunning(delivery, turn.attempt)))
      throw new RoomcallError("forbidden", "This token serves one turn, and that turn is over.");
    if (delivery?.agent !== actor.handle) throw refuseField("not_found", "during", "is not a delivery of yours.");
    return { ...actor, reach: await readReach(db, actor, (await readRoom(db, delivery.roomId)) as Roster, delivery) };
  });
}

export function closedToModels(action: string): RoomcallError {
  return new RoomcallError("forbidden", `This token serves one turn, and cannot ${action}.`);
}

export function createTurnToken(
  { caller, identity, write }: Call,
  input: Parsed<"token.createForTurn">,
): Promise<Output<"token.createForTurn">> {
  return write(async (tx) => {
    const { delivery } = await lockOwnDelivery(tx, caller, input.deliveryId);
    assertRunning(delivery, input.attempt);
    return { token: await issueTurnToken(tx, identity, input, input.token) };
  });
}
