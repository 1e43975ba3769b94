import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Miniflare, MiniflareOptions } from "miniflare";
import { errorCode } from "../../formats/file-error.ts";
import { LocalLabError } from "../errors.ts";
import { STOP_SIGNALS } from "../signals.ts";
import { watchWorkerd } from "./watchdog.ts";

/** The settings that the build extracts from wrangler.toml and migrations/. */
export interface LabManifest {
  compatibilityDate: string;
  workerPaths: string[];
  migrations: { name: string; statements: string[] }[];
}

export interface RuntimeOptions {
  /** The folder that holds the build's output. */
  dist: string;
  storage: string;
  port: number;
  /** These become text bindings in the Worker's `env`. */
  variables: Record<string, string>;
  /** Lets the Worker, which cannot see the disk, ask whether it is full. */
  findDiskProblem?(): Promise<string | null>;
}

export interface Runtime {
  host: string;
  stop(): Promise<void>;
}

/** Stored data is filed under this name, so it can never change. */
const NAME = "tavernbench";

export class PortInUseError extends LocalLabError {}

/** Runs the built Worker in workerd, on loopback, with its migrations applied. */
export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  const manifest: LabManifest = JSON.parse(await readFile(join(options.dist, "lab/manifest.json"), "utf8"));
  const config = await miniflareOptions(options, manifest);
  const { Miniflare } = await import("miniflare");
  // workerd inherits this process's environment. Given an OTLP endpoint that is meant for an agent or an export, it would
  // send a trace of each of the lab's own requests there.
  for (const name of Object.keys(process.env)) if (name.startsWith("OTEL_")) delete process.env[name];
  const stopWatching = watchWorkerd();
  const miniflare = withoutNewSignalHandlers(() => new Miniflare(config));
  const stop = () => miniflare.dispose().finally(stopWatching);
  try {
    const { origin } = await miniflare.ready;
    await migrate(miniflare, manifest);
    return { host: origin, stop };
  } catch (error) {
    await stop().catch(() => {});
    if (errorCode(error) !== "ERR_ADDRESS_IN_USE") throw error;
    throw new PortInUseError(
      `Port ${options.port} is already in use. Choose another with --port, or a free one with --port 0.`,
    );
  }
}

async function miniflareOptions(
  { dist, storage, port, variables, findDiskProblem }: RuntimeOptions,
  manifest: LabManifest,
): Promise<MiniflareOptions> {
  const { Response } = await import("miniflare");
  const contents = await readFile(join(dist, "lab/worker.js"), "utf8");
  return {
    host: "127.0.0.1",
    port,
    cf: false,
    logRequests: false,
    enableDevRegistry: false,
    resourcePersistencePath: storage,
    handleStructuredLogs: ({ message }: { message: string }) => console.error(message),
    // The first Worker gets every request that matches no route. If one Worker served both the site and the API, each
    // action would also pay for a hop through the asset router.
    workers: [
      {
        config: {
          name: "site",
          compatibilityDate: manifest.compatibilityDate,
          manifest: { mainModule: "site.js", modules: { "site.js": { type: "esm", contents: "export default {};" } } },
          assets: { directory: join(dist, "web"), notFoundHandling: "single-page-application" },
        },
      },
      {
        config: {
          name: NAME,
          compatibilityDate: manifest.compatibilityDate,
          manifest: { mainModule: "worker.js", modules: { "worker.js": { type: "esm", contents } } },
          exports: { Episode: { type: "durable-object", storage: "sqlite" } },
          env: {
            DB: { type: "d1", id: NAME },
            EPISODES: { type: "durable-object", worker: NAME, exportName: "Episode" },
            DISK: { type: "fetcher", handler: async () => new Response(await findDiskProblem?.()) },
            ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, { type: "text", value }])),
          },
          triggers: [...manifest.workerPaths, "/local/"].map((path) => ({
            type: "fetch",
            pattern: `*${path.replace("*", "")}*`,
          })),
        },
      },
    ],
  };
}

/** Applies each pending migration in its own transaction, and records it in the table that wrangler uses. */
async function migrate(miniflare: Miniflare, { migrations }: LabManifest): Promise<void> {
  const db = await miniflare.getD1Database("DB", NAME);
  await db
    .prepare(`CREATE TABLE IF NOT EXISTS d1_migrations (
      id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)`)
    .run();
  const applied = (await db.prepare("SELECT name FROM d1_migrations").raw<string[]>()).flat();
  for (const { name, statements } of migrations.filter(({ name }) => !applied.includes(name))) {
    const record = db.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name);
    await db.batch([...statements.map((statement) => db.prepare(statement)), record]);
  }
}

/**
 * Calls `create` and removes any signal handlers that it adds. Miniflare's exit at once, before the lab can clean up.
 */
function withoutNewSignalHandlers<T>(create: () => T): T {
  const ours = STOP_SIGNALS.flatMap((signal) => process.listeners(signal));
  const created = create();
  for (const signal of STOP_SIGNALS) {
    for (const listener of process.listeners(signal)) if (!ours.includes(listener)) process.off(signal, listener);
  }
  return created;
}
