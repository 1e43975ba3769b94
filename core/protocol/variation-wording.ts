import { percent, points, withRange, withTasks } from "./figures.ts";
import type { Group, ReportedSet } from "./report.ts";
import type { Variation, VariedComparison } from "./variation.ts";

const VERDICTS = { better: "better", worse: "worse", no_clear_difference: "not clear" };

export interface VariationRow extends ReportedSet {
  name: string;
  /** Undefined for the first set. */
  comparison: VariedComparison | undefined;
}

export function variationRows({ sets, comparisons }: Variation): VariationRow[] {
  return sets.map((set, index) => ({
    ...set,
    name: set.trial_set.variation?.name ?? set.trial_set.label,
    comparison: comparisons[index - 1],
  }));
}

/** The columns that the terminal, Markdown and the site share, after the condition's name. */
export function variationColumns({ sets }: Variation): [heading: string, cell: (row: VariationRow) => string][] {
  const k = Math.min(...sets.map(({ trial_set }) => trial_set.trials));
  const columns: ReturnType<typeof variationColumns> = [
    ["pass^1 (95% interval)", ({ report }) => withRange(report.pass_hat_k[0])],
    [`pass^${k}`, ({ report }) => withTasks(report.pass_hat_k[k - 1])],
    ["Points from the first", ({ comparison }) => differenceText(comparison)],
  ];
  return columns.filter((_, index) => k > 1 || index !== 1);
}

/** The causes, and then the findings, that a set has and the first lacks. */
export function newGroups({ comparison }: VariationRow): Group[] {
  const { new_causes = [], new_findings = [] } = comparison ?? {};
  return [...new_causes, ...new_findings.filter(({ code }) => !new_causes.some((cause) => cause.code === code))];
}

export function variationNotes(variation: Variation): string[] {
  const rows = variationRows(variation);
  const allowed = (rows[0]?.trial_set.variation?.size ?? rows.length) - 1;
  const worse = rows.filter(({ comparison }) => comparison?.verdict === "worse").map(({ name }) => `"${name}"`);
  const unclear = variation.comparisons.filter(({ verdict }) => verdict === "no_clear_difference");
  const sensitivity = Math.max(...unclear.map(({ detectable_difference }) => detectable_difference ?? 2));
  return [
    worse.length > 0 ? `Clearly worse than the first: ${worse.join(", ")}.` : "None is clearly worse than the first.",
    allowed > 1 &&
      `The differences' intervals allow for ${allowed} comparisons: all of them hold together 95% of the time.`,
    unclear.length > 0 &&
      (sensitivity > 1
        ? "Sets this small would not reliably show even the largest difference."
        : `Where the difference is not clear, one of up to ${Math.ceil(100 * sensitivity)} points could have been missed.`),
    rows.some(({ report }) => report.idle_floor.value > 0) &&
      `Doing nothing scores ${percent(rows[0]?.report.idle_floor.value ?? null)} in the first.`,
    ...new Set(variation.comparisons.flatMap(({ warnings }) => warnings)),
  ].filter((note) => typeof note === "string");
}

function differenceText(comparison: VariedComparison | undefined): string {
  if (!comparison) return "";
  const { difference, low, high, verdict, no_verdict } = comparison;
  if (no_verdict || difference === null || low === null || high === null) return "no verdict";
  return `${points(difference)} (${points(low)} to ${points(high)}), ${VERDICTS[verdict]}`;
}
