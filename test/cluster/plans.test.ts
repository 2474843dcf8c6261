import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../support/postgres.ts";
import { query } from "../support/stored.ts";
import { openRoom } from "../support/world.ts";

const TRIPS = 20;

// Postgres plans a prepared statement again at every call if knowing its values makes the plan look much cheaper.
test("once Postgres has statistics, no statement of a round trip is planned again at every call", async () => {
  const settings = { shared_preload_libraries: "pg_stat_statements", "pg_stat_statements.track_planning": "on" };
  const postgres = await startPostgres({ fsync: false, settings: { ...settings, autovacuum: "off" } });
  onTestFinished(postgres.stop);
  const place = { databaseUrl: postgres.url };
  const { ana, scout } = await openRoom(["scout"], {}, { ...place, databaseConnections: 2 });
  async function makeTrips(count: number) {
    for (let made = 0; made < count; made++) {
      await ana.say("@scout next, please");
      await (await scout.nextTurn()).reply("Done");
    }
  }
  await makeTrips(5 * TRIPS);
  // Other rooms with the same history, so that reading a whole table is no bargain.
  for (const table of ["messages", "deliveries"]) {
    await query(
      place,
      `INSERT INTO ${table} SELECT copied.* FROM ${table} AS real, generate_series(1, 50) AS n,
         jsonb_populate_record(real, jsonb_build_object('id', real.id || n, 'room_id', 'room_' || n)) AS copied`,
    );
  }
  await query(place, "CREATE EXTENSION pg_stat_statements; ANALYZE");
  await makeTrips(TRIPS);
  await query(place, "SELECT pg_stat_statements_reset()");

  await makeTrips(TRIPS);

  const ofEachTrip = await query(place, `SELECT query, plans FROM pg_stat_statements WHERE calls >= ${TRIPS}`);
  expect(ofEachTrip.length).toBeGreaterThan(10);
  expect(ofEachTrip.filter(({ plans }) => Number(plans) >= TRIPS)).toEqual([]);
});
