import { availableParallelism } from "node:os";
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";
import { plantingPlugin } from "./test/faults/plants.ts";

const timeouts = { testTimeout: 90_000, hookTimeout: 90_000, expect: { poll: { timeout: 15_000 } } };
const tags = [{ name: "long", description: "Takes so long that .ci/run leaves it out, unless it is given --all." }];

async function inWorkerd(name: string) {
  const miniflare = {
    bindings: {
      MIGRATIONS: await readD1Migrations("migrations/sql"),
      SETUP_SECRET: "a setup secret for tests",
      USER_MODELS: "tiny",
      USER_BASE_URL: "https://model.test/v1",
      JUDGE_MODEL: "strict",
      JUDGE_BASE_URL: "https://model.test/v1",
      USER_TOKENS_PER_MONTH: 12_000,
      USER_TOKENS_PER_RUN: 5000,
      FAULT_SEEDS: process.env.FAULT_SEEDS ?? "1-20",
    },
    ratelimits: { THREE_A_MINUTE: { namespace_id: "1", simple: { limit: 3, period: 60 as const } } },
  };
  return {
    // Some dependencies ship source maps without their sources, and each file would get a warning.
    logLevel: "error" as const,
    plugins: [
      plantingPlugin(process.env.FAULT_PLANT),
      // A verbose workerd reports each object that a test resets as an uncaught exception.
      cloudflareTest({ wrangler: { configPath: "wrangler.toml" }, miniflare, verbose: false }),
    ],
    test: {
      name,
      include: [`test/${name}/*.test.ts`],
      setupFiles: ["test/workerd/setup.ts"],
      // With the cache, all the modules go to workerd in one message, and the providers make that too large for it.
      fsModuleCache: false,
      // Loading the Worker again for each file takes as long as its tests. The setup file resets storage after each test.
      isolate: false,
      ...timeouts,
    },
  };
}

export default defineConfig({
  test: {
    tags,
    // Much of a test's time goes to waiting for another process, so even two cores have room for three.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    projects: [
      {
        test: {
          name: "unit",
          include: ["{clients,core,models,scenarios,scripts,sdk,web}/**/*.test.ts", "test/{fuzz,pins}/*.test.ts"],
          isolate: false,
          ...timeouts,
        },
      },
      await inWorkerd("workerd"),
      await inWorkerd("faults"),
      { test: { name: "lab", include: ["test/{lab,releases}/*.test.ts"], ...timeouts } },
      { test: { name: "slow", include: ["test/slow/*.test.ts"], tags, ...timeouts } },
      { test: { name: "package", include: ["test/package/*.test.ts"], tags, ...timeouts, testTimeout: 400_000 } },
      { test: { name: "browser", include: ["test/browser/*.test.ts"], tags, ...timeouts } },
    ],
  },
});
