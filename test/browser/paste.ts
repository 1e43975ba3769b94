import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";

export const linesIn = (locator) => locator.locator(".copyable pre").allInnerTexts();

/**
 * Runs a line as a new terminal would: with none of tavernbench's variables, and with the command on PATH only if it is
 * installed under `home`. The promise of the output also has the `child`.
 */
export function pasteIn(cwd, line, home?) {
  const PATH = [
    ...(home ? [`${home}/.local/bin`] : []),
    dirname(process.execPath),
    ...process.env.PATH.split(":").filter((one) => !one.includes("node_modules")),
  ].join(":");
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TAVERNBENCH|npm_(?!config))/.test(name));
  const env = { ...Object.fromEntries(inherited), PATH, ...(home && { HOME: home }) };
  mkdirSync(cwd, { recursive: true });
  const running = promisify(execFile)("sh", ["-ec", line], { cwd, env });
  return Object.assign(
    running.then(({ stdout }) => stdout),
    { child: running.child },
  );
}
