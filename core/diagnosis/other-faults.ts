import type { Candidate } from "../episode/capabilities.ts";
import { fixTitle } from "./fix-titles.ts";

/**
 * Notes on each candidate how many of the run's faults would be left if it were mended. Each of `faults` holds the
 * candidates that explain one fault, and is mended along with any candidate that has the same fix as one of them.
 */
export function withOtherFaults(candidates: Candidate[], faults: Candidate[][]): Candidate[] {
  const titles = faults.map((explanations) => new Set(explanations.map(fixTitle)));
  return candidates.map((candidate) => {
    const title = fixTitle(candidate);
    const other_faults = titles.filter((own) => !own.has(title)).length;
    return other_faults > 0 ? { ...candidate, details: { ...candidate.details, other_faults } } : candidate;
  });
}
