import { Client } from "../../sdk/client.ts";
import { homeFolder } from "../runner/home.ts";
import { UsageError } from "./errors.ts";
import { ensureRunning } from "./local/background.ts";
import { ensureKey, signInLink } from "./local/control.ts";
import { findRunningLab } from "./local/folder.ts";
import { checkUserBaseUrl } from "./local/settings.ts";
import { notice } from "./output.ts";

export interface Lab {
  client: Client;
  /** Whether it is the one that commands start by themselves. */
  isLocal: boolean;
  /** A link to a page of the site. It also signs the owner in, if the lab is local. */
  link(path: string): Promise<string>;
}

/** The lab that the environment names, or else the local one, which is started if need be. */
export async function connect({ userBaseUrl }: { userBaseUrl?: string } = {}): Promise<Lab> {
  checkUserBaseUrl(userBaseUrl);
  const client = namedClient();
  if (client) {
    return {
      client,
      isLocal: false,
      async link(path) {
        const local = await findRunningLab(homeFolder());
        return local?.host === client.host ? signInLink(local, path) : client.host + path;
      },
    };
  }

  const folder = homeFolder();
  const lab = await ensureRunning(folder, userBaseUrl);
  return {
    client: new Client({ host: lab.host, apiKey: await ensureKey(lab, folder), onWait }),
    isLocal: true,
    link: (path) => signInLink(lab, path),
  };
}

/** Null when the environment names no lab. */
export function namedClient(): Client | null {
  const { TAVERNBENCH_HOST: host, TAVERNBENCH_API_KEY: apiKey } = process.env;
  if (host && apiKey) return new Client({ host, apiKey, onWait });
  if (!host && !apiKey) return null;
  const missing = host ? "TAVERNBENCH_API_KEY" : "TAVERNBENCH_HOST";
  throw new UsageError(
    `${missing} is not set. Set both TAVERNBENCH_HOST and TAVERNBENCH_API_KEY, or neither for the local lab.`,
  );
}

const saidAlready = new Set<string>();

function onWait({ message }: Error): void {
  if (!saidAlready.has(message)) notice(`Waiting for the lab, and then going on. It says: ${message}`);
  saidAlready.add(message);
}
