import { type Command, Option } from "commander";
import { randomHex } from "../../protocol/digest.ts";
import { EpisodeKind, type Run } from "../../protocol/run.ts";
import { type AgentName, BUILT_IN_AGENTS, builtInName, configure, DEFAULT_SLIP_RATE } from "../agents/built-in.ts";
import type { RunnerOptions } from "../runner/run-set.ts";
import { UsageError } from "./errors.ts";
import { label, seconds, share, wholeNumber } from "./parse-flags.ts";

const MAX_CONCURRENCY = 256;
const DEFAULT_TIMEOUT_SECONDS = 600;

export interface AgentFlags {
  agent?: AgentName;
  seed?: string;
  slipRate?: number;
  configLabel?: string;
  participantCode?: string;
  episodeKind?: Run["episode_kind"];
  concurrency: number;
  episodeTimeout?: number;
}

/** What `run` and `fork` share. */
export function addAgentFlags(command: Command): Command {
  const agents = Object.entries(BUILT_IN_AGENTS).map(([name, { about }]) => `${name} ${about}`);
  return command
    .optionsGroup("The agent:")
    .addOption(new Option("--agent <name>", agents.join("; ")).choices(Object.keys(BUILT_IN_AGENTS)))
    .option("--seed <text>", "makes random and flaky repeatable (default: a new one, which is recorded)")
    .option("--slip-rate <share>", `the share of runs in which flaky slips (default: ${DEFAULT_SLIP_RATE})`, share)
    .option("--config-label <label>", "names the configuration under test")
    .option("--participant-code <code>", "an opaque code that links the runs to a participant", label)
    .addOption(new Option("--episode-kind <kind>", "a first try or a rerun").choices(EpisodeKind.options))
    .option("--concurrency <n>", "runs at once", wholeNumber(1, MAX_CONCURRENCY), 8)
    .option(
      "--episode-timeout <seconds>",
      `the agent's own time in one run, after which it has hung (default: ${DEFAULT_TIMEOUT_SECONDS})`,
      seconds,
    );
}

/** `earlier` is the set that is resumed or the run that is forked. Its built-in agent is the default, with its settings. */
export function runnerOptions(
  flags: AgentFlags,
  signal: AbortSignal,
  earlier?: Pick<Run, "agent_metadata" | "settings">,
): RunnerOptions {
  const earlierName = earlier && builtInName(earlier.agent_metadata);
  const name = flags.agent ?? earlierName;
  if (!name) throw new UsageError(`Name an agent with --agent: ${Object.keys(BUILT_IN_AGENTS).join(", ")}.`);
  if (flags.slipRate !== undefined && name !== "flaky") throw new UsageError("--slip-rate is for --agent flaky alone.");

  const recorded = name === earlierName ? earlier?.settings : undefined;
  const configuration = configure(name, {
    seed: flags.seed ?? recorded?.seed ?? randomHex(4),
    slipRate: flags.slipRate ?? Number(recorded?.slip_rate ?? DEFAULT_SLIP_RATE),
  });
  const metadata = {
    ...configuration.metadata,
    ...(flags.configLabel !== undefined && { config_label: flags.configLabel }),
  };
  // It can decide a score, so it is one of the conditions.
  const timeoutSeconds =
    flags.episodeTimeout ?? (Number(earlier?.settings.episode_timeout_seconds) || DEFAULT_TIMEOUT_SECONDS);
  const settings = { ...configuration.settings, episode_timeout_seconds: String(timeoutSeconds) };
  return {
    configuration: { ...configuration, metadata, settings },
    fields: { participant_code: flags.participantCode, episode_kind: flags.episodeKind },
    concurrency: flags.concurrency,
    timeoutMs: timeoutSeconds * 1000,
    signal,
  };
}
