import { digestOf } from "../../../core/protocol/digest.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { Briefing } from "../../../core/protocol/run.ts";
import { clipped, counted } from "../../../core/protocol/wording.ts";
import { ask, type Reply } from "../../../models/ask.ts";
import { COMPATIBLE, COMPATIBLE_KEY_VARIABLE } from "../../../models/catalog.ts";
import { ModelError } from "../../../models/error.ts";
import { flatPrice } from "../../../models/prices.ts";
import { compatibleModel, hostedModel, type Model, ModelSetupError } from "../../../models/providers.ts";
import { DEFAULT_RETRIES } from "../../../models/retry.ts";
import type { Sampling } from "../../../models/sampling.ts";
import type { ModelAgentOptions } from "../../agents/model/agent.ts";
import { type ModelSetup, modelPlayer } from "../../agents/model/player.ts";
import { STRATEGIES } from "../../agents/model/strategies.ts";
import type { Strategy } from "../../agents/model/strategy.ts";
import type { Configuration } from "../../runner/configuration.ts";
import { AgentError, UsageError } from "../errors.ts";
import { notice, printable } from "../output.ts";
import type { Earlier } from "./choose.ts";
import { readExamples } from "./examples.ts";
import type { AgentFlags } from "./flags.ts";

/** A setting with this value is not sent, so the provider's default applies. */
const DEFAULT = "default";
/**
 * The default output limit with --base-url. A self-hosted server may have none, and then a model that repeats itself
 * never finishes its reply, which would look like an outage.
 */
const SELF_HOSTED_MAX_OUTPUT_TOKENS = "2048";
const CHECK_MAX_OUTPUT_TOKENS = 1024;
const CHECK_BRIEFING: Briefing = {
  instructions: "This only checks the connection.",
  tools: [{ name: "ready", description: "Say that you are ready.", parameters: { type: "object", properties: {} } }],
};

/**
 * Configures a model agent from the flags, falling back on the earlier set's or run's settings. It makes one test call,
 * so that a wrong key or model name fails before any run starts.
 */
export async function configureModel(
  agent: string,
  flags: AgentFlags & { seed: string },
  signal: AbortSignal,
  earlier?: Earlier,
): Promise<Configuration> {
  const recorded = earlier?.settings ?? {};
  const examples = flags.examples === undefined ? [] : await readExamples(flags.examples);
  if (examples.length === 0 && (recorded.examples ?? "none") !== "none") {
    throw new UsageError("It was played with examples, which the lab does not keep. Give --examples again.");
  }
  const settings = {
    temperature: flags.temperature ?? recorded.temperature ?? "0",
    max_output_tokens:
      flags.maxOutputTokens ?? recorded.max_output_tokens ?? (flags.baseUrl ? SELF_HOSTED_MAX_OUTPUT_TOKENS : DEFAULT),
    reasoning_effort: flags.reasoningEffort ?? recorded.reasoning_effort ?? DEFAULT,
    tool_calls: flags.toolCalls ?? recorded.tool_calls ?? "all",
    reasoning_history: flags.reasoningHistory ?? recorded.reasoning_history ?? "keep",
    examples: examples.length > 0 ? `${examples.length} with hash ${digestOf(examples).slice(0, 12)}` : "none",
    ...(examples.length > 0 && { seed: flags.seed }),
  };

  const model = await findModel(agent, flags, earlier);
  if (flags.maxCost !== undefined && !model.pricing) {
    throw new UsageError(`--max-cost needs a price, and that of ${model.name} is unknown. Give it with --price.`);
  }
  const setup: ModelSetup = {
    model,
    habits: {
      strategy: STRATEGIES[agent] as Strategy,
      toolCalls: settings.tool_calls as ModelAgentOptions["toolCalls"],
      reasoningHistory: settings.reasoning_history as ModelAgentOptions["reasoningHistory"],
      examples,
    },
    sampling: samplingOf(settings),
    seed: flags.seed,
    retries: flags.maxRetries ?? DEFAULT_RETRIES,
    budget:
      flags.maxCost === undefined
        ? undefined
        : { spentMicrousd: earlier?.spentMicrousd ?? 0, limitMicrousd: Math.round(flags.maxCost * 1e6) },
  };

  const reply = await checkConnection(setup, signal);
  const { version, ignored, usage } = reply;
  // A server whose chat template does not support tools drops them silently.
  if (setup.habits.strategy.brief(CHECK_BRIEFING).tools && reply.calls.length === 0) {
    notice(`${model.name} was asked to call a tool, and did not. If it or its server lacks tools, use --agent react.`);
  }
  if (setup.budget && !usage) throw new AgentError(`--max-cost needs token counts, and ${model.name} gave none.`);
  for (const setting of ignored) notice(`${model.name} does not take the setting ${setting}, so it is left out.`);
  if (ignored.includes("temperature")) settings.temperature = DEFAULT;
  const model_version = version && clipped(version, LIMITS.labelChars - 1);
  return {
    metadata: { agent_name: agent, provider: model.provider, model: model.name, model_version },
    settings,
    ...modelPlayer(setup),
  };
}

function samplingOf(settings: Record<"temperature" | "max_output_tokens" | "reasoning_effort", string>): Sampling {
  const given = <T>(text: string, read: (text: string) => T) => (text === DEFAULT ? undefined : read(text));
  return {
    temperature: given(settings.temperature, Number),
    maxOutputTokens: given(settings.max_output_tokens, Number),
    reasoning: given(settings.reasoning_effort, (text) => text as Sampling["reasoning"]),
  };
}

async function findModel(agent: string, flags: AgentFlags, earlier: Earlier | undefined): Promise<Model> {
  const { baseUrl, price } = flags;
  const { provider, model: name } = earlier?.agent_metadata ?? {};
  if (provider === COMPATIBLE && !flags.model && !baseUrl) {
    throw new UsageError(`${name} was played on a server of your own. Give its --base-url again.`);
  }
  const id = flags.model ?? (name && (provider === COMPATIBLE ? name : `${provider}/${name}`));
  if (!id) throw new UsageError(`--agent ${agent} needs a model, such as --model openai/gpt-4o.`);
  const model = await openModel(id, baseUrl);
  return price ? { ...model, pricing: flatPrice(...price) } : model;
}

export async function openModel(id: string, baseUrl: string | undefined): Promise<Model> {
  try {
    return baseUrl === undefined ? hostedModel(id, process.env) : await compatibleModel(id, baseUrl, process.env);
  } catch (error) {
    throw error instanceof ModelSetupError ? new UsageError(error.message) : error;
  }
}

async function checkConnection({ model, habits, sampling, retries }: ModelSetup, signal: AbortSignal): Promise<Reply> {
  const price = model.pricing ? "" : " Its price is unknown.";
  notice(`Checking ${model.name} (${model.provider}), which plays the agent.${price}`);
  const question = {
    ...sampling,
    ...habits.strategy.brief(CHECK_BRIEFING),
    maxOutputTokens: sampling.maxOutputTokens ?? CHECK_MAX_OUTPUT_TOKENS,
    messages: [{ role: "user" as const, content: "Call the tool named ready." }],
  };
  const onWait = (error: ModelError, waitMs: number) => {
    if (error.fault === "unreachable") throw error;
    notice(`${printable(error.message)} Trying again in ${counted(Math.round(waitMs / 1000), "second")}.`);
  };
  try {
    return await ask(model, question, { retries, signal, onWait });
  } catch (error) {
    if (signal.aborted) throw new AgentError("Stopped before anything was started.");
    if (!(error instanceof ModelError)) throw error;
    const needsKey = model.provider === COMPATIBLE && /^HTTP 40[13]/.test(error.message);
    const hint = needsKey ? ` A key for this server goes in ${COMPATIBLE_KEY_VARIABLE}.` : "";
    throw new AgentError(`Nothing was started, because ${model.name} cannot be asked.${hint} ${error.message}`);
  }
}
