import { refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { withdrawFromRoom } from "../../turns/deliveries/withdraw.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertCanWrite, assertOwner, lockRoomAs } from "../../workspace/rooms/access.ts";
import { saveDetails, withRoomChanges } from "../../workspace/rooms/details.ts";

export async function updateRoom(
  tx: Transaction,
  caller: Caller,
  input: Parsed<"room.update">,
): Promise<Output<"room.update">> {
  const { roomId, key: _key, ...changes } = input;
  const room = await lockRoomAs(tx, caller, roomId);
  const before = room.details;
  if (changes.archived === undefined) assertCanWrite(room, caller.handle);
  for (const field of Object.keys(changes)) {
    const passesOwnTask = field === "owner" && before.owner === caller.handle;
    if (field !== "status" && !passesOwnTask && before.kind !== "direct")
      assertOwner(room, caller.handle, `change \`${field}\``);
  }
  if (changes.owner !== undefined && (room.members.get(changes.owner)?.role ?? "observer") === "observer") {
    throw refuseField("invalid", "owner", `@${changes.owner} must be a member of the room, and not an observer.`);
  }
  const details = await withRoomChanges(tx, caller, before, changes);
  if (JSON.stringify(details) !== JSON.stringify(before)) saveDetails(tx, room, details);
  if (details.archived && !before.archived) {
    for (const handle of room.members.keys()) await withdrawFromRoom(tx, room, handle);
  }
  return { room: details };
}
