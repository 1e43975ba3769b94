import type { Group, ReportedSet } from "../protocol/report.ts";
import type { Variation } from "../protocol/variation.ts";
import { compareSets } from "./comparison.ts";

/**
 * Compares each later set with the first. It allows for all the comparisons that were planned, so that deleting a set
 * cannot make another's difference clear.
 */
export function compareVariation(sets: ReportedSet[]): Variation {
  const [first, ...others] = sets;
  if (!first) return { sets, comparisons: [] };
  const family = Math.max(others.length, (first.trial_set.variation?.size ?? 0) - 1);
  const comparisons = others.map((other) => ({
    ...compareSets(first, other, { family, isVaried: true }),
    new_causes: onlyIn(other.report.causes, first.report.causes),
    new_findings: onlyIn(other.report.policy, first.report.policy),
  }));
  return { sets, comparisons };
}

function onlyIn(groups: Group[], known: Group[]): Group[] {
  return groups.filter(({ code }) => !known.some((group) => group.code === code));
}
