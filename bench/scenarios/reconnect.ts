import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { inParallel, messageText, numbered } from "../load.ts";
import { type Scenario, scaled } from "../scenario.ts";
import { type RoomcallDeployment, roomcall } from "../systems/roomcall.ts";
import { cpuMs, residentMib } from "../usage.ts";

const PEOPLE_PER_ROOM = 100;
const GIVE_UP_MS = 300_000;
const MAX_LOST_TRIES = 10;

interface Room {
  roomId: string;
  speaker: string;
}

/**
 * Everyone here has one address, so the crowd passes the limit on connections that have not signed in, and the server
 * may close one of these unread. Returns how many tries that cost.
 */
async function postThroughCrowd(deployment: RoomcallDeployment, { roomId, speaker }: Room): Promise<number> {
  const post = { roomId, text: messageText("Meanwhile"), key: randomUUID() };
  for (let lost = 0; ; lost++) {
    try {
      await deployment.callAs(speaker, "message.post", post);
      return lost;
    } catch (error) {
      if ((error as { code?: string }).code !== "unavailable" || lost === MAX_LOST_TRIES) throw error;
    }
  }
}

export const reconnect: Scenario<RoomcallDeployment> = {
  description: "10,000 people reconnect at once after the server is killed, and catch up",
  systems: [roomcall],
  // A round lasts until everyone is back.
  roundSeconds: 1,
  async prepare(deployment, size) {
    const heard = new Map<string, number>();
    const rooms: Room[] = [];
    for (const room of numbered("room", scaled(100, size))) {
      const handles = numbered(`${room}-person`, PEOPLE_PER_ROOM);
      const roomId = await deployment.createRoom(handles, []);
      rooms.push({ roomId, speaker: handles[0] as string });
      await inParallel(handles, (handle) => {
        heard.set(handle, 0);
        return deployment.connectPerson(handle, roomId, () => heard.set(handle, (heard.get(handle) ?? 0) + 1));
      });
    }
    let posts = 0;
    return async () => {
      await deployment.crash();
      const start = performance.now();
      posts++;
      const lostTries = await inParallel(rooms, (room) => postThroughCrowd(deployment, room));
      const missing = (): number => [...heard.values()].filter((count) => count !== posts).length;
      while (missing() > 0) {
        if (performance.now() - start > GIVE_UP_MS) throw new Error(`${missing()} did not hear each message once.`);
        await sleep(20);
      }
      return {
        "people back and caught up": heard.size,
        "seconds until the last": (performance.now() - start) / 1000,
        "posts over HTTP that were sent again": lostTries.reduce((sum, lost) => sum + lost, 0),
        "server CPU since its start, s": cpuMs(deployment.pids()) / 1000,
        "resident memory, MiB": residentMib(deployment.pids()),
      };
    };
  },
};
