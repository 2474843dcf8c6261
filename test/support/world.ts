import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { inject, onTestFinished } from "vitest";
import { type Settings, startServer } from "../../server/index.ts";
import { withDefaults } from "../../server/kernel/settings.ts";
import { openStore } from "../../server/kernel/store/open.ts";
import { DATABASE_FILE } from "../../server/kernel/store/store.ts";
import { freePort } from "./daemon.ts";
import { emptyFolder } from "./folder.ts";
import { User } from "./user.ts";

export const ADMIN_TOKEN = "an-admin-token-for-tests-only";

/** An empty store of the kind that this run tests: a folder, and in the Postgres run a schema of its own. */
export async function freshStore(): Promise<Pick<Settings, "dataDir" | "databaseUrl">> {
  const dataDir = emptyFolder();
  const postgresUrl = inject("postgresUrl");
  if (!postgresUrl) return { dataDir };

  const schema = `test_${randomUUID().replaceAll("-", "")}`;
  const client = new pg.Client(postgresUrl);
  await client.connect();
  await client.query(`CREATE SCHEMA ${schema}`);
  await client.end();
  const url = new URL(postgresUrl);
  url.searchParams.set("options", `-c search_path=${schema}`);
  return { dataDir, databaseUrl: url.href };
}

let migrated: Promise<Buffer> | undefined;

async function migrateOnce(): Promise<Buffer> {
  const dataDir = emptyFolder();
  const store = await openStore(withDefaults({ dataDir }));
  // A server makes its own, such as the epoch that tells one store from another.
  await store.write(async (tx) => tx.run("DELETE FROM facts"));
  await store.close();
  return readFileSync(join(dataDir, DATABASE_FILE));
}

/** The same, but on SQLite the tables are there already: making them takes longer than most tests do. */
async function migratedStore(): ReturnType<typeof freshStore> {
  const store = await freshStore();
  if (store.databaseUrl) return store;
  migrated ??= migrateOnce();
  writeFileSync(join(store.dataDir, DATABASE_FILE), await migrated, { mode: 0o600 });
  return store;
}

/** A real server on an empty store, with a clock that can be moved. It is closed when the test ends. */
export async function startWorld(overrides: Partial<Settings> = {}) {
  let aheadMs = 0;
  const settings: Partial<Settings> = {
    ...(await migratedStore()),
    port: 0,
    adminToken: ADMIN_TOKEN,
    rateLimit: "off",
    logLevel: "warn",
    clock: (realMs) => realMs + aheadMs,
    ...overrides,
  };
  const server = await startServer({ ...settings, port: settings.port || (await freePort()) });
  const { url } = server;
  const admin = new User(url, "admin", ADMIN_TOKEN);

  async function create(kind: "person" | "agent", handle: string, fields = {}) {
    const { token } = await admin.call("actor.create", { handle, kind, ...fields });
    return new User(url, handle, token);
  }

  const world = {
    url,
    server,
    settings,
    admin,
    person: (handle: string, fields = {}) => create("person", handle, fields),
    agent: (handle: string, fields = {}) => create("agent", handle, fields),
    /** Moves the clock, and lets the server act on what has become due. */
    async advance({ ms = 0, seconds = 0, minutes = 0, hours = 0, days = 0 }) {
      aheadMs += ms + 1000 * (seconds + 60 * (minutes + 60 * (hours + 24 * days)));
      await world.server.runChores();
    },
    /** Stops the server and starts another on the same store and port. */
    async restart(meanwhile = async () => {}) {
      await world.server.close();
      await meanwhile();
      world.server = await startServer({ ...settings, port: Number(new URL(url).port) });
    },
  };
  onTestFinished(() => world.server.close());
  return world;
}

export type World = Awaited<ReturnType<typeof startWorld>>;

/** A world with the person ana, who owns a group room, and these agents in it. Each has that room as its default. */
export async function openRoom<const Handle extends string = "scout">(
  agents: Handle[] = ["scout" as Handle],
  roomFields = {},
  settings: Partial<Settings> = {},
) {
  const world = await startWorld(settings);
  const ana = await world.person("ana");
  const members = await Promise.all(agents.map((handle) => world.agent(handle)));
  const { room } = await ana.call("room.create", { kind: "group", name: "Work", members: agents, ...roomFields });
  for (const user of [ana, ...members]) user.roomId = room.id;
  const byHandle = Object.fromEntries(members.map((user) => [user.handle, user])) as Record<Handle, User>;
  return { world, room, roomId: room.id, ana, ...byHandle };
}
