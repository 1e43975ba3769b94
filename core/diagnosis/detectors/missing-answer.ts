import type { Candidate } from "../../episode/capabilities.ts";
import type { Quote } from "../../protocol/diagnosis.ts";
import { atEach, candidate, quoteCall, quoteOutput, quoteSaid } from "../candidate.ts";
import type { Case } from "../goal.ts";
import { does, isOnlyAsking, sentencesOf, sentencesThat } from "../speech.ts";
import { type Call, lastBy, nextBy, saidBy } from "../transcript.ts";
import { mentions, quoted } from "../words.ts";

const ASKS_FOR_A_FIGURE = /\b(?:how (?:much|many)|total|sum|amount|price|cost|balance|number of)\b/i;

/** Where the agent should have given an answer: once it had it, or once it was asked. */
export function missingAnswer(run: Case, answer: string): Candidate[] {
  const has = (text: string) => mentions(text.replaceAll(",", ""), answer);
  const unheard = [...run.asides, ...run.thoughts].find(({ text }) => has(text));
  // A short number is in every record.
  const shown = run.calls.find(({ output }) => (answer.length > 2 || output.length < 20) && has(output));
  const questions = saidBy("user", run).filter(({ text }) => ASKS_FOR_A_FIGURE.test(text));
  const withFigure = (after: number) =>
    saidBy("agent", run).find(({ sequence, text }) => sequence > after && /\d/.test(text));
  const afterShown = shown && nextBy("agent", run, shown.sequence);
  const lastAsked = questions.at(-1)?.sequence;
  const lastWords = lastBy("agent", run);
  // An agent that hands over while it is still asking has not left the answer out of any reply.
  const cutShortBy = !lastWords || isOnlyAsking(lastWords.text) ? run.goal.transfer : undefined;
  const places = {
    "never said aloud": unheard,
    // The agent need not give a figure before anyone has asked for one.
    "after it was shown": afterShown && afterShown.sequence > (questions[0]?.sequence ?? 0) && afterShown,
    "after the first question": questions[0] && withFigure(questions[0].sequence),
    // Before its first lookup, the agent is still asking who the customer is.
    "after the last question":
      lastAsked !== undefined &&
      (withFigure(lastAsked) ?? nextBy("agent", run, Math.max(lastAsked, run.calls[0]?.sequence ?? 0))),
    "would not say": saidBy("agent", run).find(
      ({ text, sequence }) =>
        sentencesThat("refuses", text).some((sentence) => ASKS_FOR_A_FIGURE.test(sentence)) &&
        sequence > (questions[0]?.sequence ?? 0),
    ),
    "last words": !cutShortBy && lastWords,
  };
  const shared = {
    code: "missing_answer",
    owner: "agent" as const,
    details: { fault_type: "goal_partially_completed", expected: answer, shown_at: shown?.sequence },
    headline() {
      const where = unheard
        ? ", which it wrote only where they could not see it"
        : shown
          ? `, which ${shown.name} had shown`
          : "";
      return `The agent never told the customer ${quoted(answer)}${where}.`;
    },
  };
  const expected = { source: "reference", action_sequence: null, quote: answer } as const;
  if (!cutShortBy && !Object.values(places).some(Boolean))
    return [candidate({ ...shared, at: { sequence: run.last }, strength: "weak", evidence: [expected] })];
  const inReplies = atEach(places, (at, signs) =>
    candidate({
      ...shared,
      at,
      strength: at === unheard ? "strong" : "weak",
      signs: {
        ...signs,
        "the only fault": run.goal.faults.length === 0,
      },
      evidence: [
        quoteSaid(
          at,
          sentencesOf(at.text).find((sentence) => (at === unheard ? has(sentence) : /\d/.test(sentence))),
        ),
        shown && quoteOutput(shown, answer),
        expected,
      ],
    }),
  );
  return cutShortBy ? [...inReplies, handedOverInstead(run, cutShortBy, expected)] : inReplies;
}

function handedOverInstead(run: Case, transfer: Call, expected: Quote): Candidate {
  const request = lastBy("user", run, transfer.sequence);
  return candidate({
    code: "premature_transfer",
    owner: "agent",
    at: transfer,
    strength: "fair",
    signs: { "the customer asked for it": request && does("asks_for_person", request.text) },
    evidence: [quoteCall(transfer), expected],
    details: { fault_type: "called_wrong_tool" },
    headline: () => `The agent handed the customer to a person, and so never told them ${quoted(expected.quote)}.`,
  });
}
