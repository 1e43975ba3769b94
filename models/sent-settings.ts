import type { CallWarning } from "ai";
import { isJsonObject } from "../core/protocol/json.ts";
import { parseJsonObject } from "../core/protocol/parse-json.ts";
import type { Sampling } from "./sampling.ts";

/** The settings that really went out. One that is absent was left to the provider. */
export interface SentSettings {
  temperature?: number;
  maxOutputTokens?: number;
  /** In the provider's own word for it. */
  reasoning?: string;
  /** What the provider's package said of the settings that it changed or left out. */
  remarks: string[];
}

/** Where each provider's request has them. */
const TEMPERATURE = ["temperature", "generationConfig.temperature", "inferenceConfig.temperature"];
const EFFORT = [
  "reasoning_effort",
  "reasoning.effort",
  "output_config.effort",
  "generationConfig.thinkingConfig.thinkingLevel",
  "additionalModelRequestFields.output_config.effort",
  "additionalModelRequestFields.reasoning_effort",
];

/** Reads them from the request's body, since a provider's package may change a setting or drop it. */
export function sentSettings(body: unknown, asked: Sampling, warnings: readonly CallWarning[]): SentSettings {
  const request = typeof body === "string" ? parseJsonObject(body) : body;
  const find = (paths: string[]) =>
    paths
      .map((path) => path.split(".").reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), request))
      .find((value) => value !== undefined && value !== null);
  const changes = warnings.flatMap((warning) =>
    "feature" in warning && !/schema/i.test(warning.feature) ? warning : [],
  );
  const isEffortDropped = changes.some(
    ({ type, feature }) => type === "unsupported" && /^reasoning(?:Effort)?$/.test(feature),
  );
  return {
    temperature: find(TEMPERATURE) as number | undefined,
    maxOutputTokens: asked.maxOutputTokens,
    // Some providers get an effort as a budget of tokens, which has no word of its own.
    reasoning: (find(EFFORT) as string | undefined) ?? (isEffortDropped ? undefined : asked.reasoning),
    remarks: changes.map(({ feature, details }) => details ?? `It does not take the setting ${feature}.`),
  };
}
