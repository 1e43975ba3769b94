import { digestOf } from "../../../core/protocol/digest.ts";
import { COMPATIBLE } from "../../../core/protocol/run.ts";
import { NO_USAGE } from "../../../core/protocol/usage.ts";
import { compatibleModel } from "../../../models/compatible.ts";
import { type Model, ModelSetupError } from "../../../models/connection.ts";
import { flatPrice } from "../../../models/prices.ts";
import { hostedModel } from "../../../models/providers.ts";
import { DEFAULT_RETRIES } from "../../../models/retry.ts";
import { type Api, OWN_SERVER_OUTPUT_TOKENS, repeatableTemperature, type Sampling } from "../../../models/sampling.ts";
import type { ModelAgentOptions } from "../../agents/model/agent.ts";
import { type ModelSetup, modelPlayer, type Purse } from "../../agents/model/player.ts";
import { STRATEGIES } from "../../agents/model/strategies.ts";
import type { Strategy } from "../../agents/model/strategy.ts";
import { asLabel } from "../../formats/label.ts";
import type { Configuration } from "../../runner/configuration.ts";
import { UsageError } from "../errors.ts";
import { notice, printable } from "../output.ts";
import { budgetOf, costMicrousd, noTokenCounts, unknownPrice } from "./budget.ts";
import { checkModel } from "./check-model.ts";
import type { Earlier } from "./choose.ts";
import { readExamples } from "./examples.ts";
import type { AgentFlags } from "./flags.ts";

/** A setting with this value is not sent, so the provider's default applies. */
const DEFAULT = "default";
const OWN_SERVER_CAP = String(OWN_SERVER_OUTPUT_TOKENS);

/**
 * Configures a model agent from the flags, falling back on the earlier set's or run's settings. It tries the model first,
 * so that a wrong key or model name fails before any run starts.
 */
export async function configureModel(
  agent: string,
  flags: AgentFlags & { seed: string },
  signal: AbortSignal,
  earlier?: Earlier,
  purse: Purse = { owner: "The set", spentMicrousd: 0 },
): Promise<Configuration> {
  const recorded = earlier?.settings ?? {};
  const examples = flags.examples === undefined ? [] : await readExamples(flags.examples);
  if (examples.length === 0 && (recorded.examples ?? "none") !== "none") {
    throw new UsageError("It was played with examples, which the lab does not keep. Give --examples again.");
  }
  const model = await findModel(agent, flags, earlier);
  const settings = {
    temperature: flags.temperature ?? recorded.temperature ?? String(repeatableTemperature(model.name) ?? DEFAULT),
    max_output_tokens:
      flags.maxOutputTokens ?? recorded.max_output_tokens ?? (flags.baseUrl ? OWN_SERVER_CAP : DEFAULT),
    reasoning_effort: flags.reasoningEffort ?? recorded.reasoning_effort ?? DEFAULT,
    ...(model.api && { api: model.api }),
    ...(model.api === "responses" && {
      reasoning_summary: flags.reasoningSummary ?? recorded.reasoning_summary ?? "on",
    }),
    tool_calls: flags.toolCalls ?? recorded.tool_calls ?? "all",
    reasoning_history: flags.reasoningHistory ?? recorded.reasoning_history ?? "keep",
    examples: examples.length > 0 ? `${examples.length} with hash ${digestOf(examples).slice(0, 12)}` : "none",
    ...(examples.length > 0 && { seed: flags.seed }),
  };

  const setup: ModelSetup = {
    model,
    habits: {
      strategy: STRATEGIES[agent] as Strategy,
      toolCalls: settings.tool_calls as ModelAgentOptions["toolCalls"],
      reasoningHistory: settings.reasoning_history as ModelAgentOptions["reasoningHistory"],
      examples,
    },
    sampling: samplingOf(settings),
    isCapOurs: flags.maxOutputTokens === undefined && settings.max_output_tokens === OWN_SERVER_CAP,
    seed: flags.seed,
    retries: flags.maxRetries ?? DEFAULT_RETRIES,
    budget: costLimit(model, flags, earlier, purse),
  };

  const { version, sent, usage } = await checkModel(setup, signal);
  if (setup.budget && !usage) throw noTokenCounts(model.name);
  const asSent = {
    temperature: String(sent.temperature ?? DEFAULT),
    reasoning_effort: sent.reasoning ?? DEFAULT,
    ...(model.adjustments.has("no_output_cap") && { max_output_tokens: DEFAULT }),
    ...(model.adjustments.has("no_reasoning_history") && { reasoning_history: "drop" }),
  };
  for (const remark of sent.remarks) notice(printable(remark));
  for (const [name, value] of Object.entries(asSent)) {
    const asked = settings[name as keyof typeof asSent];
    if (value !== asked)
      notice(
        `${model.name} does not take the setting ${name} ${asked} here, so it is played and recorded as ${value}.`,
      );
  }
  const model_version = version && asLabel(version);
  return {
    metadata: { agent_name: agent, provider: model.provider, model: model.name, model_version },
    settings: { ...settings, ...asSent },
    ...modelPlayer(setup),
  };
}

function costLimit(
  { name, pricing }: Model,
  flags: AgentFlags,
  earlier: Earlier | undefined,
  purse: Purse,
): ModelSetup["budget"] {
  const limitMicrousd = budgetOf(flags, earlier?.budget)?.max_cost_microusd;
  if (limitMicrousd === undefined) return undefined;
  if (!pricing) throw unknownPrice(name);
  purse.spentMicrousd += costMicrousd(earlier?.used ?? NO_USAGE, pricing);
  return { purse, limitMicrousd };
}

function samplingOf(settings: Partial<Record<string, string>>): Sampling {
  const given = <T>(text: string | undefined, read: (text: string) => T) =>
    text === undefined || text === DEFAULT ? undefined : read(text);
  return {
    temperature: given(settings.temperature, Number),
    maxOutputTokens: given(settings.max_output_tokens, Number),
    // A set records the provider's own word, and "max" is Anthropic's for the highest.
    reasoning: given(settings.reasoning_effort, (text) => (text === "max" ? "xhigh" : text) as Sampling["reasoning"]),
    reasoningSummary: given(settings.reasoning_summary, (text) => text === "on"),
  };
}

async function findModel(agent: string, flags: AgentFlags, earlier: Earlier | undefined): Promise<Model> {
  const { baseUrl } = flags;
  const price = budgetOf(flags, earlier?.budget)?.price;
  const { provider, model: name } = earlier?.agent_metadata ?? {};
  if (provider === COMPATIBLE && !flags.model && !baseUrl) {
    throw new UsageError(`${name} was played on a server of your own. Give its --base-url again.`);
  }
  const id = flags.model ?? (name && (provider === COMPATIBLE ? name : `${provider}/${name}`));
  if (!id) throw new UsageError(`--agent ${agent} needs a model, such as --model openai/gpt-4o.`);
  const model = await openModel(
    id,
    baseUrl,
    flags.api ?? (flags.model ? undefined : (earlier?.settings.api as Api | undefined)),
  );
  return price ? { ...model, pricing: flatPrice(price.input, price.output) } : model;
}

export async function openModel(id: string, baseUrl: string | undefined, api?: Api): Promise<Model> {
  try {
    return baseUrl === undefined
      ? hostedModel(id, process.env, { api })
      : await compatibleModel(id, baseUrl, process.env, { api });
  } catch (error) {
    throw error instanceof ModelSetupError ? new UsageError(error.message) : error;
  }
}
