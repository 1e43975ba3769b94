import type { ReadingsSummary } from "../core/analysis/blame.ts";
import { findingCodesOf } from "../core/analysis/finding-codes.ts";
import { choiceOf } from "../core/diagnosis/decide.ts";
import { diagnose } from "../core/diagnosis/diagnose.ts";
import { fixOf, pooledConfidence } from "../core/diagnosis/fix.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import type { BriefCause } from "../core/protocol/cause.ts";
import type { Diagnosis, Finding } from "../core/protocol/diagnosis.ts";
import { verdictOf } from "../core/protocol/outcome.ts";
import type { Run } from "../core/protocol/run.ts";
import { actionsOf, type TraceEntry } from "../core/protocol/trace.ts";
import { usageOf } from "../core/protocol/usage.ts";
import { clipped } from "../core/protocol/wording.ts";
import { logError } from "../log/log.ts";
import type { RunRow } from "./run-row.ts";

const SUMMARY_CHARS = 400;

/** The columns of an ended run's row that lists and reports read, so that they never open a trace. */
export function summaryColumns(
  scenario: Scenario,
  run: Run,
  trace: TraceEntry[],
  states?: unknown[],
): Partial<RunRow> & Pick<RunRow, "status" | "outcome" | "actionCount"> {
  const actions = actionsOf(trace);
  const diagnosis = tryDiagnose(scenario, run, trace, states);
  return {
    status: run.status,
    outcome: run.outcome,
    actionCount: run.action_count,
    endedAt: run.ended_at,
    verdict: verdictOf(run.outcome),
    usage: usageOf(actions, "agent"),
    userUsage: usageOf(actions, "user"),
    judgeUsage: usageOf(actions, "judge"),
    cutOffReplies: actions.filter(({ actor, request }) => actor === "agent" && request.cut_off === true).length,
    upstreamTaskId: run.upstream_task_id,
    ...(diagnosis && diagnosisColumns(diagnosis)),
  };
}

/** The parts of a diagnosis that are copied to the run's row, for lists and reports to read. */
export function diagnosisColumns(diagnosis: Diagnosis): Partial<RunRow> {
  const { cause, checks = [], engine_version, decided_by = "rules" } = diagnosis;
  const unchecked = checks.filter(({ rule, status }) => rule && status === "not_checked");
  return {
    summary: clipped(cause?.message ?? diagnosis.summary, SUMMARY_CHARS),
    causeCode: cause?.code ?? null,
    causeAction: cause?.action_sequence ?? null,
    causeOwner: cause?.owner ?? null,
    causeConfidence: pooledConfidence(diagnosis),
    decidedBy: cause && decided_by,
    fix: fixOf(diagnosis),
    readingsSummary: summarizeReadings(diagnosis),
    ...findingCodesOf(diagnosis),
    uncheckedRules: unchecked.length > 0 ? unchecked.map(({ name, message }) => ({ code: name, message })) : null,
    diagnosisVersion: engine_version,
  };
}

function summarizeReadings({ readings = [], rules_candidates = [] }: Diagnosis): ReadingsSummary | null {
  if (readings.length === 0) return null;
  const brief = (finding: Finding | undefined): BriefCause | null =>
    finding ? { code: finding.code, owner: finding.owner, action_sequence: finding.action_sequence } : null;
  return {
    rules: brief(rules_candidates[0]),
    readings: readings.map((reading) => ({
      model: reading.model,
      cause: brief(choiceOf(reading)),
      usage: reading.usage,
    })),
  };
}

/** Logs a failed diagnosis and returns null, so that the evidence can still be archived and exported. */
export function tryDiagnose(scenario: Scenario, run: Run, trace: TraceEntry[], states?: unknown[]): Diagnosis | null {
  try {
    return diagnose(run, trace, scenario, states);
  } catch (error) {
    logError("diagnosis_failed", error, { run_id: run.id });
    return null;
  }
}
