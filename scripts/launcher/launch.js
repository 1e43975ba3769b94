import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { fetchNode, findNode } from "./find-node.js";
import { isBuilt, isInstalled, STAMP_FILE, sourceStamp } from "./freshness.js";
import { withSetupLock } from "./setup-lock.js";
import { attempt, environmentFor, IS_CHECKOUT, say } from "./shell.js";

/**
 * Fetches, installs and builds whatever is missing, and returns the path of a Node that can run the project.
 * @returns {Promise<string>}
 */
export async function prepare() {
  try {
    const node = findNode();
    return node && (!IS_CHECKOUT || (isInstalled() && isBuilt())) ? node : await withSetupLock(setUp);
  } catch (error) {
    say(error instanceof Error ? error.message : String(error));
    process.exit(1);
  }
}

/**
 * Runs a command, forwards signals to it, and exits with its status. With `tether`, the child also gets an IPC channel,
 * whose closing tells it that the launcher was killed by SIGKILL.
 * @param {string} node
 * @param {string} command
 * @param {string[]} args
 * @param {{ tether?: boolean }} [options]
 * @returns {void}
 */
export function run(node, command, args, { tether = false } = {}) {
  const child = tether
    ? spawn(command, args, { stdio: [0, 1, 2, "ipc"], env: { ...process.env, TAVERNBENCH_TETHERED: "1" } })
    : spawn(command, args, { stdio: "inherit", env: environmentFor(node) });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
    process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  child.on("error", (error) => {
    say(`Could not run ${command}: ${error.message}`);
    process.exit(1);
  });
}

/** @returns {string} */
function setUp() {
  const node = findNode() ?? fetchNode();
  if (!IS_CHECKOUT) return node;
  // No dependency needs its install script, and the project's own would start this launcher again.
  const install = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  if (!isInstalled()) runStep("Installing dependencies", node, "npm", install);
  if (!isBuilt()) {
    const stamp = sourceStamp();
    runStep("Building the solver's table, the Worker, the site and the command", node, node, ["scripts/build.ts"]);
    writeFileSync(STAMP_FILE, stamp);
  }
  return node;
}

/**
 * @param {string} description
 * @param {string} node
 * @param {string} command
 * @param {string[]} args
 * @returns {void}
 */
function runStep(description, node, command, args) {
  say(description);
  const { ok, output } = attempt(command, args, environmentFor(node));
  if (!ok) throw new Error(`${description} failed:\n${output}`);
}
