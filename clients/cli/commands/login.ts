import type { Command } from "commander";
import { LOGIN_CODE_MINUTES, LOGIN_PATH } from "../../../core/protocol/login.ts";
import { checkedOrigin } from "../../../sdk/client.ts";
import { homeFolder } from "../../runner/home.ts";
import { findRunningLab } from "../local/folder.ts";
import { findLogin, KEY_WINS, logIn, logOut } from "../login.ts";
import { openBrowser } from "../open-browser.ts";
import { bold, notice, print, printable, wantsJson } from "../output.ts";

const NO_LOGIN_NEEDED =
  "The local lab needs no login: with no TAVERNBENCH_HOST set, the command sees everything in it.";
const HOST_ARGUMENT = ["[host]", "the lab's origin (default: $TAVERNBENCH_HOST)"] as const;

export function addLogin(program: Command): void {
  program
    .command("login")
    .summary("see all of your account's runs from here")
    .description(
      "Get the owner's view of a lab, once you approve it in a browser. TAVERNBENCH_API_KEY wins when it is set. The local lab needs no login.",
    )
    .argument(...HOST_ARGUMENT)
    .action(login);
  program
    .command("logout")
    .summary("revoke this machine's login")
    .description("Revoke the login, which ends the active runs that it started, and delete it from this machine.")
    .argument(...HOST_ARGUMENT)
    .action(logout);
}

async function login(given: string | undefined, _options: object, command: Command): Promise<void> {
  const { TAVERNBENCH_HOST, TAVERNBENCH_API_KEY } = process.env;
  const host = hostOf(given);
  if (host === null) {
    const text = () => `${NO_LOGIN_NEEDED}\nFor another lab, run tavernbench login https://lab.example.com`;
    return print(command, { host, username: null }, text);
  }
  if ((await findRunningLab(homeFolder()))?.host === host) notice(`${host} is your local lab. ${NO_LOGIN_NEEDED}`);

  const existing = await findLogin(host);
  const { username } = existing ?? (await logIn(host, (code) => showCode(host, code, command)));
  const isChosen = URL.parse(TAVERNBENCH_HOST ?? "")?.origin === host;
  await print(command, { host, username }, () =>
    [
      `${existing ? "Already logged" : "Logged"} in to ${host} as ${printable(username)}.`,
      ...(isChosen ? [] : [`To use that lab: export TAVERNBENCH_HOST=${host}`]),
    ].join("\n"),
  );
  if (TAVERNBENCH_API_KEY) notice(KEY_WINS);
}

/** This goes to standard error, which keeps standard output for the result. */
async function showCode(host: string, code: string, command: Command): Promise<void> {
  const url = host + LOGIN_PATH;
  console.error(
    wantsJson(command)
      ? JSON.stringify({ status: "pending", url, code })
      : `Open ${url} and enter the code ${bold(printable(code))}\nWaiting up to ${LOGIN_CODE_MINUTES} minutes for you to approve it.`,
  );
  if (process.stdout.isTTY && !wantsJson(command)) await openBrowser(url);
}

async function logout(given: string | undefined, _options: object, command: Command): Promise<void> {
  const host = hostOf(given);
  const logged_out = host !== null && (await logOut(host));
  await print(command, { host, logged_out }, () => {
    if (host === null)
      return "The local lab has no login. For another lab, run tavernbench logout https://lab.example.com";
    return logged_out ? `Logged out of ${host}.` : `You were not logged in to ${host}.`;
  });
}

function hostOf(given: string | undefined): string | null {
  const host = given ?? (process.env.TAVERNBENCH_HOST || null);
  return host === null ? null : checkedOrigin(host);
}
