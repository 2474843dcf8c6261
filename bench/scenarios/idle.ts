import { setTimeout as sleep } from "node:timers/promises";
import { inParallel, numbered } from "../load.ts";
import { type Scenario, scaled } from "../scenario.ts";
import { relay } from "../systems/baselines.ts";
import { roomcall } from "../systems/roomcall.ts";
import { cpuMs, openFiles, residentMib } from "../usage.ts";

const PEOPLE_PER_ROOM = 100;

export const idle: Scenario = {
  description: "10,000 people connected and silent, each subscribed to one of 100 rooms",
  systems: [roomcall, relay],
  // Roomcall pings each connection every 50 seconds and the relay every 25, so a round holds whole turns of both.
  roundSeconds: 50,
  async prepare(deployment, size) {
    const rooms = numbered("room", scaled(100, size));
    for (const room of rooms) {
      const handles = numbered(`${room}-person`, PEOPLE_PER_ROOM);
      const roomId = await deployment.createRoom(handles, []);
      await inParallel(handles, (handle) => deployment.connectPerson(handle, roomId, () => {}));
    }
    return async (durationMs) => {
      const cpuBeforeMs = cpuMs(deployment.pids());
      await sleep(durationMs);
      if (openFiles(deployment.pids()) < rooms.length * PEOPLE_PER_ROOM) throw new Error("Connections were dropped.");
      return {
        "resident memory, MiB": residentMib(deployment.pids()),
        "CPU, % of a core": ((cpuMs(deployment.pids()) - cpuBeforeMs) / durationMs) * 100,
      };
    };
  },
};
