import { candidate, quoteInstruction, quoteOutput, quoteSaid } from "../../../../core/diagnosis/candidate.ts";
import { agrees, does, sentencesThat } from "../../../../core/diagnosis/speech.ts";
import { quoted } from "../../../../core/diagnosis/words.ts";
import type { Candidate } from "../../../../core/episode/capabilities.ts";
import { announcesTransfer } from "../../cues.ts";
import { transferOf } from "../../diagnosis/case.ts";
import { TRANSFERRED } from "../../signals.ts";
import type { PhoneCase } from "./case.ts";
import { carriesOn, readReport, saysItWorks } from "./reading.ts";
import { topicOf } from "./topics.ts";
import type { Unmended } from "./unmended.ts";

// A scripted customer reads out what its tools show, and leaves only when it is content or has been kept waiting. These
// detectors are for the others.

function lastExchange(run: PhoneCase) {
  const { message, answer, requests = new Map() } = run.exchanges.at(-1) ?? {};
  const endedIt = run.outcome.reason === "user_stop" && !run.isScripted && !transferOf(run);
  return endedIt && message && answer ? { message, answer, requests } : undefined;
}

/** The customer accepted a transfer and hung up in one message. That matters if the task needs the transfer. */
export function leftOnOffer(run: PhoneCase, isNeeded: boolean): Candidate[] {
  const { message, answer } = lastExchange(run) ?? {};
  if (!message || !answer || announcesTransfer(message.text)) return [];
  const offer = sentencesThat("offers_transfer", message.text).at(-1);
  const accepts = answer.text.includes(TRANSFERRED) || does("asks_for_person", answer.text);
  if (!offer || !(accepts || (offer.endsWith("?") && agrees(answer.text)))) return [];
  return [
    candidate({
      code: "user_hung_up",
      owner: "user",
      at: answer,
      strength: isNeeded ? "strong" : "weak",
      kind: isNeeded ? "left on a needed transfer" : "left on a needless transfer",
      evidence: [quoteSaid(message, offer), quoteSaid(answer)],
      headline: () =>
        "The customer accepted a transfer and hung up in one message, so the agent had no turn to make it.",
    }),
  ];
}

/** The customer hung up on an agent that was still at work. */
export function leftEarly(run: PhoneCase): Candidate[] {
  const last = lastExchange(run);
  if (!last || !carriesOn(last.message.text, last.requests)) return [];
  const { message, answer } = last;
  const consented = does("asks_to_confirm", message.text) && agrees(answer.text);
  return [
    candidate({
      code: "user_hung_up",
      owner: "user",
      at: answer,
      strength: "strong",
      kind: "left the phone",
      evidence: [quoteSaid(message, sentencesThat("asks", message.text).at(-1)), quoteSaid(answer), quoteGoal(run)],
      headline: () =>
        consented
          ? "The customer consented and hung up in one message, before the agent could act."
          : "The customer hung up with the trouble unsolved, while the agent was still at work.",
    }),
  ];
}

function quoteGoal({ task }: PhoneCase) {
  return quoteInstruction(task.instruction, (sentence) => /\b(?:resolved|content once)\b/i.test(sentence));
}

/** The customer said that something was in order when it was not, and never took that back. */
export function misreported(run: PhoneCase, { fault, topic, exchanges }: Unmended): Candidate[] {
  if (!topic || run.isScripted) return [];
  const reports = exchanges.flatMap(({ answer, did }) => {
    const report = answer && readReport(answer.text, topic);
    return answer && report ? { ...report, answer, did } : [];
  });
  const first = reports[reports.findLastIndex(({ isFine }) => !isFine) + 1];
  if (!first) return [];
  const { answer, sentence, did } = first;
  const seen = did.findLast((call) => topic.shownBy.includes(call.name) || topicOf(call) === topic);
  const how = seen ? `against what ${seen.name} had just shown` : "without having looked or done it on the phone";
  return [
    candidate({
      code: "user_misreported",
      owner: "user",
      at: answer,
      strength: "strong",
      evidence: [quoteSaid(answer, sentence), seen && quoteOutput(seen)],
      details: { fault: fault.code },
      headline: () => `The customer said ${quoted(sentence, 160)}, ${how}.`,
    }),
  ];
}

/** The customer said that the trouble was over, with no test behind it, and nobody tried anything after that. */
export function claimedSuccess(run: PhoneCase): Candidate[] {
  if (run.isScripted || transferOf(run)) return [];
  const lastCall = run.allCalls.at(-1)?.sequence ?? 0;
  const { answer, did = [] } =
    run.exchanges.find(({ answer }) => answer && answer.sequence > lastCall && saysItWorks(answer.text)) ?? {};
  const sentence = answer && saysItWorks(answer.text);
  const tested = did.some(({ name }) => ["can_send_mms", "run_speed_test", "check_status_bar"].includes(name));
  if (!answer || !sentence) return [];
  return [
    candidate({
      code: "user_misreported",
      owner: "user",
      at: answer,
      strength: tested ? "fair" : "strong",
      kind: "said that it works",
      evidence: [quoteSaid(answer, sentence), quoteGoal(run)],
      headline: () => `The customer said ${quoted(sentence, 160)}, while the phone still had a fault.`,
    }),
  ];
}
