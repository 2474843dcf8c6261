import type {} from "vitest";
import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl: string | undefined;
  }
}

/** Starts one cluster for the whole run. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  // Every test leaves a schema behind, and vacuuming tens of thousands of finished tables only takes time.
  const postgres = await startPostgres({ fsync: false, settings: { autovacuum: "off" } });
  project.provide("postgresUrl", postgres.url);
  return postgres.stop;
}
