// Records what this version stores and offers, for later versions to be tested against: npm run record-release
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { callHttp, exportHandoff } from "../../client/sdk/index.ts";
import { VERSION } from "../../server/kernel/runtime/package.ts";
import { DATABASE_FILE } from "../../server/kernel/store/store.ts";
import { embedAll, startEmbeddings } from "../support/embeddings.ts";
import { ALLOW_RECEIVERS } from "../support/receiver.ts";
import { openCompany } from "../support/sign-on.ts";
import { query } from "../support/stored.ts";
import { connectToOutside } from "./outside.ts";
import { RELEASES_DIR, STILL_CLOCK } from "./releases.ts";
import { listSurface } from "./surface.ts";
import { fillWithEverything } from "./workspace.ts";

const TABLES_LEFT_EMPTY = [
  // These have rows only while some work is under way.
  ...["handoff_leftovers", "import_parts", "owed_records", "room_erasures", "sso_attempts"],
  ...["handoff_uploads", "uploads"],
  // These are the server's own bookkeeping after an upgrade, a run of failed transfers or an expiry.
  ...["handoff_strays", "receiver_health", "retention_marks"],
];

async function emptyTables(place: { dataDir?: string }) {
  const tables = await query(place, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name");
  const empty = tables.map(({ name }) => `SELECT '${name}' AS name WHERE NOT EXISTS (SELECT 1 FROM "${name}")`);
  return (await query(place, empty.join(" UNION ALL "))).map(({ name }) => name);
}

test(`record ${VERSION}`, async () => {
  const folder = join(RELEASES_DIR, VERSION);
  if (existsSync(folder)) throw new Error(`${VERSION} is already recorded. Raise the version in package.json first.`);

  const company = await openCompany(
    { ROOMCALL_OIDC_ALLOWED_DOMAINS: "example.com" },
    { ...ALLOW_RECEIVERS, clock: STILL_CLOCK },
  );
  const { world } = company;
  const { url, admin, settings } = world;
  const workspace = await fillWithEverything(url, admin.token);
  const { reads: more, outside } = await connectToOutside(company, workspace.tokens);
  const reads = [];
  for (const [as, operation, input = {}] of [...workspace.reads, ...more])
    reads.push({ as, operation, input, data: await callHttp({ url, token: workspace.tokens[as] }, operation, input) });
  const bundle = await exportHandoff(admin, workspace.handoffId);

  // The model comes last, so that the reads are those of a server without one.
  Object.assign(settings, (await startEmbeddings()).settings);
  await world.restart();
  await embedAll(world);
  await world.server.close();
  const database = readFileSync(join(settings.dataDir, DATABASE_FILE));
  const unfilled = (await emptyTables(settings)).filter((name) => !TABLES_LEFT_EMPTY.includes(name));
  expect(unfilled, "Add these kinds of record to the release's workspace").toEqual([]);

  const surface = await listSurface();
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "roomcall.db.gz"), gzipSync(database));
  writeFileSync(join(folder, "workspace.json.gz"), gzipSync(JSON.stringify({ ...workspace, reads, outside })));
  writeFileSync(join(folder, "handoff.zip"), bundle);
  writeFileSync(join(folder, "surface.txt"), `${surface.join("\n")}\n`);
});
