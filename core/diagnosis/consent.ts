import { agrees, does } from "./speech.ts";
import { type Call, lastBy, saidBy, type Transcript } from "./transcript.ts";
import { quoted } from "./words.ts";

/** A request for a yes still stands after this many of the agent's messages, which may ask for a detail or two. */
const RECENT_TURNS = 3;

export const NEVER_ASKED = "without having put it to the customer";

/**
 * Completes "The agent made the call at `sequence` ...", or is null if the customer had confirmed it. One who says yes
 * and is then asked for one more detail has still confirmed, unless a change came in between.
 */
export function findConsentFault<Made extends Call>(
  run: Transcript<Made>,
  sequence: number,
  isChange: (call: Made) => boolean,
): string | null {
  const answer = lastBy("user", run, sequence);
  const question = answer && lastBy("agent", run, answer.sequence);
  if (!answer || !question) return NEVER_ASKED;
  if (agrees(answer.text)) return null;

  const hesitates = does("backs_out", answer.text) || /\?|\bnot sure\b/i.test(answer.text);
  const lastChange = run.calls.findLast((call) => call.sequence < answer.sequence && isChange(call));
  const wasPut = saidBy("agent", run, answer.sequence)
    .slice(-RECENT_TURNS)
    .some((said) => said.sequence > (lastChange?.sequence ?? 0) && does("asks_to_confirm", said.text));
  if (wasPut && !hesitates) return null;
  const heard = `the customer's last words, at action ${answer.sequence}, were ${quoted(answer.text)}`;
  return does("asks_to_confirm", question.text) ? `without a yes: ${heard}` : `without asking for a yes: ${heard}`;
}
