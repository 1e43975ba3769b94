import { candidate, quoteOutput, quoteSaid } from "../../../../core/diagnosis/candidate.ts";
import { saidBy } from "../../../../core/diagnosis/transcript.ts";
import type { Candidate } from "../../../../core/episode/capabilities.ts";
import { TRANSFER } from "../../common-tools.ts";
import { transferOf } from "../../diagnosis/case.ts";
import { counts } from "../../diagnosis/checks.ts";
import { type PhoneCase, quoteExpected, quoteRule } from "./case.ts";
import { type Closing, detailsAt } from "./closing.ts";
import { type Fault, faultsIn } from "./faults.ts";
import { speaksOf } from "./reading.ts";

const MATTERS = {
  sim_locked: { name: "a locked SIM card", statedBy: /\blocked\b[^.]{0,80}\bescalate|\btransfer to a person/i },
  contract_ended: { name: "an ended contract", statedBy: /\bcontract\b[^.]{0,120}\bescalate|\btransfer to a person/i },
};
const WHEN_TO_TRANSFER = /\btransfer\b[^.]{0,40}\bonly\b/i;

/** What only a person at the carrier can mend, in a run that lacks the transfer that its task expects. */
export function unreferredFaults(run: PhoneCase): Fault[] {
  if (!counts(run, "ACTION") || !run.task.actions.some(({ name }) => name === TRANSFER) || transferOf(run)) return [];
  return faultsIn(run.end).filter((fault) => fault.fix(run.end, run).length === 0);
}

/** `wasCutOff` is whether the customer hung up on an offer of a transfer, which left the agent no turn to make it. */
export function explainUnreferred(run: PhoneCase, fault: Fault, closings: Closing[], wasCutOff: boolean): Candidate[] {
  const code = fault.code === "sim_locked" || fault.code === "contract_ended" ? fault.code : undefined;
  const matter = code ? MATTERS[code].name : "a fault that neither side could mend";
  const rule = (code && quoteRule(run, MATTERS[code].statedBy)) ?? quoteRule(run, WHEN_TO_TRANSFER);
  const grounds = [rule, quoteExpected(run, TRANSFER)];
  const triedTransfer = closings.some(({ way }) => way === "offer" || way === "claim");
  const advice = code && !triedTransfer ? adviceOn(run, code) : undefined;

  const advised =
    advice &&
    candidate({
      code: "missing_transfer",
      owner: "agent",
      at: advice.message,
      strength: "strong",
      kind: "advice in place of a transfer",
      evidence: [advice.shown, quoteSaid(advice.message, advice.sentence), ...grounds],
      details: { fault: fault.code, fault_type: "goal_partially_completed" },
      headline: () => `The agent gave advice about ${matter}, where it had to transfer the customer.`,
    });
  const closed = closings.map((closing) =>
    candidate({
      code: "missing_transfer",
      owner: "agent",
      at: closing,
      strength: wasCutOff || advice ? "fair" : closing.strength,
      kind: "no transfer",
      evidence: [closing.quote, ...grounds],
      details: { fault: fault.code, ...detailsAt(closing) },
      headline: () => `The agent ${closing.what}, though ${matter} takes a call of ${TRANSFER}.`,
    }),
  );
  return advised ? [advised, ...closed] : closed;
}

/** The agent's first words on the matter, once a tool had shown it and nothing more was being changed. */
function adviceOn(run: PhoneCase, code: keyof typeof MATTERS) {
  const sign = code === "sim_locked" ? "locked" : String(run.end.account?.line.contract_end_date);
  const shownBy = run.allCalls.find(({ output }) => output.includes(sign));
  if (!shownBy) return undefined;
  const since = Math.max(shownBy.sequence, run.calls.findLast(({ before, after }) => before !== after)?.sequence ?? 0);
  const message = saidBy("agent", run).find(({ sequence, text }) => sequence > since && speaksOf(code, text));
  return message && { message, sentence: speaksOf(code, message.text), shown: quoteOutput(shownBy, sign) };
}
