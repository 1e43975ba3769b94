import type { Command } from "commander";
import { runPath, trialSetPath } from "../../../core/protocol/site-paths.ts";
import type { Client } from "../../../sdk/client.ts";
import { connect } from "../connect.ts";
import { openBrowser } from "../open-browser.ts";
import { print, wantsJson } from "../output.ts";
import { isTrialSetId } from "../parse-flags.ts";

export function addOpen(program: Command): void {
  program
    .command("open")
    .summary("open the site in a browser")
    .description("Open the site, signed in if the lab is local, and print the link. With --json, only print it.")
    .argument("[run|set]", "the id of a run or of a trial set (default: the list of runs)")
    .action(async (id: string | undefined, _options: object, command: Command) => {
      const { client, link } = await connect();
      const path = id === undefined ? "/runs" : await pathOf(client, id);
      const url = await link(path);
      await print(command, { url }, () => url);
      // A sign-in link works once, so the browser gets its own. If no browser opens, the printed link still works.
      if (!wantsJson(command)) await openBrowser(await link(path));
    });
}

async function pathOf(client: Client, id: string): Promise<string> {
  if (isTrialSetId(id)) return trialSetPath((await client.getTrialSet(id)).trial_set.id);
  return runPath((await client.evidence(id)).run.id);
}
