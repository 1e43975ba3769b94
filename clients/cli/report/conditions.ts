import { isBuiltIn } from "../../../core/protocol/dataset.ts";
import type { Conditions } from "../../../core/protocol/report.ts";
import { stressParts } from "../../../core/protocol/stress.ts";
import { toolsText } from "../../../core/protocol/tool-calls.ts";
import { LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import { SAMPLE_NOTICE } from "../../../scenarios/tau/wire.ts";
import { BUILT_IN_AGENTS, builtInName } from "../../agents/built-in.ts";

export function agentText({ agent_metadata, played_by }: Conditions, { brief = false } = {}): string {
  const name = builtInName(agent_metadata);
  if (name) return brief ? `${name} (scripted)` : `${name} (a script that ${BUILT_IN_AGENTS[name].about})`;
  const { agent_name, model } = agent_metadata;
  if (brief && agent_name && model) return `${agent_name}, ${model}`;
  return agent_name ?? (played_by.join(" and ") || model || "unnamed");
}

/** States the conditions that a set's figures hold under, in one sentence that every report format uses. */
export function conditionsText(conditions: Conditions): string {
  const { scenario, task_ids, max_actions, dataset, split, user, agent_metadata, settings, origin } = conditions;
  const { agent_name: _name, ...metadata } = agent_metadata;
  const parts = [
    `${conditions.domain?.name ?? scenario.id} at build ${scenario.build.slice(0, 12)}`,
    ...(conditions.domain ? [toolsText(conditions.domain)] : []),
    task_ids.length === 1 ? `task ${task_ids[0]}` : `${task_ids.length} tasks`,
    ...(scenario.id === LOG_SCENARIO ? [] : [`at most ${max_actions} actions`]),
    dataset
      ? `${isBuiltIn(dataset) ? `the ${SAMPLE_NOTICE} (${dataset})` : `data set ${dataset}`}, split ${split}`
      : "no data set",
    user ? `user ${Object.values(user).join(" ")}` : "no simulated user",
    ...stressParts(conditions.stress),
    ...(conditions.user_scripts ?? []).map((revision) => `customer script ${revision}`),
    ...(conditions.judges ?? []).map((model) => `judge ${model}`),
    `${origin === "import" ? "imported" : origin} runs`,
    `agent ${agentText(conditions)}`,
    ...[...Object.entries(metadata), ...Object.entries(settings)].map(([name, value]) => `${name}=${value}`),
  ];
  return `The figures hold for these conditions alone: ${parts.join(", ")}.`;
}
