import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Program, type ProgramOptions } from "./program.ts";

/** In the bundle this code is in dist/ itself. Tests import it from its source. */
export const DIST = import.meta.url.endsWith(".ts") ? join(import.meta.dirname, "../../../dist") : import.meta.dirname;
export const PYTHON_PATH = join(DIST, "python");
const PYTHON_REMEDY = "Name an interpreter of Python 3.9 or later with --python.";

/** That of the active virtual environment, even if something else is ahead of it on the PATH. */
export function defaultPython(): string {
  const { VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  const inEnvironment = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((folder) => (folder ? join(folder, "bin/python") : []));
  return inEnvironment.find((path) => existsSync(path)) ?? "python3";
}

/** Runs `main()` of a module in our own copy of tavernbench._host, so that the user needs no `pip install`. */
export function startPython(python: string, host: string, args: string[], options: ProgramOptions): Program {
  // Even Python 2 can parse this. It takes the working directory off the path until our own imports are done.
  const bootstrap = `import sys
if sys.version_info < (3, 9): sys.exit("This is Python %d.%d. ${PYTHON_REMEDY}" % sys.version_info[:2])
sys.path[:] = [sys.argv.pop()] + [path for path in sys.path if path]
from tavernbench._host.${host} import main
main()`;
  const env = { ...options.env, PYTHONUTF8: "1", PYTHONUNBUFFERED: "1" };
  // A relative path is the caller's, and would otherwise be looked up from the program's own working directory.
  const file = python.includes("/") ? resolve(python) : python;
  return new Program(file, ["-c", bootstrap, ...args, PYTHON_PATH], { ...options, env });
}

/** Says why an interpreter never ran. Its program must have ended. */
export function pythonNotStarted(python: string, program: Program): string {
  return `"${python}" could not be started (${program.takeStderr()}). ${PYTHON_REMEDY}`;
}
