import { findCredential } from "../../../core/protocol/credentials.ts";
import { parseHttpUrl } from "../../../core/protocol/urls.ts";
import { COMPATIBLE_KEY_VARIABLE, PROVIDER_VARIABLES } from "../../../models/catalog.ts";
import { UsageError } from "../errors.ts";

/** A local lab has one user, who pays their own provider, so its account's quotas are effectively unlimited. */
const NO_LIMITS = { USER_TOKENS_PER_MONTH: "999999999999999", MAX_ACTIVE_RUNS: "100000", MAX_STORED_MB: "1000000" };
const FORWARDED_VARIABLES = [
  ...Object.values(PROVIDER_VARIABLES).flatMap(({ keys, url, others }) => [...keys, url, ...others]),
  COMPATIBLE_KEY_VARIABLE,
  "JUDGE_MODEL",
  "JUDGE_BASE_URL",
  "USER_TOKENS_PER_MONTH",
  "USER_TOKENS_PER_RUN",
  "USER_MAX_OUTPUT_TOKENS",
  "JUDGE_MAX_OUTPUT_TOKENS",
  "MAX_ACTIVE_RUNS",
  "MAX_STORED_MB",
  "MAX_DATABASE_MB",
];

/** Returns the variables for a local lab's Worker, which an operator would set on a deployed lab. */
export function localSettings(userBaseUrl: string | undefined): Record<string, string> {
  const given = FORWARDED_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
  return {
    USER_MODELS: "*",
    ...NO_LIMITS,
    ...Object.fromEntries(given),
    ...(userBaseUrl && { USER_BASE_URL: userBaseUrl }),
  };
}

/** The URL goes into a process's arguments, so it must hold no key. In case it does, the error does not quote it. */
export function checkUserBaseUrl(text: string | undefined): void {
  const url = text === undefined ? undefined : parseHttpUrl(text);
  if (url === undefined) return;
  if (!url || url.username || url.password || url.search || findCredential(url.href)) {
    throw new UsageError(
      "--user-base-url must be an http or https URL with no key or query, such as http://localhost:11434/v1.",
    );
  }
}
