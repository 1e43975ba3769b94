import { isBuiltIn } from "../../core/protocol/dataset.ts";
import { BUILT_IN_PROVIDER, type Run } from "../../core/protocol/run.ts";

/** What the command cannot take from the run is a placeholder in capitals. No text of the agent's goes into it. */
export function forkCommand(run: Run, sequence: number): string {
  return `tavernbench fork ${run.id} --at ${sequence}${agentFlags(run)}${userFlags(run)}`;
}

function agentFlags({ agent_metadata: { provider, model }, settings, origin }: Run): string {
  const byTheCommand = origin !== "import" && "episode_timeout_seconds" in settings;
  if (provider === BUILT_IN_PROVIDER || (byTheCommand && model)) return "";
  if ("agent_command" in settings) return " --agent-command COMMAND";
  return byTheCommand ? " --agent MODULE" : " --agent tool-calling --model MODEL";
}

function userFlags({ deterministic_inputs: { user, dataset } }: Run): string {
  if (user?.kind !== "recorded") return "";
  return isBuiltIn(dataset) ? " --user scripted" : " --user-model MODEL";
}
