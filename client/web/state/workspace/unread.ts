import type { ListedRoom, Message, RoomEvent } from "../../../sdk/index.ts";

export function isUnread(message: Message, readSeq: number, me: string): boolean {
  return message.seq > readSeq && message.author !== me && !message.deletedAt;
}

/** A room's line in the list after more events. Events that it already reflects change nothing. */
export function countEvents(listed: ListedRoom, events: readonly RoomEvent[], me: string): ListedRoom {
  let room = listed;
  for (const event of events) {
    if (event.seq <= room.seq) continue;
    room = { ...room, seq: event.seq };
    if (event.type === "room.updated") Object.assign(room, event.room);
    if (event.type === "member.updated" && event.member.handle === me) room.role = event.member.role;
    if (event.type === "message.posted" && isUnread(event.message, room.readSeq, me)) {
      room.unread += 1;
      room.unreadMentions += Number(event.message.to.includes(me));
    }
  }
  return room;
}

/** Whether an event changes the counts in a way that only the server can work out. */
export function needsRecount(room: ListedRoom, event: RoomEvent, me: string): boolean {
  if (event.type === "room.updated") return event.room.archived;
  if (!("message" in event)) return false;
  const isAhead = event.message.seq > room.readSeq;
  const isForMe = event.message.to.includes(me);
  // The timeline may hear of a burst first, and move the cursor past a mention that it never showed.
  if (event.type === "message.posted") return isForMe && !isAhead;
  const isChanged = event.type === "message.deleted" || event.type === "message.edited";
  return isChanged && (isAhead || isForMe || room.unreadMentions > 0);
}

/** What is unread in a room at the least. A mention that was jumped past is not counted in `unread`. */
export function countUnread({ unread, unreadMentions }: ListedRoom): number {
  return Math.max(unread, unreadMentions);
}
