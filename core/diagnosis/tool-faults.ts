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
  const isSettled = candidates.some(
    ({ confidence, basis, owner }) => confidence !== undefined || (basis === "proved" && owner !== "agent"),
  );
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
  const at = Number(finding.action_sequence);
  const lostAt = firstDamage?.action_sequence ?? Number.POSITIVE_INFINITY;
  if (lostAt < at) return undefined;
  const byAgent = candidates.filter(({ owner }) => owner === "agent");
  const isBlamedThere = byAgent.some(({ action_sequence }) => action_sequence === at);
  switch (harm) {
    case "change_doubled":
      return lostAt === at || isBlamedThere ? CONFIDENCE.matchesTheLoss : undefined;
    case "change_dropped":
      // The task may not have wanted that change, and then nothing was lost with it.
      return candidates.some(({ details }) => details.tool === finding.details.tool) && !firstDamage
        ? CONFIDENCE.matchesTheLoss
        : undefined;
    default:
      return wasLastWork || isBlamedThere ? CONFIDENCE.precedesTheLoss : undefined;
  }
}
