import { checkReplay } from "../../../core/episode/replay.ts";
import type { Scenario } from "../../../core/episode/scenario.ts";
import type { Evidence } from "../../../core/protocol/evidence.ts";
import type { FinishedAction } from "../../../core/protocol/finished-run.ts";
import { withMember } from "../../../core/protocol/json-members.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { NOT_GRADED } from "../../../core/protocol/outcome.ts";
import { recordedVerdictOf } from "../../../core/protocol/recorded-verdict.ts";
import { AbortRequest, type Outcome, type Run, secondsOf } from "../../../core/protocol/run.ts";
import { findSealFault } from "../../../core/protocol/seal.ts";
import { actionsOf, entriesOf, type TraceEntry } from "../../../core/protocol/trace.ts";
import { refuseFile } from "./refuse-file.ts";
import { packConversation, type Results, recordedFigures } from "./results.ts";

/** Opens what an exported run was played on, or throws an error that says how to get it. */
export type OpenScenario = (run: Run, file: string) => Promise<Scenario>;

/** The settings that an import adds to a run, and that therefore do not describe its whole set. */
const OF_ONE_RUN = /^(?:recorded_|exported_|source_sha256$)/;
const ROOM_FOR_OURS = 8;

/** Reads a run that a lab exported. Anyone can make a seal, so this only shows that the file is whole. */
export async function readOwnExport(file: string, content: unknown, open: OpenScenario): Promise<Results> {
  const fault = findSealFault(content);
  if (fault) refuseFile(file, `it is an exported run, but ${fault}. Export it again`);
  const { run, trace } = content as Evidence;
  const { first_mismatch } = checkReplay(run, trace, await open(run, file));
  if (first_mismatch) {
    const { field, action_sequence } = first_mismatch;
    refuseFile(file, `it is an exported run whose replay differs in ${field} at action ${action_sequence}`);
  }

  const { scenario, outcome, deterministic_inputs: inputs } = run;
  const recorded_reward = outcome.passed === null ? null : Number(outcome.passed);
  const seconds = secondsOf(run, run.settings.recorded_seconds);
  const { recorded_doubt } = run.settings;
  const verdict = recordedVerdictOf(run.origin, run.settings.recorded_verdict);
  const settings = {
    ...verdict,
    exported_run: run.id,
    ...recordedFigures(recorded_reward, seconds),
    ...(recorded_doubt && { recorded_doubt }),
    ...(run.origin === "import" && run.settings.recorded_reward && { recorded_reward: run.settings.recorded_reward }),
  };
  const annotations = entriesOf(trace, "annotation").map(({ payload }) => payload);
  // The seed belongs to the run, which may get another trial's number here. The rest belongs to its set.
  const { seed = 0, ...stress } = inputs.stress ?? {};
  const conversation = {
    actions: actionsIn(trace),
    annotations,
    ending: endingOf(outcome),
    settings,
    ...(inputs.stress && { stress_seed: seed }),
  };
  const shared = Object.entries(run.settings).filter(([name]) => !OF_ONE_RUN.test(name));
  const user_model = inputs.user && "model" in inputs.user && inputs.user.model;
  return {
    files: [file],
    conditions: {
      scenario_id: scenario.id,
      scenario_build: scenario.build,
      dataset: inputs.dataset,
      split: inputs.split,
      rules: inputs.rules,
      stress: inputs.stress && stress,
      user: inputs.user && { kind: "recorded" },
    },
    agent: run.agent_metadata,
    settings: {
      ...Object.fromEntries(shared.slice(0, LIMITS.settings - ROOM_FOR_OURS)),
      ...(user_model && { user_model }),
    },
    max_actions: inputs.max_actions,
    runs: [
      {
        task_id: run.task_id,
        trial: run.trial,
        recorded_reward,
        ...verdict,
        ...packConversation(conversation),
        tools: [],
        customers: [],
        repairs: [],
      },
    ],
    tasks: () => [],
    secrets: [],
  };
}

/** A judge's verdict moves onto the action before it, where it is shown and not scored. */
function actionsIn(trace: TraceEntry[]): FinishedAction[] {
  const actions: FinishedAction[] = [];
  for (const { actor, request, request_json, tool_result_json } of actionsOf(trace)) {
    const last = actions.at(-1);
    const result = tool_result_json && { tool_result: JSON.parse(tool_result_json) };
    if (actor !== "judge") actions.push({ actor, request_json, ...result });
    else if (last) last.request_json = withMember(last.request_json, "recorded_verdicts", request.verdicts ?? []);
  }
  return actions;
}

/** Some endings are only the lab's to give. Each becomes the one that a caller may give with the same verdict. */
function endingOf({ reason, passed, detail }: Outcome): AbortRequest {
  if (reason === "aborted" || reason === NOT_GRADED) return { detail };
  const same = AbortRequest.shape.reason.safeParse(reason).data;
  if (same) return { reason: same, detail };
  return {
    reason: passed === null ? "infrastructure" : "agent_failed",
    detail: `It ended as ${reason}. ${detail ?? ""}`.trim(),
  };
}
