import { basename, resolve } from "node:path";
import type { Echo } from "../../agents/own/command.ts";
import { describeModule } from "../../agents/own/fingerprint.ts";
import { checkModule, type ModuleSource, modulePlayer } from "../../agents/own/module.ts";
import { defaultPython } from "../../agents/own/python.ts";
import { readTextFile } from "../../formats/files.ts";
import { asLabel } from "../../formats/label.ts";
import type { Configuration } from "../../runner/configuration.ts";
import { AgentError, UsageError } from "../errors.ts";
import type { AgentFlags } from "./flags.ts";

const LOAD_TIMEOUT_MS = 120_000;
/** τ²-bench's own command gives its agents this temperature. */
const TAU2_TEMPERATURE = "0";

/** The model's flags that a τ² agent class takes, as its `llm` and `llm_args`. */
export const TAU2_MODEL_FLAGS = ["model", "baseUrl", "temperature", "maxRetries"];

export const isTau2Agent = (name = ""): boolean => name.startsWith("tau2:");
export const isPythonAgent = (name = ""): boolean => isTau2Agent(name) || /\.py$/i.test(name);
export const isOwnModule = (name: string): boolean =>
  isPythonAgent(name) || (/\/|\.[cm]?[jt]sx?$/i.test(name) && !/\.(sh|rb)$/i.test(name));

/** Loads a module, a Python file or a τ² agent class once, so that a mistake in it shows before any run starts. */
export async function ownModule(
  name: string,
  flags: AgentFlags,
  signal: AbortSignal,
  echo?: Echo,
): Promise<Configuration> {
  const source = await sourceOf(name, flags);
  const checked = await checkModule(source, LOAD_TIMEOUT_MS, signal);
  if ("fault" in checked) throw new AgentError(`Cannot use ${name}. ${checked.fault}`);
  const { model, temperature = TAU2_TEMPERATURE } = flags;
  return {
    metadata: { agent_name: asLabel(basename(name)), ...(model && { model }) },
    settings: { agent_module: describeModule(checked.file), ...(model && { temperature }) },
    ...modulePlayer(source, echo),
  };
}

async function sourceOf(name: string, flags: AgentFlags): Promise<ModuleSource> {
  const python = flags.python ?? defaultPython();
  if (!isTau2Agent(name)) {
    await readTextFile(name);
    const file = resolve(name);
    return isPythonAgent(name) ? { kind: "python", python, file } : { kind: "typescript", file };
  }
  const [, module, className, ...more] = name.split(":");
  if (!module || !className || more.length > 0)
    throw new UsageError("Name a τ² agent as tau2:MODULE:CLASS, such as tau2:tau2.agent.llm_agent:LLMAgent.");
  return { kind: "tau2", python, module, name: className, options: tau2Options(flags) };
}

function tau2Options({ model, baseUrl, temperature, maxRetries }: AgentFlags): object {
  if (model === undefined) {
    if ((baseUrl ?? temperature ?? maxRetries) === undefined) return {};
    throw new UsageError("For a τ² agent, --base-url, --temperature and --max-retries need --model.");
  }
  const llm_args = {
    temperature: temperature === "default" ? undefined : Number(temperature ?? TAU2_TEMPERATURE),
    api_base: baseUrl,
    num_retries: maxRetries,
  };
  return { llm: model, llm_args };
}
