import { Buffer } from "node:buffer";
import { unescape as percentDecoded } from "node:querystring";
import { maskCredentials } from "../../../core/protocol/credentials.ts";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import { isLoopback, parseHttpUrl } from "../../../core/protocol/urls.ts";
import { ConfigurationError } from "../../../sdk/errors.ts";
import { asLabel } from "../../formats/label.ts";
import { secretsIn } from "../own/secrets.ts";

export const KEY_VARIABLE = "TAVERNBENCH_AGENT_API_KEY";
const KEY_HEADER_VARIABLE = "TAVERNBENCH_AGENT_KEY_HEADER";

/** Where a deployed agent is, and how to be let in. */
export interface Endpoint {
  /** It has the query, so it is never shown or recorded. */
  url: URL;
  headers: Record<string, string>;
  /** The URL as it may be shown, with no user, password or query. */
  name: string;
  /** Values to mask in whatever the agent sends back. */
  secrets: string[];
}

/** Reads --agent-url and the agent's key. An error quotes neither, since the URL may hold a key too. */
export function endpointOf(text: string, env: NodeJS.ProcessEnv): Endpoint {
  const url = parseHttpUrl(text);
  if (!url)
    throw new ConfigurationError("--agent-url must be an http or https URL, such as https://agent.example.com/chat.");

  const key = env[KEY_VARIABLE]?.trim();
  const password = percentDecoded(url.password);
  const login =
    (url.username || password) && Buffer.from(`${percentDecoded(url.username)}:${password}`).toString("base64");
  if (key && login) throw new ConfigurationError(`Give a user in --agent-url or ${KEY_VARIABLE}, but not both.`);
  const inQuery = secretsIn(Object.fromEntries(url.searchParams));
  if ((key || login || inQuery.length > 0) && url.protocol === "http:" && !isLoopback(url))
    throw new ConfigurationError("--agent-url must use https, unless it is on loopback: http would expose its key.");

  const name = asLabel(maskCredentials(url.origin + url.pathname, key ? [key] : []));
  return {
    url: new URL(url.origin + url.pathname + url.search),
    headers: key ? keyHeader(key, env) : login ? { Authorization: `Basic ${login}` } : {},
    name,
    secrets: [key ?? "", login, password, url.search.slice(1), ...inQuery],
  };
}

/** A query may choose between agents, so its hash is recorded. */
export function settingsOf({ name, url }: Endpoint): Record<string, string> {
  const query = url.search ? `with a query of hash ${sha256Hex(url.search).slice(0, 8)}` : "with no query";
  return { agent_url: name, agent_url_query: query };
}

/** Whether a URL can be repeated in a command that is printed. Any user, query or fragment could be a key. */
export function isPlainUrl(text: string, env: NodeJS.ProcessEnv): boolean {
  return !/[@?#]/.test(text) && maskCredentials(text, secretsIn(env)) === text;
}

/** Both parts are checked here, because fetch quotes a header that it refuses. */
function keyHeader(key: string, env: NodeJS.ProcessEnv): Record<string, string> {
  if (!/^[ -~]+$/.test(key)) throw new ConfigurationError(`${KEY_VARIABLE} must be one line of plain ASCII.`);
  const header = env[KEY_HEADER_VARIABLE]?.trim();
  if (!header) return { Authorization: `Bearer ${key}` };
  if (/^[\w-]+$/.test(header)) return { [header]: key };
  throw new ConfigurationError(`${KEY_HEADER_VARIABLE} must be the name of a header, such as X-API-Key.`);
}
