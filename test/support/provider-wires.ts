// What each provider's API sends and takes. `read` gives a request's history as [{role, text?, call?, result?}], and
// `write` turns {text, reasoning, calls, cutOff} into a reply that used 1,000 tokens in and 100 out.

const openAiError = (status, code, message, headers = {}) => ({
  status,
  headers,
  body: { error: { message, type: code, param: null, code } },
});
const OPENAI_ERRORS = {
  rateLimit: openAiError(429, "rate_limit_exceeded", "Rate limit reached.", { "retry-after-ms": "7000" }),
  overloaded: openAiError(503, "server_error", "The engine is currently overloaded."),
  noCredit: openAiError(429, "insufficient_quota", "You exceeded your current quota."),
  overflow: openAiError(400, "context_length_exceeded", "Your input exceeds the context window of this model."),
};

const chat = {
  path: "/v1/chat/completions",
  keyOf: (headers) => headers.authorization?.replace("Bearer ", ""),
  toolsOf: (body) => body.tools?.map((tool) => tool.function.name),
  read: ({ messages }) =>
    messages.flatMap(({ role, content, tool_calls = [], tool_call_id }) => {
      if (role === "tool") return { role, result: tool_call_id, text: content };
      const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content;
      return [
        ...(text || tool_calls.length === 0 ? [{ role: role === "developer" ? "system" : role, text }] : []),
        ...tool_calls.map(({ id, function: call }) => ({
          role,
          call: id,
          name: call.name,
          text: JSON.parse(call.arguments),
        })),
      ];
    }),
  write: ({ text, reasoning, calls, cutOff }, model) => ({
    id: "chatcmpl-1",
    object: "chat.completion",
    created: 1,
    model,
    choices: [
      {
        index: 0,
        finish_reason: cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop",
        message: {
          role: "assistant",
          content: text ?? null,
          reasoning_content: reasoning,
          tool_calls: calls.map(({ id, name, json }) => ({
            id,
            type: "function",
            function: { name, arguments: json },
          })),
        },
      },
    ],
    usage: { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 },
  }),
  wrongKey: (key) => openAiError(401, "invalid_api_key", `Incorrect API key provided: ${key}.`),
  errors: OPENAI_ERRORS,
};

const responses = {
  ...chat,
  path: "/v1/responses",
  toolsOf: (body) => body.tools?.map((tool) => tool.name),
  read: ({ input }) =>
    input.flatMap(({ type, role, content, call_id, output }) => {
      if (type === "function_call") return { role: "assistant", call: call_id };
      if (type === "function_call_output") return { role: "tool", result: call_id, text: output };
      if (type === "reasoning") return [];
      return { role: role === "developer" ? "system" : role, text: content[0]?.text ?? content };
    }),
  write: ({ text, reasoning, calls }, model) => ({
    id: "resp_1",
    object: "response",
    created_at: 1,
    model,
    status: "completed",
    output: [
      reasoning && {
        type: "reasoning",
        id: "rs_1",
        summary: [{ type: "summary_text", text: reasoning }],
        encrypted_content: "signed",
      },
      text && {
        type: "message",
        id: "msg_1",
        role: "assistant",
        content: [{ type: "output_text", text, annotations: [] }],
      },
      ...calls.map(({ id, name, json }) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: json,
      })),
    ].filter(Boolean),
    usage: { input_tokens: 1000, output_tokens: 100, total_tokens: 1100 },
  }),
};

const anthropicError = (status, type, message, headers = {}) => ({
  status,
  headers,
  body: { type: "error", error: { type, message }, request_id: "req_1" },
});
const anthropic = {
  path: "/v1/messages",
  keyOf: (headers) => headers["anthropic-version"] && headers["x-api-key"],
  toolsOf: responses.toolsOf,
  read: ({ system, messages }) => [
    { role: "system", text: system[0].text },
    ...messages.flatMap(({ role, content }) =>
      content.flatMap((block) => {
        if (block.type === "tool_use") return { role, call: block.id };
        if (block.type === "tool_result") return { role: "tool", result: block.tool_use_id, text: block.content };
        return block.type === "text" ? { role, text: block.text } : [];
      }),
    ),
  ],
  write: ({ text, reasoning, calls }, model) => ({
    id: "msg_1",
    type: "message",
    role: "assistant",
    model,
    content: [
      reasoning && { type: "thinking", thinking: reasoning, signature: "signed" },
      text && { type: "text", text },
      ...calls.map(({ id, name, json }) => ({ type: "tool_use", id, name, input: JSON.parse(json) })),
    ].filter(Boolean),
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    // Unlike the others, it leaves cached tokens out of input_tokens.
    usage: { input_tokens: 200, cache_read_input_tokens: 800, cache_creation_input_tokens: 0, output_tokens: 100 },
  }),
  wrongKey: () => anthropicError(401, "authentication_error", "invalid x-api-key"),
  errors: {
    rateLimit: anthropicError(429, "rate_limit_error", "Your account has hit a rate limit.", { "retry-after": "7" }),
    overloaded: anthropicError(529, "overloaded_error", "Overloaded"),
    noCredit: anthropicError(400, "invalid_request_error", "Your credit balance is too low."),
    overflow: anthropicError(400, "invalid_request_error", "prompt is too long: 213462 tokens > 200000 maximum"),
  },
};

const googleError = (code, status, message, type?, detail?) => ({
  status: code,
  body: {
    error: {
      code,
      message,
      status,
      details: type && [{ "@type": `type.googleapis.com/google.rpc.${type}`, ...detail }],
    },
  },
});
const google = {
  path: "/v1beta/models/gemini-2.5-pro:generateContent",
  keyOf: (headers) => headers["x-goog-api-key"],
  toolsOf: (body) => body.tools?.[0].functionDeclarations.map((tool) => tool.name),
  read: ({ systemInstruction, contents }) => [
    { role: "system", text: systemInstruction.parts[0].text },
    ...contents.flatMap(({ role, parts }) =>
      parts.flatMap(({ text, thought, functionCall, functionResponse }) => {
        if (functionCall) return { role: "assistant", call: functionCall.name };
        if (functionResponse)
          return { role: "tool", result: functionResponse.name, text: functionResponse.response.content };
        return thought ? [] : { role: role === "model" ? "assistant" : role, text };
      }),
    ),
  ],
  write: ({ text, reasoning, calls, malformed }, model) => ({
    modelVersion: model,
    candidates: [
      {
        index: 0,
        finishReason: malformed ? "MALFORMED_FUNCTION_CALL" : "STOP",
        content: {
          role: "model",
          parts: [
            reasoning && { text: reasoning, thought: true, thoughtSignature: "signed" },
            text && { text },
            ...calls.map(({ name, json }) => ({ functionCall: { name, args: JSON.parse(json) } })),
          ].filter(Boolean),
        },
      },
    ],
    usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 60, thoughtsTokenCount: 40, totalTokenCount: 1100 },
  }),
  wrongKey: () =>
    googleError(400, "INVALID_ARGUMENT", "API key not valid.", "ErrorInfo", { reason: "API_KEY_INVALID" }),
  errors: {
    rateLimit: googleError(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted.", "RetryInfo", {
      retryDelay: "7s",
    }),
    overloaded: googleError(503, "UNAVAILABLE", "The model is overloaded."),
    noCredit: googleError(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", "QuotaFailure", {
      violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }],
    }),
    overflow: googleError(
      400,
      "INVALID_ARGUMENT",
      "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
    ),
  },
};

const mistralError = (status, type, message, headers = {}) => ({
  status,
  headers,
  body: { object: "error", message, type, param: null, code: null },
});
const mistral = {
  ...chat,
  callId: /^[a-zA-Z0-9]{9}$/,
  write(turn, model) {
    const reply = chat.write({ ...turn, reasoning: undefined }, model);
    const thinking = { type: "thinking", thinking: [{ type: "text", text: turn.reasoning }] };
    reply.choices[0].message.content = turn.reasoning ? [thinking] : (turn.text ?? "");
    return reply;
  },
  wrongKey: () => ({ status: 401, body: { message: "Unauthorized", request_id: "1" } }),
  errors: {
    rateLimit: mistralError(429, "rate_limited", "Rate limit exceeded", { "retry-after": "7" }),
    overloaded: mistralError(503, "service_unavailable", "Service unavailable."),
    noCredit: { status: 402, body: { detail: "Payment required" } },
    overflow: mistralError(
      400,
      "invalid_request_invalid_args",
      "Prompt contains 140000 tokens, too large for model with 131072 maximum context length",
    ),
  },
};

export const WIRES = { chat, responses, anthropic, google, mistral };
