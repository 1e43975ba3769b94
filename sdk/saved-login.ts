import { API_KEY_PATTERN } from "../core/protocol/credentials.ts";
import { ConfigurationError } from "./errors.ts";

type Environment = Record<string, string | undefined>;

interface NodeModules {
  fs: { existsSync(path: string): boolean; readFileSync(path: string, encoding: "utf8"): string };
  os: { homedir(): string };
  path: { resolve(...parts: string[]): string };
}

/** The SDK also runs in browsers and Workers, so it asks for Node's modules at run time and does not import them. */
function nodeModule<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: string): unknown } };
  return process?.getBuiltinModule?.(name) as NodeModules[Name] | undefined;
}

/** Where `tavernbench login` keeps a lab's login. The name is the origin, so that no other lab is ever sent the key. */
export function loginFile(origin: string, { TAVERNBENCH_HOME }: Environment): string {
  const home = TAVERNBENCH_HOME ? [TAVERNBENCH_HOME] : [nodeModule("os")?.homedir() ?? "", ".tavernbench"];
  return nodeModule("path")?.resolve(...home, "logins", encodeURIComponent(origin)) ?? "";
}

/** Returns the key of the login that is saved for this origin, if there is one. */
export function savedLogin(origin: string, env: Environment): string | undefined {
  const [fs, path] = [nodeModule("fs"), loginFile(origin, env)];
  if (!fs?.existsSync(path)) return undefined;
  const key = fs.readFileSync(path, "utf8").trim();
  if (API_KEY_PATTERN.test(key)) return key;
  throw new ConfigurationError(`${path} holds no login. Delete it, and run tavernbench login again.`);
}
