import { fromFinding } from "../../../core/diagnosis/candidate.ts";
import { detectCauses } from "../../../core/diagnosis/detectors/index.ts";
import { withOtherFaults } from "../../../core/diagnosis/other-faults.ts";
import type { Candidate, Explanation } from "../../../core/episode/capabilities.ts";
import { type Finding, GUESS_BELOW } from "../../../core/protocol/diagnosis.ts";
import { finding, type ServiceCase } from "./case.ts";
import { counts, reviewGrade } from "./checks.ts";
import { findChanges, findDifferences } from "./differences.ts";
import { endingCandidates, explainEnding, scriptDoubts } from "./ending.ts";
import { goalOf } from "./goal.ts";
import { findHarmlessDifference } from "./harmless.ts";
import { findPointOfNoReturn } from "./no-return.ts";
import { checkPolicy } from "./policy.ts";
import { findUnrepeatableCall, findWeakPasses } from "./task-faults.ts";
import { asCallDifference, findWriteFaults } from "./writes.ts";

/** Explains a run from the expected and the actual database, and from what was said. It needs no model. */
export function explain(run: ServiceCase): Explanation {
  const differences = findDifferences(run);
  const { checks, unmet, doubtful } = reviewGrade(run);
  const panels = { checks, differences, changes: findChanges(run) };
  const remarks = [...checkPolicy(run), ...doubtful, ...findWeakPasses(run)];
  if (run.outcome.passed !== false) return { candidates: [], firstDamage: null, others: remarks, panels };

  const differs = counts(run, "DB") && differences.length > 0;
  const unrepeatable = differs && findUnrepeatableCall(run);
  if (unrepeatable)
    return {
      candidates: [{ ...fromFinding(unrepeatable, []), confidence: 1 }],
      firstDamage: null,
      others: remarks,
      panels,
    };
  const setBy = differences.flatMap(({ action_sequence }) => action_sequence ?? []);
  const firstSet = setBy.length > 0 ? Math.min(...setBy) : null;
  // A shortcut that the policy forbids is the agent's fault, however little it changes.
  const brokeRule = remarks.some(
    ({ code, details }) => run.domain.rules.some((rule) => rule.code === code) && !details.expected_by_task,
  );
  const harmless = differs && !brokeRule ? findHarmlessDifference(run, firstSet) : null;
  const faults = differs && !harmless ? findWriteFaults(run) : [];
  const ending = explainEnding(run);
  const detected = detectCauses({ ...run, goal: goalOf(run, faults) });
  const endings = endingCandidates(run);
  const byGrader = [
    ...(harmless ? [fromFinding(harmless, ["strong", "harmless difference"])] : []),
    ...unmet.map((one) => fromFinding(one, ["fair", one.code])),
  ];
  const found = [
    ...withOtherFaults(withFaithfulScript(run, detected.candidates), [...detected.byFault, ...(harmless ? [[]] : [])]),
    // A run that was cut short might still have done what it left undone, but could not take back what it did.
    ...withOtherFaults(
      endings,
      faults.flatMap(({ made }) => (made ? [[]] : [])),
    ),
    ...withOtherFaults(byGrader, detected.byFault),
  ];
  return {
    candidates: found.length > 0 ? found : [unexplained(run, firstSet ?? run.last)],
    firstDamage: differs ? findPointOfNoReturn(run, faults) : null,
    others: [...(ending ? [ending] : []), ...unmet, ...scriptDoubts(run), ...remarks],
    panels: { ...panels, ...(faults.length > 0 && { call_differences: faults.map(asCallDifference) }) },
  };
}

/** A script that could follow the agent keeps to its task by construction, so it neither strays nor makes an open choice. */
function withFaithfulScript({ isScripted, unsureAt }: ServiceCase, candidates: Candidate[]): Candidate[] {
  if (!isScripted || unsureAt.length > 0) return candidates;
  return candidates
    .filter(({ owner, code }) => owner !== "user" && code !== "task_underspecified")
    .map((one) => ({ ...one, signs: [...one.signs, "a script played the customer"] }));
}

function unexplained({ domain }: ServiceCase, at: Finding["action_sequence"]): Candidate {
  if (domain.outside) {
    const why =
      "The agent made the reference's own calls, and the records still differ. Their order may matter, as it does for ids that are counted up.";
    return { ...fromFinding(finding("order_matters", at, why, { owner: "task" }), []), confidence: GUESS_BELOW };
  }
  const message =
    "The database differs from the expected one, though each of the agent's changes looks right by itself.";
  return fromFinding(finding("database_differs", at, message, { fault_type: "other" }), ["weak", "unexplained"]);
}
