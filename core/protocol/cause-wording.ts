import { CHANCE_DROPPED } from "./bisection.ts";
import { briefCauseText, type DecidedBy, sameBlame } from "./cause.ts";
import type { Diagnosis, Finding, Quote, Reading } from "./diagnosis.ts";
import type { Disagreement, Report } from "./report.ts";
import { counted } from "./wording.ts";

// The words about causes that the terminal and the site share.

export const DECIDERS: Record<DecidedBy, string> = { rules: "the rules", model: "a model", person: "a person" };

/** An import whose replay cannot be trusted has a cause that says only that. */
export function blamesNobody({ code }: Finding): boolean {
  return code === "replay_not_trusted";
}

/** Returns null where a figure would say nothing: for a person's label, a proof, and a finding that is no candidate. */
export function confidenceText({ confidence, basis, details }: Finding): string | null {
  if (!confidence || details.labelled || (basis === "proved" && confidence === 1)) return null;
  // It is rounded down, so that a guess never reads as 50%.
  return `${Math.floor(confidence * 100 + 1e-9)}% likely`;
}

/** Says who chose the cause if it was not the rules, and what the rules had said if that was something else. */
export function deciderText({ cause, decided_by, label, rules_candidates: [byRules] = [] }: Diagnosis): string | null {
  if (cause?.details.bisected && !label && decided_by === "rules") {
    return byRules && sameBlame(byRules, cause)
      ? "The rules, and a bisection backs them."
      : `A bisection.${byRules ? ` The rules said ${briefCauseText(byRules)}.` : ""}`;
  }
  if (!cause || !decided_by || decided_by === "rules") return null;
  const who = label
    ? `A person, who ${label.confirms ? "confirmed" : "corrected"} it.`
    : `The model ${cause.details.model}.`;
  if (!byRules || (label?.confirms && sameBlame(byRules, cause))) return who;
  return `${who} ${sameBlame(byRules, cause) ? "The rules name the same action and owner." : `The rules said ${briefCauseText(byRules)}.`}`;
}

export function quotePlace({ source, action_sequence }: Quote): string {
  return source === "action" ? `Action ${action_sequence}` : `The ${source}`;
}

/** Returns null if the whole reading held. */
export function droppedText({ model, dropped, candidates }: Reading): string | null {
  const quotes = dropped.filter(({ quote }) => quote).length;
  if (dropped.length === 0) return candidates.length === 0 ? `${model} named no cause.` : null;
  const parts = [
    quotes > 0 && counted(quotes, "quote"),
    dropped.length > quotes && counted(dropped.length - quotes, "candidate"),
  ];
  return `The lab dropped ${parts.filter(Boolean).join(" and ")} of ${model}, which the run does not bear out.`;
}

/** The findings that are neither the cause, nor a candidate, nor the first damage, nor the bisection's own. */
export function otherFindings({ cause, candidates = [], first_damage, findings }: Diagnosis): Finding[] {
  const shown = [cause, cause && first_damage, ...candidates];
  const isSame = (one: Finding, other: Finding) =>
    one.message === other.message ||
    (one.code === other.code &&
      sameBlame(one, other) &&
      one.details.model === other.details.model &&
      !other.details.policy);
  return findings.filter(
    (finding) => finding.code !== CHANCE_DROPPED && !shown.some((one) => one && isSame(one, finding)),
  );
}

/** Says who decided a set's causes. Returns null if the rules decided them all. */
export function decidersText({ decided_by }: Report): string | null {
  if (!decided_by || decided_by.model + decided_by.person === 0) return null;
  const parts = Object.entries(DECIDERS).flatMap(([name, who]) => {
    const count = decided_by[name as DecidedBy];
    return count > 0 ? `${count} by ${who}` : [];
  });
  return `Causes decided: ${parts.join(", ")}.`;
}

export function disagreementText({ model, rules, reading, decided_by }: Disagreement): string {
  return `The rules say ${briefCauseText(rules)}, and ${model} says ${briefCauseText(reading)}. Decided by ${DECIDERS[decided_by]}.`;
}
