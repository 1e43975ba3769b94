import { existsSync } from "node:fs";
import { API_KEY_PATTERN, newApiKey } from "../../../core/protocol/credentials.ts";
import type { Sweep, SweepName } from "../../../core/protocol/status.ts";
import { readTextFile, writePrivateFile } from "../../formats/files.ts";
import { LocalLabError } from "../errors.ts";
import { pathsIn, type RunningLab } from "./folder.ts";

const TIMEOUT_MS = 15_000;
const SWEEP_TIMEOUT_MS = 4 * 60_000;

/** Returns the API key saved in the data folder. If there is none, or it has been revoked, this makes a new one. */
export async function ensureKey(lab: RunningLab, folder: string): Promise<string> {
  const path = pathsIn(folder).key;
  const register = async (api_key: string) => (await control<{ usable: boolean }>(lab, "key", { api_key })).usable;
  const saved = existsSync(path) ? (await readTextFile(path)).trim() : "";
  if (API_KEY_PATTERN.test(saved) && (await register(saved))) return saved;

  const key = newApiKey();
  await writePrivateFile(path, `${key}\n`);
  await register(key);
  return key;
}

/** Returns a `fetch` that proves to the lab that the caller can read its folder, which earns the owner's view. */
export function fetchAsOwner({ controlSecret }: RunningLab): typeof fetch {
  return (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set("X-Control-Secret", controlSecret);
    return fetch(url, { ...init, headers });
  };
}

/** Returns a single-use link that signs the owner in and leads to `path`. */
export async function signInLink(lab: RunningLab, path: string): Promise<string> {
  return (await control<{ url: string }>(lab, "link", { path })).url;
}

export function sweep(lab: RunningLab, name: SweepName): Promise<Sweep> {
  return control(lab, "sweep", { name }, SWEEP_TIMEOUT_MS);
}

/** Returns the time since the lab's last API request. */
export async function idleMs(lab: RunningLab): Promise<number> {
  return (await control<{ idle_ms: number }>(lab, "idle", {})).idle_ms;
}

async function control<Reply>(
  { host, controlSecret }: RunningLab,
  name: string,
  body: object,
  timeoutMs = TIMEOUT_MS,
): Promise<Reply> {
  const response = await fetch(`${host}/local/control/${name}`, {
    method: "POST",
    headers: { "X-Control-Secret": controlSecret },
    body: JSON.stringify(body),
    redirect: "error",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => null);
  if (!response?.ok)
    throw new LocalLabError(`The local lab at ${host} does not answer properly. Try: tavernbench stop`);
  return (await response.json()) as Reply;
}
