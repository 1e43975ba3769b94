import { type Bisection, CHANCE_DROPPED } from "../protocol/bisection.ts";
import { type Diagnosis, type Finding, GUESS_BELOW, MAX_CANDIDATES } from "../protocol/diagnosis.ts";
import { sum } from "../protocol/figures.ts";
import { asGuess, withoutPreface } from "../protocol/guess.ts";

/** The weight that is kept back for a reason that no candidate gives. Forks show where a run was lost, and not why. */
const UNEXPLAINED = 0.1;

/**
 * Adds a bisection to a diagnosis. A drop that counts is a finding. While the cause is open, it also makes the likeliest
 * candidate at that action the cause, or is the cause itself if there is none.
 */
export function withBisection<D extends Diagnosis>(diagnosis: D, bisection: Bisection, isOpen: boolean): D {
  const drop = findingOf(bisection);
  if (!drop) return { ...diagnosis, bisection };
  const findings = [...diagnosis.findings, drop];
  if (!isOpen) return { ...diagnosis, bisection, findings };

  const { candidates = [], rules_candidates = candidates } = diagnosis;
  const here = candidates.filter((candidate) => isAtDrop(candidate, bisection));
  const elsewhere = candidates.filter((candidate) => !here.includes(candidate));
  // The candidates at the drop share its chance, and the others what it leaves, in the proportions that they had.
  const raise = Math.max(1, bisection.confidence / (chanceOf(here) + UNEXPLAINED));
  const shrink = Math.min(1, (1 - Math.max(bisection.confidence, chanceOf(here))) / (chanceOf(elsewhere) || 1));
  const backed = here.map((one) => ({ ...scaled(one, raise), details: { ...one.details, bisected: true as const } }));
  const [first = drop, ...rivals] = backed;
  const cause = chanceOf([first]) < GUESS_BELOW ? { ...first, message: asGuess(withoutPreface(first.message)) } : first;
  const others = [...rivals, ...elsewhere.map((one) => scaled(one, shrink))];
  return {
    ...diagnosis,
    bisection,
    findings: findings.map((finding) => backed[here.indexOf(finding)] ?? finding),
    summary: cause.message,
    cause,
    candidates: [cause, ...others.sort((a, b) => chanceOf([b]) - chanceOf([a]))].slice(0, MAX_CANDIDATES),
    rules_candidates,
    decided_by: cause.basis === "model" ? "model" : "rules",
  };
}

function findingOf(bisection: Bisection): Finding | null {
  const { counts, action_sequence, last_action_sequence, message, confidence, stopped, source_index } = bisection;
  if (!counts || action_sequence === null) return null;
  const finding: Finding = {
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
  if ((last_action_sequence ?? 0) <= action_sequence) return finding;
  // Forks cannot tell the agent's words from the answer to them, so to blame the agent is an even guess.
  const doubt = "The forks cannot tell that action from the customer's answer to it.";
  return { ...scaled(finding, 0.5), message: asGuess(`${message} ${doubt}`) };
}

function chanceOf(findings: Finding[]): number {
  return sum(findings.map(({ confidence = 0 }) => confidence));
}

/** Rounds down, so that half of a chance is always a guess. One that is raised past a guess loses that wording. */
function scaled(finding: Finding, factor: number): Finding {
  const confidence = Math.floor(chanceOf([finding]) * factor * 100 + 1e-9) / 100;
  const plain = withoutPreface(finding.message);
  return { ...finding, confidence, message: confidence < GUESS_BELOW ? finding.message : plain };
}

/** No fork begins between the agent's action and the user's answer, so a drop there backs a fault in either. */
function isAtDrop({ action_sequence: at, details }: Finding, bisection: Bisection): boolean {
  if (bisection.stopped) return details.stopped === true;
  const first = Number(bisection.action_sequence);
  return at !== null && at >= first && at <= (bisection.last_action_sequence ?? first);
}
