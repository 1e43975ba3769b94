import { blamesNobody } from "../protocol/cause-wording.ts";
import { type Diagnosis, type Finding, GUESS_BELOW } from "../protocol/diagnosis.ts";
import { sum } from "../protocol/figures.ts";
import type { FixSummary } from "../protocol/fix.ts";
import { withoutPreface } from "../protocol/guess.ts";
import { clipped } from "../protocol/wording.ts";
import { fixTitle } from "./fix-titles.ts";

const QUOTE_CHARS = 240;

/**
 * Says which fix a failed run belongs to. It is null where that would be a guess. The fix can be clear while the action
 * is not, so the candidates that share it pool their confidence.
 */
export function fixOf({ verdict, cause, candidates = [], rules_candidates = [] }: Diagnosis): FixSummary | null {
  if (verdict !== "failed" || !cause || blamesNobody(cause)) return null;
  // A model or a person names a code alone. The rules know which tool and which rule it is about.
  const described = rules_candidates.find(({ code, owner }) => code === cause.code && owner === cause.owner) ?? cause;
  const title = fixTitle(described);
  const agreeing = candidates.slice(1).filter((other) => other.owner === cause.owner && fixTitle(other) === title);
  if (sum([cause, ...agreeing].map(({ confidence = 0 }) => confidence)) < GUESS_BELOW) return null;
  return {
    title,
    policy: described.evidence?.find(({ source }) => source === "policy")?.quote ?? null,
    quote: clipped(quoteOf(cause), QUOTE_CHARS),
    has_other_fault: [described, ...rules_candidates.slice(0, described === cause ? 1 : 0)].some(
      ({ details }) => details.other_faults,
    ),
  };
}

function quoteOf({ evidence = [], action_sequence, message }: Finding): string {
  const own = evidence.find((quote) => quote.source === "action" && quote.action_sequence === action_sequence);
  return own?.quote ?? withoutPreface(message);
}
