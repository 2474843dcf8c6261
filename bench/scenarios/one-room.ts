import { type Scenario, scaled } from "../scenario.ts";
import { bareSqlite, bullmq, jetstream, relay } from "../systems/baselines.ts";
import { roomcall } from "../systems/roomcall.ts";
import { openTripRoom, tripRound } from "../trips.ts";

export const oneRoom: Scenario = {
  description: "one room of 1,000 earlier messages, with one round trip in flight",
  systems: [roomcall, bullmq, jetstream, bareSqlite, relay],
  roundSeconds: 2,
  async prepare(deployment, size) {
    return tripRound(deployment, [await openTripRoom(deployment, "room", scaled(1000, size))]);
  },
};
