import { basename } from "node:path";
import { Command, InvalidArgumentError, type Option } from "commander";
import { randomHex } from "../../core/protocol/digest.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { clipped, shellWord } from "../../core/protocol/wording.ts";
import { isPlainUrl } from "../agents/deployed/endpoint.ts";
import { describeCommand } from "../agents/own/fingerprint.ts";
import { isPlain } from "../agents/own/secrets.ts";
import { asLabel } from "../formats/label.ts";
import { takesModel } from "./agent/choose.ts";
import { addAgentFlags, withoutModelFlags } from "./agent/flags.ts";
import { UsageError } from "./errors.ts";
import type { RunFlags } from "./run-flags.ts";
import { addFaultFlags } from "./stress-flags.ts";
import { addUserFlags } from "./user-flags.ts";

const NONE = "none";
const VALUE_CHARS = 48;
/** These say how sets are played or filed, and not what is tested. */
const SHARED = [
  "concurrency",
  "max-cost",
  "user-base-url",
  "public-lab-url",
  "config-label",
  "participant-code",
  "episode-kind",
];
const WAYS_TO_NAME_AN_AGENT = ["agent", "agentCommand", "agentUrl"];

/** One of the sets that `--vary` asks for. */
export interface Condition {
  /** Such as "persona=pushy, tool-error-rate=0.2". It holds no path, command or address. */
  name: string;
  flags: RunFlags;
}

interface Choice {
  text: string;
  key: string;
  value: unknown;
}

/** Returns every combination of the varied values. The last flag varies fastest, and the first of each is the base. */
export function conditionsOf(flags: RunFlags, command: Command): Condition[] {
  const axes = (flags.vary ?? []).map((text) => readAxis(text, command));
  const keys = axes.map(([first]) => String(first?.key));
  const twice = keys.find((key, index) => keys.indexOf(key) < index || command.getOptionValueSource(key) === "cli");
  if (twice) throw new UsageError(`${optionFor(twice, command)} is given twice. Put all its values in one --vary.`);
  if (WAYS_TO_NAME_AN_AGENT.filter((key) => key in flags || keys.includes(key)).length > 1)
    throw new UsageError("Name the agents in one way, such as --agent or --agent-command, and not in two.");
  const count = axes.reduce((product, { length }) => product * length, 1);
  if (count > LIMITS.variationSets)
    throw new UsageError(`That makes ${count} sets, and the limit is ${LIMITS.variationSets}. Vary less at once.`);

  // With one seed, a scripted agent slips in the same trials of every set, and a model gets the same examples.
  const shared = flags.resume === undefined ? { seed: randomHex(4), ...flags } : flags;
  const combinations = axes.reduce<Choice[][]>(
    (earlier, axis) => earlier.flatMap((choices) => axis.map((choice) => [...choices, choice])),
    [[]],
  );
  return combinations.map((choices) => {
    const own = Object.fromEntries(choices.flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]])));
    const merged = { ...shared, ...own };
    return {
      name: asLabel(choices.map(({ text }) => text).join(", ")),
      flags: keys.includes("agent") ? flagsForItsAgent(merged) : merged,
    };
  });
}

/** The flags that a resume needs again. A command or a URL that could hold a key is not repeated. */
export function varyToRepeat({ vary = [] }: RunFlags): string {
  return vary.map((text) => ` --vary ${shellWord(repeatable(text))}`).join("");
}

function repeatable(axis: string): string {
  const name = nameOfAxis(axis);
  const values = axis.slice(axis.indexOf("=") + 1);
  if (name === "agent-command" && !values.split(",").every(isPlain)) return "agent-command=THE SAME COMMANDS";
  return name === "agent-url" && !isPlainUrl(values, process.env) ? "agent-url=THE SAME URLS" : axis;
}

function nameOfAxis(text: string): string {
  return text.slice(0, text.indexOf("=")).trim().toLowerCase().replace(/^--/, "").replaceAll("_", "-");
}

function readAxis(text: string, command: Command): Choice[] {
  const at = text.indexOf("=");
  if (at < 0) throw new UsageError("--vary takes NAME=A,B, such as persona=none,pushy.");
  const name = nameOfAxis(text);
  const options = variableOptions(command);
  const option = options.find((one) => one.name() === name);
  if (!option) {
    const names = options.map((one) => one.name()).join(", ");
    throw new UsageError(`--vary cannot vary ${JSON.stringify(name)}. It takes ${names}.`);
  }
  const values = text
    .slice(at + 1)
    .split(/(?<!\\),/)
    .map((value) => value.replaceAll("\\,", ",").trim() || NONE);
  if (values.length < 2) throw new UsageError(`--vary ${name} needs two values or more, separated by commas.`);
  const shown = values.map((value) => clipped(shownValue(name, value), VALUE_CHARS));
  return values.map((value, index) => {
    const repeats = shown.slice(0, index).filter((earlier) => earlier === shown[index]).length;
    return {
      text: `${name}=${shown[index]}${repeats > 0 ? ` (${repeats + 1})` : ""}`,
      key: option.attributeName(),
      value: parseValue(option, value),
    };
  });
}

function variableOptions({ options }: Command): Option[] {
  const ofAgentOrConditions = addFaultFlags(addUserFlags(addAgentFlags(new Command()))).options;
  const ofSet = options.filter((option) => ["dataset", "max-actions"].includes(option.name()));
  return [...ofAgentOrConditions, ...ofSet].filter((option) => option.required && !SHARED.includes(option.name()));
}

/** "none" leaves the flag out, unless the flag has a meaning of its own for it. */
function parseValue(option: Option, text: string): unknown {
  const hasOwnNone = option.name() === "persona" || option.argChoices?.includes(NONE);
  if (text.toLowerCase() === NONE && !hasOwnNone) return undefined;
  try {
    return option.parseArg ? option.parseArg(text, undefined) : text;
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    throw new UsageError(`--vary ${option.name()} cannot be ${JSON.stringify(text)}. ${error.message}`);
  }
}

function shownValue(name: string, value: string): string {
  if (name === "agent-command") return describeCommand(value);
  if (name.endsWith("-url")) return URL.parse(value)?.host ?? NONE;
  return ["agent", "instructions", "examples"].includes(name) ? basename(value) : value;
}

/** Where a script is set beside a model, each takes only the flags that are for it. */
function flagsForItsAgent(flags: RunFlags): RunFlags {
  const own = flags.agent === "flaky" ? flags : { ...flags, slipRate: undefined };
  return takesModel(flags.agent) ? own : withoutModelFlags(own);
}

function optionFor(key: string, { options }: Command): string | undefined {
  return options.find((option) => option.attributeName() === key)?.long;
}
