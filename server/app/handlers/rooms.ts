import type { roomOperations } from "../../../shared/operations/rooms.ts";
import { markRead } from "../../content/messages/mentions.ts";
import { removeMember, setRole } from "../../features/membership/members.ts";
import { updateRoom } from "../../features/membership/update-room.ts";
import { browseRooms, listRooms } from "../../features/room-state/list.ts";
import { getRoom } from "../../features/room-state/state.ts";
import type { Peer } from "../../workspace/identity/call.ts";
import { createRoom } from "../../workspace/rooms/create.ts";
import { addMember, joinRoom } from "../../workspace/rooms/members.ts";
import { feedsOf } from "../../workspace/subscriptions/feeds.ts";
import { listEvents } from "../../workspace/subscriptions/poll.ts";
import type { HandlersOf } from "./handler.ts";

export const roomHandlers: HandlersOf<typeof roomOperations> = {
  "room.create": { write: createRoom },
  "room.get": { read: getRoom },
  "room.list": { read: listRooms },
  "room.browse": { read: browseRooms },
  "room.update": { write: updateRoom },
  "room.join": { write: joinRoom },
  "room.addMember": { write: addMember },
  "room.setRole": { write: setRole },
  "room.removeMember": { write: removeMember },
  "room.markRead": { write: markRead },
  "room.events": { run: listEvents },
  "room.subscribe": { run: ({ node, origin }, input) => feedsOf(node).subscribe(origin.peer as Peer, input) },
  "room.unsubscribe": {
    async run({ node, origin }, input) {
      feedsOf(node).unsubscribe(origin.peer as Peer, input.roomId);
      return {};
    },
  },
};
