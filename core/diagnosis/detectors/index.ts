import type { Candidate } from "../../episode/capabilities.ts";
import { outerName } from "../fix-titles.ts";
import type { Breach, Case, Change, Fault, MadeChange, WantedChange } from "../goal.ts";
import { differencesBetween, Records, refersTo } from "../values.ts";
import { backedOut, hungUp, keptTheirMind, madeUpValue, neverAsked, withheldGrounds, withheldId } from "./customer.ts";
import {
  attemptFailed,
  claimed,
  dropped,
  handedOver,
  lockedOut,
  neverOpened,
  refused,
  ruledOut,
  saidUnavailable,
} from "./left-undone.ts";
import { missingAnswer } from "./missing-answer.ts";
import { againstLimit } from "./spending-limit.ts";
import { Subject } from "./subject.ts";
import { askedForIt, brokePolicy, wentAhead } from "./unexpected-change.ts";
import { wrongRecord, wrongValue } from "./wrong-value.ts";

const WHEN_LEFT_UNDONE = [
  refused,
  ruledOut,
  handedOver,
  lockedOut,
  attemptFailed,
  claimed,
  neverOpened,
  saidUnavailable,
  dropped,
  hungUp,
  backedOut,
  neverAsked,
  withheldGrounds,
];

/**
 * Every cause that the detectors can see for a run that missed its goal, and the same again by the fault that each
 * explains. No detector knows of the others.
 */
export function detectCauses(run: Case): { candidates: Candidate[]; byFault: Candidate[][] } {
  const { faults, missingAnswers } = run.goal;
  const records = new Records(run);
  const explained = faults.map((fault) => explain(run, records, fault));
  const unanswered = missingAnswers.map((answer) => missingAnswer(run, answer));
  return {
    candidates: [
      ...explained.flat(),
      ...unanswered.flat(),
      ...(faults.length > 0 ? [...withheldId(run), ...madeUpValue(run)] : []),
    ],
    byFault: [...explained.flatMap(byArgument), ...unanswered],
  };
}

/** A call with two wrong arguments has two faults. A cause that names no argument may explain both. */
function byArgument(candidates: Candidate[]): Candidate[][] {
  const nameOf = ({ details: { argument } }: Candidate) => (typeof argument === "string" ? outerName(argument) : null);
  const names = [...new Set(candidates.flatMap((one) => nameOf(one) ?? []))];
  return names.length > 1
    ? names.map((name) => candidates.filter((one) => (nameOf(one) ?? name) === name))
    : [candidates];
}

function about({ name }: Change, candidates: Candidate[]): Candidate[] {
  return candidates.map((one) => ({ ...one, details: { ...one.details, tool: name } }));
}

function explain(run: Case, records: Records, { wanted, made }: Fault): Candidate[] {
  const isSlip = wanted && made && isSlipOfTheCall(run, records, wanted, made);
  if (isSlip) return wrongValue(run, records, wanted, made, new Subject(run, records, made));
  const isSameKind = wanted !== undefined && wanted.name === made?.name && wanted.target === made.target;
  const found: Candidate[] = [];
  if (made) {
    const subject = new Subject(run, records, made);
    // A rule that both changes break cannot be why the run failed.
    const forbidden = brokePolicy(
      run,
      isSameKind ? { ...made, breaches: breachesOnlyOf(made, wanted) } : made,
      subject,
    );
    found.push(...forbidden);
    const isTooMuch =
      !isSameKind || differencesBetween(wanted.arguments, made.arguments).some(({ right }) => right === undefined);
    if (isTooMuch) found.push(...keptTheirMind(run, made));
    // The right tool on the wrong record may be a wrong value as well as a change that nobody asked for.
    if (!isSameKind && wanted?.name === made.name) found.push(...wrongRecord(run, records, wanted, made, subject));
    found.push(
      ...(isSameKind
        ? wrongValue(run, records, wanted, made, subject).map((one) => asBreach(one, forbidden, made))
        : [
            ...againstLimit(run, made, subject),
            ...askedForIt(run, made, subject),
            ...wentAhead(run, made, subject, wanted),
          ]),
    );
  }
  const ofMade = made ? about(made, found) : [];
  if (!wanted) return ofMade;
  const subject = new Subject(run, records, wanted);
  const detectors = !isSameKind ? WHEN_LEFT_UNDONE : breachesOnlyOf(wanted, made).length > 0 ? [refused, ruledOut] : [];
  return [
    ...ofMade,
    ...about(
      wanted,
      detectors.flatMap((detect) => detect(run, wanted, subject)),
    ),
  ];
}

function breachesOnlyOf(one: MadeChange | WantedChange, other: MadeChange | WantedChange): Breach[] {
  return one.breaches.filter(({ code }) => !other.breaches.some((shared) => shared.code === code));
}

/** Where a call both has a wrong value and breaks a rule, the rule says more about what to change. */
function asBreach(one: Candidate, forbidden: Candidate[], { sequence }: MadeChange): Candidate {
  const isAtTheCall = ({ action_sequence, owner }: Candidate) => action_sequence === sequence && owner === "agent";
  const breach = isAtTheCall(one) && forbidden.find(isAtTheCall);
  return breach ? { ...breach, signs: one.signs } : one;
}

/** The right tool was called on a record that nobody had spoken of, after the agent had spoken of the right one. */
function isSlipOfTheCall(run: Case, records: Records, wanted: WantedChange, made: MadeChange): boolean {
  if (wanted.name !== made.name || wanted.target === made.target) return false;
  const said = run.messages.filter(({ sequence }) => sequence < made.sequence);
  const [right, wrong] = [records.namesOf(wanted.target, made.target), records.namesOf(made.target, wanted.target)];
  return (
    said.some(({ actor, text }) => actor === "agent" && refersTo(text, right)) &&
    !said.some(({ text }) => refersTo(text, wrong))
  );
}
