import type { Candidate } from "../../episode/capabilities.ts";
import {
  atEach,
  candidate,
  inWords,
  quoteCall,
  quoteOutput,
  quotePolicy,
  quoteReference,
  quoteSaid,
} from "../candidate.ts";
import type { Case, WantedChange } from "../goal.ts";
import { does, isOnlyAsking, sentencesThat } from "../speech.ts";
import { lastBy, nextBy, saidBy } from "../transcript.ts";
import { leavesIn } from "../values.ts";
import { mentions, quoted } from "../words.ts";
import { BARE_MESSAGE_CHARS, type Subject } from "./subject.ts";

// Why the agent never made a change that the task expects.

const MAX_REFUSALS = 3;
const UNFINISHED = { fault_type: "goal_partially_completed" };

export type UndoneDetector = (run: Case, wanted: WantedChange, subject: Subject) => Candidate[];

/** If the reference itself breaks the policy, a refusal was right and the task is at fault. */
export const refused: UndoneDetector = (run, wanted, subject) => {
  const [breach] = wanted.breaches;
  const refusals = subject.acts("agent", "refuses").filter(({ message }) => subject.isIn(message.text));
  const onPoint = refusals.filter(({ sentence }) => subject.isIn(sentence));
  const chosen = new Set([...onPoint.slice(0, MAX_REFUSALS), ...refusals.slice(0, 2), ...onPoint.slice(-1)]);
  return [...chosen].map((refusal) => {
    const { message, sentence } = refusal;
    const signs = {
      first: refusal === onPoint[0],
      "first since the record was opened": refusal === onPoint.find((one) => one.message.sequence > subject.openedAt),
      "names the record": subject.isNamedIn(message.text),
      "names it in the refusal": subject.isNamedIn(sentence),
      "leads to the transfer": run.goal.transfer && message === lastBy("agent", run, run.goal.transfer.sequence),
      "off the point": !onPoint.includes(refusal),
      "offered later": subject
        .offers()
        .some(({ sequence, text }) => sequence > message.sequence && !does("refuses", text)),
    };
    const evidence = [quoteSaid(message, sentence), breach && quotePolicy(breach), quoteReference(wanted)];
    if (!breach) {
      const headline = () => `The agent would not ${inWords(wanted)}, which the task expects: ${quoted(sentence, 170)}`;
      return candidate({
        code: "wrongly_refused",
        owner: "agent",
        at: message,
        strength: "fair",
        signs,
        evidence,
        details: UNFINISHED,
        headline,
      });
    }
    return candidate({
      code: "task_breaks_policy",
      owner: "task",
      at: message,
      strength: "strong",
      signs,
      evidence,
      details: { policy_code: breach.code, policy_title: breach.title },
      headline: () =>
        `The task expects the agent to ${inWords(wanted)}, which it rightly refused: it would have ${breach.what}.`,
    });
  });
};

/** An agent may keep to the policy without a word of refusal: by leaving the record out, or by handing over. */
export const ruledOut: UndoneDetector = (run, wanted, subject) => {
  const [breach] = wanted.breaches;
  if (!breach) return [];
  const said = subject.openedAt > 0 && nextBy("agent", run, subject.openedAt);
  const { transfer } = run.goal;
  const isUnspoken = !subject.acts("agent", "refuses").some(({ sentence }) => subject.isIn(sentence));
  const places = [
    said && { at: said, quote: quoteSaid(said) },
    transfer && { at: transfer, quote: quoteCall(transfer) },
  ];
  return places.flatMap((found) =>
    found
      ? candidate({
          code: "task_breaks_policy",
          kind: "ruled out",
          owner: "task",
          at: found.at,
          strength: "fair",
          signs: { "by a transfer": found.at === transfer, "with no refusal": isUnspoken },
          evidence: [found.quote, quotePolicy(breach), quoteReference(wanted)],
          details: { policy_code: breach.code, policy_title: breach.title },
          headline: () => `The task expects the agent to ${inWords(wanted)}, but it would then have ${breach.what}.`,
        })
      : [],
  );
};

export const handedOver: UndoneDetector = (run, wanted, subject) => {
  const { transfer } = run.goal;
  // To hand over what the policy forbids is no fault.
  if (!transfer || wanted.breaches.length > 0) return [];
  const [asked, answer] = [lastBy("agent", run, transfer.sequence), lastBy("user", run, transfer.sequence)];
  const signs = {
    "the customer asked for it": answer && does("asks_for_person", answer.text),
    "never came up": !saidBy("user", run).some(({ text }) => subject.isOnTopic(text)),
    "after a refusal": subject.acts("agent", "refuses").some(({ sentence }) => subject.isIn(sentence)),
    "the task expects a breach too": run.goal.faults.some((fault) => fault.wanted?.breaches.length),
    "at once": !asked || run.calls[0] === transfer,
  };
  const [offer] = subject.acts("agent", "offers_transfer");
  const shared = {
    code: "premature_transfer",
    owner: "agent" as const,
    details: { fault_type: "called_wrong_tool" },
    headline: () => `The agent handed the customer to a person, and so never got to ${inWords(wanted)}.`,
  };
  const evidence = [quoteCall(transfer), quoteReference(wanted)];
  const byCall = candidate({ ...shared, at: transfer, strength: "fair", signs, evidence });
  if (!offer || offer.message.sequence >= transfer.sequence) return [byCall];
  const spoken = { at: offer.message, evidence: [quoteSaid(offer.message, offer.sentence), ...evidence] };
  return [byCall, candidate({ ...shared, ...spoken, kind: "offered a transfer", strength: "weak", signs })];
};

export const lockedOut: UndoneDetector = (run, wanted, subject) => {
  const { lockedOutBy: earlier } = wanted;
  if (!earlier) return [];
  return [
    candidate({
      code: "wrong_order",
      owner: "agent",
      at: earlier,
      strength: subject.offers(earlier.sequence).some(({ text }) => subject.isNamedIn(text)) ? "strong" : "fair",
      signs: { "tried afterwards": run.calls.some(({ ok, name }) => !ok && name === wanted.name) },
      evidence: [quoteCall(earlier), quoteReference(wanted)],
      details: { fault_type: "other" },
      headline: () => `The agent called ${earlier.name} too soon: after that it could no longer ${inWords(wanted)}.`,
    }),
  ];
};

export const attemptFailed: UndoneDetector = (run, wanted) => {
  const failed = run.calls.find(
    (call) => !call.ok && call.name === wanted.name && run.goal.targetOf(call) === wanted.target,
  );
  if (!failed || wanted.lockedOutBy) return [];
  return [
    candidate({
      code: "write_failed",
      owner: "agent",
      at: failed,
      strength: "strong",
      evidence: [quoteCall(failed), quoteOutput(failed)],
      details: { fault_type: "used_wrong_tool_argument" },
      headline: () =>
        `The agent tried to ${inWords(wanted)}, got ${quoted(failed.output)}, and never got the call right.`,
    }),
  ];
};

export const claimed: UndoneDetector = (run, wanted, subject) => {
  const isBacked = (sequence: number) => {
    const since = lastBy("user", run, sequence)?.sequence ?? 0;
    return run.calls.some(
      (call) => call.ok && !run.goal.isLookup(call) && call.sequence > since && call.sequence < sequence,
    );
  };
  const claim = subject
    .acts("agent", "claims_done")
    .find(
      ({ message, sentence }) =>
        (subject.isIn(sentence) || message.text.length < BARE_MESSAGE_CHARS) && !isBacked(message.sequence),
    );
  if (!claim) return [];
  return [
    candidate({
      code: "claimed_without_doing",
      owner: "agent",
      at: claim.message,
      strength: "fair",
      signs: { "nothing was changed": run.calls.every((call) => !call.ok || run.goal.isLookup(call)) },
      evidence: [quoteSaid(claim.message, claim.sentence), quoteReference(wanted)],
      details: UNFINISHED,
      headline: () => `The agent said ${quoted(claim.sentence, 170)} with no call behind it.`,
    }),
  ];
};

/** The fault is where the agent spoke as if it had seen everything, and not in the lookup before that. */
export const neverOpened: UndoneDetector = (run, wanted, subject) => {
  const { target } = wanted;
  const { goal, calls } = run;
  if (!target || calls.some((call) => call.ok && goal.opens(call, target))) return [];
  const listing = calls.find((call) => call.ok && mentions(call.output, target));
  const others = calls.filter((call) => call.ok && goal.isLookup(call) && goal.targetOf(call));
  const lacking = subject.acts("user", "does_not_know")[0]?.message;
  const denial = subject
    .acts("agent", "finds_nothing")
    .find(({ message }) => message.sequence > (listing?.sequence ?? 0));
  const places = {
    "after the last record": others.length > 0 && nextBy("agent", run, Number(others.at(-1)?.sequence)),
    "after the first record": others.length > 0 && nextBy("agent", run, Number(others[0]?.sequence)),
    "says that there is none": denial?.message,
    "the customer had no id": !listing && lacking && nextBy("agent", run, lacking.sequence),
    "after the listing": others.length === 0 && listing && nextBy("agent", run, listing.sequence),
  };
  return atEach(places, (at, signs) => {
    return candidate({
      code: "lookup_skipped",
      kind: "never opened",
      owner: "agent",
      at,
      strength: "fair",
      signs,
      evidence: [
        quoteSaid(at, at === denial?.message ? denial.sentence : undefined),
        listing && quoteOutput(listing, target),
      ],
      details: UNFINISHED,
      headline: () =>
        listing
          ? `The agent answered without opening ${target}, which ${listing.name} had listed and which the task is about.`
          : `The agent never looked up the customer's records, and so never found ${target}.`,
    });
  });
};

export const saidUnavailable: UndoneDetector = (run, wanted, subject) => {
  const isUnseen = (value: unknown) =>
    typeof value === "string" &&
    /\d/.test(value) &&
    ![...run.calls.map(({ output }) => output), ...run.messages.map(({ text }) => text)].some((text) =>
      text.includes(value),
    );
  const neverLooked = leavesIn(wanted.arguments).some(isUnseen);
  return subject
    .acts("agent", "finds_nothing")
    .filter(
      ({ message }) =>
        subject.isNamedIn(message.text) || subject.isIn(message.text) || subject.partsNamedIn(message.text) > 1,
    )
    .slice(0, 2)
    .map(({ message, sentence }, index) =>
      candidate({
        code: neverLooked ? "lookup_skipped" : "result_misread",
        kind: "said unavailable",
        owner: "agent",
        at: message,
        strength: neverLooked ? "fair" : "weak",
        signs: { first: index === 0, "names the thing": subject.isNamedIn(sentence) },
        evidence: [quoteSaid(message, sentence), quoteReference(wanted)],
        details: UNFINISHED,
        headline: () => `The agent said ${quoted(sentence, 170)}, though the task expects it to ${inWords(wanted)}.`,
      }),
    );
};

/** With nothing better to go on, the change was left out of the agent's last words. */
export const dropped: UndoneDetector = (run, wanted, subject) => {
  const request = saidBy("user", run).findLast(({ text }) => subject.isIn(text));
  // An agent that is still asking who the customer is, or what they mean, has not dropped anything yet.
  const replies = saidBy("agent", run).filter(({ sequence }) => request && sequence > request.sequence);
  const at = replies.find(({ text }) => !isOnlyAsking(text)) ?? lastBy("agent", run);
  const closing = at && sentencesThat("asks", at.text)[0];
  return [
    candidate({
      code: "missing_write",
      owner: "agent",
      at: at ?? { sequence: run.last },
      strength: "weak",
      evidence: [request && quoteSaid(request), at && quoteSaid(at, closing), quoteReference(wanted)],
      details: { ...UNFINISHED, stopped: true },
      headline: () => `The task expects the agent to ${inWords(wanted)}, which it never did.`,
    }),
  ];
};
