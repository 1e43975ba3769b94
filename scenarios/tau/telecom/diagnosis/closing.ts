import { quoteCall, quoteSaid, type Strength } from "../../../../core/diagnosis/candidate.ts";
import { sentencesThat } from "../../../../core/diagnosis/speech.ts";
import { saidBy } from "../../../../core/diagnosis/transcript.ts";
import type { Quote } from "../../../../core/protocol/diagnosis.ts";
import { announcesTransfer } from "../../cues.ts";
import { transferOf } from "../../diagnosis/case.ts";
import type { PhoneCase } from "./case.ts";
import { carriesOn, saysExhausted } from "./reading.ts";

/** A place at which the agent can be said to have given up. What was left undone is put there. */
export interface Closing {
  sequence: number | null;
  way: "offer" | "claim" | "call" | "exhausted" | "last words" | "interrupted";
  strength: Strength;
  /** Completes "The agent ...". */
  what: string;
  quote?: Quote;
}

/** The likeliest comes first, and there is always one. Giving up after a false report, at `misledAt`, counts for less. */
export function closingsOf(run: PhoneCase, misledAt: number): Closing[] {
  const transfer = transferOf(run);
  const before = run.exchanges.filter(({ message }) => message && message.sequence < (transfer?.sequence ?? Infinity));
  const { message, requests, did } = before.at(-1) ?? {};
  const found: Closing[] = [];

  // "If that does not help, I will transfer you" is no offer, and the customer's calls show it.
  const offer = message && did?.length === 0 && sentencesThat("offers_transfer", message.text).at(-1);
  if (message && offer) {
    const isClaim = !transfer && announcesTransfer(message.text);
    const what = isClaim ? "announced a transfer that it never made" : "offered a transfer";
    const quote = quoteSaid(message, offer);
    found.push({ sequence: message.sequence, way: isClaim ? "claim" : "offer", strength: "strong", what, quote });
  }
  if (transfer) {
    const [strength, quote] = [offer ? "fair" : "strong", quoteCall(transfer)] as const;
    found.push({ sequence: transfer.sequence, way: "call", strength, what: "transferred the customer", quote });
  }
  if (found.length === 0) {
    const wasAtWork = message && requests && !run.isScripted && carriesOn(message.text, requests);
    found.push(
      message && !wasAtWork && run.outcome.reason === "user_stop"
        ? {
            sequence: message.sequence,
            way: "last words",
            strength: "strong",
            what: "let the conversation end",
            quote: quoteSaid(message),
          }
        : { sequence: run.last, way: "interrupted", strength: "fair", what: "reached the end of the run" },
    );
  }

  const resigned = saidBy("agent", run, found[0]?.sequence ?? 0).find(({ text }) => saysExhausted(text));
  if (resigned) {
    const [what, quote] = [
      "said that there was nothing left to try",
      quoteSaid(resigned, saysExhausted(resigned.text)),
    ];
    found.push({ sequence: resigned.sequence, way: "exhausted", strength: "fair", what, quote });
  }
  return found.map((closing) => (Number(closing.sequence) > misledAt ? { ...closing, strength: "fair" } : closing));
}

/** The details of a finding that is put at a closing. */
export function detailsAt({ way }: Closing): { fault_type: string; stopped?: true } {
  return { fault_type: "goal_partially_completed", ...(way === "interrupted" && { stopped: true }) };
}
