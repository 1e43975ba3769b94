import type { Candidate } from "../../episode/capabilities.ts";
import { atEach, candidate, inWords, quoteCall, quoteOutput, quoteReference, quoteSaid } from "../candidate.ts";
import type { Case, MadeChange, WantedChange } from "../goal.ts";
import { does, sentencesOf, sentencesThat } from "../speech.ts";
import { lastBy, type Message, saidBy } from "../transcript.ts";
import { differencesBetween, type Records } from "../values.ts";
import { quoted } from "../words.ts";
import type { Subject } from "./subject.ts";
import { follow, instead, quoteValue, stemOf, type Trail } from "./trail.ts";

// These follow a wrong argument back to the message that brought it in.

const MAX_DIFFERENCES = 2;
const MANY_PRICES = 6;

export function wrongValue(
  run: Case,
  records: Records,
  wanted: WantedChange,
  made: MadeChange,
  subject: Subject,
): Candidate[] {
  const all = differencesBetween(wanted.arguments, made.arguments);
  // A number usually follows from the other arguments, as an amount does from the flights.
  const named = all.filter(({ right, wrong }) => typeof (right ?? wrong) !== "number");
  const differences = (named.length > 0 ? named : all).slice(0, MAX_DIFFERENCES);
  return differences.flatMap((difference) => {
    const trail = follow(run, records, wanted, made, subject, difference);
    // The agent cannot be blamed for missing a value that it had no way to know.
    const unknown = unknowable(trail);
    // A customer who takes the only thing on offer has made no choice.
    const open = leftOpen(trail);
    return [
      ...(unknown.length > 0 ? unknown : [...inCall(trail), ...byAgent(trail), ...open]),
      ...byCustomer(trail).filter(({ owner }) => owner !== "task" || open.length === 0),
    ];
  });
}

/** The agent put another record to the customer, though it had been shown the right one. */
export function wrongRecord(
  run: Case,
  records: Records,
  wanted: WantedChange,
  made: MadeChange,
  subject: Subject,
): Candidate[] {
  const difference = differencesBetween(wanted.arguments, made.arguments).find(({ wrong }) => wrong === made.target);
  const trail = difference && follow(run, records, wanted, made, subject, difference);
  const offer =
    trail && subject.offers(made.sequence).find(({ text }) => trail.hasWrong(text) && !trail.hasRight(text));
  const opening = run.calls.find((call) => call.ok && run.goal.opens(call, wanted.target));
  if (!trail || !offer || !opening || opening.sequence > offer.sequence) return [];
  const wasAskedFor = saidBy("user", run, offer.sequence).some(({ text }) => trail.hasWrong(text));
  return [
    candidate({
      code: "wrong_option_offered",
      kind: "wrong record",
      owner: "agent",
      at: offer,
      strength: wasAskedFor ? "weak" : "fair",
      evidence: [
        quoteValue(offer, trail.hasWrong),
        quoteOutput(opening, wanted.target),
        trail.told,
        quoteReference(wanted),
      ],
      details: trail.details,
      headline: () =>
        `The agent offered to ${inWords(made)}, where the task expects ${wanted.target}, which ${opening.name} had shown.`,
    }),
  ];
}

/** The call is the cause if nothing that was said had the wrong value. */
function inCall(trail: Trail): Candidate[] {
  const { run, made, wanted, hasRight, hasWrong, shown, details, difference } = trail;
  const said = run.messages.filter(({ sequence }) => sequence < made.sequence);
  const isUnspoken = !said.some(({ text }) => hasWrong(text));
  const given = saidBy("user", run, made.sequence).findLast(({ text }) => hasRight(text));
  const isUnseen =
    typeof difference.right === "string" && /\d/.test(difference.right) && !shown && !given && !trail.told;
  const isUnasked = isUnspoken && !given && /pay/.test(difference.path) && typeof difference.wrong !== "number";
  return [
    candidate({
      code: isUnasked
        ? "payment_not_asked"
        : isUnseen
          ? "lookup_skipped"
          : shown && !given
            ? "result_misread"
            : "wrong_argument",
      kind: "wrong in the call",
      owner: "agent",
      at: made,
      strength: isUnspoken && difference.wrong !== undefined ? "strong" : "weak",
      signs: { "the customer had given the right one": given },
      evidence: [
        quoteCall(made),
        given ? quoteValue(given, hasRight) : shown && quoteOutput(shown, String(difference.right)),
        quoteReference(wanted),
      ],
      details,
      headline: () => {
        const source = isUnasked
          ? ", without asking"
          : isUnseen
            ? ", which it never looked up"
            : given
              ? ", which the customer had given"
              : shown
                ? `, which ${shown.name} had shown`
                : "";
        return `In its call to ${inWords(made)}, the agent ${instead(trail)}${source}.`;
      },
    }),
  ];
}

function byAgent(trail: Trail): Candidate[] {
  const { run, made, subject, hasRight, hasWrong, shown, told, right, wrong, details, difference } = trail;
  const said = saidBy("agent", run, made.sequence);
  const leans = ({ text }: Message) => hasWrong(text) && !hasRight(text);
  const places = {
    "first to have only the wrong one": said.find(leans),
    "first since the right one was shown":
      shown && said.find((message) => message.sequence > shown.sequence && leans(message)),
    "first proposal of it": said.find((message) => leans(message) && does("asks_to_confirm", message.text)),
    "calls it the best": said.find(({ text }) => hasWrong(text) && does("picks_best", text)),
    "says that the right one is not there": said.find(
      ({ text }) => does("finds_nothing", text) && subject.isNamedIn(text) && !hasRight(text),
    ),
    "last proposal": subject.offers(made.sequence).at(-1),
  };
  return atEach(places, (at, signs) => {
    const followed = saidBy("user", run, at.sequence).some(leans);
    const isBest = at === places["calls it the best"] && shown && shown.sequence < at.sequence;
    const isDenial = at === places["says that the right one is not there"] && shown && !hasWrong(at.text);
    const sentence = isDenial ? sentencesThat("finds_nothing", at.text)[0] : sentencesOf(at.text).find(hasWrong);
    const evidence = [
      quoteSaid(at, sentence, String(difference.wrong)),
      shown && quoteOutput(shown, String(difference.right)),
      told,
      quoteReference(trail.wanted),
    ];
    return candidate({
      code:
        isBest || isDenial
          ? "result_misread"
          : typeof difference.wrong === "number"
            ? "miscalculated"
            : "wrong_option_offered",
      kind: "wrong proposal",
      owner: "agent",
      at,
      strength: (leans(at) && !followed && !trail.isOpen) || isBest ? "fair" : "weak",
      signs: {
        ...signs,
        "follows the customer": followed,
        "a list of options": (at.text.match(/\$\d/g)?.length ?? 0) > MANY_PRICES,
        "the right one had been shown": shown && shown.sequence < at.sequence,
        "the instruction has the right one": told,
      },
      evidence,
      details,
      headline: () => {
        if (isBest && wrong.price !== undefined && right.price !== undefined)
          return `The agent offered ${wrong.label} at $${wrong.price} as the best fit, though its lookup showed ${right.label} at $${right.price}.`;
        if (isBest) return `The agent offered ${wrong.label} as the best fit, though its lookup showed ${right.label}.`;
        if (isDenial) return `The agent said ${quoted(sentence ?? "", 150)}, though its lookup showed ${right.label}.`;
        return `The agent's proposal to ${inWords(made)} ${instead(trail)}.`;
      },
    });
  });
}

/** A choice that the instruction settles is the customer's fault, and one that it leaves open is the task's. */
function byCustomer(trail: Trail): Candidate[] {
  const { run, made, hasRight, hasWrong, told, wrong, right, details, difference } = trail;
  const said = saidBy("user", run, made.sequence);
  const leans = ({ text }: Message) => hasWrong(text) && !hasRight(text);
  const speaksOfIt = run.goal.instruction.toLowerCase().includes(stemOf(difference.path.split(/[_.[]/)[0]));
  const isMadeUp =
    typeof difference.wrong === "string" && /\d/.test(difference.wrong) && !run.goal.isKnowable(difference.wrong);
  const isSettled = Boolean(told) || isMadeUp;
  const places = { first: said.find(leans), last: said.findLast(leans), consent: lastBy("user", run, made.sequence) };
  return atEach(places, (at, signs) => {
    const offered = saidBy("agent", run, at.sequence);
    const hadChoice = offered.some(({ text }) => hasRight(text));
    const wasSteered = !hadChoice && offered.some(({ text }) => hasWrong(text));
    const shared = {
      at,
      signs: {
        ...signs,
        "the agent had offered only that": wasSteered,
        "the agent had offered the right one": hadChoice,
        "the instruction has the right one": told,
        "the instruction has the wrong one": hasWrong(run.goal.instruction),
        "the instruction speaks of it": speaksOfIt,
        "made up": isMadeUp,
        "nothing favours the right one": trail.isOpen,
        "an item too many": difference.right === undefined,
      },
      evidence: [quoteValue(at, hasWrong), told, quoteReference(trail.wanted)],
      details,
    };
    const isOwn = leans(at) && !wasSteered;
    const chose = () => (difference.wrong === undefined ? `left out ${right.label}` : `chose ${wrong.label}`);
    const expected = () => (difference.right === undefined || difference.wrong === undefined ? "" : ` ${right.label}`);
    return [
      candidate({
        ...shared,
        code: hadChoice ? "user_chose_otherwise" : "user_misled",
        kind: "the customer's value",
        owner: "user",
        strength: isOwn && isSettled ? "fair" : "weak",
        headline: () => `The customer ${chose()}, where their instruction calls for${expected() || " otherwise"}.`,
      }),
      candidate({
        ...shared,
        code: "task_underspecified",
        kind: "open choice",
        owner: "task",
        strength: isOwn && !isSettled && (trail.isOpen || !speaksOfIt) ? "fair" : "weak",
        headline: () =>
          `The customer ${chose()}, which their instruction leaves open, but the task expects${expected() || " otherwise"}.`,
      }),
    ];
  });
}

/** The agent proposed something that fits all that was asked, and the customer never had the other to choose. */
function leftOpen({ run, made, wanted, isOpen, hasRight, hasWrong, wrong, right, details }: Trail): Candidate[] {
  const said = run.messages.filter(({ sequence }) => sequence < made.sequence);
  const first = said.find(({ text }) => hasWrong(text));
  if (!isOpen || first?.actor !== "agent" || hasRight(first.text)) return [];
  return [
    candidate({
      code: "task_underspecified",
      kind: "open proposal",
      owner: "task",
      at: first,
      strength: "fair",
      evidence: [quoteValue(first, hasWrong), quoteReference(wanted)],
      details,
      headline: () =>
        `The agent proposed ${wrong.label}, and nothing that the customer was told to say favours ${right.label}, which the task expects.`,
    }),
  ];
}

/** If nobody could have known the right value, the run parts from the reference wherever the other one first appears. */
function unknowable({ run, made, wanted, difference: { right }, hasWrong, details }: Trail): Candidate[] {
  if (typeof right !== "string" || run.goal.isKnowable(right)) return [];
  const first = run.messages.find(({ sequence, text }) => sequence < made.sequence && hasWrong(text));
  return [
    candidate({
      code: "reference_unsupported",
      owner: "task",
      at: first ?? made,
      strength: "strong",
      signs: { "the customer gave another": first?.actor === "user" },
      evidence: [first ? quoteValue(first, hasWrong) : quoteCall(made), quoteReference(wanted)],
      details,
      headline: () =>
        `The task expects ${/\s/.test(right) ? quoted(right) : right}, which is in neither the instruction nor any record that the agent may read.`,
    }),
  ];
}
