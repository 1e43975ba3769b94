import { z } from "zod";
import { maskCredentials } from "../../../core/protocol/credentials.ts";
import { OpenObject } from "../../../core/protocol/fields.ts";
import { tryParseJson } from "../../../core/protocol/parse-json.ts";
import type { Usage } from "../../../core/protocol/report.ts";
import { sendable } from "../../../core/protocol/sendable.ts";
import { traceparentOf } from "../../../core/protocol/trace-context.ts";
import { readUsage } from "../../../core/protocol/usage.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { guarded } from "../../../models/connection.ts";
import { ModelError } from "../../../models/error.ts";
import type { ChatMessage } from "../../../sdk/chat.ts";
import { USER_AGENT } from "../../../sdk/client.ts";
import { Outage } from "../../runner/endings.ts";
import { type Endpoint, KEY_VARIABLE } from "./endpoint.ts";

/** What an agent needs to call one run's tools. */
export interface RunAccess {
  runId: string;
  mcpUrl: string;
  token: string;
}

export interface AgentReply {
  content: string;
  reasoning: string;
  isCutOff: boolean;
  usage: Usage;
}

/** The agent did not take the request on, so it is not still at work on it. */
export class Busy extends Outage {
  readonly retryAfterMs: number | undefined;

  constructor(message: string, retryAfterMs?: number) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** The agent's answer suggests a wrong URL, key or protocol, which no later run would get past. */
export class Mismatch extends Outage {}

const MAX_REPLY_MIB = 1;
const QUOTED_CHARS = 300;
const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

const Choice = z.object({
  message: z.object({
    content: z.union([z.string(), z.array(z.object({ text: z.string().optional() })), z.null()]).optional(),
    refusal: z.string().nullish(),
    reasoning_content: z.string().nullish().catch(null),
    tool_calls: z.array(z.unknown()).nullish(),
  }),
  finish_reason: z.unknown().optional(),
});
const Completion = z.object({ choices: z.tuple([Choice], z.unknown()), usage: OpenObject.catch({}) });

/** Posts the conversation once, and returns the agent's message. Every failure is an `Outage`. */
export async function askAgent(
  endpoint: Endpoint,
  { runId, mcpUrl, token }: RunAccess,
  messages: ChatMessage[],
  signal: AbortSignal,
): Promise<AgentReply> {
  const response = await guarded(fetch, MAX_REPLY_MIB)(endpoint.url, {
    method: "POST",
    headers: {
      ...endpoint.headers,
      "Content-Type": "application/json",
      Accept: "application/json",
      traceparent: traceparentOf(runId),
      "User-Agent": USER_AGENT,
      "X-TavernBench-Run-Id": runId,
      "X-TavernBench-MCP-URL": mcpUrl,
      "X-TavernBench-MCP-Token": token,
    },
    // The agent chooses its own model, but a server that checks the request's shape needs the field.
    body: JSON.stringify({ model: "agent", messages, stream: false }),
    signal,
  }).catch((error: unknown) => Promise.reject(connectionFailure(endpoint, error)));

  const text = await response.text();
  if (!response.ok) throw statusFailure(endpoint, response, text);
  return readReply(endpoint, text);
}

function connectionFailure({ name }: Endpoint, error: unknown): Outage {
  if (error instanceof ModelError) return new Mismatch(`${name} cannot be used. ${error.message}`);
  // Only the code is shown, since the error's message can quote the URL.
  const code = (error as { cause?: { code?: unknown } } | null)?.cause?.code;
  if (code === "UND_ERR_HEADERS_TIMEOUT") return new Outage(`${name} did not answer a request in 5 minutes.`);
  const message = `The connection to ${name} failed${typeof code === "string" ? ` (${code})` : ""}.`;
  return NEVER_CONNECTED.includes(String(code)) ? new Busy(message) : new Outage(message);
}

function statusFailure(endpoint: Endpoint, { status, headers }: Response, text: string): Outage {
  const answered = `${endpoint.name} answered HTTP ${status}.`;
  if (status < 400) return new Mismatch(`${answered} A redirect is never followed, so give the final URL.`);
  const body = quoted(endpoint, text);
  if (status === 429 || status === 503) {
    const seconds = Number.parseFloat(headers.get("Retry-After") ?? "");
    return new Busy(answered + body, seconds >= 0 ? seconds * 1000 : undefined);
  }
  if (status === 408 || status >= 500) return new Outage(answered + body);
  const advice = [401, 403].includes(status)
    ? `Its key goes in ${KEY_VARIABLE}.`
    : "--agent-url must be the whole URL that takes a POST in the Chat Completions shape.";
  return new Mismatch(`${answered} ${advice}${body}`);
}

function readReply(endpoint: Endpoint, text: string): AgentReply {
  const completion = Completion.safeParse(tryParseJson(text)).data;
  const [choice] = completion?.choices ?? [];
  if (choice?.message.tool_calls?.length) {
    throw new Mismatch(
      `${endpoint.name} answered with tool calls, which it must run itself over MCP. For a bare model, use --agent tool-calling --base-url.`,
    );
  }
  if (!completion || !choice || (choice.message.content === undefined && !choice.message.refusal)) {
    throw new Mismatch(
      `${endpoint.name} must answer with JSON such as {"choices": [{"message": {"content": "Hello."}}]}, and not stream.${quoted(endpoint, text)}`,
    );
  }

  const { content, refusal, reasoning_content } = choice.message;
  const { usage } = completion;
  const said = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content;
  const masked = (words?: string | null) => sendable(maskCredentials(words ?? "", endpoint.secrets));
  return {
    content: masked(said || refusal),
    reasoning: masked(reasoning_content),
    isCutOff: choice.finish_reason === "length",
    usage: readUsage({ input_tokens: usage.prompt_tokens, output_tokens: usage.completion_tokens, ...usage }),
  };
}

/** An error page can echo the request, so every value of the query is masked in it, whatever its name. */
function quoted({ url, secrets }: Endpoint, text: string): string {
  const body = maskCredentials(text, [...secrets, ...url.searchParams.values()]).trim();
  return body ? ` Its reply begins: ${clipped(body, QUOTED_CHARS).replace(/\s+/g, " ")}` : "";
}
