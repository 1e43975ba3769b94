import { buildReport } from "../../core/analysis/report.ts";
import { NO_USAGE } from "../../core/protocol/usage.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";

const VERDICTS = { P: "passed", F: "failed", G: "failed", U: "unscored", A: null };
const CAUSES = { F: "forgot_detail", G: "gave_up", U: "infrastructure" };

/** A run in a slot: P passed, F and G failed for two causes, U unscored, A active. */
export function summary(task_id, trial, mark, more = {}) {
  return {
    task_id,
    trial,
    run_id: `run_${task_id}_${trial}_${mark}`,
    verdict: VERDICTS[mark],
    reason: mark === "U" ? "infrastructure" : "an_ending",
    cause: CAUSES[mark] ?? null,
    cause_action_sequence: mark === "F" ? 35 : null,
    actions: 10 * (trial + 1),
    seconds: trial + 1,
    agent_name: null,
    judge: null,
    user_script: null,
    usage: NO_USAGE,
    user_usage: NO_USAGE,
    judge_usage: NO_USAGE,
    policy_codes: [],
    detail: null,
    cut_off_replies: 0,
    ...more,
  };
}

/**
 * A set with its report, from a row of marks for each task. A dash is a slot that was never tried. `contents` stands
 * for each task's content, and `eachRun` holds fields for every run.
 */
export function reported(
  grid,
  { extraRuns = [], idleTaskIds = [], faultyTaskIds = [], contents, eachRun, ...fields } = {},
) {
  const trial_set = {
    id: "set_1",
    label: "test",
    scenario_id: "missing_apprentice",
    scenario: missingApprentice.identity,
    trials: grid[0].length,
    task_ids: grid.map((_, task) => String(task)),
    max_actions: 150,
    dataset: null,
    split: null,
    user: null,
    agent_metadata: {},
    settings: {},
    origin: "live",
    created_at: "2026-08-28T00:00:00.000000Z",
    expires_at: "2026-10-12T00:00:00.000000Z",
    ...fields,
  };
  const runs = grid.flatMap((row, task) =>
    [...row].flatMap((mark, trial) => (mark === "-" ? [] : summary(trial_set.task_ids[task], trial, mark, eachRun))),
  );
  const contentDigestOf = contents && ((id) => contents[trial_set.task_ids.indexOf(id)]);
  const facts = { idleTaskIds, faultyTaskIds, contentDigestOf };
  return { trial_set, report: buildReport(trial_set, [...extraRuns, ...runs], facts) };
}
