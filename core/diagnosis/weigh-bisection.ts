import { type Bisection, CHANCE_DROPPED } from "../protocol/bisection.ts";
import { type Diagnosis, type Finding, MAX_CANDIDATES } from "../protocol/diagnosis.ts";
import { withoutPreface } from "../protocol/guess.ts";

/**
 * Adds a bisection to a diagnosis. A drop that counts is a finding. While the cause is open, it also makes the candidate
 * at that action the cause, or is the cause itself if there is none.
 */
export function withBisection<D extends Diagnosis>(diagnosis: D, bisection: Bisection, isOpen: boolean): D {
  const drop = findingOf(bisection);
  if (!drop) return { ...diagnosis, bisection };
  const noted = { ...diagnosis, bisection, findings: [...diagnosis.findings, drop] };
  if (!isOpen) return noted;

  const { candidates = [], rules_candidates = candidates } = diagnosis;
  const backed = candidates.find((candidate) => isAtDrop(candidate, bisection));
  const cause: Finding = backed
    ? {
        ...backed,
        message: withoutPreface(backed.message),
        confidence: Math.max(backed.confidence ?? 0, bisection.confidence),
        details: { ...backed.details, bisected: true },
      }
    : drop;
  // The others share the chance that the cause leaves, in the proportions that they had.
  const [before, after] = [1 - (backed?.confidence ?? 0), 1 - (cause.confidence ?? 0)];
  const share = after < before ? after / before : 1;
  const others = candidates
    .filter((candidate) => candidate !== backed)
    .map((one) => ({ ...one, confidence: Math.round((one.confidence ?? 0) * share * 100) / 100 }));
  return {
    ...noted,
    findings: noted.findings.map((finding) => (finding === backed ? cause : finding)),
    summary: cause.message,
    cause,
    candidates: [cause, ...others].slice(0, MAX_CANDIDATES),
    rules_candidates,
    decided_by: cause.basis === "model" ? "model" : "rules",
  };
}

function findingOf({ counts, action_sequence, message, confidence, stopped, source_index }: Bisection): Finding | null {
  if (!counts || action_sequence === null) return null;
  return {
    code: CHANCE_DROPPED,
    owner: "agent",
    action_sequence,
    message,
    // The released list of bases has no place for an experiment, which `details.bisected` stands in for.
    basis: "rule",
    ...(source_index !== undefined && { source_index }),
    confidence,
    evidence: [],
    details: { bisected: true, ...(stopped && { stopped }) },
  };
}

/** No fork begins between the agent's action and the user's answer, so a drop there backs a fault in either. */
function isAtDrop({ action_sequence: at, details }: Finding, bisection: Bisection): boolean {
  if (bisection.stopped) return details.stopped === true;
  const first = Number(bisection.action_sequence);
  return at !== null && at >= first && at <= (bisection.last_action_sequence ?? first);
}
