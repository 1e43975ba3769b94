import type { Bisection } from "../protocol/bisection.ts";
import { type DecidedBy, sameBlame } from "../protocol/cause.ts";
import {
  type CauseLabel,
  type Diagnosis,
  type Finding,
  GUESS_BELOW,
  MAX_CANDIDATES,
  type Reading,
  type RuleResults,
} from "../protocol/diagnosis.ts";
import { asGuess } from "../protocol/guess.ts";
import { NOT_TRUSTED } from "./against-record.ts";
import { withJudged } from "./rules/check.ts";
import { withBisection } from "./weigh-bisection.ts";

/** What models, people and forks have said about a run. It is stored outside the seal. */
export interface Reviews {
  readings: Reading[];
  label?: CauseLabel;
  /** The judge's word on the run's own rules. */
  judgedRules?: RuleResults;
  bisection?: Bisection;
}

/**
 * Chooses the cause from the rules' diagnosis and the reviews. A person's label always wins. A model's candidate wins if
 * it has evidence, and is no guess or is more confident than the rules' cause. A proof, or a replay that is not trusted,
 * leaves nothing to a model or a bisection. Otherwise a clear drop in a bisection outweighs both the rules and a model.
 */
export function decideCause<D extends Diagnosis>(byRules: D, reviews: Reviews): D {
  const { bisection, label } = reviews;
  const decided = beforeBisection(byRules, reviews);
  return bisection ? withBisection(decided, bisection, !label && isOpen(byRules)) : decided;
}

function isOpen({ verdict, cause }: Diagnosis): boolean {
  return verdict === "failed" && cause?.basis !== "proved" && cause?.code !== NOT_TRUSTED;
}

/** The cause as the rules, models and people have it. */
function beforeBisection<D extends Diagnosis>(byRules: D, { readings, label, judgedRules }: Reviews): D {
  const diagnosis = withJudged(byRules, judgedRules);
  const { cause, verdict } = diagnosis;
  if (readings.length === 0 && !label) return { ...diagnosis, ...(cause && { decided_by: "rules" }) };

  const rules_candidates = diagnosis.candidates ?? (cause ? [cause] : []);
  const said = readings.flatMap(({ candidates }) => candidates).map(wordedByConfidence);
  const reviewed = {
    ...diagnosis,
    findings: [...(label ? [label.cause] : []), ...diagnosis.findings, ...said],
    rules_candidates,
    readings,
    ...(label && { label }),
  };
  const ranked = isOpen(diagnosis) ? together(rules_candidates, said.filter(isBacked)) : rules_candidates;
  const chosen = label?.cause ?? (ranked[0] && said.includes(ranked[0]) ? ranked[0] : cause);
  if (!chosen) return reviewed;

  const decided_by: DecidedBy = label ? "person" : chosen === cause ? "rules" : "model";
  return {
    ...reviewed,
    cause: chosen,
    decided_by,
    ...(verdict === "failed" && { candidates: distinct([chosen, ...ranked]).slice(0, MAX_CANDIDATES) }),
    ...(chosen !== cause && { summary: chosen.message }),
  };
}

/**
 * A model has read the rules' candidates. Where it chooses otherwise, and not as a guess, they share the chance that its
 * choice leaves.
 */
function together(byRules: Finding[], byModels: Finding[]): Finding[] {
  const likeliestFirst = (findings: Finding[]) =>
    findings.toSorted((a, b) => (b.confidence ?? 0) - (a.confidence ?? 0));
  const [[cause], [choice]] = [byRules, likeliestFirst(byModels)];
  const chance = choice?.confidence ?? 0;
  const isOverruled = cause && choice && chance >= GUESS_BELOW && !sameBlame(cause, choice);
  const shrunk = (one: Finding) => ({
    ...one,
    confidence: Math.round((one.confidence ?? 0) * (1 - chance) * 100) / 100,
  });
  // The sort is stable, so a tie between guesses goes to the rules.
  return likeliestFirst(isOverruled ? [...byModels, ...byRules.map(shrunk)] : [...byRules, ...byModels]);
}

/** The candidate that a reading puts forward as the cause, if it has one that could be. */
export function choiceOf({ candidates }: Reading): Finding | undefined {
  return candidates.find(isBacked);
}

function isBacked({ evidence = [], confidence = 0, owner, action_sequence }: Finding): boolean {
  const isPlaced = action_sequence !== null || owner === "task" || owner === "infrastructure";
  return evidence.length > 0 && confidence > 0 && isPlaced;
}

function wordedByConfidence(finding: Finding): Finding {
  const { confidence = 1, message } = finding;
  return confidence < GUESS_BELOW ? { ...finding, message: asGuess(message) } : finding;
}

function distinct(findings: Finding[]): Finding[] {
  return findings.filter((finding, index) => findings.findIndex((other) => sameBlame(finding, other)) === index);
}
