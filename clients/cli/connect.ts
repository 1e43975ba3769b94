import { Client, checkedOrigin } from "../../sdk/client.ts";
import { savedLogin } from "../../sdk/saved-login.ts";
import { homeFolder } from "../runner/home.ts";
import { UsageError } from "./errors.ts";
import { ensureRunning } from "./local/background.ts";
import { ensureKey, fetchAsOwner, signInLink } from "./local/control.ts";
import { namingFullDisk } from "./local/disk.ts";
import { findRunningLab } from "./local/folder.ts";
import { checkUserBaseUrl } from "./local/settings.ts";
import { notice } from "./output.ts";

export interface Lab {
  client: Client;
  /** Whether this is the local lab that commands start on demand, and not one named by the environment. */
  isLocal: boolean;
  /** Returns a link to a page of the site. If the lab is local, the link also signs its owner in. */
  link(path: string): Promise<string>;
}

/** Connects to the lab that the environment names, or else to the local lab, which is started if needed. */
export async function connect({ userBaseUrl }: { userBaseUrl?: string } = {}): Promise<Lab> {
  checkUserBaseUrl(userBaseUrl);
  const client = namedClient();
  if (client) {
    // A report has many links, and looking for a local lab is slow.
    let running: ReturnType<typeof findRunningLab> | undefined;
    return {
      client,
      isLocal: false,
      async link(path) {
        running ??= findRunningLab(homeFolder());
        const local = await running;
        return local?.host === client.host ? signInLink(local, path) : client.host + path;
      },
    };
  }

  const folder = homeFolder();
  const lab = await namingFullDisk(folder, () => ensureRunning(folder, userBaseUrl));
  const apiKey = await namingFullDisk(folder, () => ensureKey(lab, folder));
  return {
    client: new Client({ host: lab.host, apiKey, onWait, fetch: fetchAsOwner(lab) }),
    isLocal: true,
    link: (path) => signInLink(lab, path),
  };
}

/** Returns a client for TAVERNBENCH_HOST, with TAVERNBENCH_API_KEY or else its login, or null when neither is set. */
export function namedClient(): Client | null {
  const { TAVERNBENCH_HOST: host, TAVERNBENCH_API_KEY: key } = process.env;
  if (!host) {
    if (!key) return null;
    throw new UsageError(
      "TAVERNBENCH_HOST is not set. Set both TAVERNBENCH_HOST and TAVERNBENCH_API_KEY, or neither for the local lab.",
    );
  }
  const origin = checkedOrigin(host);
  const apiKey = key || savedLogin(origin, process.env);
  if (apiKey) return new Client({ host, apiKey, onWait });
  throw new UsageError(
    `TAVERNBENCH_API_KEY is not set, and you are not logged in to ${origin}. Set it, or run tavernbench login. For the local lab, unset TAVERNBENCH_HOST.`,
  );
}

const shownMessages = new Set<string>();

function onWait({ message }: Error): void {
  if (!shownMessages.has(message)) notice(`Waiting for the lab, and then going on. It says: ${message}`);
  shownMessages.add(message);
}
