import { setTimeout as sleep } from "node:timers/promises";
import { type Embedding, ENDPOINT, LOCAL, untilEmbedded, withModel } from "../embedding.ts";
import { inParallel, repeatFor } from "../load.ts";
import { proseFrom } from "../prose.ts";
import { type Scenario, scaled } from "../scenario.ts";
import { quantile } from "../statistics.ts";
import { type RoomcallDeployment, startRoomcall } from "../systems/roomcall.ts";
import type { System } from "../systems/system.ts";
import { openTripRoom, p99Until } from "../trips.ts";
import { fillRoom, MESSAGES_A_ROOM } from "./recall.ts";

type Workspace = RoomcallDeployment & { rooms: number; hasModel: boolean };

/** More than a model gets through while they are posted and one round is played. */
const BACKLOG_MESSAGES = 4000;

function workspaceOf(name: string, rooms: number, model?: Embedding): System<Workspace> {
  const { start } = model ? withModel(name, model) : { start: startRoomcall };
  return { name, start: async (options) => ({ ...(await start(options)), rooms, hasModel: model !== undefined }) };
}

export const meaning: Scenario<Workspace> = {
  description: "recall in a room of 10,000 messages: by meaning among ten such rooms, by words, and by meaning alone",
  // The endpoint answers at once, so the figures leave out the model's own time and count the call to it.
  systems: [workspaceOf("meaning", 10, ENDPOINT), workspaceOf("words", 10), workspaceOf("one-room", 1, ENDPOINT)],
  roundSeconds: 2,
  async prepare(workspace, size) {
    const seeds = Array.from({ length: workspace.rooms }, (_none, seed) => seed);
    const [own] = await inParallel(seeds, (seed) => fillRoom(workspace, seed, scaled(MESSAGES_A_ROOM, size)), 4);
    const { roomId, person } = own as NonNullable<typeof own>;
    if (workspace.hasModel) await untilEmbedded(workspace);
    const prose = proseFrom(123_456);
    const ask = async (): Promise<void> => {
      const recalled = await person.call("room.recall", { roomId, query: prose(5) });
      if (workspace.hasModel && recalled.meaning !== "complete") throw new Error("A recall went without meaning.");
    };
    return async (durationMs) => ({ "median recall, ms": quantile((await repeatFor(durationMs, [ask])).stepsMs, 0.5) });
  },
};

export const backlog: Scenario<RoomcallDeployment> = {
  description:
    "one quiet room while another's backlog is embedded: at an endpoint and, if it is installed, by a local model",
  systems: [withModel("endpoint", { ...ENDPOINT, delayMs: 20 }), ...(LOCAL ? [withModel("local", LOCAL)] : [])],
  roundSeconds: 2,
  async prepare(deployment) {
    const trip = await openTripRoom(deployment, "quiet", 0);
    const roomId = await deployment.createRoom(["writer"], []);
    const writer = await deployment.connectAs("writer");
    const prose = proseFrom(1);
    await untilEmbedded(deployment);
    return async (durationMs) => {
      const texts = Array.from({ length: BACKLOG_MESSAGES }, () => prose(12));
      await inParallel(texts, (text) => writer.call("message.post", { roomId, text }), 64);
      const before = await deployment.admin.call("recall.status");
      const p99 = await p99Until(sleep(durationMs), trip);
      const after = await deployment.admin.call("recall.status");
      const isFinished = after.pending === 0 && !after.counting;
      if (isFinished || after.embedded === before.embedded) throw new Error("No backlog was being embedded.");
      return { "p99, ms": p99, "texts embedded a second": ((after.embedded - before.embedded) / durationMs) * 1000 };
    };
  },
};
