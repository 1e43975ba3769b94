import { sum } from "../protocol/figures.ts";
import type { Tally, TrialResult } from "../protocol/report.ts";

export function isScored({ verdict }: Pick<TrialResult, "verdict">): boolean {
  return verdict === "passed" || verdict === "failed";
}

export function tally(trials: readonly TrialResult[]): Tally {
  return {
    passed: trials.filter(({ verdict }) => verdict === "passed").length,
    scored: trials.filter(isScored).length,
  };
}

export function rate({ passed, scored }: Tally): number {
  return passed / scored;
}

export function pooled(tallies: readonly Tally[]): Tally {
  return { passed: sum(tallies.map(({ passed }) => passed)), scored: sum(tallies.map(({ scored }) => scored)) };
}
