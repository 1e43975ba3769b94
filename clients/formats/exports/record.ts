import { reportedOwner } from "../../../core/analysis/blame.ts";
import { findingCodesOf } from "../../../core/analysis/finding-codes.ts";
import { fixOf, pooledConfidence } from "../../../core/diagnosis/fix.ts";
import { decisiveAction } from "../../../core/protocol/diagnosis.ts";
import { verdictOf } from "../../../core/protocol/outcome.ts";
import { secondsOf } from "../../../core/protocol/run.ts";
import { actionsOf } from "../../../core/protocol/trace.ts";
import { dollarsOf, usageOf } from "../../../core/protocol/usage.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { type Message, messagesOf } from "./messages.ts";

export type RunFacts = ReturnType<typeof factsOf>;

/** A run as a row of a table. Every row has every column, and what is unknown is null. */
export function recordOf(evidence: EvidenceExport) {
  return { ...factsOf(evidence), messages: messagesOf(evidence).flatMap(chatOf) };
}

/** All of a run's record but its messages. A column that a report also has means the same here. */
export function factsOf({ run, trace, review }: EvidenceExport) {
  const diagnosis = review?.diagnosis;
  const cause = diagnosis?.cause;
  const verdict = verdictOf(run.outcome);
  const { findingCodes, policyCodes } = findingCodesOf(diagnosis ?? { findings: [] });
  const actions = actionsOf(trace);
  const [agent, user, judge] = [usageOf(actions, "agent"), usageOf(actions, "user"), usageOf(actions, "judge")];
  return {
    run_id: run.id,
    trial_set_id: run.trial_set_id,
    scenario_id: run.scenario.id,
    task_id: run.task_id,
    upstream_task_id: run.upstream_task_id ?? null,
    trial: run.trial,
    origin: run.origin,
    fork_of: run.fork_of?.run_id ?? null,
    agent_name: run.agent_metadata.agent_name ?? null,
    model: run.agent_metadata.model ?? null,
    config_label: run.agent_metadata.config_label ?? null,
    verdict,
    recorded_verdict: run.recorded_verdict ?? null,
    reason: run.outcome.reason,
    detail: run.outcome.detail ?? null,
    owner:
      verdict === "failed" ? reportedOwner(cause?.owner ?? null, diagnosis ? pooledConfidence(diagnosis) : null) : null,
    cause: cause?.code ?? null,
    cause_action_sequence: cause?.action_sequence ?? null,
    cause_message: cause?.message ?? null,
    cause_confidence: cause?.confidence ?? null,
    decided_by: verdict === "failed" ? (diagnosis?.decided_by ?? "rules") : null,
    findings: findingCodes,
    policy_breaches: policyCodes,
    fix: (diagnosis && fixOf(diagnosis)?.title) ?? null,
    actions: run.action_count,
    started_at: run.started_at,
    seconds: secondsOf(run, run.settings.recorded_seconds),
    input_tokens: agent.input_tokens,
    output_tokens: agent.output_tokens,
    cost_usd: dollarsOf(agent),
    user_cost_usd: dollarsOf(user),
    judge_cost_usd: dollarsOf(judge),
  };
}

/** The action that a trajectory or a trace marks. A run that did not fail has none, whatever went wrong on the way. */
export function decisiveActionOf({ run, review }: EvidenceExport): number | null {
  return run.outcome.passed === false && review?.diagnosis ? decisiveAction(review.diagnosis) : null;
}

/** The shape is that of Chat Completions. A customer's own calls are marked as τ²-bench marks them. */
function chatOf({ role, text, reasoning, calls, action, refusal }: Message): object[] {
  const tool_calls = calls.map(({ id, name, arguments: written }) => ({
    id,
    type: "function",
    function: { name, arguments: written },
  }));
  return [
    {
      role,
      content: calls.length > 0 ? text || null : text,
      ...(reasoning && { reasoning }),
      ...(calls.length > 0 && { tool_calls }),
      ...(refusal && { error: refusal.code }),
      ...(action && { action_sequence: action.action_sequence }),
    },
    ...calls.map((call) => ({
      role: "tool",
      tool_call_id: call.id,
      name: call.name,
      content: call.output,
      ...(role === "user" && { requestor: "user" }),
      ...(call.error && { error: call.error }),
      action_sequence: call.action.action_sequence,
    })),
  ];
}
