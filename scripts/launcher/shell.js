// The launcher runs before anything is installed, on a Node as old as 20, so it uses only what Node has.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** An installed package comes built, and has no sources. */
export const IS_CHECKOUT = existsSync(join(ROOT, "scripts", "build.ts"));

/** Where the launcher may write. An installed package's own folder can be another user's. */
export const WORKSPACE = IS_CHECKOUT
  ? ROOT
  : join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tavernbench");

/**
 * On standard error, since a command's standard output may have to be one JSON document.
 * @param {string} message
 * @returns {void}
 */
export function say(message) {
  process.stderr.write(`tavernbench: ${message}\n`);
}

/**
 * An environment in which `node` and the project's tools come first, and nothing calls out.
 * @param {string} node
 * @returns {NodeJS.ProcessEnv}
 */
export function environmentFor(node) {
  return {
    ...process.env,
    PATH: [dirname(node), join(ROOT, "node_modules", ".bin"), process.env.PATH].join(delimiter),
    WRANGLER_SEND_METRICS: "false",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
  };
}

/**
 * Runs a set-up step quietly.
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {{ ok: boolean, output: string }}
 */
export function attempt(command, args, env = process.env) {
  // Under `npm install --global` or `npm pack --dry-run`, npm hands its flags on, and they are not meant for this step.
  const own = Object.entries(env).filter(([name]) => !/^npm_config_(global|location|prefix|dry_run|omit)$/i.test(name));
  const options = { cwd: ROOT, env: Object.fromEntries(own) };
  const { status, stdout, stderr, error } = spawnSync(command, args, { ...options, encoding: "utf8" });
  return { ok: status === 0, output: error?.message ?? `${stdout}${stderr}`.trim() };
}
