import { CHANCE_DROPPED } from "../protocol/bisection.ts";
import { blamesNobody } from "../protocol/cause-wording.ts";
import { type Diagnosis, type Finding, GUESS_BELOW, type Quote } from "../protocol/diagnosis.ts";
import { sum } from "../protocol/figures.ts";
import type { FixSummary } from "../protocol/fix.ts";
import { withoutPreface } from "../protocol/guess.ts";
import { clipped } from "../protocol/wording.ts";
import { fixTitle } from "./fix-titles.ts";

const MESSAGE_CHARS = 400;
const QUOTE_CHARS = 240;
const BROKE_OFF = ["agent_failed", "context_overflow", "gave_up"];

/**
 * Says which fix a failed run belongs to. It is null where that would be a guess.
 */
export function fixOf(diagnosis: Diagnosis): FixSummary | null {
  const { verdict, cause, rules_candidates = [] } = diagnosis;
  if (verdict !== "failed" || !cause || blamesNobody(cause)) return null;
  if (cause.code === CHANCE_DROPPED) {
    // A bisection says where, and not what to change. The rules' fix stands if it is for what the agent went on to do.
    const [byRules] = rules_candidates;
    const follows = byRules?.owner === "agent" && Number(byRules.action_sequence) >= Number(cause.action_sequence);
    const fix = follows ? fixOf({ ...diagnosis, cause: byRules, candidates: rules_candidates }) : null;
    return fix && { ...fix, ...exampleOf(cause) };
  }
  if (Number(pooledConfidence(diagnosis)) < GUESS_BELOW) return null;
  const described = describedCause(cause, diagnosis);
  // A cause that the rules did not see has no count of its own, so that of the rules' own cause stands in.
  const counted = described === cause && rules_candidates[0] ? rules_candidates[0] : described;
  return {
    title: fixTitle(described),
    policy: quoteFrom(described, "policy")?.replace(/^[-*] /, "") ?? null,
    ...exampleOf(cause),
    has_other_fault: Boolean(counted.details.other_faults),
  };
}

/**
 * The chance that the cause has the right owner and fix. Those can be clear while the action is not, so the candidates
 * that share them pool their confidence.
 */
export function pooledConfidence(diagnosis: Diagnosis): number | null {
  const { cause, candidates = [] } = diagnosis;
  if (cause?.confidence === undefined) return null;
  const title = fixTitle(describedCause(cause, diagnosis));
  const agreeing = candidates.slice(1).filter((other) => other.owner === cause.owner && fixTitle(other) === title);
  return Math.min(1, sum([cause, ...agreeing].map(({ confidence = 0 }) => confidence)));
}

/** A model or a person names a code alone. The rules know which tool and which rule it is about. */
function describedCause(cause: Finding, { rules_candidates = [] }: Diagnosis): Finding {
  return rules_candidates.find(({ code, owner }) => code === cause.code && owner === cause.owner) ?? cause;
}

function exampleOf(cause: Finding): Pick<FixSummary, "message" | "quote"> {
  // The words of an action that is only a guess, or only the last of a run that broke off, may be beside the point.
  const isBeside = (cause.confidence ?? 0) < GUESS_BELOW || BROKE_OFF.includes(cause.code);
  const quote = isBeside ? undefined : quoteFrom(cause, "action");
  return {
    message: clipped(withoutPreface(cause.message), MESSAGE_CHARS),
    quote: quote === undefined ? null : clipped(quote, QUOTE_CHARS),
  };
}

function quoteFrom({ evidence = [], action_sequence }: Finding, source: Quote["source"]): string | undefined {
  return evidence.find(
    (one) => one.source === source && (source !== "action" || one.action_sequence === action_sequence),
  )?.quote;
}
