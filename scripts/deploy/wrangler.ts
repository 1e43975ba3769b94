import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { loginAdvice } from "./login.ts";
import { DeployError, type Platform } from "./steps.ts";

export const cloudflare: Platform = {
  async hasDatabase() {
    const { d1_databases, account_id } = parseToml(readFileSync("wrangler.toml", "utf8")) as {
      d1_databases: { database_name: string }[];
      account_id?: string;
    };
    // This is a deploy's first call, so it is where a wrong login shows.
    const advice = () => loginAdvice(process.env.CLOUDFLARE_ACCOUNT_ID || account_id);
    const listed: { name: string }[] = JSON.parse(wrangler(["d1", "list", "--json"], { capture: true, advice }));
    return listed.some(({ name }) => name === d1_databases[0]?.database_name);
  },

  async migrate() {
    // Piping stdin stops wrangler from asking for confirmation. If it asked, a "no" would look like success.
    wrangler(["d1", "migrations", "apply", "DB", "--remote"], { input: "" });
  },

  async upload() {
    const folder = mkdtempSync(join(tmpdir(), "tavernbench-deploy-"));
    const file = join(folder, "output.ndjson");
    try {
      wrangler(["deploy"], { env: { WRANGLER_OUTPUT_FILE_PATH: file } });
      return existsSync(file) ? parseOrigin(readFileSync(file, "utf8")) : undefined;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },

  async putSecret(name, value) {
    wrangler(["secret", "put", name], { input: value });
  },
};

/**
 * Finds the lab's origin in wrangler's output file, preferring a custom domain. A deploy's targets can be a workers.dev
 * URL, "lab.example.com (custom domain)", route patterns and cron schedules.
 */
function parseOrigin(output: string): string | undefined {
  const entries: { type: string; targets?: string[] }[] = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const targets = entries.findLast(({ type }) => type === "deploy")?.targets ?? [];
  const domain = targets.map((target) => /^([\w.-]+) \(custom domain/.exec(target)?.[1]).find(Boolean);
  return domain ? `https://${domain}` : targets.find((target) => /^https?:\/\//.test(target));
}

interface RunOptions {
  input?: string;
  capture?: boolean;
  env?: object;
  /** Says what to do if the command fails. */
  advice?(): string;
}

/** Runs wrangler, and throws a `DeployError` if it fails. Its standard output is returned only with `capture`. */
export function wrangler(args: string[], { input, capture, env, advice }: RunOptions = {}): string {
  const { status, stdout } = spawnSync("wrangler", args, {
    input,
    encoding: "utf8",
    env: { ...process.env, ...env },
    stdio: [input === undefined ? "inherit" : "pipe", capture ? "pipe" : "inherit", "inherit"],
  });
  if (status === 0) return stdout ?? "";
  // With --json, wrangler may have printed its error to the output that was captured.
  if (stdout) console.error(stdout.trimEnd());
  throw new DeployError(`wrangler ${args.join(" ")} failed. ${advice?.() ?? "When that is mended, run this again."}`);
}
