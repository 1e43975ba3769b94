import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { LocalLabInfo } from "../../../core/protocol/local-lab.ts";
import { shellWord } from "../../../core/protocol/wording.ts";
import { USUAL_HOME } from "../../runner/home.ts";

/** This code runs from the bundle in dist/. */
const ROOT = dirname(import.meta.dirname);

export function localLabInfo(folder: string, userBaseUrl?: string): LocalLabInfo {
  const home = folder === USUAL_HOME ? "" : `TAVERNBENCH_HOME=${shellWord(folder)} `;
  const checkout = existsSync(join(ROOT, "scripts/build.ts")) ? ROOT : null;
  // npx would fetch someone else's package outside this folder, so the launcher is named in full.
  const program = !checkout && isOnPath() ? "tavernbench" : `node ${shellWord(join(ROOT, "scripts/tavernbench.js"))}`;
  return { command: home + program, checkout, has_user_server: userBaseUrl !== undefined };
}

/** npm puts a node_modules/.bin on PATH only while it runs a command, so that one is not in the user's shell. */
function isOnPath(): boolean {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.some((folder) => !folder.includes("node_modules") && existsSync(join(folder, "tavernbench")));
}
