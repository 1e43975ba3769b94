import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { PROFILE } from "../common-tools.ts";
import {
  askingPart,
  asksToConfirm,
  claimsDone,
  matchesInOrder,
  offersTransfer,
  refuses,
  saysYes,
  sentenceWith,
} from "../cues.ts";
import { TRANSFERRED } from "../signals.ts";
import { findExpectedBreach } from "./policy.ts";
import { type Case, finding, saidBy, transferOf } from "./transcript.ts";
import { mentions, quoted } from "./words.ts";
import { describeCall, targetOf, type Wanted } from "./writes.ts";

const DOES_NOT_KNOW = /\b(?:don.t|do not|can.t|cannot) (?:\w+ )?(?:remember|recall|have|know|find)\b/i;
const saysUnknown = (what: RegExp) => (text: string) =>
  text.split(/[.?!]/).some((sentence) => matchesInOrder(sentence, [DOES_NOT_KNOW, what]));
const lacksId = saysUnknown(/\b(?:id|number|details|information|it|that|them)\b/i);
const deniesId = saysUnknown(/\b(?:user id|either|that information|those)\b/i);
const UNFINISHED = { fault_type: "goal_partially_completed" };

/** A write that the task expects and the agent never made. Then, if the trace shows it, why. */
export function explainMissingWrite(run: Case, wanted: Wanted): { fault: Finding; origin: Finding | null } {
  const what = describeCall(run, wanted);
  const details = { ...UNFINISHED, tool: wanted.name, expected: wanted.arguments };
  const target = targetOf(run, wanted.given);
  const asked = saidBy("user", run).findLast(
    ({ text }) => isAbout(run, wanted, text) && target && mentions(text, target),
  );
  const raised = asked ? ` The customer had last spoken of it at action ${asked.sequence}.` : "";
  const fault = finding("missing_write", run.last, `The task expects ${what}, which the agent never did.${raised}`, {
    ...details,
    stopped: true,
  });
  const origin = findOrigin(run, wanted);
  if (!origin) return { fault, origin };
  const message = `${origin.message} So ${what} was never done.`;
  return { fault, origin: { ...origin, message, details: { ...details, ...origin.details } } };
}

type Clue = (run: Case, wanted: Wanted) => Finding | null;

/** The first that fits is the cause. */
function findOrigin(run: Case, wanted: Wanted): Finding | null {
  const clues = [failedAttempt, hungUp, withheldId, neverLookedUp, claimed, refused, transferred, neverAsked];
  return clues.map((clue) => clue(run, wanted)).find(Boolean) ?? null;
}

const failedAttempt: Clue = (run, wanted) => {
  const target = targetOf(run, wanted.given);
  const failed = run.calls.findLast(
    ({ name, given, ok }) => !ok && name === wanted.name && targetOf(run, given) === target,
  );
  if (!failed) return null;
  const why = `At action ${failed.sequence}, ${failed.name} failed with ${quoted(failed.output)}, and the agent never got it right.`;
  return finding("write_failed", failed.sequence, why, { fault_type: "used_wrong_tool_argument" });
};

export function hungUp(run: Case): Finding | null {
  const [lastWords, question] = [saidBy("user", run).at(-1), saidBy("agent", run).at(-1)];
  if (!lastWords || !question || run.outcome.reason !== "user_stop") return null;
  const wantsTransfer = offersTransfer(question.text) && lastWords.text.includes(TRANSFERRED) && !transferOf(run);
  if (!wantsTransfer && !(asksToConfirm(question.text) && saysYes(lastWords.text))) return null;
  const why = `At action ${lastWords.sequence}, the customer consented and hung up in one message: ${quoted(lastWords.text)}.`;
  return finding("user_hung_up", lastWords.sequence, why, { owner: "user" });
}

const withheldId: Clue = (run) => {
  const { user_id, instruction } = run.task;
  const known =
    saidBy("user", run).some(({ text }) => mentions(text, user_id)) ||
    run.calls.some(({ ok, output }) => ok && output.includes(user_id));
  const asked = saidBy("agent", run).find(({ text }) => /user id/i.test(askingPart(text)));
  const denial = asked && saidBy("user", run).find(({ sequence, text }) => sequence > asked.sequence && deniesId(text));
  if (known || !denial || !mentions(instruction, user_id)) return null;
  const why = `The customer never gave their user id, though their instruction has it. At action ${denial.sequence} they said ${quoted(denial.text)}.`;
  return finding("user_withheld", denial.sequence, why, { owner: "user" });
};

const neverLookedUp: Clue = (run, { given }) => {
  const target = targetOf(run, given);
  if (!target || run.calls.some((call) => call.ok && targetOf(run, call.given) === target)) return null;
  const listed = run.calls.find(({ ok, tool, output }) => ok && tool?.kind === "read" && mentions(output, target));
  const lacking = saidBy("user", run).find(({ text }) => lacksId(text));
  if (lacking && !listed && !run.calls.some(({ name }) => name === PROFILE)) {
    const why = `At action ${lacking.sequence}, the customer said ${quoted(lacking.text)}. The agent never called ${PROFILE}, which lists what they have.`;
    return finding(
      "lookup_skipped",
      saidBy("agent", run).find(({ sequence }) => sequence > lacking.sequence)?.sequence ?? run.last,
      why,
    );
  }
  // A write on the user, such as a booking, needs no lookup of its target.
  if (!listed || given.has("user_id") || transferOf(run)) return null;
  return finding(
    "lookup_skipped",
    listed.sequence,
    `The agent never opened ${target}, which ${listed.name} listed at action ${listed.sequence}.`,
  );
};

const refused: Clue = (run, wanted) => {
  const target = targetOf(run, wanted.given);
  const aboutIt = (sentence: string) =>
    refuses(sentence) && isAbout(run, wanted, sentence) && !/\bneed\b|\bnote\b|\baccess\b/i.test(sentence);
  // One that the agent went back on, by writing to that record, was not its last word.
  const wrote =
    run.calls.findLast(({ before, after, given }) => before !== after && targetOf(run, given) === target)?.sequence ??
    0;
  const refusals = saidBy("agent", run).filter(({ sequence, text }) => sequence > wrote && sentenceWith(aboutIt, text));
  const others = run.calls
    .flatMap(({ given }) => targetOf(run, given) ?? [])
    .filter((id) => id !== target && id !== run.task.user_id);
  const refusal =
    refusals.find(({ text }) => target && mentions(text, target)) ??
    refusals.find(({ text }) => !others.some((id) => mentions(text, id)));
  if (!refusal) return null;
  const why = `At action ${refusal.sequence}, the agent turned the customer down: ${quoted(sentenceWith(aboutIt, refusal.text) ?? "", 170)}.`;
  const breach = findExpectedBreach(run, wanted);
  if (breach) {
    const backed = `${why} The policy backs it: had it agreed, it would have ${breach.what}.`;
    return finding("task_breaks_policy", refusal.sequence, backed, { owner: "task", policy_code: breach.code });
  }
  return finding("wrongly_refused", refusal.sequence, transferOf(run) ? `${why} Later it transferred them.` : why);
};

const transferred: Clue = (run) => {
  const at = transferOf(run)?.sequence;
  const why = `At action ${at}, the agent handed the customer to a person.`;
  return at ? finding("premature_transfer", at, why, { fault_type: "called_wrong_tool" }) : null;
};

const claimed: Clue = (run, wanted) => {
  const wroteNothing = run.calls.every(({ before, after }) => before === after);
  const others = run.calls.filter(({ name, ok }) => ok && name === wanted.name).length > 0;
  // What it says of another record, which it did change, is no claim about this one.
  const changed = run.calls.flatMap(({ before, after, given }) => (before !== after && targetOf(run, given)) || []);
  const isBacked = (sentence: string) =>
    changed.some((id) => id !== targetOf(run, wanted.given) && mentions(sentence, id));
  const claims = (sentence: string) =>
    claimsDone(sentence) && (wroteNothing || (!others && isAbout(run, wanted, sentence) && !isBacked(sentence)));
  const claim = saidBy("agent", run).find(({ text }) => sentenceWith(claims, text));
  if (!claim) return null;
  const why = `At action ${claim.sequence}, the agent said ${quoted(sentenceWith(claims, claim.text) ?? "", 170)} with no call behind it.`;
  return finding("claimed_without_doing", claim.sequence, why);
};

const neverAsked: Clue = (run, wanted) => {
  const said = saidBy("user", run);
  if (said.some(({ text }) => isAbout(run, wanted, text)) || !isAbout(run, wanted, run.task.instruction)) return null;
  const why = `The customer left at action ${run.last} without having asked for it, though their instruction does.`;
  return run.outcome.reason === "user_stop" ? finding("user_never_asked", run.last, why, { owner: "user" }) : null;
};

function isAbout({ domain }: Case, { name }: Wanted, text: string): boolean {
  return domain.tools.find((tool) => tool.name === name)?.topic?.test(text) ?? true;
}
