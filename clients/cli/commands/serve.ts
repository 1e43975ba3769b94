import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { homeFolder } from "../../runner/home.ts";
import { whenIdle } from "../local/background.ts";
import { signInLink } from "../local/control.ts";
import { type LocalLab, startLab } from "../local/lab.ts";
import { PortInUseError } from "../local/runtime.ts";
import { checkUserBaseUrl } from "../local/settings.ts";
import { bold, print } from "../output.ts";
import { wholeNumber } from "../parse-flags.ts";
import { stopSignal, whenAborted } from "../signals.ts";
import { userBaseUrlOption } from "../user-flags.ts";

const DEFAULT_PORT = 8787;

interface Options {
  port: number;
  data?: string;
  userBaseUrl?: string;
  idleMinutes?: number;
  background?: boolean;
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .summary("run the lab on this machine")
    .description("Run the real Worker on loopback until stopped. The same folder gives the same key and runs again.")
    .option("--port <n>", "the port, or 0 for a free one", wholeNumber(0, 65_535), DEFAULT_PORT)
    .option("--data <dir>", "the data folder (default: $TAVERNBENCH_HOME, or ~/.tavernbench)")
    .addOption(userBaseUrlOption())
    .addOption(new Option("--idle-minutes <n>").argParser(Number).hideHelp())
    .addOption(new Option("--background").hideHelp())
    .action(serve);
}

async function serve({ port, data, userBaseUrl, idleMinutes, background }: Options, command: Command): Promise<void> {
  checkUserBaseUrl(userBaseUrl);
  const stopped = whenAborted(stopSignal());
  const folder = data === undefined ? homeFolder() : resolve(data);
  const lab = await startLab(folder, port, userBaseUrl).catch((error: unknown) =>
    background && error instanceof PortInUseError ? startLab(folder, 0, userBaseUrl) : Promise.reject(error),
  );
  try {
    // In the background the output goes to a log file, which must not hold the API key.
    if (!background) await announce(lab, folder, command);
    await Promise.race([stopped, ...(idleMinutes ? [whenIdle(lab, idleMinutes * 60_000)] : [])]);
  } finally {
    await lab.stop();
  }
}

async function announce(lab: LocalLab, folder: string, command: Command): Promise<void> {
  const link = await signInLink(lab, "/runs");
  await print(command, { host: lab.host, api_key: lab.apiKey, sign_in_url: link }, () =>
    [
      `${bold("TavernBench")} is running at ${lab.host}, with its data in ${folder}`,
      `\nSign in (this link works once):\n${link}`,
      `For another, run tavernbench open${folder === homeFolder() ? "" : " with TAVERNBENCH_HOME set to that folder"}.`,
      "\nPoint a client at it:",
      `export TAVERNBENCH_HOST=${lab.host}`,
      `export TAVERNBENCH_API_KEY=${lab.apiKey}`,
      "\nCtrl-C stops it.",
    ].join("\n"),
  );
}
