import { execFile, spawnSync } from "node:child_process";
import { cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { build as bundle } from "esbuild";
import { parse as parseToml } from "smol-toml";
import { build as buildSite } from "vite";
import type { LabManifest } from "../clients/cli/local/runtime.ts";
import PACKAGE from "../package.json" with { type: "json" };
import { packDistances } from "../scenarios/missing-apprentice/distance-table.ts";
import { exploreWorld } from "../scenarios/missing-apprentice/search.ts";
import { WORLD } from "../scenarios/missing-apprentice/world.ts";
import { findWorldFaults } from "../scenarios/missing-apprentice/world-check.ts";
import { buildReportTemplate } from "./report-template.ts";

/** Every command loads these packages. Finding and reading their hundreds of files took most of its start, so they are bundled. */
const LOADED_AT_START =
  /^(@stdlib\/|@noble\/|@marcbachmann\/|@lezer\/|(zod|commander|cli-progress|diff|fast-xml-builder|pure-rand|re2js)$)/;

await rm("dist", { recursive: true, force: true });
await mkdir("dist");
await Promise.all([solveWorld(), recordEnvironment(), copyPythonPackage(), copyExample()]);
await Promise.all([
  bundleLocalLab(),
  bundleClients(),
  emitSdkTypes(),
  buildSite({ root: "web", logLevel: "warn" }),
  buildReportTemplate("dist/report.html"),
]);

async function solveWorld(): Promise<void> {
  const faults = findWorldFaults(WORLD);
  if (faults.length > 0) throw new Error(`missing_apprentice is broken:\n${faults.join("\n")}`);
  await writeJson("scenarios/missing-apprentice/distances.generated.json", packDistances(exploreWorld()));
}

async function recordEnvironment(): Promise<void> {
  const git = spawnSync("git", ["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"], { encoding: "utf8" });
  const source_revision = git.status === 0 ? git.stdout.trim() : "unknown";
  await writeJson("worker/environment.generated.json", { release: PACKAGE.version, source_revision });
}

/** Bundles the Worker with its wrangler settings and migrations, so that `serve` can run it without wrangler. */
async function bundleLocalLab(): Promise<void> {
  await bundle({
    entryPoints: ["worker/local/index.ts"],
    outfile: "dist/lab/worker.js",
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*", "node:*"],
  });

  const config = parseToml(await readFile("wrangler.toml", "utf8")) as {
    compatibility_date: string;
    assets: { run_worker_first: string[] };
  };
  const names = (await readdir("migrations/sql")).filter((name) => name.endsWith(".sql")).sort();
  const readMigration = async (name: string) => {
    const sql = await readFile(`migrations/sql/${name}`, "utf8");
    return { name, statements: sql.split("--> statement-breakpoint").map((statement) => statement.trim()) };
  };
  const manifest: LabManifest = {
    compatibilityDate: config.compatibility_date,
    workerPaths: config.assets.run_worker_first,
    migrations: await Promise.all(names.map(readMigration)),
  };
  await writeJson("dist/lab/manifest.json", manifest);
}

async function bundleClients(): Promise<void> {
  const shared = {
    outdir: "dist",
    splitting: true,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node22",
  } as const;
  // The hosts share their chunks with the SDK, so that a class which your code imports is the one that they test for.
  await bundle({
    ...shared,
    entryPoints: {
      sdk: "sdk/index.ts",
      "module-host": "clients/agents/own/module-host.ts",
      "tool-host": "clients/domains/hosts/typescript-host.ts",
    },
    packages: "external",
  });
  await bundle({
    ...shared,
    entryPoints: { cli: "clients/cli/main.ts" },
    external: Object.keys(PACKAGE.dependencies).filter((name) => !LOADED_AT_START.test(name)),
    legalComments: "linked",
    // Some of them are CommonJS, and require Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
}

/** A domain's Python tools import this copy, so they need no `pip install`. */
async function copyPythonPackage(): Promise<void> {
  const filter = (path: string) => !path.endsWith("__pycache__");
  await cp("clients/python/tavernbench", "dist/python/tavernbench", { recursive: true, filter });
}

async function copyExample(): Promise<void> {
  await cp("clients/domains/example", "dist/example", { recursive: true });
}

async function emitSdkTypes(): Promise<void> {
  await promisify(execFile)("tsc", ["--project", "sdk/tsconfig.types.json", "--noCheck"]);
}

async function writeJson(path: string, value: unknown): Promise<void> {
  await writeFile(path, JSON.stringify(value));
}
