import { inParallel, numbered } from "../load.ts";
import { type Scenario, scaled } from "../scenario.ts";
import { bareSqlite, bullmq, bullmqOneWorker, jetstream, relay } from "../systems/baselines.ts";
import { roomcall } from "../systems/roomcall.ts";
import { openTripRoom, tripRound } from "../trips.ts";

export const rooms: Scenario = {
  description: "64 rooms of 1,000 earlier messages, each with one round trip in flight",
  systems: [roomcall, bullmq, bullmqOneWorker, jetstream, bareSqlite, relay],
  roundSeconds: 4,
  async prepare(deployment, size) {
    const trips = await inParallel(numbered("room", 64), (name) => openTripRoom(deployment, name, scaled(1000, size)));
    return tripRound(deployment, trips);
  },
};
