import { type Command, InvalidArgumentError, Option } from "commander";
import { MIN_TRIALS, SAMPLE_SIZE } from "../../../core/analysis/retest.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { Arms } from "../../runner/run-retest.ts";
import { type AgentFlags, addAgentFlags } from "../agent/flags.ts";
import { type KeepFlag, keepInstructionsOption } from "../agent/instructions.ts";
import { addDomainFlags, type DomainFlags } from "../domain-flags.ts";
import { commaList, isTrialSetId, label, wholeNumber } from "../parse-flags.ts";
import { addUserFlags, type UserFlags } from "../user-flags.ts";

export interface RetestFlags extends AgentFlags, KeepFlag, DomainFlags, UserFlags {
  fix?: number;
  trials?: number;
  sample?: number;
  dryRun?: boolean;
  resume?: Arms<string>;

  controlAgent?: string;
  controlAgentCommand?: string;
  controlAgentUrl?: string;
  controlModel?: string;
  controlBaseUrl?: string;
  controlInstructions?: string | false;
}

export function addRetestFlags(command: Command): Command {
  command
    .optionsGroup("The retest:")
    .option("--fix <n>", "only the tasks of this fix in the set's report, from 1", wholeNumber(1, LIMITS.slots))
    .option(
      "--trials <n>",
      `of each task in each arm (default: the set's, and at least ${MIN_TRIALS})`,
      wholeNumber(1, LIMITS.trials),
    )
    .option(
      "--sample <n>",
      `how many tasks that passed to play too (default: as many as failed, from ${SAMPLE_SIZE.min} to ${SAMPLE_SIZE.max})`,
      wholeNumber(0, LIMITS.slots),
    )
    .option("--dry-run", "say what would be played and what it is likely to cost, and stop")
    .addOption(keepInstructionsOption())
    .option("--resume <control,changed>", "go on with the two sets of a retest that was cut off", armIds)
    .optionsGroup("The control (default: the set's own script or model, or else your agent without --instructions):")
    .option("--control-agent <name>", "as --agent")
    .addOption(new Option("--control-agent-command <command>", "as --agent-command").conflicts("controlAgent"))
    .addOption(
      new Option("--control-agent-url <url>", "as --agent-url").conflicts(["controlAgent", "controlAgentCommand"]),
    )
    .option("--control-model <provider/name>", "as --model", label)
    .option("--control-base-url <url>", "as --base-url")
    .option("--control-instructions <file>", "as --instructions (default: those that the set had)")
    .option("--no-control-instructions", "leave out those that the set had");
  return addUserFlags(addAgentFlags(addDomainFlags(command)));
}

/** The flags that name the control, as an agent's flags. */
export function controlFlagsOf(flags: RetestFlags): Partial<AgentFlags> {
  return {
    agent: flags.controlAgent,
    agentCommand: flags.controlAgentCommand,
    agentUrl: flags.controlAgentUrl,
    model: flags.controlModel,
    baseUrl: flags.controlBaseUrl,
    instructions: flags.controlInstructions,
  };
}

function armIds(text: string): Arms<string> {
  const [control = "", changed = "", ...more] = commaList(text);
  if (isTrialSetId(control) && isTrialSetId(changed) && control !== changed && more.length === 0)
    return { control, changed };
  throw new InvalidArgumentError("It must be the ids of the control and of the changed set, with a comma between.");
}
