import type { Command } from "commander";
import { runPath } from "../../../protocol/site-paths.ts";
import { connect } from "../connect.ts";
import { print, wantsJson } from "../output.ts";

export function addOpen(program: Command): void {
  program
    .command("open")
    .summary("open the site in a browser")
    .description("Open the site, signed in if the lab is local, and print the link. With --json, only print it.")
    .argument("[run]", "a run's id (default: the list of runs)")
    .action(async (runId: string | undefined, _options: object, command: Command) => {
      const { client, link } = await connect();
      const path = runId === undefined ? "/runs" : runPath((await client.evidence(runId)).run.id);
      const url = await link(path);
      await print(command, { url }, () => url);
      // The browser gets a link of its own, since each works once. With no browser, the printed one is the result.
      if (!wantsJson(command)) await openBrowser(await link(path)).catch(() => {});
    });
}

async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  await open(url);
}
