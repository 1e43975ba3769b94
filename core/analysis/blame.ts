import { type BriefCause, type Owner, type ReportedOwner, sameBlame } from "../protocol/cause.ts";
import { GUESS_BELOW } from "../protocol/diagnosis.ts";
import type { Report, TrialResult, Usage } from "../protocol/report.ts";
import { totalUsage } from "../protocol/usage.ts";

/** What a run's row keeps of the models' readings of it. */
export interface ReadingsSummary {
  rules: BriefCause | null;
  /** A reading's cause is null if it has no candidate with evidence that holds. */
  readings: { model: string; cause: BriefCause | null; usage: Usage }[];
}

export interface BlamedRun extends TrialResult {
  task_id: string;
  read?: ReadingsSummary | null;
}

/** A guess blames nobody, and nor does a cause that was stored before causes had a confidence. */
export function reportedOwner(owner: Owner | null, confidence: number | null): ReportedOwner {
  return owner !== null && confidence !== null && confidence >= GUESS_BELOW ? owner : "unclear";
}

/** Counts a set's failed runs by owner and by who decided, and lists what models made of them. */
export function blameOf(
  runs: readonly BlamedRun[],
): Pick<Report, "owners" | "decided_by" | "readers" | "disagreements"> {
  const failed = runs.filter(({ verdict }) => verdict === "failed");
  const owners = { agent: 0, user: 0, task: 0, infrastructure: 0, unclear: 0 };
  const decided_by = { rules: 0, model: 0, person: 0 };
  for (const run of failed) {
    owners[run.owner ?? "unclear"]++;
    decided_by[run.decided_by ?? "rules"]++;
  }

  const readings = failed.flatMap(({ read, run_id, ...run }) =>
    read && run_id ? read.readings.map((reading) => ({ ...reading, rules: read.rules, run_id, run })) : [],
  );
  const readers = [...Map.groupBy(readings, ({ model }) => model)]
    .map(([model, own]) => ({
      model,
      run_ids: own.map(({ run_id }) => run_id),
      usage: totalUsage(own.map(({ usage }) => usage)),
    }))
    .sort((a, b) => a.model.localeCompare(b.model));
  const disagreements = readings.flatMap(({ model, cause, rules, run_id, run: { task_id, trial, decided_by } }) =>
    cause && rules && !sameBlame(cause, rules)
      ? [{ run_id, task_id, trial, model, rules, reading: cause, decided_by: decided_by ?? "rules" }]
      : [],
  );
  return { owners, decided_by, readers, disagreements };
}
