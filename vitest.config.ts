import { defineConfig } from "vitest/config";
import { isMissing } from "./test/support/programs.ts";

const common = {
  isolate: false,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 10_000, interval: 10 } },
};

/** These spend their time starting programs, so they run apart and `npm test` stays quick on a slow machine. */
const PROGRAM_TESTS = [
  "test/docs/{fragments,programs,shell,tutorial}.test.ts",
  "test/cli/{attach,automations,call,demo,export,handoff,memory,room,send,serve,steer,tail}.test.ts",
  "test/behaviour/{alert-story,dense-bundles,process,small-heap,transfer-crashes,unsigned-records}.test.ts",
  "test/store/{full-disk,sync}.test.ts",
  "test/runner/{acp,acp-conversation,command,examples,exec,worktrees}.test.ts",
  "test/integrations/{examples,one-task,python}.test.ts",
];

const skipsPostgres = process.argv.includes("postgres") && isMissing("postgres");

// The behaviour and SDK suites run on both stores; test/cluster needs Postgres, and the rest needs no store in particular.
export default defineConfig({
  test: {
    maxWorkers: 3,
    passWithNoTests: skipsPostgres,
    projects: [
      {
        test: {
          ...common,
          name: "package",
          include: ["test/package/*.test.ts"],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      {
        test: {
          ...common,
          name: "sqlite",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{cluster,package}/**", ...PROGRAM_TESTS],
        },
      },
      { test: { ...common, name: "release", include: ["test/compat/record-release.ts"], testTimeout: 120_000 } },
      { test: { ...common, name: "programs", include: PROGRAM_TESTS } },
      {
        test: {
          ...common,
          name: "postgres",
          include: skipsPostgres ? [] : ["test/{behaviour,sdk,cluster}/**/*.test.ts"],
          globalSetup: "test/support/postgres-setup.ts",
        },
      },
    ],
  },
});
