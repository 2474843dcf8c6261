import type { ListedActor, ListedRoom, Member, RoomState } from "../../../sdk/index.ts";

/** As much of a room as the sidebar knows, which is enough to write in it while it cannot be read. */
export function placeholderOf(room: ListedRoom, me: string, actors: ReadonlyMap<string, ListedActor>): RoomState {
  const peer = actors.get(room.peer ?? "");
  const members: Member[] = [{ handle: me, kind: "person", role: room.role }];
  if (peer) members.push({ handle: peer.handle, kind: peer.kind, role: "member" });
  const nothing = { messages: [], deliveries: [], waits: [], activityCounts: {}, hasEarlier: false, hasLater: false };
  return { room, seq: room.seq, epoch: "", members, ...nothing };
}
