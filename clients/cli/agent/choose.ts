import { randomHex } from "../../../core/protocol/digest.ts";
import type { Usage } from "../../../core/protocol/report.ts";
import type { Run } from "../../../core/protocol/run.ts";
import type { Budget } from "../../../core/protocol/trial-set.ts";
import { shellWord } from "../../../core/protocol/wording.ts";
import { type AgentName, BUILT_IN_AGENTS, builtInName, configure, DEFAULT_SLIP_RATE } from "../../agents/built-in.ts";
import { isPlainUrl } from "../../agents/deployed/endpoint.ts";
import type { Purse } from "../../agents/model/player.ts";
import { STRATEGIES } from "../../agents/model/strategies.ts";
import { commandPlayer, type Echo } from "../../agents/own/command.ts";
import { describeCommand, describeCommandAlone } from "../../agents/own/fingerprint.ts";
import { isPlain } from "../../agents/own/secrets.ts";
import type { Configuration } from "../../runner/configuration.ts";
import type { RunnerOptions } from "../../runner/run-set.ts";
import { withUserBrake } from "../../runner/user-brake.ts";
import { withInstructions } from "../../runner/with-instructions.ts";
import type { DomainFlags } from "../domain-flags.ts";
import { UsageError } from "../errors.ts";
import { notice } from "../output.ts";
import type { UserFlags } from "../user-flags.ts";
import { configureDeployed } from "./deployed.ts";
import { type AgentFlags, DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT_SECONDS, modelOptions } from "./flags.ts";
import { chooseInstructions } from "./instructions.ts";
import { isOwnModule, isTau2Agent, ownModule, TAU2_MODEL_FLAGS } from "./own-module.ts";
import { showOutputOf } from "./show-output.ts";

const NAMES = [...Object.keys(BUILT_IN_AGENTS), ...Object.keys(STRATEGIES)];
const AGENT_CHOICES_HINT = `--agent takes ${NAMES.join(", ")}, the path of a Python, JavaScript or TypeScript module, or tau2:MODULE:CLASS. Any other program goes in --agent-command, and a deployed agent in --agent-url.`;

/** The set that is resumed, or the run that is forked. */
export interface Earlier extends Pick<Run, "agent_metadata" | "settings"> {
  budget?: Budget;
  /** The text that was added to its instructions, if the lab kept it. */
  instructions?: string;
  /** What the agent has used so far. Only a set has it. */
  used?: Usage;
}

/**
 * Builds the agent that the flags name, and checks it as far as is possible before a run. On a resume or fork, the
 * default is the earlier agent with its settings, if that was a built-in or model agent. A command, a path or a URL is
 * never taken from the lab. Agents that are given one `purse` share --max-cost.
 */
export async function chooseAgent(
  flags: AgentFlags,
  signal: AbortSignal,
  earlier?: Earlier,
  purse?: Purse,
): Promise<RunnerOptions> {
  const earlierName = nameOf(earlier);
  const name = (flags.agentCommand ?? flags.agentUrl) === undefined ? (flags.agent ?? earlierName) : undefined;
  const inherited = name === earlierName ? earlier : undefined;
  const isModel = isModelAgent(name);
  refuseStrayFlags(flags, name, isModel);
  const instructions = await chooseInstructions(flags.instructions, earlier);

  // The timeout can decide a score, so it is recorded with the settings and inherited on a resume or fork.
  const timeoutSeconds =
    flags.episodeTimeout ??
    (Number(earlier?.settings.episode_timeout_seconds) ||
      (isModel ? Number.POSITIVE_INFINITY : DEFAULT_TIMEOUT_SECONDS));
  const timeoutMs = timeoutSeconds * 1000;
  const seed = flags.seed ?? inherited?.settings.seed ?? randomHex(4);

  async function configuration(): Promise<Configuration> {
    if (flags.agentCommand !== undefined) return ownCommand(flags.agentCommand, flags, earlier);
    if (flags.agentUrl !== undefined) return configureDeployed(flags.agentUrl, flags.publicLabUrl);
    if (name === undefined) throw new UsageError(`Name an agent. ${AGENT_CHOICES_HINT}`);
    // The import is lazy because the providers' packages are slow to load.
    if (isModel) return (await import("./model.ts")).configureModel(name, { ...flags, seed }, signal, inherited, purse);
    if (isOwnModule(name)) return ownModule(name, flags, signal, echoOf(flags));
    if (!Object.hasOwn(BUILT_IN_AGENTS, name)) throw new UsageError(AGENT_CHOICES_HINT);
    if (instructions !== undefined) notice(`${name} is a script, so it ignores the added instructions.`);
    const slipRate = flags.slipRate ?? Number(inherited?.settings.slip_rate ?? DEFAULT_SLIP_RATE);
    return configure(name as AgentName, { seed, slipRate });
  }

  const chosen = withUserBrake(withInstructions(await configuration(), instructions));
  return {
    configuration: {
      ...chosen,
      metadata: { ...chosen.metadata, ...(flags.configLabel !== undefined && { config_label: flags.configLabel }) },
      settings: {
        ...chosen.settings,
        episode_timeout_seconds: Number.isFinite(timeoutSeconds) ? String(timeoutSeconds) : "none",
      },
    },
    fields: { participant_code: flags.participantCode, episode_kind: flags.episodeKind },
    concurrency: flags.concurrency,
    timeoutMs,
    signal,
  };
}

/** Returns the flags that a resume needs again, quoted for a shell. A command that could hold a key is not repeated. */
export function flagsToRepeat(flags: AgentFlags & UserFlags & DomainFlags): string {
  const { concurrency } = flags;
  return (
    agentFlagsToRepeat(flags) +
    shellFlags({
      domain: flags.domain,
      python: flags.python,
      "tool-timeout": flags.toolTimeout,
      "user-base-url": flags.userBaseUrl,
      "public-lab-url": flags.publicLabUrl,
      examples: flags.examples,
      price: flags.price?.join(","),
      "max-cost": flags.maxCost,
      concurrency: concurrency === DEFAULT_CONCURRENCY ? undefined : concurrency,
    })
  );
}

/** The flags that name what the lab does not record of an agent, each with `prefix` before its name. */
export function agentFlagsToRepeat(
  { agent = "", agentCommand: command, agentUrl, baseUrl, instructions, model, temperature }: Partial<AgentFlags>,
  prefix = "",
): string {
  const values = {
    agent: isOwnModule(agent) ? agent : undefined,
    ...(isTau2Agent(agent) && { model, temperature }),
    "agent-command": command && (isPlain(command) ? command : "THE SAME COMMAND"),
    "agent-url": agentUrl && (isPlainUrl(agentUrl, process.env) ? agentUrl : "THE SAME URL"),
    "base-url": baseUrl,
    instructions,
  };
  return shellFlags(values, prefix);
}

function shellFlags(values: Record<string, string | number | false | undefined>, prefix = ""): string {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([flag, value]) =>
      value === false ? ` --no-${prefix}${flag}` : ` --${prefix}${flag} ${shellWord(String(value))}`,
    )
    .join("");
}

/** A τ² agent class is given a model too, though it calls that itself. */
export function takesModel(name: string | undefined): boolean {
  return isModelAgent(name) || isTau2Agent(name);
}

function isModelAgent(name: string | undefined): boolean {
  return name !== undefined && Object.hasOwn(STRATEGIES, name);
}

/** The name of the earlier agent, if it is one that can be built again from its record: a script or a model. */
export function nameOf(earlier: Earlier | undefined): string | undefined {
  const metadata = earlier?.agent_metadata ?? {};
  return builtInName(metadata) ?? Object.keys(STRATEGIES).find((name) => name === metadata.agent_name);
}

function refuseStrayFlags(flags: AgentFlags, name: string | undefined, isModel: boolean): void {
  if (flags.slipRate !== undefined && name !== "flaky") throw new UsageError("--slip-rate is for --agent flaky alone.");
  const isStray = (flag: string) => flag in flags && !(isTau2Agent(name) && TAU2_MODEL_FLAGS.includes(flag));
  const stray = isModel ? undefined : modelOptions().find((option) => isStray(option.attributeName()));
  if (stray) throw new UsageError(`${stray.long} needs a model agent: --agent ${Object.keys(STRATEGIES).join(", ")}.`);
}

function ownCommand(command: string, flags: AgentFlags, earlier: Earlier | undefined): Configuration {
  if (command.trim() === "") throw new UsageError("--agent-command is empty.");
  const isOlderSet = earlier?.used !== undefined && earlier.settings.agent_command === describeCommandAlone(command);
  return {
    metadata: { agent_name: "command" },
    settings: { agent_command: (isOlderSet ? describeCommandAlone : describeCommand)(command) },
    ...commandPlayer(command, echoOf(flags)),
  };
}

function echoOf({ showOutput }: AgentFlags): Echo | undefined {
  return showOutput ? showOutputOf : undefined;
}
