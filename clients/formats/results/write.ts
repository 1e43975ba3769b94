import { rawMembers } from "../../../core/protocol/json-members.ts";
import { actionsOf, entriesOf, type RecordedAction } from "../../../core/protocol/trace.ts";
import { readUsage, totalUsage } from "../../../core/protocol/usage.ts";
import { domainOf } from "../../../scenarios/tau/builds.ts";
import { Task } from "../../../scenarios/tau/wire.ts";
import type { Diagnosis, EvidenceExport } from "../../../sdk/wire.ts";

const { rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };

/** Converts a run to an entry of a τ-bench results file. Numbers use rawJSON, so that 10.0 is not written as 10. */
export function upstreamResult({ run, trace, review }: EvidenceExport): object {
  const reward = rawJSON(run.outcome.passed ? "1.0" : "0.0");
  const slot = {
    task_id: /^\d+$/.test(run.task_id) ? Number(run.task_id) : run.task_id,
    reward,
    trial: run.trial ?? 0,
  };
  const { status, reason, detail } = run.outcome;
  if (status === "aborted" || reason === "tool_crashed")
    return { ...slot, info: { error: detail ?? reason, traceback: "" }, traj: [] };

  const { user_id, instruction, outputs, ...task } = Task.parse(entriesOf(trace, "episode_cleanup")[0]?.payload.hidden);
  const actions = task.actions.map(({ name, arguments: json }) => ({
    name,
    kwargs: JSON.parse(json, (_key, value, context?: { source: string }) =>
      typeof value === "number" && context ? rawJSON(context.source) : value,
    ),
  }));
  const besideCall = domainOf(run.scenario)?.edition.hearing.besideCall ?? "content";
  const played = actionsOf(trace);
  const graded = reason === "user_stop" || reason === "transfer";
  const { cost_microusd } = totalUsage(
    played.filter(({ actor }) => actor === "user").map(({ request }) => readUsage(request.usage)),
  );
  return {
    ...slot,
    info: {
      task: { user_id, actions, instruction, outputs },
      source: played.at(-1)?.request.name ?? "user",
      user_cost: graded && cost_microusd !== null ? cost_microusd / 1e6 : null,
      reward_info: graded ? { reward, info: checksOf(outputs, review?.diagnosis), actions } : null,
    },
    traj: [
      { role: "system", content: entriesOf(trace, "episode_started")[0]?.payload.briefing.instructions },
      ...played.flatMap((action) => messagesOf(action, besideCall)),
    ],
  };
}

function checksOf(outputs: string[], diagnosis: Diagnosis | null | undefined): object {
  const passed = (name: string) =>
    (diagnosis?.checks ?? []).filter((check) => check.name === name).map(({ status }) => status === "passed");
  if (outputs.length === 0) return { r_actions: Number(passed("database")[0] ?? false) };
  const given = passed("output");
  return {
    r_outputs: Number(given.every(Boolean)),
    outputs: Object.fromEntries(outputs.map((output, index) => [output, given[index]])),
  };
}

function messagesOf(
  { action_sequence, actor, request, request_json, response }: RecordedAction,
  besideCall: string,
): object[] {
  if (request.action === "respond" && response.ok)
    return [{ role: actor === "user" ? "user" : "assistant", content: request.content }];
  if (actor === "user") return [];
  const [id, name] = [
    `call_${action_sequence}`,
    String(request.action === "call_tool" ? request.name : request.action),
  ];
  const given =
    typeof request.arguments === "string" ? request.arguments : (rawMembers(request_json).get("arguments") ?? "{}");
  return [
    {
      role: "assistant",
      content: request[besideCall] ?? null,
      tool_calls: [{ id, type: "function", function: { name, arguments: given } }],
    },
    {
      role: "tool",
      tool_call_id: id,
      name,
      content: response.ok ? response.result.output : (response.failure.details.output ?? ""),
    },
  ];
}
