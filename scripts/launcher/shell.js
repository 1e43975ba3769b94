// The launcher runs before anything is installed, on a Node as old as 20, so it imports only built-in modules.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** True in a source checkout. An installed package comes already built, and has no sources. */
export const IS_CHECKOUT = existsSync(join(ROOT, "scripts", "build.ts"));

/** The folder where the launcher may write. An installed package uses a cache, as another user may own its folder. */
export const WORKSPACE = IS_CHECKOUT
  ? ROOT
  : join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tavernbench");

/**
 * Prints a message on standard error, because a command's standard output may have to be a single JSON document.
 * @param {string} message
 * @returns {void}
 */
export function say(message) {
  process.stderr.write(`tavernbench: ${message}\n`);
}

/**
 * Returns an environment with `node` and the project's tools first on PATH, and with the background network requests of
 * wrangler and miniflare turned off.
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
 * Runs a command with its output captured, and reports a failure instead of throwing.
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {{ ok: boolean, output: string }}
 */
export function attempt(command, args, env = process.env) {
  // Under `npm install --global` or `npm pack --dry-run`, npm passes its flags down as environment variables. They must
  // not affect this command.
  const inherited = Object.entries(env).filter(
    ([name]) => !/^npm_config_(global|location|prefix|dry_run|omit)$/i.test(name),
  );
  const options = { cwd: ROOT, env: Object.fromEntries(inherited) };
  const { status, stdout, stderr, error } = spawnSync(command, args, { ...options, encoding: "utf8" });
  return { ok: status === 0, output: error?.message ?? `${stdout}${stderr}`.trim() };
}
