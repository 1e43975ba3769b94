import { isBuiltIn } from "../../core/protocol/dataset.ts";
import { INSTRUCTIONS_SETTING } from "../../core/protocol/instructions.ts";
import type { LocalLabInfo } from "../../core/protocol/local-lab.ts";
import type { Conditions } from "../../core/protocol/report.ts";
import { BUILT_IN_PROVIDER, COMPATIBLE } from "../../core/protocol/run.ts";
import type { Budget } from "../../core/protocol/trial-set.ts";
import { type Blank, blank, type Word } from "./command.tsx";

const MODEL = "openai/gpt-4o";
const SAFE_CAP_DOLLARS = 5;

/** What a run or a set records of how it was played. */
export interface Played extends Pick<Conditions, "agent_metadata" | "settings" | "domain"> {
  isImport: boolean;
  user: Conditions["user"] | undefined;
  dataset: string | null | undefined;
  budget?: Budget;
}

/** The flags that the command cannot take from the lab: a path, a command or an address, and for an import, an agent. */
export function agentWords(played: Played, local: LocalLabInfo | null): Word[] {
  const { domain, user, dataset } = played;
  const needsModelUser = user?.kind === "recorded" && !isBuiltIn(dataset) && !domain;
  return [
    ...(domain ? ["--domain", blank("FOLDER", "The domain's folder", nameLike(domain.name))] : []),
    ...ofAgent(played),
    ...(user?.kind === "recorded" && !needsModelUser ? ["--user scripted"] : []),
    ...(needsModelUser ? ["--user-model", blank("MODEL", "A model to play the customer", MODEL)] : []),
    ...(local?.has_user_server && (needsModelUser || (user && "model" in user))
      ? ["--user-base-url", blank("URL", "The customer's server")]
      : []),
  ];
}

/** The text that was added to the agent's instructions, unless the lab kept it. */
export function instructionWords({ settings }: Played, isKept: boolean, flag = "--instructions"): Word[] {
  return INSTRUCTIONS_SETTING in settings && !isKept ? [flag, blank("FILE", "The instructions that it had")] : [];
}

/** A new set or fork inherits no cap, so a model's gets its set's again. */
export function capWords(played: Played): Word[] {
  if (!isPlayedByCommand(played)) return maxCostWords(SAFE_CAP_DOLLARS);
  const { max_cost_microusd: cap, price } = played.budget ?? {};
  return [
    ...(price ? ["--price", `${decimal(price.input)},${decimal(price.output)}`] : []),
    ...(cap === undefined ? [] : maxCostWords(cap / 1e6)),
  ];
}

export function maxCostWords(dollars: number): Word[] {
  return ["--max-cost", blank("DOLLARS", "The most to spend, in dollars", decimal(dollars))];
}

function ofAgent(played: Played): Word[] {
  const { agent_metadata: metadata, settings } = played;
  const name = metadata.agent_name ?? "";
  if (!isPlayedByCommand(played))
    return ["--agent tool-calling --model", blank("MODEL", "A model to play the agent", MODEL)];
  if ("agent_command" in settings) return ["--agent-command", blank("COMMAND", "The agent's command")];
  if ("agent_url" in settings)
    return [
      "--agent-url",
      blank("URL", "The agent's address, with its query if it has one"),
      optional("--public-lab-url", "Where it finds the lab, if not at this address"),
    ];
  if ("agent_module" in settings)
    return name.startsWith("tau2:")
      ? ofTau2Class(played)
      : ["--agent", blank("PATH", "The agent's path", nameLike(name))];
  return [
    ...(metadata.provider === COMPATIBLE ? ["--base-url", blank("URL", "The model's server")] : []),
    ...((settings.examples ?? "none") === "none" ? [] : ["--examples", blank("FILE", "The examples that it had")]),
  ];
}

/** A τ² class is given its model's flags anew each time, and its record does not say whether it had a server of its own. */
function ofTau2Class({ agent_metadata: { agent_name, model }, settings }: Played): Word[] {
  const words = ["--agent", blank("CLASS", "The agent's class", agent_name)];
  if (!model) return words;
  return [
    ...words,
    "--model",
    blank("MODEL", "The agent's model", model),
    optional("--temperature", "Its temperature", settings.temperature),
    optional("--base-url", "The model's server, if it had its own"),
  ];
}

function optional(flag: string, label: string, suggestion?: string): Blank {
  return { ...blank("", label, suggestion), flag };
}

/** Whether the command played it, and so can play the same agent again. Otherwise an SDK, MCP or a file did. */
export function isPlayedByCommand(played: Played): boolean {
  return isRebuilt(played) || isOwnCode(played);
}

/** Whether the command can build the agent again from its record. It leaves this setting on whatever it plays. */
function isRebuilt({ agent_metadata: { provider, model }, settings, isImport }: Played): boolean {
  return provider === BUILT_IN_PROVIDER || (!isImport && model !== undefined && "episode_timeout_seconds" in settings);
}

function isOwnCode({ settings }: Played): boolean {
  return ["agent_command", "agent_url", "agent_module"].some((setting) => setting in settings);
}

/** The lab keeps only the last part of a path, so this is right when the command is pasted in the same folder. */
function nameLike(name: string): string | undefined {
  return /^[\w.-]+$/.test(name) ? `./${name}` : undefined;
}

function decimal(value: number): string {
  return value.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 10 });
}
