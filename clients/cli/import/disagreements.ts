import { isRecordedPass } from "../../../core/diagnosis/against-record.ts";
import type { FinishedRun, ImportedRun } from "../../../core/protocol/finished-run.ts";
import type { Action } from "../../../sdk/wire.ts";
import type { RecordedRun } from "../../formats/results/trials.ts";

export interface Disagreement {
  task_id: string;
  trial: number;
  /** The trial's number in the results file, which may differ from `trial`. */
  recorded_trial: RecordedRun["recorded_trial"];
  run_id: string;
  /** The same refusal in other words is `refusal_wording`, and not `tool_output`. */
  kind: "reward" | "tool_output" | "refusal_wording" | "ending";
  /** For an output, how it differs. For a reward, what seems to be behind it. */
  pattern?: string;
  source_index?: number;
  tool?: string;
  recorded: string;
  replayed: string;
}

type Found = Omit<Disagreement, "task_id" | "trial" | "recorded_trial" | "run_id">;

/** Lists where the lab's replay of a run differs from the file. */
export function findDisagreements(run: RecordedRun, { actions }: FinishedRun, reply: ImportedRun): Disagreement[] {
  const { task_id, trial, recorded_trial, recorded_reward } = run;
  const { run_id, outcome, actions_played, differences, findings } = reply;
  const actionAt = (index: number): Action | undefined =>
    JSON.parse(actions[index]?.request_json ?? "null") ?? undefined;

  const found = differences.map(({ action_sequence, kind, recorded, replayed }): Found => {
    const { source_index, name: tool } = actionAt(action_sequence - 1) ?? {};
    return {
      kind: kind === "refusal_wording" ? kind : "tool_output",
      pattern: kind,
      source_index,
      tool,
      recorded,
      replayed,
    };
  });
  const unplayed = actionAt(actions_played);
  if (unplayed && !unplayed.same_message)
    found.push({
      kind: "ending",
      source_index: unplayed.source_index,
      recorded: "it goes on",
      replayed: String(outcome.reason),
    });
  if (recorded_reward !== null && outcome.passed !== null && isRecordedPass(recorded_reward) !== outcome.passed) {
    const pattern = findings[0]?.details.pattern as string | undefined;
    found.push({ kind: "reward", pattern, recorded: String(recorded_reward), replayed: outcome.passed ? "1" : "0" });
  }
  return found.map((disagreement) => ({ task_id, trial, recorded_trial, run_id, ...disagreement }));
}
