import { findCredential } from "../../../core/protocol/credentials.ts";
import { COMPATIBLE_KEY_VARIABLE, PROVIDER_VARIABLES } from "../../../models/catalog.ts";
import { UsageError } from "../errors.ts";

/** Its owner pays their provider and has the lab to themself, so its one account has no limits to speak of. */
const NO_LIMITS = { USER_TOKENS_PER_MONTH: "999999999999999", MAX_ACTIVE_RUNS: "100000", MAX_STORED_MB: "1000000" };
const PASSED_ON = [
  ...Object.values(PROVIDER_VARIABLES).flatMap(({ keys, url }) => [...keys, url]),
  COMPATIBLE_KEY_VARIABLE,
  "JUDGE_MODEL",
  "JUDGE_BASE_URL",
  "USER_TOKENS_PER_MONTH",
  "USER_TOKENS_PER_RUN",
  "MAX_ACTIVE_RUNS",
  "MAX_STORED_MB",
  "MAX_DATABASE_MB",
];

/** What a local lab's Worker is given in place of an operator's settings. */
export function localSettings(userBaseUrl: string | undefined): Record<string, string> {
  const given = PASSED_ON.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
  return {
    USER_MODELS: "*",
    ...NO_LIMITS,
    ...Object.fromEntries(given),
    ...(userBaseUrl && { USER_BASE_URL: userBaseUrl }),
  };
}

// It is not quoted, and must hold no key: it goes into a process's arguments.
export function checkUserBaseUrl(text: string | undefined): void {
  const url = text === undefined ? undefined : URL.parse(text);
  if (url === undefined) return;
  if (
    !url ||
    !/^https?:$/.test(url.protocol) ||
    url.username ||
    url.password ||
    url.search ||
    findCredential(url.href)
  ) {
    throw new UsageError(
      "--user-base-url must be an http or https URL with no key or query, such as http://localhost:11434/v1.",
    );
  }
}
