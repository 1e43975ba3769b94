import { mkdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newApiKey } from "../../core/protocol/credentials.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import type { Login, LoginProgress } from "../../core/protocol/login.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { Client, USER_AGENT } from "../../sdk/client.ts";
import { TavernBenchError, TypedError } from "../../sdk/errors.ts";
import { loginFile, savedLogin } from "../../sdk/saved-login.ts";
import { Transport } from "../../sdk/transport.ts";
import { withFile } from "../formats/file-error.ts";
import { prepareToWrite, writePrivateFile } from "../formats/files.ts";
import { asLabel } from "../formats/label.ts";
import { LoginError } from "./errors.ts";

const POLL_MS = 1000;

export const KEY_WINS =
  "TAVERNBENCH_API_KEY is set, so commands use that key, which reaches only its own runs. Unset it to use the login.";

/** Returns the login that is saved for this lab, or null if there is none or the lab has ended it. */
export async function findLogin(host: string): Promise<Login | null> {
  const apiKey = savedLogin(host, process.env);
  return apiKey ? new Client({ host, apiKey }).getLogin().catch(nullIfEnded) : null;
}

/** Asks the lab for a login, waits for an owner to approve it, and saves it. */
export async function logIn(host: string, show: (code: string) => Promise<void>): Promise<Login> {
  const path = loginFile(host, process.env);
  // A folder that cannot be used is found out before anyone is asked to approve.
  await withFile(`make the folder ${dirname(path)}`, () => mkdir(dirname(path), { recursive: true, mode: 0o700 }));
  await prepareToWrite(path);

  const apiKey = newApiKey();
  const lab = new Transport(host, { "User-Agent": USER_AGENT }, {});
  const label = asLabel(`tavernbench on ${hostname()}`);
  const { id, code } = await lab.send(ROUTES.startLogin, { body: { label, key_sha256: sha256Hex(apiKey) } });
  await show(code);
  let status: LoginProgress["status"] = "pending";
  while (status === "pending") {
    await sleep(POLL_MS);
    ({ status } = await lab.send(ROUTES.pollLogin, { id }));
  }
  if (status === "denied") throw new LoginError("The login was denied in the browser.");
  if (status === "expired")
    throw new LoginError("The code expired before it was approved. Run tavernbench login again.");
  await writePrivateFile(path, `${apiKey}\n`);
  return new Client({ host, apiKey }).getLogin();
}

/** Deletes the saved login and revokes it. Returns false if there was none. */
export async function logOut(host: string): Promise<boolean> {
  const [apiKey, path] = [savedLogin(host, process.env), loginFile(host, process.env)];
  if (!apiKey) return false;
  await withFile(`delete ${path}`, () => rm(path));
  try {
    await new Client({ host, apiKey }).logOut().catch(nullIfEnded);
  } catch (error) {
    if (!(error instanceof TavernBenchError)) throw error;
    throw new LoginError(
      `${error.message} The login is gone from this machine, but may not be revoked. Revoke it at ${host}/account/keys.`,
    );
  }
  return true;
}

function nullIfEnded(error: unknown): null {
  if (error instanceof TypedError && error.status === 401) return null;
  throw error;
}
