import { existsSync, statSync } from "node:fs";
import { megabytes } from "../../core/protocol/figures.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { keyOf, PROVIDER_VARIABLES, type ProviderName } from "../../models/catalog.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { type Client, checkedOrigin, USER_AGENT, VERSION } from "../../sdk/client.ts";
import { TavernBenchError, TypedError } from "../../sdk/errors.ts";
import { loginFile } from "../../sdk/saved-login.ts";
import { Transport } from "../../sdk/transport.ts";
import { homeFolder } from "../runner/home.ts";
import { connect } from "./connect.ts";
import { messageOf } from "./errors.ts";
import { findDiskProblem } from "./local/disk.ts";
import { pathsIn } from "./local/folder.ts";
import { KEY_WINS } from "./login.ts";

export interface Check {
  name: string;
  ok: boolean;
  message: string;
}

const passed = (name: string, message: string): Check => ({ name, ok: true, message });
const failed = (name: string, message: string): Check => ({ name, ok: false, message });

/**
 * Checks the local setup, then the lab, then the account. It stops at a failure that later checks would only repeat.
 */
export async function* runChecks(): AsyncGenerator<Check> {
  yield passed("command", `tavernbench ${VERSION} on Node ${process.versions.node}.`);
  const providers = (Object.keys(PROVIDER_VARIABLES) as ProviderName[]).filter((name) => keyOf(name, process.env));
  yield passed(
    "providers",
    providers.length > 0
      ? `Keys are set for ${providers.join(", ")}. They were not tried.`
      : "No provider's key is set. Only a hosted model needs one.",
  );

  let stage = "lab";
  try {
    const { TAVERNBENCH_HOST: host } = process.env;
    if (host) {
      const check = await checkHost(checkedOrigin(host));
      yield check;
      if (!check.ok) return;
      stage = "key";
    } else {
      // A running lab reports its own disk, but on a full one the local lab may not start.
      const problem = await findDiskProblem(homeFolder());
      if (problem) return yield failed("disk", problem);
    }
    const { client, isLocal } = await connect();
    if (isLocal) yield* checkLocalLab(client);
    else {
      stage = "login";
      yield* checkLogin(client);
    }
    stage = "key";
    yield* checkAccount(client);
  } catch (error) {
    if (!(error instanceof TavernBenchError)) throw error;
    const advice =
      error instanceof TypedError && error.status === 401 && stage === "key"
        ? " Create one on the lab's site, under Account."
        : "";
    yield failed(stage, messageOf(error) + advice);
  }
}

/** Checks the lab without an API key, since the operator of a new lab may not have one yet. */
async function checkHost(origin: string): Promise<Check> {
  const transport = new Transport(origin, { "User-Agent": USER_AGENT }, { retries: 0 });
  try {
    await transport.send(ROUTES.health);
  } catch (error) {
    if (!(error instanceof TypedError && error.status === 503)) throw error;
    return failed(
      "lab",
      `${origin} is not ready: its database is down or not migrated. Its operator can run npm run deploy again.`,
    );
  }
  return (await transport.send(ROUTES.getSetup)).needs_first_account
    ? failed("lab", `${origin} has no account yet. npm run deploy prints the link that makes the first.`)
    : passed("lab", `${origin} is healthy.`);
}

function* checkLocalLab({ host }: Client): Generator<Check> {
  const [folder, { key }] = [homeFolder(), pathsIn(homeFolder())];
  yield passed("lab", `The local one runs at ${host}, with its data in ${folder}.`);
  yield* checkPrivate("key", key);
}

async function* checkLogin(client: Client): AsyncGenerator<Check> {
  const path = loginFile(client.host, process.env);
  if (!existsSync(path)) return;
  yield* checkPrivate("login", path);
  yield passed(
    "login",
    process.env.TAVERNBENCH_API_KEY
      ? `One is saved. ${KEY_WINS}`
      : `You are logged in as ${(await client.getLogin()).username}, and see all of that account's runs.`,
  );
}

function* checkPrivate(name: string, path: string): Generator<Check> {
  if (statSync(path).mode & 0o077) yield failed(name, `Other users can read ${path}. Set its mode to 600.`);
}

async function* checkAccount(client: Client): AsyncGenerator<Check> {
  const { release, account, lab, problems } = await client.status();
  const { active_runs, stored_bytes } = account;
  yield passed(
    "key",
    `It works. Its account has ${active_runs.used} of ${active_runs.limit} active runs, and ${megabytes(stored_bytes.used)} of ${megabytes(stored_bytes.limit)} stored.`,
  );

  const builds = new Set(REGISTRY.builds.map(({ identity }) => identity.build));
  const unknown = (await client.listScenarios()).filter(({ build }) => !builds.has(build)).map(({ id }) => id);
  yield unknown.length === 0
    ? passed("scenarios", `The command knows each of the lab's builds, at release ${release}.`)
    : failed(
        "scenarios",
        `The lab, at release ${release}, plays another build of ${unknown.join(", ")}. Use the same release of the command.`,
      );

  const { models } = await client.listModels();
  yield passed(
    "users",
    models.length > 0
      ? `The lab offers ${models.map(({ id }) => id).join(", ")}.`
      : "The lab offers no model, so only scripted and recorded customers can play.",
  );

  for (const problem of problems) yield failed("upkeep", problem);
  if (lab && problems.length === 0)
    yield passed("upkeep", `Nothing is waiting, and the database holds ${megabytes(lab.database_bytes.used)}.`);
}
