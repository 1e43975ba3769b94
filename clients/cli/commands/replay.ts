import type { Command } from "commander";
import type { ReplayResult } from "../../../core/protocol/diagnosis.ts";
import { connect } from "../connect.ts";
import { print } from "../output.ts";

export function addReplay(program: Command): void {
  program
    .command("replay")
    .summary("check that a run's actions give the same results again")
    .description("Play an ended run's actions again in a fresh world, and compare. Exits 1 if they differ.")
    .argument("<run>", "the run's id")
    .action(async (runId: string, _options: object, command: Command) => {
      const replay = await (await connect()).client.replay(runId);
      await print(command, replay, () => `Replay ${replayText(replay)}`);
      if (replay.matches === false) process.exitCode = 1;
    });
}

export function replayText({ matches, first_mismatch, reason }: ReplayResult): string {
  if (first_mismatch) return `failed: ${first_mismatch.field} differs at action ${first_mismatch.action_sequence}`;
  return matches ? "matches: a fresh world gives the same results" : `skipped. ${reason}`;
}
