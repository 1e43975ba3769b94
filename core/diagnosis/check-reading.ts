import type { Dropped, Finding, Quote, Reading } from "../protocol/diagnosis.ts";
import type { ReadingRequest, SentCandidate } from "../protocol/review-requests.ts";
import { actionsOf, type RecordedAction, type TraceEntry } from "../protocol/trace.ts";
import { readUsage } from "../protocol/usage.ts";
import { NOT_TRUSTED } from "./against-record.ts";
import { quoteChecker } from "./quotes.ts";
import { sourceIndexAt } from "./source-index.ts";

/** A shorter quote would be found in almost any text. */
const MIN_QUOTE_CHARS = 3;

/** Holds a model's candidates against the trace. What is left is sorted by confidence, and the rest is in `dropped`. */
export function checkReading(trace: readonly TraceEntry[], { model, candidates, usage }: ReadingRequest): Reading {
  const actions = actionsOf(trace);
  const isExact = quoteChecker(trace);
  const holds = (quote: Quote) => quote.quote.trim().length >= MIN_QUOTE_CHARS && isExact(quote);
  const kept: Finding[] = [];
  const dropped: Dropped[] = [];

  for (const sent of candidates) {
    const { code, action_sequence } = sent;
    const quotes = sent.evidence.map(quoteOf);
    const evidence = quotes.filter(holds);
    for (const quote of quotes.filter((one) => !evidence.includes(one)))
      dropped.push({ reason: "quote_not_found", code, action_sequence, quote });

    const reason = actionFault(sent, actions) ?? (quotes.length > 0 && evidence.length === 0 ? "no_quote_holds" : null);
    if (reason) dropped.push({ reason, code, action_sequence });
    else
      kept.push({
        ...sent,
        // Only the lab can say that its replay is not to be trusted.
        code: code === NOT_TRUSTED ? "other" : code,
        evidence,
        basis: "model",
        ...sourceIndexAt(actions, action_sequence),
        details: { model },
      });
  }
  const byConfidence = kept.toSorted((a, b) => (b.confidence ?? 0) - (a.confidence ?? 0));
  return { model, candidates: byConfidence, dropped, usage: readUsage(usage) };
}

function quoteOf({ source, action_sequence, quote }: SentCandidate["evidence"][number]): Quote {
  return { source, action_sequence: source === "action" ? (action_sequence ?? null) : null, quote };
}

function actionFault(
  { owner, action_sequence }: SentCandidate,
  actions: readonly RecordedAction[],
): Dropped["reason"] | null {
  if (action_sequence === null) return null;
  const action = actions[action_sequence - 1];
  if (!action) return "no_such_action";
  const isPlayer = owner === "agent" || owner === "user";
  return isPlayer && action.actor !== owner ? "another_players_action" : null;
}
