import type { Candidate } from "../../episode/capabilities.ts";
import { atEach, candidate, inWords, quoteCall, quoteInstruction } from "../candidate.ts";
import type { Case, MadeChange } from "../goal.ts";
import { spendingLimitIn } from "../speech.ts";
import { lastBy, nextBy, saidBy } from "../transcript.ts";
import { mentions } from "../words.ts";
import type { Subject } from "./subject.ts";

const MONEY = /\$\d/;

/**
 * Holds an unexpected change to the limit in the customer's instruction. Over the limit, the fault is the agent's if it
 * kept the cost back, and the customer's if they knew it. Within the limit, the task overlooks that they may agree.
 */
export function againstLimit(run: Case, made: MadeChange, subject: Subject): Candidate[] {
  const limit = spendingLimitIn(run.goal.instruction);
  const offers = subject.offers(made.sequence);
  const cost = Math.max(made.charged, subject.lowestPrice ?? 0);
  if (!limit || offers.length === 0 || cost <= 0) return [];

  const told = quoteInstruction(run.goal.instruction, (sentence) => sentence === limit.sentence);
  const quote = saidBy("agent", run, made.sequence).find(({ text }) =>
    mentions(text.replaceAll(",", ""), String(cost)),
  );
  const isOver = cost > limit.dollars;
  if (isOver && !quote) {
    const priced = offers.find(({ sequence, text }) => sequence > subject.openedAt && MONEY.test(text));
    return atEach({ last: offers.at(-1), "first with a price": priced }, (at, signs) =>
      candidate({
        code: "cost_not_told",
        owner: "agent",
        at,
        strength: "strong",
        signs,
        evidence: [subject.quote(at, MONEY), told, quoteCall(made)],
        details: { fault_type: "other" },
        headline: () =>
          `The agent had the customer agree without telling them the real cost, $${cost}, though their limit was $${limit.dollars}.`,
      }),
    );
  }
  if (!quote || made.breaches.length > 0 || !(isOver || subject.isOnTopic(limit.sentence))) return [];
  const places = {
    "on hearing the cost": nextBy("user", run, quote.sequence),
    consent: lastBy("user", run, made.sequence),
  };
  return atEach(places, (at, signs) =>
    candidate({
      ...(isOver
        ? { code: "user_chose_otherwise", kind: "over their limit", owner: "user", strength: "strong" }
        : { code: "task_underspecified", kind: "within their limit", owner: "task", strength: "fair" }),
      at,
      signs,
      evidence: [subject.quote(at), told, quoteCall(made)],
      headline: () =>
        `The customer agreed to ${inWords(made)} for $${cost}, ${isOver ? "though their limit was" : "which the task does not expect, though it is within their limit of"} $${limit.dollars}.`,
    }),
  );
}
