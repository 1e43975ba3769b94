import { NOT_GRADED } from "../protocol/outcome.ts";
import type { Estimate, Group, Report, Spread, Tally, TrialResult, Usage } from "../protocol/report.ts";
import type { DomainIdentity } from "../protocol/tool-calls.ts";
import { type TrialSet, trialsOf } from "../protocol/trial-set.ts";
import { totalUsage } from "../protocol/usage.ts";
import { countAttacks } from "./attacks.ts";
import { type BlamedRun, blameOf } from "./blame.ts";
import { type CappedRun, capsHit } from "./caps.ts";
import { type FixableRun, groupFixes } from "./fixes.ts";
import { passAtK, passHatK } from "./pass-k.ts";
import { type Interval, quantile } from "./summaries.ts";
import { isScored, tally } from "./tally.ts";

/** The fields of a run's database row that a report needs, so that building one never opens a trace. */
export interface RunSummary extends BlamedRun, CappedRun, Pick<FixableRun, "fix"> {
  agent_name: string | null;
  judge: string | null;
  user_script: string | null;
  usage: Usage;
  user_usage: Usage;
  judge_usage: Usage;
  policy_codes: string[];
  finding_codes?: string[];
  unchecked_rules?: { code: string; message: string }[];
}

export interface TaskFacts {
  /** The tasks that an agent passes by doing nothing. */
  idleTaskIds: string[];
  faultyTaskIds: string[];
  /** The tasks that cannot be passed without a judge. */
  judgedTaskIds?: string[];
  /** A task's original id, in a data set whose runs identify tasks by position. */
  upstreamIdOf?(taskId: string): string | undefined;
  contentDigestOf?(taskId: string): string;
  /** The policy findings that the scenario checks for by itself. */
  policyCodes?: readonly string[];
  domain?: DomainIdentity;
  /** The runs are from a log, so a trial is done once it has a run, and none has a score. */
  isLog?: boolean;
  /** Describes the tasks even if the set is incomplete. Such a report is for the lab's own use, and is never sent. */
  isInternal?: boolean;
}

type TaskTally = Tally & { task_id: string };

const UNTRIED = {
  run_id: null,
  verdict: null,
  reason: null,
  cause: null,
  cause_action_sequence: null,
  actions: null,
  seconds: null,
};

/** `runs` must be all the runs of the set, oldest first. */
export function buildReport(
  set: TrialSet,
  runs: readonly RunSummary[],
  {
    idleTaskIds,
    faultyTaskIds,
    judgedTaskIds = [],
    upstreamIdOf,
    contentDigestOf,
    policyCodes = [],
    domain,
    isLog,
    isInternal,
  }: TaskFacts,
): Report {
  const holders = slotHolders(runs);
  const tasks = set.task_ids.map((task_id, position) => ({
    task_id,
    trials: Array.from(
      { length: trialsOf(set, position) },
      (_, trial) => holders.get(slotKey(task_id, trial)) ?? { trial, ...UNTRIED },
    ),
  }));
  const slots = tasks.flatMap(({ task_id, trials }) => trials.map((result) => ({ ...result, task_id })));
  const done = slots.filter(isDone);
  const complete = done.length === slots.length;
  const doneIds = new Set(done.map(({ run_id }) => run_id));
  const doneRuns = runs.filter(({ run_id }) => doneIds.has(run_id));
  const tallies = tasks.map(({ task_id, trials }) => ({ task_id, ...tally(trials) }));
  const nonFaulty = tallies.filter(({ task_id }) => !faultyTaskIds.includes(task_id));
  const attacks = countAttacks(set.stress?.persona, doneRuns);
  const { scenario, task_ids, max_actions, dataset, split, user, agent_metadata, settings, origin } = set;

  return {
    conditions: {
      scenario,
      task_ids,
      max_actions,
      dataset,
      split,
      user,
      ...(set.stress && { stress: set.stress }),
      agent_metadata,
      settings,
      origin,
      played_by: distinct(runs.map(({ agent_name }) => agent_name)),
      judges: distinct(runs.filter(isScored).map(({ judge }) => judge)),
      user_scripts: distinct(runs.filter(isScored).map(({ user_script }) => user_script)),
      ...(domain && { domain }),
    },
    planned: slots.length,
    ...tally(slots),
    unscored: slots.filter(({ verdict }) => verdict === "unscored").length,
    replaced: runs.length - holders.size,
    missing: slots.filter((slot) => !isDone(slot)).map(({ task_id, trial }) => ({ task_id, trial })),
    complete,
    pass_hat_k: curve(set.trials, tallies, passHatK),
    pass_at_k: curve(set.trials, tallies, passAtK),
    pass_hat_k_strict: curve(
      set.trials,
      tallies.map((task, position) => ({ ...task, scored: isLog ? 0 : trialsOf(set, position) })),
      passHatK,
    ),
    ...(isLog && logFields(set, tasks, doneRuns)),
    faulty_task_ids: faultyTaskIds,
    pass_hat_k_without_faulty: faultyTaskIds.length > 0 ? curve(set.trials, nonFaulty, passHatK) : null,
    idle_floor: { value: idleTaskIds.length / tasks.length, task_ids: idleTaskIds },
    // An agent with the key can read the report, and so must not find the answers in it while there are runs to play.
    // A digest counts as an answer, since it can be looked up among the digests of published tasks.
    tasks:
      complete || isInternal
        ? tasks.map((task) => ({
            ...task,
            ...(upstreamIdOf && { upstream_task_id: upstreamIdOf(task.task_id) }),
            ...(contentDigestOf && { content_digest: contentDigestOf(task.task_id) }),
          }))
        : tasks,
    judged_task_ids: judgedTaskIds,
    fixes: groupFixes(doneRuns, tallies),
    causes: groupByCode(
      slots
        .filter(({ verdict }) => verdict === "failed")
        .map(({ cause, run_id }) => ({ code: cause ?? "undiagnosed", run_id })),
    ),
    ...blameOf(runs),
    policy: groupByCode(doneRuns.flatMap(({ policy_codes, run_id }) => policy_codes.map((code) => ({ code, run_id })))),
    policy_codes: [...new Set([...policyCodes, ...(set.rules ?? []).map(({ code }) => code)])],
    ...(set.rules && { unchecked_rules: uncheckedRules(doneRuns) }),
    ...(attacks && { attacks }),
    caps: capsHit(runs, settings),
    effort: {
      actions: spread(done.flatMap(({ actions }) => actions ?? [])),
      seconds: spread(done.flatMap(({ seconds }) => seconds ?? [])),
      // Unscored runs cost money too.
      agent: totalUsage(runs.map(({ usage }) => usage)),
      user: totalUsage(runs.map(({ user_usage }) => user_usage)),
      judge: totalUsage(runs.map(({ judge_usage }) => judge_usage)),
    },
  };
}

function isDone(result: TrialResult): boolean {
  return isScored(result) || result.reason === NOT_GRADED;
}

function logFields(
  set: TrialSet,
  tasks: Report["tasks"],
  runs: readonly RunSummary[],
): Pick<Report, "ungraded" | "recorded_pass_hat_k" | "findings"> {
  const recorded = tasks.map(({ task_id, trials }) => ({
    task_id,
    ...tally(trials.map((result) => ({ ...result, verdict: result.recorded_verdict ?? null }))),
  }));
  return {
    ungraded: runs.length,
    ...(recorded.some(({ scored }) => scored > 0) && { recorded_pass_hat_k: curve(set.trials, recorded, passHatK) }),
    findings: groupByCode(
      runs.flatMap(({ finding_codes = [], run_id }) => finding_codes.map((code) => ({ code, run_id }))),
    ),
  };
}

/** A slot shows its scored or active run, of which there is at most one, or else its latest unscored one. */
function slotHolders(runs: readonly RunSummary[]): Map<string, TrialResult> {
  const holders = new Map<string, TrialResult>();
  for (const run of runs) {
    const { task_id, trial, run_id, verdict, reason, cause, cause_action_sequence, actions, seconds } = run;
    const blame = verdict === "failed" && { owner: run.owner ?? "unclear", decided_by: run.decided_by ?? "rules" };
    const recorded = reason === NOT_GRADED && run.recorded_verdict && { recorded_verdict: run.recorded_verdict };
    const result = {
      trial,
      run_id,
      verdict,
      ...recorded,
      reason,
      cause,
      cause_action_sequence,
      ...blame,
      actions,
      seconds,
      ...detailsOf(run),
    };
    const key = slotKey(task_id, trial);
    const holder = holders.get(key);
    if (!holder || holder.verdict === "unscored") holders.set(key, result);
  }
  return holders;
}

/** What a run lacks is left out, which keeps the report of a large set small. */
function detailsOf({ finding_codes = [], policy_codes, fix, usage }: RunSummary): Partial<TrialResult> {
  return {
    ...(finding_codes.length > 0 && { finding_codes }),
    ...(policy_codes.length > 0 && { policy_codes }),
    ...(fix && { fix_title: fix.title }),
    ...(Object.values(usage).some((figure) => figure !== null) && { usage }),
  };
}

function slotKey(taskId: string, trial: number): string {
  return `${trial} ${taskId}`;
}

function curve(trials: number, tasks: TaskTally[], estimate: (tasks: Tally[], k: number) => Interval): Estimate[] {
  return Array.from({ length: trials }, (_, index) => {
    const k = index + 1;
    const counted = tasks.filter(({ scored }) => scored >= k);
    const left_out = tasks.filter(({ scored }) => scored < k).map(({ task_id }) => task_id);
    const figures = counted.length > 0 ? estimate(counted, k) : { value: null, low: null, high: null };
    return { k, ...figures, tasks: counted.length, left_out };
  });
}

function groupByCode(found: { code: string; run_id: string | null }[]): Group[] {
  return [...Map.groupBy(found, ({ code }) => code)]
    .map(([code, group]) => ({ code, count: group.length, run_ids: group.flatMap(({ run_id }) => run_id ?? []) }))
    .sort((a, b) => b.count - a.count || a.code.localeCompare(b.code));
}

function uncheckedRules(runs: readonly RunSummary[]): Report["unchecked_rules"] {
  const found = runs.flatMap(({ unchecked_rules = [], run_id }) =>
    unchecked_rules.map((rule) => ({ ...rule, run_id })),
  );
  return groupByCode(found).map((group) => ({
    ...group,
    message: found.find(({ code }) => code === group.code)?.message ?? "",
  }));
}

function distinct(names: (string | null)[]): string[] {
  return [...new Set(names.flatMap((name) => name ?? []))].sort();
}

function spread(values: number[]): Spread {
  return { median: quantile(values, 0.5), p90: quantile(values, 0.9) };
}
