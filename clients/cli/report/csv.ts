import { stringify } from "csv-stringify/sync";
import { capsText } from "../../../core/protocol/figures.ts";
import type { Comparison, Group, ReportedSet } from "../../../core/protocol/report.ts";
import { dollarsOf } from "../../../core/protocol/usage.ts";
import type { VariedComparison } from "../../../core/protocol/variation.ts";
import { escapeControls } from "../output.ts";
import { conditionsText } from "./conditions.ts";

/** Writes one row for each trial. */
export function trialsCsv({ trial_set, report }: ReportedSet): string {
  const conditions = conditionsText(report.conditions);
  const set_caps = capsText({ trial_set, report });
  const caps = (report.caps ?? []).map(({ code, run_ids }) => ({ code, runIds: new Set<string | null>(run_ids) }));
  return csv(
    report.tasks.flatMap(({ task_id, trials }) =>
      trials.map(({ trial, run_id, verdict, reason, cause, cause_action_sequence, actions, seconds, ...more }) => ({
        trial_set_id: trial_set.id,
        label: trial_set.label,
        task_id,
        trial,
        run_id,
        verdict: verdict ?? "missing",
        reason,
        cause,
        cause_action_sequence,
        actions,
        seconds,
        conditions,
        caps: caps.flatMap(({ code, runIds }) => (runIds.has(run_id) ? code : [])).join(" "),
        set_caps,
        owner: more.owner,
        decided_by: more.decided_by,
        ...(report.ungraded !== undefined && { recorded_verdict: more.recorded_verdict }),
        findings: more.finding_codes?.join(" "),
        policy_breaches: more.policy_codes?.join(" "),
        fix: more.fix_title,
        input_tokens: more.usage?.input_tokens,
        output_tokens: more.usage?.output_tokens,
        cost_usd: more.usage && dollarsOf(more.usage),
      })),
    ),
  );
}

/** Writes one row for each set, with pass^k, its interval and the number of tasks that it is over, for every k. */
export function tableCsv(sets: ReportedSet[], comparisons?: VariedComparison[]): string {
  const longest = Math.max(...sets.map(({ trial_set }) => trial_set.trials));
  return csv(
    sets.map(({ trial_set, report }, position) => {
      const figures = Array.from({ length: longest }, (_, index) => {
        const [name, estimate] = [`pass^${index + 1}`, report.pass_hat_k[index]];
        return [
          [name, estimate?.value],
          [`${name}_low`, estimate?.low],
          [`${name}_high`, estimate?.high],
          [`${name}_tasks`, estimate?.tasks],
        ];
      });
      const { planned, scored, passed } = report;
      return {
        trial_set_id: trial_set.id,
        label: trial_set.label,
        planned,
        scored,
        passed,
        idle_floor: report.idle_floor.value,
        ...Object.fromEntries(figures.flat()),
        conditions: conditionsText(report.conditions),
        set_caps: capsText({ trial_set, report }),
        ...(comparisons && { condition: trial_set.variation?.name, ...comparedFields(comparisons[position - 1]) }),
      };
    }),
  );
}

/** How a varied set did against the first, as flat fields. They are all empty for the first itself. */
export function comparedFields(comparison?: VariedComparison): Record<string, string | number | null | undefined> {
  const codes = (groups: Group[] = []) => groups.map(({ code }) => code).join(" ");
  return {
    difference: comparison?.difference,
    difference_low: comparison?.low,
    difference_high: comparison?.high,
    verdict: comparison?.verdict,
    no_verdict: comparison?.no_verdict?.reason,
    new_causes: codes(comparison?.new_causes),
    new_findings: codes(comparison?.new_findings),
  };
}

export function comparisonCsv({
  base,
  other,
  verdict,
  no_verdict,
  difference,
  low,
  high,
  detectable_difference,
  regressed_task_ids,
  warnings,
}: Comparison): string {
  return csv([
    {
      base_id: base.id,
      base_label: base.label,
      other_id: other.id,
      other_label: other.label,
      verdict,
      difference,
      low,
      high,
      detectable_difference,
      regressed_task_ids: regressed_task_ids.join(" "),
      warnings: warnings.join(" "),
      base_conditions: conditionsText(base.conditions),
      other_conditions: conditionsText(other.conditions),
      no_verdict: no_verdict?.reason,
    },
  ]);
}

/** Text that a spreadsheet would run as a formula gets a leading quote. A negative number is left a number. */
export function csv(rows: object[], { header = true } = {}): string {
  const number = (value: number) => ({ value: String(value), escape_formulas: false });
  const text = stringify(rows, { header, escape_formulas: true, quoted_match: /[\r\t;]/, cast: { number } });
  return escapeControls(text).trimEnd();
}
