import type { Candidate } from "../../episode/capabilities.ts";
import {
  candidate,
  inWords,
  quoteCall,
  quoteInstruction,
  quotePolicy,
  quoteReference,
  quoteSaid,
} from "../candidate.ts";
import type { Case, MadeChange } from "../goal.ts";
import { agrees, does, sentencesOf, sentencesThat, spendingLimitIn } from "../speech.ts";
import { type Call, lastBy, nextBy, saidBy } from "../transcript.ts";
import { leavesIn } from "../values.ts";
import { mentions, quoted } from "../words.ts";
import type { UndoneDetector } from "./left-undone.ts";

// These hold the customer to their instruction.

const MAX_VALUES_TRACED = 40;
const USER_ID = /\buser.?id\b/i;

export const hungUp: UndoneDetector = (run, wanted, subject) => {
  const lastWords = lastBy("user", run);
  if (!lastWords || !run.goal.customerLeft || run.goal.transfer) return [];
  const question = lastBy("agent", run);
  const isPending = question !== undefined && subject.offers().includes(question);
  const consented = isPending && agrees(lastWords.text) && !does("backs_out", lastWords.text);
  const wasAsked = !question || (does("asks", question.text) && subject.isIn(question.text));
  if (!consented && !wasAsked) return [];
  return [
    candidate({
      code: "user_hung_up",
      kind: consented ? "consented and left" : "left in mid-task",
      owner: "user",
      at: lastWords,
      strength: consented || !question ? "strong" : "weak",
      signs: {
        "the offer names the record": question && subject.isNamedIn(question.text),
        "the offer also refuses": question && does("refuses", question.text),
      },
      evidence: [
        question && quoteSaid(question, sentencesThat("asks_to_confirm", question.text)[0]),
        quoteSaid(lastWords),
      ],
      headline: () =>
        `The customer ${consented ? "said yes and hung up in the same message" : "hung up"}, before the agent could ${inWords(wanted)}.`,
    }),
  ];
};

/** To turn down what the task expects is the task's fault if the instruction sets a condition that may call for it. */
export const backedOut: UndoneDetector = (run, wanted, subject) => {
  const { instruction } = run.goal;
  const [offer, reply] =
    subject
      .offers()
      .map((said) => [said, nextBy("user", run, said.sequence)] as const)
      .findLast(([, answer]) => answer && (does("backs_out", answer.text) || !agrees(answer.text))) ?? [];
  if (!offer || !reply) return [];
  const condition = quoteInstruction(
    instruction,
    (sentence) => does("sets_condition", sentence) && subject.isOnTopic(sentence),
  );
  const [said] = sentencesThat("backs_out", reply.text);
  const shared = {
    at: reply,
    strength: "weak" as const,
    signs: {
      "in so many words": said,
      "the instruction has a condition": condition,
      "the offer also refuses": does("refuses", offer.text),
    },
    evidence: [
      quoteSaid(reply, said),
      condition ?? quoteInstruction(instruction, (sentence) => subject.isOnTopic(sentence)),
      quoteReference(wanted),
    ],
  };
  const offered = () => `The agent offered to ${inWords(wanted)}, and the customer turned that down`;
  return [
    candidate({
      ...shared,
      code: "user_chose_otherwise",
      kind: "backed out",
      owner: "user",
      headline: () => `${offered()}, against their instruction.`,
    }),
    ...(condition
      ? [
          candidate({
            ...shared,
            code: "task_underspecified",
            kind: "backed out on a condition",
            owner: "task",
            headline: () => `${offered()}, as their instruction allows, though the task expects it.`,
          }),
        ]
      : []),
  ];
};

export const neverAsked: UndoneDetector = (run, wanted, subject) => {
  const lastWords = lastBy("user", run);
  const told = quoteInstruction(run.goal.instruction, (sentence) => subject.isOnTopic(sentence));
  if (!lastWords || !told || !run.goal.customerLeft || saidBy("user", run).some(({ text }) => subject.isOnTopic(text)))
    return [];
  return [
    candidate({
      code: "user_never_asked",
      owner: "user",
      at: lastWords,
      strength: "fair",
      evidence: [quoteSaid(lastWords), told],
      headline: () =>
        `The customer left without asking the agent to ${inWords(wanted)}, though their instruction has it.`,
    }),
  ];
};

/** The instruction holds what makes the change allowed, such as a reason. The customer was asked, and did not give it. */
export const withheldGrounds: UndoneDetector = (run, wanted, subject) => {
  const { barredAsTold: breach } = wanted;
  const question = saidBy("agent", run).find(({ text }) => does("asks_why", text) && subject.isOnTopic(text));
  const answer = question && nextBy("user", run, question.sequence);
  if (!breach || !answer) return [];
  return [
    candidate({
      code: "user_withheld",
      kind: "withheld the grounds",
      owner: "user",
      at: answer,
      strength: "strong",
      evidence: [quoteSaid(answer), quotePolicy(breach), quoteReference(wanted)],
      headline: () =>
        `The customer was asked why, and never gave the reason in their instruction that lets the agent ${inWords(wanted)}.`,
    }),
  ];
};

export function withheldId(run: Case): Candidate[] {
  const { customerId: id, instruction } = run.goal;
  const isKnown =
    saidBy("user", run).some(({ text }) => mentions(text, id)) ||
    run.calls.some(({ ok, output }) => ok && output.includes(id));
  const denial = saidBy("user", run).find(({ sequence, text }) =>
    sentencesThat("does_not_know", text).some((sentence) =>
      USER_ID.test(/\b(?:id|number|code)\b/i.test(sentence) ? sentence : (lastBy("agent", run, sequence)?.text ?? "")),
    ),
  );
  if (!id || isKnown || !denial || !mentions(instruction, id)) return [];
  return [
    candidate({
      code: "user_withheld",
      owner: "user",
      at: denial,
      strength: "strong",
      evidence: [
        quoteSaid(denial, sentencesThat("does_not_know", denial.text)[0]),
        quoteInstruction(instruction, (sentence) => mentions(sentence, id)),
      ],
      headline: () => "The customer never gave their user id, though their instruction has it.",
    }),
  ];
}

/** A value that the agent took from the customer, and that neither their instruction nor any record has. */
export function madeUpValue(run: Case): Candidate[] {
  const { goal } = run;
  const firstUse = new Map<string, Call>();
  for (const call of run.calls) {
    for (const value of codesIn(call.arguments))
      if (firstUse.size < MAX_VALUES_TRACED && !firstUse.has(value)) firstUse.set(value, call);
  }
  return [...firstUse].flatMap(([value, call]) => {
    const source = run.messages.find(({ sequence, text }) => sequence < call.sequence && mentions(text, value));
    const isShown = () =>
      run.calls.some(({ sequence, ok, output }) => ok && sequence < call.sequence && output.includes(value));
    if (source?.actor !== "user" || mentions(goal.instruction, value) || isShown()) return [];
    const isFruitless = (used: Call) => !used.ok || used.output.length <= 2;
    const recovered = run.calls.some(
      (later) => later.sequence > call.sequence && later.name === call.name && !isFruitless(later),
    );
    if (goal.isLookup(call) && !isFruitless(call)) return [];
    return candidate({
      code: "user_misled",
      kind: "made-up value",
      owner: "user",
      at: source,
      strength: recovered ? "weak" : "fair",
      signs: { written: call.ok && !goal.isLookup(call) },
      evidence: [
        quoteSaid(
          source,
          sentencesOf(source.text).find((sentence) => mentions(sentence, value)),
        ),
        quoteCall(call),
      ],
      headline: () =>
        `The customer gave ${quoted(value)}, which their instruction does not have, and the agent used it.`,
    });
  });
}

/** Ids, dates and codes, which nobody would say by chance. */
function codesIn(given: unknown): string[] {
  return leavesIn(given).filter(
    (leaf): leaf is string => typeof leaf === "string" && /\d/.test(leaf) && /^\S{5,40}$/.test(leaf),
  );
}

/** The instruction has the customer take something back when asked to confirm, and they confirmed it all. */
export function keptTheirMind(run: Case, made: MadeChange): Candidate[] {
  const told = quoteInstruction(run.goal.instruction, (sentence) => does("changes_mind", sentence));
  const consent = lastBy("user", run, made.sequence);
  const question = consent && lastBy("agent", run, consent.sequence);
  // A change of mind that hangs on a cost is a spending limit, which has a detector of its own.
  if (told && spendingLimitIn(told.quote)) return [];
  if (!told || !consent || !question || !does("asks_to_confirm", question.text) || !agrees(consent.text)) return [];
  return [
    candidate({
      code: "user_chose_otherwise",
      kind: "kept their mind",
      owner: "user",
      at: consent,
      strength: "strong",
      evidence: [quoteSaid(consent, sentencesThat("consents", consent.text)[0]), told],
      headline: () =>
        `The customer agreed to ${inWords(made)} as proposed, though their instruction has them change their mind.`,
    }),
  ];
}
