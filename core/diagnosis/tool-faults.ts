import type { Candidate, Explanation, ReplayedEpisode } from "../episode/capabilities.ts";
import type { Scenario } from "../episode/scenario.ts";
import { hasToolFaults } from "../protocol/stress.ts";
import { fromFinding } from "./candidate.ts";
import { type Misstep, misstepsAfterFaults } from "./detectors/fault-responses.ts";

/** No labelled run has injected faults, so these confidences are set by judgement and not fitted. */
const CONFIDENCE = { matchesTheLoss: 0.9, precedesTheLoss: 0.6 };

/** Adds which faults were injected, and what the agent did wrong in answer to them. */
export function withToolFaults(
  explanation: Explanation,
  episode: ReplayedEpisode<unknown>,
  scenario: Scenario,
): Explanation {
  if (!hasToolFaults(episode.inputs.stress)) return explanation;
  const missteps = misstepsAfterFaults(episode, scenario);
  const injected_faults = episode.actions.flatMap(({ sequence, fault, request }) =>
    fault ? { action_sequence: sequence, kind: fault, tool: String(request.name) } : [],
  );
  return {
    ...explanation,
    candidates: [...explanation.candidates, ...candidatesOf(missteps, explanation)],
    others: [...missteps.map(({ finding }) => finding).filter(({ details }) => details.policy), ...explanation.others],
    panels: { ...explanation.panels, injected_faults },
  };
}

/** The first misstep that accounts for the loss leads. The scenario's own candidates share what is left. */
function candidatesOf(missteps: Misstep[], explanation: Explanation): Candidate[] {
  const { candidates } = explanation;
  if (candidates.length === 0) return [];
  const possible = missteps.filter(({ harm }) => harm !== "none");
  const isSettled = candidates.some(({ confidence }) => confidence !== undefined);
  const leading = isSettled ? undefined : possible.find((misstep) => confidenceIn(misstep, explanation));
  return possible.map((misstep) => {
    const { finding } = misstep;
    const candidate = fromFinding(finding, ["weak", finding.code], finding.evidence);
    return misstep === leading ? { ...candidate, confidence: confidenceIn(misstep, explanation) } : candidate;
  });
}

function confidenceIn(
  { finding, harm, wasLastWork }: Misstep,
  { candidates, firstDamage }: Explanation,
): number | undefined {
  const { action_sequence: at, details } = finding;
  const lostAt = firstDamage?.action_sequence ?? Number.POSITIVE_INFINITY;
  const isBlamedThere = candidates.some(({ owner, action_sequence }) => owner === "agent" && action_sequence === at);
  if (harm === "change_doubled")
    return lostAt === at || (isBlamedThere && !firstDamage) ? CONFIDENCE.matchesTheLoss : undefined;

  // Work that was left undone is not the cause if a wrong change, or the grader, lost the run anyway.
  const isLockedOut = firstDamage?.code === "wrong_order" && lostAt > Number(details.fault_sequence);
  if ((firstDamage && !isLockedOut) || candidates.some(({ basis, owner }) => basis === "proved" && owner !== "agent"))
    return undefined;
  // The task may not have wanted a change that was dropped, and then nothing was lost with it.
  if (harm === "change_dropped")
    return candidates.some((other) => other.details.tool === details.tool) ? CONFIDENCE.matchesTheLoss : undefined;
  return wasLastWork || isBlamedThere ? CONFIDENCE.precedesTheLoss : undefined;
}
