import type { Outcome } from "../../../core/protocol/run.ts";
import { traceparentOf } from "../../../core/protocol/trace-context.ts";
import type { Configuration, Episode } from "../../runner/configuration.ts";
import { abortRun, endingFor, OUT_OF_TIME, STOPPED } from "../../runner/endings.ts";
import { CrashBrake } from "./crash-brake.ts";
import { Program, type ProgramOptions } from "./program.ts";
import { secretsInCommand } from "./secrets.ts";
import { supervise } from "./supervise.ts";

const NO_ACTION =
  "The program exited with code 0, and took no action. A file that only defines an agent goes in --agent.";

export type Echo = (runId: string) => ProgramOptions["echo"];

/** Starts a shell command for each run. The program talks to the lab itself, with a token for that run alone. */
export function commandPlayer(command: string, echo?: Echo): Pick<Configuration, "play" | "brake"> {
  const brake = new CrashBrake();

  async function play(episode: Episode, crashed: (detail: string) => void): Promise<Outcome> {
    const { client, view, instructions } = episode;
    const { id } = view.run;
    const env = {
      ...process.env,
      TAVERNBENCH_HOST: client.host,
      TAVERNBENCH_RUN_ID: id,
      TAVERNBENCH_MCP_URL: client.mcpUrl(id),
      TRACEPARENT: traceparentOf(id),
      TAVERNBENCH_API_KEY: await client.createToken(id, { instructions }),
    };
    const program = new Program("/bin/sh", ["-c", command], {
      env,
      secrets: secretsInCommand(command),
      echo: echo?.(id),
    });
    const watched = await supervise(program.ended, episode).finally(() => program.stop());
    if (watched === "stopped") return abortRun(client, id, STOPPED);
    if (watched === "timed_out") return abortRun(client, id, endingFor(program.withStderr(OUT_OF_TIME)));

    const { run } = await client.getRun(id);
    if (run.status !== "active") return run.outcome;
    const [hasExitedWell, hasActed] = [program.child.exitCode === 0, run.action_count > view.run.action_count];
    const ending = endingFor(hasExitedWell && !hasActed ? program.withStderr(NO_ACTION) : program.failure());
    if (ending.reason === "agent_failed" && !(hasExitedWell && hasActed)) crashed(String(ending.detail));
    return abortRun(client, id, ending);
  }

  return { brake, play: (episode) => brake.watch((crashed) => play(episode, crashed)) };
}
