import type { Party } from "../../../shared/entities/handoff-record.ts";
import { RoomcallError, refuseField } from "../../../shared/errors.ts";
import { listHandles } from "../../../shared/handles.ts";
import type { Output, Parsed } from "../../../shared/operations/index.ts";
import { addNotice } from "../../content/messages/add.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { lockDelivery } from "../../turns/deliveries/lock.ts";
import { reconsiderAfterEdit } from "../../turns/holds/agent-holds.ts";
import { readActor } from "../../workspace/identity/actors.ts";
import type { Call } from "../../workspace/identity/call.ts";
import { assertCanWrite, canRead } from "../../workspace/rooms/access.ts";
import type { LockedRoom } from "../../workspace/rooms/lock.ts";
import { assertPrincipalsMayChange, assertUnfinished, lockHandoffAs } from "./access.ts";
import { resolveInRevision } from "./annotations.ts";
import { audit } from "./audit.ts";
import { fileItemId, readRoomFiles, reviseFiles, withoutRoomFiles } from "./files.ts";
import { listGrants } from "./grants.ts";
import type { Ref } from "./hash-tree.ts";
import { filterRevisionFor, unhideMemories } from "./hidden-memories.ts";
import { assertMayLeaveRoom } from "./offer.ts";
import { partyOf, REDACTED, reviseRecord } from "./record.ts";
import { addRevision, headerOf, presentRevision, readRevision, recordOf } from "./revisions.ts";
import type { StoredHandoff } from "./rows.ts";
import { offeredTo, saveHandoff } from "./rows.ts";
import { type TakenSnapshot, withSnapshot } from "./snapshot.ts";
import { linkTo } from "./wording.ts";

export function continueHandoff(call: Call, input: Parsed<"handoff.continue">): Promise<Output<"handoff.continue">> {
  const { caller } = call;
  return withSnapshot(call, async (tx, take) => {
    const { handoff, room, access } = await lockHandoffAs(tx, caller, input.handoffId);
    await assertPrincipalsMayChange(tx, caller, { handoff, room });
    if (access !== "write") {
      const offered = offeredTo(handoff) === caller.handle;
      const advice = offered ? "Accept it first." : `Ask @${handoff.owner} for write access.`;
      throw new RoomcallError("forbidden", `You can read this handoff but not continue it. ${advice}`);
    }
    assertUnfinished(handoff);
    // HAND-2: of several writers who start from the same revision, only one succeeds.
    if (input.expectedRevisionId !== handoff.headId) {
      const { headId, revisions } = handoff;
      const message = `The head is revision ${revisions}, ${headId}. Read it, and continue from there.`;
      throw new RoomcallError("conflict", message, { headId, number: revisions });
    }

    let taken: TakenSnapshot | undefined;
    if (input.snapshot) {
      if (!room || !canRead(room, caller))
        throw refuseField("forbidden", "snapshot", "only a member of the handoff's room can take a new one.");
      assertCanWrite(room, caller.handle);
      taken = await take(tx, room, input.snapshot, handoff);
      await announceNewSnapshot(tx, room, handoff, caller.handle);
    }
    const parent = await readRevision(tx, handoff);
    const before = headerOf(parent);
    const record = await recordOf(tx, parent);
    const revised = reviseRecord(record, input.record, await nextActorAfter(tx, handoff, record.ownership.nextActor));
    const fromRoom = taken ? await readRoomFiles(tx, taken.range) : [];
    const carried = taken?.range.narrowed ? await withoutRoomFiles(tx, handoff.id, before.files) : before.files;
    const has = (refs: Ref[], name: string): boolean => refs.some(([id]) => id === fileItemId(name));
    const isLeftOut = (name: string): boolean =>
      has(before.files, name) && !has(carried, name) && !fromRoom.some((file) => file.name === name);
    if (taken && !taken.range.narrowed) unhideMemories(tx, handoff.id);
    audit(tx, handoff.id, caller.handle, "continued", { subject: `revision ${handoff.revisions + 1}` });
    const revision = await addRevision(tx, handoff, {
      parent,
      author: caller.handle,
      record: await resolveInRevision(tx, handoff, caller, revised, input.resolves),
      note: input.note,
      // A file that an author has replaced keeps the author's version, even though the room still has the original.
      files: await reviseFiles(tx, handoff, caller, {
        carried,
        fromRoom: fromRoom.filter(({ name }) => !has(carried, name)),
        // Removing a file that the narrower snapshot has already left out is not an error.
        changes: input.files.filter(({ name, remove }) => !remove || !isLeftOut(name)),
      }),
      snapshot: taken?.snapshot ?? before.snapshot,
    });
    // ACC-6: the receiver's team allowed the offer with the earlier record, so it must be asked again.
    if (handoff.offerDeliveryId !== null)
      await reconsiderAfterEdit(tx, (await lockDelivery(tx, handoff.offerDeliveryId)).delivery.messageId);
    return {
      ...saveHandoff(tx, handoff),
      revision: await filterRevisionFor(tx, caller, await presentRevision(tx, revision)),
    };
  });
}

/**
 * Chooses the record's next actor. If it named the sender or an earlier receiver, it now names the present receiver or
 * owner. Any other value was set by an author, and is kept.
 */
async function nextActorAfter(tx: Transaction, handoff: StoredHandoff, earlier: Party): Promise<Party> {
  const sql = "SELECT DISTINCT subject FROM handoff_audit WHERE handoff_id = $1 AND deed = 'offered'";
  const receivers = (await tx.all<{ subject: string }>(sql, handoff.id)).map(({ subject }) => subject);
  const named = earlier.id.replace(/^(?:agent|user):/, "@");
  if (![REDACTED, `@${handoff.createdBy}`, ...receivers].includes(named)) return earlier;
  return partyOf(await readActor(tx, offeredTo(handoff) ?? handoff.owner));
}

/** Posts a notice if anyone outside the room reads the handoff, because a new snapshot shows them more of the room. */
async function announceNewSnapshot(
  tx: Transaction,
  room: LockedRoom,
  handoff: StoredHandoff,
  author: string,
): Promise<void> {
  const granted = (await listGrants(tx, handoff.id)).map(({ handle }) => handle);
  const readers = new Set([handoff.owner, offeredTo(handoff) ?? handoff.owner, ...granted]);
  const outsiders = [...readers].filter((handle) => !room.members.has(handle));
  if (outsiders.length === 0) return;
  assertMayLeaveRoom(room, outsiders[0] as string);
  const text = `@${author} put a new snapshot of this room in ${linkTo(handoff)}, which is read outside it by ${listHandles(outsiders)}.`;
  addNotice(tx, room, text);
}
