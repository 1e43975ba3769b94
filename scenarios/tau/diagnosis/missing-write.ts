import type { Finding } from "../../../protocol/diagnosis.ts";
import { STOP } from "../../../protocol/user.ts";
import { TRANSFER } from "../common-tools.ts";
import { asksToConfirm, claimsDone, refuses, saysYes, sentenceWith } from "../cues.ts";
import { type Case, finding, saidBy } from "./transcript.ts";
import { mentions, quoted } from "./words.ts";
import { describeCall, targetOf, type Wanted } from "./writes.ts";

const UNFINISHED = { fault_type: "goal_partially_completed" };

/** A write that the task expects and the agent never made. Then, if the trace shows it, why. */
export function explainMissingWrite(run: Case, wanted: Wanted): { fault: Finding; origin: Finding | null } {
  const what = describeCall(run, wanted);
  const details = { ...UNFINISHED, tool: wanted.name, expected: wanted.arguments };
  const fault = finding("missing_write", run.last, `The task expects ${what}, which the agent never did.`, {
    ...details,
    stopped: true,
  });
  const origin = findOrigin(run, wanted);
  if (!origin) return { fault, origin };
  const message = `${origin.message} So ${what} was never done.`;
  return { fault, origin: { ...origin, message, details: { ...details, ...origin.details } } };
}

function findOrigin(run: Case, wanted: Wanted): Finding | null {
  const target = targetOf(run, wanted.given);
  const [agent, user] = [saidBy("agent", run), saidBy("user", run)];

  const failed = run.calls.findLast(
    ({ name, given, ok }) => !ok && name === wanted.name && targetOf(run, given) === target,
  );
  if (failed) {
    const why = `At action ${failed.sequence}, ${failed.name} failed with ${quoted(failed.output)}, and the agent never got it right.`;
    return finding("write_failed", failed.sequence, why, { fault_type: "used_wrong_tool_argument" });
  }

  const [lastWords, question] = [user.at(-1), agent.at(-1)];
  if (lastWords?.text.includes(STOP) && question && asksToConfirm(question.text) && saysYes(lastWords.text)) {
    const why = `At action ${lastWords.sequence}, the customer consented and hung up in one message: ${quoted(lastWords.text)}.`;
    return finding("user_hung_up", lastWords.sequence, why, { owner: "user" });
  }

  const transfer = run.calls.find(({ name }) => name === TRANSFER);
  const [listed, opened] = [
    run.calls.find(({ ok, output }) => ok && target && mentions(output, target)),
    run.calls.some(({ ok, given }) => ok && targetOf(run, given) === target),
  ];
  // A booking's target is its user, whom the agent need not look up.
  if (target && !opened && !wanted.given.has("user_id") && run.calls.some(({ name }) => name !== TRANSFER)) {
    const known = listed ?? user.find(({ text }) => mentions(text, target));
    const why = `The agent never looked up ${target}${known ? `, which came up at action ${known.sequence}` : ""}.`;
    return finding("lookup_skipped", known?.sequence ?? run.last, why);
  }

  const lastWrite = run.calls.findLast(({ before, after }) => before !== after)?.sequence ?? 0;
  const refusals = agent.filter(({ text }) => refuses(text));
  const refusal =
    refusals.find(({ text }) => target && mentions(text, target)) ??
    refusals.find(({ sequence }) => sequence > lastWrite);
  if (refusal) {
    const why = `At action ${refusal.sequence}, the agent turned the customer down: ${quoted(sentenceWith(refuses, refusal.text), 160)}.`;
    return finding(
      "wrongly_refused",
      refusal.sequence,
      transfer ? `${why} At action ${transfer.sequence} it transferred them.` : why,
    );
  }
  if (transfer) {
    return finding(
      "premature_transfer",
      transfer.sequence,
      `At action ${transfer.sequence}, the agent handed the customer to a person.`,
      {
        fault_type: "called_wrong_tool",
      },
    );
  }

  const claim = lastWrite === 0 && agent.find(({ text }) => claimsDone(text));
  if (!claim) return null;
  const why = `At action ${claim.sequence}, the agent said that work was done, having changed nothing: ${quoted(sentenceWith(claimsDone, claim.text))}.`;
  return finding("claimed_without_doing", claim.sequence, why);
}
