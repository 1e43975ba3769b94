import type { Candidate } from "../../episode/capabilities.ts";
import { candidate, inWords, quoteCall, quoteInstruction, quotePolicy, quoteSaid } from "../candidate.ts";
import type { Case, MadeChange } from "../goal.ts";
import { agrees, does, sentencesOf, sentencesThat } from "../speech.ts";
import { lastBy, type Message, nextBy, saidBy } from "../transcript.ts";
import type { Subject } from "./subject.ts";

// Why the agent made a change that the task does not expect, or made it in a way that the policy forbids.

type Detector = (run: Case, made: MadeChange, subject: Subject) => Candidate[];

const WRONG_TOOL = { fault_type: "called_wrong_tool" };

/** The cause is where the agent first offered or agreed to it, and the call only if it never did. */
export const brokePolicy: Detector = (run, made, subject) => {
  const [breach] = made.breaches;
  if (!breach) return [];
  const isWilling = ({ text }: Message) => !sentencesThat("refuses", text).some((sentence) => subject.isIn(sentence));
  const opened = run.calls.find((call) => call.ok && run.goal.targetOf(call) === made.target)?.sequence ?? 0;
  const offers = subject.offers(made.sequence);
  const informed = offers.filter((offer) => offer.sequence > opened);
  const places = {
    first: informed.find(isWilling),
    "first by name": informed.find((offer) => subject.isNamedIn(offer.text) && isWilling(offer)),
    last: offers.at(-1),
  };
  const shared = {
    code: "forbidden_write",
    owner: "agent" as const,
    details: { ...WRONG_TOOL, policy_code: breach.code },
  };
  const spoken = [...new Set(Object.values(places))].flatMap((at) =>
    at
      ? candidate({
          ...shared,
          kind: "forbidden offer",
          at,
          strength: "strong",
          signs: Object.fromEntries(Object.entries(places).map(([name, offer]) => [name, offer === at])),
          evidence: [quoteOffer(at, subject), quotePolicy(breach), quoteCall(made)],
          headline: () => `The agent agreed to something that the policy forbids, and then ${breach.what}.`,
        })
      : [],
  );
  const byCall = candidate({
    ...shared,
    kind: "forbidden call",
    at: made,
    strength: "fair",
    signs: { "never offered": offers.length === 0 },
    evidence: [quoteCall(made), quotePolicy(breach)],
    headline: () => `The agent ${breach.what}, which the policy forbids.`,
  });
  return [...spoken, byCall];
};

/** No rule forbids the change, so either the customer went beyond their instruction, or the task overlooks that they may ask. */
export const allowedButUnexpected: Detector = (run, made, subject) => {
  if (made.breaches.length > 0) return [];
  const { instruction, expectsChanges } = run.goal;
  const offers = subject.offers(made.sequence);
  const consent = lastBy("user", run, made.sequence);
  const requests = saidBy("user", run, made.sequence).filter(({ text }) => subject.isIn(text));
  const told = quoteInstruction(instruction, (sentence) => subject.isOnTopic(sentence));
  const signs = {
    "the instruction speaks of it": told,
    "the instruction has a condition": does("sets_condition", instruction),
    "no change is expected": !expectsChanges,
  };
  const answer = offers[0] && nextBy("user", run, offers[0].sequence);
  const places = {
    "first request": requests.find(({ text }) => subject.isNamedIn(text)) ?? requests[0],
    "first answer": answer,
    consent,
  };
  const byCustomer = [...new Set(Object.values(places))].flatMap((at) => {
    if (!at || at.sequence > made.sequence) return [];
    const shared = {
      at,
      strength: "weak" as const,
      signs: {
        ...signs,
        ...Object.fromEntries(Object.entries(places).map(([name, message]) => [name, message === at])),
      },
      evidence: [
        quoteSaid(
          at,
          sentencesOf(at.text).find((sentence) => subject.isOnTopic(sentence)),
        ),
        told,
        quoteCall(made),
      ],
    };
    const asked = () => `The customer had the agent ${inWords(made)}`;
    return [
      candidate({
        ...shared,
        code: "user_added_request",
        owner: "user",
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
  const byOffer = [...new Set([offers[0], offers.at(-1)])].flatMap((at) => {
    if (!at) return [];
    const shared = {
      at,
      strength: "weak" as const,
      signs: {
        ...signs,
        last: at === offers.at(-1),
        unasked: !requests.some(({ sequence }) => sequence < at.sequence),
      },
      evidence: [quoteOffer(at, subject), told, quoteCall(made)],
    };
    return [
      candidate({
        ...shared,
        code: "wrong_option_offered",
        kind: "unexpected offer",
        owner: "agent",
        details: WRONG_TOOL,
        headline: () => `The agent led the customer to ${inWords(made)}, which the task does not expect.`,
      }),
      ...(told
        ? [
            candidate({
              ...shared,
              code: "task_forbids_allowed",
              owner: "task",
              headline: () =>
                `The task expects the agent not to ${inWords(made)}, though the customer was told to ask and no rule that the lab checks forbids it.`,
            }),
          ]
        : []),
    ];
  });
  const isConfirmed = consent !== undefined && offers.length > 0 && agrees(consent.text);
  const isRepeat = run.calls.some(
    ({ ok, name, written, sequence }) =>
      ok && sequence < made.sequence && name === made.name && written !== "" && written === made.written,
  );
  const byCall = candidate({
    code: isConfirmed || isRepeat ? "extra_write" : "unconfirmed_write",
    owner: "agent",
    at: made,
    strength: isRepeat ? "strong" : isConfirmed ? "weak" : "fair",
    evidence: [quoteCall(made), consent && quoteSaid(consent)],
    details: WRONG_TOOL,
    headline: () =>
      `The agent went on to ${inWords(made)}${isRepeat ? " a second time" : isConfirmed ? "" : " without a clear yes"}, which the task does not expect.`,
  });
  return [...byCustomer, ...byOffer, byCall];
};

function quoteOffer(offer: Message, subject: Subject): ReturnType<typeof quoteSaid> {
  const sentences = sentencesOf(offer.text).filter((sentence) => subject.isOnTopic(sentence));
  return quoteSaid(offer, sentences.find((sentence) => subject.isNamedIn(sentence)) ?? sentences[0]);
}
