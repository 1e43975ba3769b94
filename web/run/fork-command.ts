import { isBuiltIn } from "../../core/protocol/dataset.ts";
import { BUILT_IN_PROVIDER, type Run } from "../../core/protocol/run.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";

/**
 * Builds the command that forks a run at an action. Values that the CLI cannot take from the run are placeholders in
 * capitals. The command is pasted into a shell, so it never includes text that the agent supplied. A log cannot be forked.
 */
export function forkCommand(run: Run, sequence: number): string | null {
  if (run.scenario.id === LOG_SCENARIO) return null;
  const domain = run.environment.domain ? " --domain FOLDER" : "";
  return `tavernbench fork ${run.id} --at ${sequence}${domain}${agentFlags(run)}${userFlags(run)}`;
}

function agentFlags({ agent_metadata: { provider, model }, settings, origin }: Run): string {
  // The CLI records this setting on the runs that it plays.
  const startedByCli = origin !== "import" && "episode_timeout_seconds" in settings;
  if (provider === BUILT_IN_PROVIDER || (startedByCli && model)) return "";
  if ("agent_command" in settings) return " --agent-command COMMAND";
  if ("agent_url" in settings) return " --agent-url URL";
  return startedByCli ? " --agent MODULE" : " --agent tool-calling --model MODEL";
}

function userFlags({ deterministic_inputs: { user, dataset } }: Run): string {
  if (user?.kind !== "recorded") return "";
  return isBuiltIn(dataset) ? " --user scripted" : " --user-model MODEL";
}
