// The launcher runs before anything is installed, on a Node as old as 20, so it uses only what Node has.
import { spawnSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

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
  const { status, stdout, stderr, error } = spawnSync(command, args, { cwd: ROOT, env, encoding: "utf8" });
  return { ok: status === 0, output: error?.message ?? `${stdout}${stderr}`.trim() };
}
