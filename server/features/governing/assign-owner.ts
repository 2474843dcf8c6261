import { refuseField } from "../../../shared/errors.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { addNotice } from "../../content/messages/add.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Caller } from "../../workspace/identity/caller.ts";
import { assertAdmin, assertMayBring } from "../../workspace/identity/rights.ts";
import { isOwner, lockRoomAsAdmin } from "../../workspace/rooms/access.ts";
import { saveDetails } from "../../workspace/rooms/details.ts";
import { assertNotDirect, ensureOwner, membershipOf } from "../../workspace/rooms/members.ts";
import { addMembers, lockJoiningActor, updateMembership } from "../../workspace/rooms/memberships.ts";
import { toMember } from "../../workspace/rooms/roster.ts";

/** ACC-11: this is an admin's one way into a private room, so its members are always told. */
export async function assignOwner(
  tx: Transaction,
  caller: Caller,
  { roomId, handle }: Parsed<"room.assignOwner">,
): Promise<Output<"room.assignOwner">> {
  assertAdmin(caller, "give a room an owner");
  const actor = await lockJoiningActor(tx, handle);
  const room = await lockRoomAsAdmin(tx, roomId);
  assertNotDirect(room);
  if (actor.kind !== "person") throw refuseField("invalid", "handle", `@${handle} is an agent. Name a person.`);
  await assertMayBring(tx, caller, actor);
  if (!isOwner(room, handle)) {
    const membership = room.members.get(handle);
    if (membership) updateMembership(tx, room, { ...membership, role: "owner" });
    else addMembers(tx, room, [{ actor, role: "owner" }]);
    ensureOwner(tx, room);
    if (room.details.kind === "task" && room.details.owner === null)
      saveDetails(tx, room, { ...room.details, owner: handle });
    const isOwn = handle === caller.handle;
    const text = `@${caller.handle}, as an admin, made ${isOwn ? "themselves" : `@${handle}`} an owner of this room.`;
    addNotice(tx, room, text, { to: isOwn ? [] : [handle] });
  }
  return { member: toMember(membershipOf(room, handle)) };
}
