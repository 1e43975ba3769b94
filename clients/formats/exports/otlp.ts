import {
  type Attributes,
  type HrTime,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
} from "@opentelemetry/api";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { NOT_GRADED } from "../../../core/protocol/outcome.ts";
import { entriesOf, type RecordedAction } from "../../../core/protocol/trace.ts";
import { spanIdsOf } from "../../../core/protocol/trace-context.ts";
import { dollarsOf, sumTokens } from "../../../core/protocol/usage.ts";
import { VERSION } from "../../../sdk/client.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { type Call, type Message, messagesOf } from "./messages.ts";
import { briefingContent, callContent, turnContent } from "./otlp-content.ts";
import { decisiveActionOf, factsOf, type RunFacts } from "./record.ts";

export type Span = Parameters<typeof JsonTraceSerializer.serializeRequest>[0][number];

/** This release has the GenAI conventions that the spans follow. Later ones moved them to a repository of their own. */
const SCOPE = { name: "tavernbench", version: VERSION, schemaUrl: "https://opentelemetry.io/schemas/1.41.0" };
const RESOURCE = resourceFromAttributes({ "service.name": "tavernbench" }).merge(
  detectResources({ detectors: [envDetector] }),
);
/** The providers whose well-known name in the conventions is not the lab's name for them. */
const PROVIDER_NAMES = new Map([
  ["azure", "azure.ai.openai"],
  ["bedrock", "aws.bedrock"],
  ["google", "gcp.gemini"],
  ["mistral", "mistral_ai"],
]);

type Values = Record<string, string | number | boolean | string[] | null | undefined>;

interface Draft extends Partial<Pick<Span, "kind" | "events" | "links">> {
  /** Tells the span from the others of its run. The root has none. */
  key?: string;
  name: string;
  from: string;
  to: string;
  values: Values;
  error?: string | null;
}

interface Context {
  evidence: EvidenceExport;
  facts: RunFacts;
  decisive: number | null;
  withContent: boolean;
}

/** Converts a run to a trace: a root, and under it a span for each message and each call. */
export function spansOf(evidence: EvidenceExport, { withContent = false } = {}): Span[] {
  const context = { evidence, facts: factsOf(evidence), decisive: decisiveActionOf(evidence), withContent };
  const drafts = [rootSpan(context)];
  let [from, since]: [string, Message[]] = [evidence.run.started_at, []];
  for (const turn of messagesOf(evidence)) {
    if (turn.action) {
      drafts.push(
        turnSpan(context, turn, turn.action, from, since),
        ...turn.calls.map((call) => callSpan(context, call)),
      );
      from = (turn.calls.at(-1)?.action ?? turn.action).occurred_at;
    }
    since = turn.role === "assistant" ? [turn] : [...since, turn];
  }
  return drafts.map((draft) => finished(evidence.run.id, draft));
}

/** One line of an OTLP file, which is a whole export request in JSON. */
export function otlpLine(spans: Span[]): string {
  return `${new TextDecoder().decode(JsonTraceSerializer.serializeRequest(spans))}\n`;
}

function rootSpan({ evidence, facts, withContent }: Context): Draft {
  const { run, trace, review } = evidence;
  const { agent_name, model, input_tokens, output_tokens, started_at, detail, ...ours } = facts;
  const briefing = entriesOf(trace, "episode_started")[0]?.payload.briefing;
  const to = run.ended_at ?? started_at;
  const evaluation = {
    "gen_ai.evaluation.name": "task_success",
    "gen_ai.evaluation.score.label": facts.verdict,
    "gen_ai.evaluation.score.value": run.outcome.passed === null ? null : Number(run.outcome.passed),
    "gen_ai.evaluation.explanation": review?.diagnosis?.summary,
  };
  return {
    name: spanName("invoke_agent", agent_name),
    from: started_at,
    to,
    values: {
      ...operation("invoke_agent", evidence),
      "gen_ai.agent.name": agent_name,
      "gen_ai.usage.input_tokens": input_tokens,
      "gen_ai.usage.output_tokens": output_tokens,
      ...Object.fromEntries(Object.entries(ours).map(([name, value]) => [`tavernbench.${name}`, value])),
      ...(withContent && briefing && { ...briefingContent(briefing), "tavernbench.detail": detail }),
    },
    // A wrong answer is a low score. Only a run that broke off is an error.
    error: run.status === "aborted" && facts.reason !== NOT_GRADED ? facts.reason : null,
    events: [{ name: "gen_ai.evaluation.result", time: hrTime(Date.parse(to)), attributes: known(evaluation) }],
    links: run.fork_of ? [{ context: spanContext(run.fork_of.run_id) }] : [],
  };
}

/** The lab knows only when each action arrived, so a turn is taken to have begun at the action before it. */
function turnSpan(context: Context, turn: Message, action: RecordedAction, from: string, since: Message[]): Draft {
  const { evidence, facts, withContent } = context;
  const { usage } = turn;
  // A scripted agent's turn is no call of a model, an inherited one was the parent's, and a customer's is not the agent's.
  const isChat = turn.role === "assistant" && !action.inherited && (facts.model !== null || sumTokens(usage) !== null);
  const prefix = isChat ? "gen_ai.usage" : "tavernbench";
  return {
    key: `turn ${action.action_sequence}`,
    name: isChat ? spanName("chat", facts.model) : `${action.actor} turn`,
    kind: isChat ? SpanKind.CLIENT : SpanKind.INTERNAL,
    from,
    to: action.occurred_at,
    values: {
      ...(isChat && operation("chat", evidence)),
      [`${prefix}.input_tokens`]: usage.input_tokens,
      [`${prefix}.output_tokens`]: usage.output_tokens,
      "tavernbench.cost_usd": dollarsOf(usage),
      ...actionValues(action),
      ...(turn.calls.length === 0 && decisiveValues(context, action)),
      ...(withContent && turnContent(turn, since)),
    },
    error: turn.refusal?.code,
  };
}

function callSpan(context: Context, call: Call): Draft {
  const { id, name, action, error } = call;
  return {
    key: id,
    name: spanName("execute_tool", name),
    from: action.occurred_at,
    to: action.occurred_at,
    values: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": id,
      ...actionValues(action),
      ...decisiveValues(context, action),
      ...(context.withContent && callContent(call)),
    },
    error,
  };
}

function operation(name: string, { run }: EvidenceExport): Values {
  const { provider = "unknown", model } = run.agent_metadata;
  return {
    "gen_ai.operation.name": name,
    "gen_ai.provider.name": PROVIDER_NAMES.get(provider) ?? provider,
    "gen_ai.request.model": model,
    "gen_ai.conversation.id": run.id,
  };
}

function actionValues({ action_sequence, actor, inherited }: RecordedAction): Values {
  return {
    "tavernbench.action_sequence": action_sequence,
    "tavernbench.actor": actor,
    "tavernbench.inherited": inherited,
  };
}

function decisiveValues({ facts, decisive }: Context, { action_sequence }: RecordedAction): Values {
  if (action_sequence !== decisive) return {};
  return {
    "tavernbench.decisive": true,
    "tavernbench.cause": facts.cause,
    "tavernbench.cause_confidence": facts.cause_confidence,
    "tavernbench.owner": facts.owner,
  };
}

function spanName(operationName: string, subject: string | null): string {
  return subject ? `${operationName} ${subject}` : operationName;
}

function finished(runId: string, draft: Draft): Span {
  const { key, name, kind = SpanKind.INTERNAL, values, error, events = [], links = [] } = draft;
  const [fromMs, toMs] = [Date.parse(draft.from), Date.parse(draft.to)];
  const own = spanContext(runId, key);
  return {
    name,
    kind,
    spanContext: () => own,
    parentSpanContext: key === undefined ? undefined : spanContext(runId),
    startTime: hrTime(fromMs),
    endTime: hrTime(toMs),
    duration: hrTime(toMs - fromMs),
    ended: true,
    status: { code: error ? SpanStatusCode.ERROR : SpanStatusCode.UNSET },
    attributes: known({ ...values, "error.type": error }),
    events,
    links,
    resource: RESOURCE,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

function spanContext(runId: string, key?: string): SpanContext {
  return { ...spanIdsOf(runId, key), traceFlags: TraceFlags.SAMPLED };
}

function known(values: Values): Attributes {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => (value === null || value === undefined ? [] : [[name, value]])),
  );
}

function hrTime(ms: number): HrTime {
  return [Math.floor(ms / 1000), (ms % 1000) * 1e6];
}
