import type { Client } from "../../client/sdk/index.ts";
import { inParallel, messageText, numbered, repeatFor } from "../load.ts";
import { proseFrom } from "../prose.ts";
import { type Figures, type Scenario, type Size, scaled } from "../scenario.ts";
import { pairedRatios, series, spreadOf } from "../statistics.ts";
import { type RoomcallDeployment, startRoomcall } from "../systems/roomcall.ts";
import type { System } from "../systems/system.ts";
import { cpuMs } from "../usage.ts";

type Grown = RoomcallDeployment & { times: number };

const USUAL = { rooms: 100, backlog: 2000, memories: 1000 };
/** Deeper indexes and colder caches cost something, and one measure of CPU is not exact. */
const TOLERANCE = 2;

function grown(name: string, times: number): System<Grown> {
  return { name, start: async (options) => ({ ...(await startRoomcall(options)), times }) };
}

/** Half of the backlog is in one room, with all the Memories, and half is spread over the others. */
async function fill(person: Client, roomId: string, times: number, size: Size): Promise<void> {
  const count = (usual: number): string[] => numbered("item", scaled(usual * times, size));
  const open = async (): Promise<string> =>
    (await person.call("room.create", { kind: "group", members: ["bot"] })).room.id;
  const others = await inParallel(count(USUAL.rooms), open);
  await inParallel([...count(USUAL.backlog).entries()], ([index, item]) => {
    const place = index % 2 ? roomId : (others[(index / 2) % others.length] as string);
    return person.call("message.post", { roomId: place, text: messageText(`@bot ${item}`) });
  });
  const prose = proseFrom(1);
  const memories = count(USUAL.memories).map((item) => ({
    scope: "room" as const,
    roomId,
    text: `${item} ${prose(12)}`,
  }));
  while (memories.length > 0) await person.call("memory.import", { memories: memories.splice(0, 500) });
}

function callsOf(person: Client, agent: Client, roomId: string): Record<string, () => Promise<unknown>> {
  const query = "item-7";
  return {
    async "delivery.next and release"() {
      const { turn } = await agent.call("delivery.next");
      if (turn) await agent.call("delivery.release", { deliveryId: turn.deliveryId, attempt: turn.attempt });
      return turn;
    },
    "message.post": () => person.call("message.post", { roomId, text: messageText("a note") }),
    "room.get": () => person.call("room.get", { roomId }),
    "room.list": () => person.call("room.list"),
    "delivery.list": () => person.call("delivery.list", { roomId, state: "queued" }),
    "inbox.list": () => person.call("inbox.list"),
    "mention.list": () => person.call("mention.list"),
    "actor.list": () => person.call("actor.list"),
    "agent.stats": () => person.call("agent.stats", { handle: "bot" }),
    "message.search": () => person.call("message.search", { query }),
    "room.recall": () => person.call("room.recall", { roomId, query }),
    "memory.list": () => person.call("memory.list", { roomId }),
    "memory.search": () => person.call("memory.search", { roomId, query }),
    "memory.namespaces": () => person.call("memory.namespaces"),
    "handoff.list": () => person.call("handoff.list"),
  };
}

export const growth: Scenario<Grown> = {
  description: "each call's CPU with 1,000 rooms, a backlog of 20,000 and 10,000 Memories, and with a tenth of each",
  systems: [grown("ten-times", 10), grown("usual", 1)],
  roundSeconds: 1,
  parts: 15,
  async prepare(deployment, size) {
    const roomId = await deployment.createRoom(["ana"], ["bot"]);
    const [person, agent] = [await deployment.connectAs("ana"), await deployment.connectAs("bot")];
    await fill(person, roomId, deployment.times, size);

    return async (durationMs) => {
      const figures: Figures = {};
      for (const [name, call] of Object.entries(callsOf(person, agent, roomId))) {
        const bytes = JSON.stringify(await call()).length;
        const beforeMs = cpuMs(deployment.pids());
        const { stepsMs } = await repeatFor(durationMs, [call]);
        figures[`${name}: CPU ms`] = (cpuMs(deployment.pids()) - beforeMs) / stepsMs.length;
        figures[`${name}: bytes`] = bytes;
      }
      return figures;
    };
  },
  findMisses(systems) {
    const [large = [], usual = []] = systems;
    const growthOf = (label: string): number =>
      spreadOf(pairedRatios(series(large, label), series(usual, label))).median;
    return Object.keys(large[0] ?? {}).flatMap((label) => {
      const [cpu, result] = [growthOf(label), growthOf(label.replace("CPU ms", "bytes"))];
      const isMiss = cpu > TOLERANCE * Math.max(1, result);
      return isMiss ? `${label} grows ${cpu.toFixed(1)} times, and its result ${result.toFixed(1)}` : [];
    });
  },
};
