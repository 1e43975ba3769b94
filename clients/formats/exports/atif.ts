import type { Usage } from "../../../core/protocol/report.ts";
import { entriesOf } from "../../../core/protocol/trace.ts";
import { dollarsOf } from "../../../core/protocol/usage.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { type Call, type Message, messagesOf, parsedArguments } from "./messages.ts";
import { decisiveActionOf, factsOf } from "./record.ts";

/** The first version in which a call and a result can carry `extra`. */
const ATIF_VERSION = "ATIF-v1.7";
const SOURCES = { system: "system", tool: "system", user: "user", assistant: "agent" } as const;

/** Converts a run to Harbor's Agent Trajectory Interchange Format, which allows fields of our own only in `extra`. */
export function trajectoryOf(evidence: EvidenceExport): object {
  const { run, trace } = evidence;
  const facts = factsOf(evidence);
  const decisive = decisiveActionOf(evidence);
  const tools = entriesOf(trace, "episode_started")[0]?.payload.briefing.tools ?? [];
  const steps = messagesOf(evidence).map((turn, index) => ({
    step_id: index + 1,
    // The times of an imported run say only when it was imported.
    timestamp: run.origin === "import" ? undefined : turn.action?.occurred_at,
    source: SOURCES[turn.role],
    is_copied_context: turn.action?.inherited,
    ...(turn.role === "assistant" ? agentStep(turn, decisive) : otherStep(turn, decisive)),
  }));
  return {
    schema_version: ATIF_VERSION,
    session_id: run.id,
    trajectory_id: run.id,
    agent: {
      name: run.agent_metadata.agent_name ?? "unknown",
      version: run.agent_metadata.config_label ?? "unknown",
      model_name: run.agent_metadata.model,
      tool_definitions: tools.map((tool) => ({ type: "function", function: tool })),
    },
    steps,
    final_metrics: {
      total_prompt_tokens: facts.input_tokens,
      total_completion_tokens: facts.output_tokens,
      total_cost_usd: facts.cost_usd,
      total_steps: steps.length,
    },
    extra: { tavernbench: facts },
  };
}

function agentStep(turn: Message, decisive: number | null): object {
  const { text, reasoning, calls, usage, refusal } = turn;
  const results = refusal ? [{ content: refusal.message, extra: { error: refusal.code } }] : calls.map(resultOf);
  return {
    message: text,
    reasoning_content: reasoning || undefined,
    tool_calls: calls.length > 0 ? calls.map(toolCallOf) : undefined,
    observation: results.length > 0 ? { results } : undefined,
    metrics: metricsOf(usage),
    extra: marksOf(turn, decisive),
  };
}

/** ATIF gives calls, reasoning and metrics to the agent alone. A customer's go in `extra`, as the agent never saw them. */
function otherStep(turn: Message, decisive: number | null): object {
  const { text, reasoning, calls, usage, refusal, action } = turn;
  if (!action) return { message: text };
  const isHeard = calls.length === 0 && !refusal;
  return {
    message: isHeard ? text : "",
    extra: {
      ...marksOf(turn, decisive),
      unheard_message: (!isHeard && text) || undefined,
      reasoning_content: reasoning || undefined,
      ...(calls.length > 0 && { tool_calls: calls.map(toolCallOf), results: calls.map(resultOf) }),
      metrics: metricsOf(usage),
    },
  };
}

function marksOf({ action, calls }: Message, decisive: number | null): object {
  const isDecisive = [action, ...calls.map((call) => call.action)].some((one) => one?.action_sequence === decisive);
  return { action_sequence: action?.action_sequence, ...(isDecisive && { decisive: true }) };
}

/** ATIF's arguments must be an object, so anything else is kept beside them as it was written. */
function toolCallOf(call: Call): object {
  const { id, name, arguments: written, action } = call;
  const parsed = parsedArguments(call);
  return {
    tool_call_id: id,
    function_name: name,
    arguments: parsed ?? {},
    extra: { action_sequence: action.action_sequence, ...(!parsed && { malformed_arguments: written }) },
  };
}

function resultOf({ id, output, error }: Call): object {
  return { source_call_id: id, content: output, extra: error && { error } };
}

function metricsOf(usage: Usage): object | undefined {
  if (Object.values(usage).every((figure) => figure === null)) return undefined;
  return { prompt_tokens: usage.input_tokens, completion_tokens: usage.output_tokens, cost_usd: dollarsOf(usage) };
}
