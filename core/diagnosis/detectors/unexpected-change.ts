import type { Candidate } from "../../episode/capabilities.ts";
import { atEach, candidate, inWords, quoteCall, quoteInstruction, quotePolicy, quoteSaid } from "../candidate.ts";
import type { Case, Change, MadeChange } from "../goal.ts";
import { agrees, does, sentencesThat } from "../speech.ts";
import { lastBy, type Message, nextBy, saidBy } from "../transcript.ts";
import type { Subject } from "./subject.ts";

// Why the agent made a change that the task does not expect, or made it in a way that the policy forbids.

type Detector = (run: Case, made: MadeChange, subject: Subject) => Candidate[];

const WRONG_TOOL = { fault_type: "called_wrong_tool" };
/** An offer of the very change that was made names at least this share of what the fullest offer names. */
const NEARLY_ALL = 0.75;

/** The cause is where the agent first offered or agreed to it, and the call only if it never did. */
export const brokePolicy: Detector = (run, made, subject) => {
  const [breach] = made.breaches;
  if (!breach) return [];
  const isWilling = ({ text }: Message) => !sentencesThat("refuses", text).some((sentence) => subject.isIn(sentence));
  const isAboutIt = ({ sequence, text }: Message) =>
    sequence > subject.openedAt && subject.isIn(text) && (breach.aspect?.test(text) ?? true);
  const offers = subject.offers(made.sequence).filter(isAboutIt);
  const lastWords = lastBy("agent", run, made.sequence);
  const places = {
    first: offers.find(isWilling),
    "first in full": firstInFull(offers, subject),
    last: offers.at(-1) ?? (lastWords && isAboutIt(lastWords) && lastWords),
  };
  const shared = {
    code: "forbidden_write",
    owner: "agent" as const,
    details: { ...WRONG_TOOL, policy_code: breach.code, policy_title: breach.title },
  };
  const spoken = atEach(places, (at, signs) =>
    candidate({
      ...shared,
      kind: "forbidden offer",
      at,
      strength: "strong",
      signs,
      evidence: [subject.quote(at, breach.aspect), quotePolicy(breach), quoteCall(made)],
      headline: () => `The agent agreed to something that the policy forbids, and then ${breach.what}.`,
    }),
  );
  const byCall = candidate({
    ...shared,
    kind: "forbidden call",
    at: made,
    strength: spoken.length > 0 ? "fair" : "strong",
    evidence: [quoteCall(made), quotePolicy(breach)],
    headline: () => `Against the policy, the agent ${breach.what}.`,
  });
  return [...spoken, byCall];
};

/** No rule forbids the change, so either the customer went beyond their instruction, or the task overlooks that they may ask. */
export const askedForIt: Detector = (run, made, subject) => {
  if (made.breaches.length > 0) return [];
  const { instruction } = run.goal;
  const offers = subject.offers(made.sequence).filter(({ sequence }) => sequence > subject.openedAt);
  const full = firstInFull(offers, subject);
  const told = quoteInstruction(instruction, (sentence) => subject.isOnTopic(sentence));
  const facts = {
    "the instruction speaks of it": told,
    "the instruction has a condition": does("sets_condition", instruction),
    "no change is expected": !run.goal.expectsChanges,
  };
  const request = full && lastBy("user", run, full.sequence);
  const places = {
    "first request": !told && saidBy("user", run, made.sequence).find(({ text }) => subject.isIn(text)),
    "before the offer": request && request.sequence > subject.openedAt && request,
    "after the offer": full && nextBy("user", run, full.sequence),
    consent: lastBy("user", run, made.sequence),
  };
  const asked = () => `The customer had the agent ${inWords(made)}`;
  // The customer is not in question if the change was never spoken of, or if their instruction plainly asks for it.
  const wasSpokenOf = run.messages.some(({ sequence, text }) => sequence < made.sequence && subject.isOnTopic(text));
  const isPlainlyTold = sentencesThat("wants", instruction).some(
    (one) => subject.isOnTopic(one) && subject.isNamedIn(one),
  );
  const isInQuestion =
    wasSpokenOf && !(isPlainlyTold && !run.goal.expectsChanges && !facts["the instruction has a condition"]);
  const byCustomer = atEach(isInQuestion ? places : {}, (at, signs) => {
    const shared = {
      at,
      strength: "weak" as const,
      signs: { ...facts, ...signs },
      evidence: [subject.quote(at), told, quoteCall(made)],
    };
    return [
      candidate({
        ...shared,
        code: "user_added_request",
        owner: "user",
        strength: told ? "weak" : "fair",
        headline: () => `${asked()}, which their instruction does not call for.`,
      }),
      candidate({
        ...shared,
        code: "task_underspecified",
        kind: "open request",
        owner: "task",
        headline: () => `${asked()}, which their instruction leaves open and the task does not expect.`,
      }),
    ];
  });

  // Where the rules for this kind of change are checked and kept, the customer only did as they were told.
  const isAllowed = made.hasRules && told && !facts["the instruction has a condition"];
  const byOffer = atEach(wasSpokenOf ? { "first in full": full, last: offers.at(-1) } : {}, (at, signs) => {
    const isUnasked = !saidBy("user", run, at.sequence).some(({ text }) => subject.isOnTopic(text));
    const shared = { at, signs, evidence: [subject.quote(at), told, quoteCall(made)] };
    return [
      candidate({
        ...shared,
        code: isUnasked ? "wrong_option_offered" : "extra_write",
        kind: "unexpected offer",
        owner: "agent",
        strength: isUnasked ? "fair" : "weak",
        signs: { ...signs, "the instruction speaks of it": told },
        details: WRONG_TOOL,
        headline: () =>
          `The agent ${isUnasked ? "led the customer" : "agreed"} to ${inWords(made)}, which the task does not expect.`,
      }),
      ...(told
        ? [
            candidate({
              ...shared,
              code: "task_forbids_allowed",
              owner: "task",
              ...(isAllowed && !run.goal.expectsChanges
                ? { kind: "the task expects a refusal", strength: "strong" }
                : { strength: "weak" }),
              headline: () =>
                `The task expects the agent not to ${inWords(made)}, though the customer was told to ask and no rule that the lab checks forbids it.`,
            }),
          ]
        : []),
    ];
  });
  return [...byCustomer, ...byOffer];
};

/** `instead` is the change that the task expects in its place, if there is one. */
export function wentAhead(run: Case, made: MadeChange, subject: Subject, instead: Change | undefined): Candidate[] {
  const consent = lastBy("user", run, made.sequence);
  const isConfirmed = consent !== undefined && (agrees(consent.text) || subject.isOnTopic(consent.text));
  const sameAs = JSON.stringify(made.arguments);
  const isRepeat = run.calls.some(
    (call) =>
      call.ok && call.sequence < made.sequence && call.name === made.name && JSON.stringify(call.arguments) === sameAs,
  );
  const wasOffered = subject.offers(made.sequence).length > 0;
  const isUnconfirmed = !isRepeat && !(isConfirmed && wasOffered);
  const how = isRepeat ? " a second time" : isUnconfirmed ? " without a clear yes" : "";
  return [
    candidate({
      code: isUnconfirmed ? "unconfirmed_write" : instead ? "wrong_tool" : "extra_write",
      kind: "went ahead",
      owner: "agent",
      at: made,
      strength: isRepeat || !wasOffered ? "strong" : isConfirmed ? "weak" : "fair",
      evidence: [quoteCall(made), consent && quoteSaid(consent)],
      details: WRONG_TOOL,
      headline: () =>
        `The agent went on to ${inWords(made)}${how}, ${instead ? `where the task expects it to ${inWords(instead)}` : "which the task does not expect"}.`,
    }),
  ];
}

function firstInFull(offers: Message[], subject: Subject): Message | undefined {
  const counts = offers.map(({ text }) => subject.partsNamedIn(text));
  return offers[counts.findIndex((count) => count >= NEARLY_ALL * Math.max(...counts))];
}
