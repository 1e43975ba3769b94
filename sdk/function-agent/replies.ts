// Reads what an agent's function returns. It goes by the fields that it finds, so that no framework is imported.

const USAGE_NAMES = {
  input_tokens: ["input_tokens", "prompt_tokens", "inputTokens"],
  output_tokens: ["output_tokens", "completion_tokens", "outputTokens"],
  cost_microusd: ["cost_microusd"],
} as const;

export type Counts = { -readonly [Name in keyof typeof USAGE_NAMES]?: number };

export interface Reply {
  text: string;
  /** The calls that the function left for us to make. */
  calls: { name: string; given: unknown }[];
  usage: Counts;
}

export function readReply(result: unknown): Reply {
  if (typeof result === "string") return { text: result, calls: [], usage: {} };
  const message = messageIn(result);
  const content = field(message, "content");
  const parts = listIn(message, "content");
  const asked = listIn(message, "tool_calls");
  const calls = (asked.length > 0 ? asked : parts.filter((part) => field(part, "type") === "tool_use")).map(readCall);
  const text = Array.isArray(content) ? parts.map(textOf).join("") : content;
  const isEmptyMessage = text === undefined && (calls.length > 0 || field(message, "role") === "assistant");
  if (typeof text !== "string" && !isEmptyMessage)
    throw notAReply(result === undefined ? "nothing" : "a value that cannot be read as a reply");
  if (field(message, "role") === "user" || field(message, "type") === "human")
    throw notAReply("the customer's own message");
  return { text: String(text ?? ""), calls, usage: readCounts(result) };
}

/** Takes counts of tokens, or a result that has them. A count of 0 is a framework's "unknown". */
export function readCounts(source: unknown): Counts {
  const counts = field(source, "totalUsage") ?? field(source, "usage") ?? field(source, "usage_metadata");
  const messages = listIn(source, "messages");
  if (!counts && messages.length > 0) {
    // A LangGraph state that has a checkpointer also holds the earlier turns, which have been counted.
    const start = messages.findLastIndex((message) => field(message, "type") === "human");
    return messages.slice(start + 1).reduce<Counts>((total, message) => addCounts(total, readCounts(message)), {});
  }
  return countsOf((name) => USAGE_NAMES[name].map((alias) => field(counts ?? source, alias)).find(Number.isInteger));
}

export function addCounts(first: Counts, second: Counts, sign: 1 | -1 = 1): Counts {
  return countsOf((name) => (first[name] ?? 0) + sign * (second[name] ?? 0));
}

function countsOf(count: (name: keyof Counts) => unknown): Counts {
  const entries = Object.keys(USAGE_NAMES).map((name) => [name, count(name as keyof Counts)] as const);
  return Object.fromEntries(entries.filter(([, value]) => Number(value) > 0));
}

function notAReply(what: string): TypeError {
  return new TypeError(
    `The agent's function returned ${what}. Return a string, one assistant's message, a framework's finished result, or null to give up.`,
  );
}

function messageIn(result: unknown): unknown {
  // This is a reply of OpenAI's Responses API, whose own `text` holds settings.
  if (field(result, "object") === "response") {
    const items = listIn(result, "output");
    return {
      content: items.flatMap((item) => listIn(item, "content")),
      tool_calls: items.filter((item) => field(item, "type") === "function_call"),
    };
  }
  // The calls in a result of the AI SDK have been made already, so only its text is read.
  const text = field(result, "tool_calls") ? undefined : (field(result, "finalOutput") ?? field(result, "text"));
  if (text !== undefined) return { content: text };
  return field(listIn(result, "choices")[0], "message") ?? listIn(result, "messages").at(-1) ?? result;
}

function readCall(outer: unknown): Reply["calls"][number] {
  const call = field(outer, "function") ?? outer;
  const given = field(call, "arguments") ?? field(call, "args") ?? field(call, "input");
  return { name: String(field(call, "name") ?? ""), given };
}

function textOf(part: unknown): string {
  return ["text", "output_text"].includes(String(field(part, "type"))) ? String(field(part, "text")) : "";
}

function listIn(holder: unknown, name: string): unknown[] {
  const value = field(holder, name);
  return Array.isArray(value) ? value : [];
}

/** Reads a property of a value of any kind. A null reads as undefined. */
export function field(holder: unknown, name: string): unknown {
  return Object(holder)[name] ?? undefined;
}
