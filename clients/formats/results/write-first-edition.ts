import { rawJSON } from "../../../core/protocol/json.ts";
import { rawMembers } from "../../../core/protocol/json-members.ts";
import { actionsOf, type RecordedAction } from "../../../core/protocol/trace.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";
import { besideCallIn, checksNamed, dollarsFor, instructionsOf, outputSeen, taskOf } from "./write.ts";

/** Converts a run to an entry of a τ-bench results file. Numbers use rawJSON, so that 10.0 is not written as 10. */
export function firstEditionResult(evidence: EvidenceExport): object {
  const { run, trace } = evidence;
  const reward = rawJSON(run.outcome.passed ? "1.0" : "0.0");
  const slot = {
    task_id: /^\d+$/.test(run.task_id) ? Number(run.task_id) : run.task_id,
    reward,
    trial: run.trial ?? 0,
  };
  const { status, reason, detail } = run.outcome;
  if (status === "aborted" || reason === "tool_crashed")
    return { ...slot, info: { error: detail ?? reason, traceback: "" }, traj: [] };

  const { user_id, instruction, outputs, ...task } = taskOf(evidence);
  const actions = task.actions.map(({ name, arguments: json }) => ({
    name,
    kwargs: JSON.parse(json, (_key, value, context?: { source: string }) =>
      typeof value === "number" && context ? rawJSON(context.source) : value,
    ),
  }));
  const besideCall = besideCallIn(evidence);
  const played = actionsOf(trace);
  const graded = reason === "user_stop" || reason === "transfer";
  return {
    ...slot,
    info: {
      task: { user_id, actions, instruction, outputs },
      source: played.at(-1)?.request.name ?? "user",
      user_cost: graded ? dollarsFor(played.filter(({ actor }) => actor === "user")) : null,
      reward_info: graded ? { reward, info: checksOf(evidence, outputs), actions } : null,
    },
    traj: [
      { role: "system", content: instructionsOf(evidence) },
      ...played.flatMap((action) => messagesOf(evidence, action, besideCall)),
    ],
  };
}

function checksOf(evidence: EvidenceExport, outputs: string[]): object {
  const passed = (name: string) => checksNamed(evidence, name).map(({ met }) => met);
  if (outputs.length === 0) return { r_actions: Number(passed("database")[0] ?? false) };
  const given = passed("output");
  return {
    r_outputs: Number(given.every(Boolean)),
    outputs: Object.fromEntries(outputs.map((output, index) => [output, given[index]])),
  };
}

function messagesOf(evidence: EvidenceExport, action: RecordedAction, besideCall: string): object[] {
  const { action_sequence, actor, request, request_json, response } = action;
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
      content: outputSeen(evidence, action),
    },
  ];
}
