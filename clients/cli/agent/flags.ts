import { type Command, InvalidArgumentError, Option } from "commander";
import { EpisodeKind, type Run } from "../../../core/protocol/run.ts";
import { PROVIDER_VARIABLES } from "../../../models/catalog.ts";
import { DEFAULT_RETRIES } from "../../../models/retry.ts";
import { APIS, type Api, OWN_SERVER_OUTPUT_TOKENS, REASONING_EFFORTS } from "../../../models/sampling.ts";
import { BUILT_IN_AGENTS, DEFAULT_SLIP_RATE } from "../../agents/built-in.ts";
import { STRATEGIES } from "../../agents/model/strategies.ts";
import { amount, label, seconds, share, wholeNumber } from "../parse-flags.ts";

export const MAX_CONCURRENCY = 256;
export const DEFAULT_CONCURRENCY = 8;
export const DEFAULT_TIMEOUT_SECONDS = 600;

export interface AgentFlags {
  agent?: string;
  agentCommand?: string;
  agentUrl?: string;
  publicLabUrl?: string;
  /** The interpreter for an agent in Python. The flag is shared with a domain's tools. */
  python?: string;
  /** The path of a file, or false for none even if the earlier set or run had some. */
  instructions?: string | false;
  showOutput?: boolean;
  seed?: string;
  slipRate?: number;
  configLabel?: string;
  participantCode?: string;
  episodeKind?: Run["episode_kind"];
  concurrency: number;
  episodeTimeout?: number;

  model?: string;
  baseUrl?: string;
  examples?: string;
  temperature?: string;
  maxOutputTokens?: string;
  reasoningEffort?: string;
  reasoningSummary?: string;
  api?: Api;
  toolCalls?: string;
  reasoningHistory?: string;
  price?: [input: number, output: number];
  maxCost?: number;
  maxRetries?: number;
}

/** Adds the flags that choose and configure an agent, which every command that plays one shares. */
export function addAgentFlags(command: Command): Command {
  const builtIn = Object.entries(BUILT_IN_AGENTS).map(([name, { about }]) => `${name} ${about}`);
  command
    .optionsGroup("The agent:")
    .option(
      "--agent <name>",
      `with --model: ${Object.keys(STRATEGIES).join(", ")}. Your own module: a path, such as ./agent.py or ./agent.ts. A τ² agent class: tau2:MODULE:CLASS. A script: ${builtIn.join("; ")}`,
    )
    .addOption(
      new Option("--agent-command <command>", "a shell command that plays one run, started for each").conflicts(
        "agent",
      ),
    )
    .addOption(
      new Option(
        "--agent-url <url>",
        "a deployed agent, which takes chat messages and calls the tools over MCP",
      ).conflicts(["agent", "agentCommand"]),
    )
    .option("--public-lab-url <origin>", "where that agent finds the lab (default: where this command does)")
    .option("--instructions <file>", "text to add to the agent's instructions. The lab records its hash.")
    .option("--no-instructions", "leave out those that the earlier run or set had")
    .option("--show-output", "pass on what your module or command prints, on standard error")
    .option("--seed <text>", "makes random, flaky and the draw of examples repeatable (default: a new one)", label)
    .option("--slip-rate <share>", `the share of runs in which flaky slips (default: ${DEFAULT_SLIP_RATE})`, share)
    .option("--config-label <label>", "names the configuration under test")
    .option("--participant-code <code>", "an opaque code that links the runs to a participant", label)
    .addOption(new Option("--episode-kind <kind>", "a first try or a rerun").choices(EpisodeKind.options))
    .option("--concurrency <n>", "runs at once", wholeNumber(1, MAX_CONCURRENCY), DEFAULT_CONCURRENCY)
    .option(
      "--episode-timeout <seconds>",
      `the agent's own time in one run (default: ${DEFAULT_TIMEOUT_SECONDS}, and no limit for a model)`,
      seconds,
    );
  command.optionsGroup("A model:");
  for (const option of modelOptions()) command.addOption(option);
  return command;
}

export function modelOptions(): Option[] {
  return [
    new Option(
      "--model <provider/name>",
      `of ${Object.keys(PROVIDER_VARIABLES).join(", ")}, or any name with --base-url`,
    ).argParser(label),
    new Option("--base-url <url>", "an OpenAI-compatible server, such as http://localhost:11434/v1"),
    new Option("--examples <file>", "few-shot examples, of which each run gets five"),
    new Option(
      "--temperature <t>",
      `or "default" for the provider's (default: 0, or the provider's for Gemini 3 and later)`,
    ).argParser(orDefault(amount)),
    new Option(
      "--max-output-tokens <n>",
      `in one reply, thought included (default: the provider's, or ${OWN_SERVER_OUTPUT_TOKENS} with --base-url)`,
    ).argParser(orDefault(wholeNumber(1, 1_000_000))),
    new Option("--reasoning-effort <level>").choices(["default", ...REASONING_EFFORTS]),
    new Option("--reasoning-summary <whether>", "to ask OpenAI for one (default: on)").choices(["on", "off"]),
    new Option(
      "--api <which>",
      "of OpenAI's to speak (default: responses at OpenAI and Azure, and chat elsewhere)",
    ).choices(APIS),
    new Option("--tool-calls <which>", "of one message, to play (default: all)").choices(["all", "first"]),
    new Option("--reasoning-history <what>", "to do with earlier reasoning (default: keep)").choices(["keep", "drop"]),
    new Option("--price <in,out>", "dollars for a million tokens (default: the list price, if known)").argParser(price),
    new Option("--max-cost <dollars>", "stop when the set has cost this much").argParser(amount),
    new Option("--max-retries <n>", `of a call to a busy provider (default: ${DEFAULT_RETRIES})`).argParser(
      wholeNumber(0, 100),
    ),
  ];
}

export function withoutModelFlags<Flags extends AgentFlags>(flags: Flags): Flags {
  const names = modelOptions().map((option) => option.attributeName());
  return Object.fromEntries(Object.entries(flags).filter(([name]) => !names.includes(name))) as Flags;
}

function orDefault(parse: (text: string) => number): (text: string) => string {
  return (text) => (text === "default" ? text : String(parse(text)));
}

function price(text: string): [number, number] {
  const [input, output, ...more] = text.split(",").map(amount);
  if (input !== undefined && output !== undefined && more.length === 0) return [input, output];
  throw new InvalidArgumentError("It must be two amounts, for input and for output, such as 2.50,10.");
}
