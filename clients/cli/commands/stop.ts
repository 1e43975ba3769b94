import type { Command } from "commander";
import { homeFolder } from "../../runner/home.ts";
import { stopRunning } from "../local/background.ts";
import { print } from "../output.ts";

export function addStop(program: Command): void {
  program
    .command("stop")
    .summary("stop the local lab")
    .description("Stop the lab in $TAVERNBENCH_HOME, if it is running. Its key and runs are kept.")
    .action(async (_options: object, command: Command) => {
      const stopped = await stopRunning(homeFolder());
      await print(command, { stopped }, () => (stopped ? "Stopped the local lab." : "The local lab is not running."));
    });
}
