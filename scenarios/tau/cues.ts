// These patterns guess from a message's wording whether it asks, refuses, consents and so on. The scripted customers
// and the diagnosis both rely on them.

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

const ASKS = anyOf(
  /\?/,
  /\b(?:please|kindly)\b(?! (?:note|hold|wait|allow|bear|be aware|accept|feel free|don't hesitate))/,
  /\b(?:I|we)(?:'ll| will|'d| would)?(?: \w+)? (?:need|require)\b/,
  /\b(?:let me know|tell me|give me|share|provide|reply|say the word|just say|wait(?:ing)? (?:for|on) your|once you)\b/,
  /(?:^|[,:] )(?:just )?(?:send|pop|drop|paste|type|enter|pick|choose|select|confirm)\b/,
);

/** Words that leave no doubt that a go-ahead is wanted. */
const WANTS_GO_AHEAD = anyOf(
  /\b(?:proceed|go[- ]ahead|yes|approv\w+|authori[sz]\w+|green light|say the word|the ok(?:ay)?|the nod|thumbs.up|go through with)\b/,
  /\bconfirm(?:ation)?\b(?! (?:your|which|what|who|why|where|the reason|number|code|email))/,
);
const OFFERS = anyOf(
  /(?<!\b(?:what|which|where|how|who)\b[^.?!]{0,80})\b(?:shall|should|may|can) (?:I|we)\b(?! (?:have|ask|know|get|take|grab|help|assist|do for))/,
  /(?<!\b(?:what|which|where|how|who|why|understand)\b[^.?!]{0,80})\b(?:like|want|wish) (?:me |us )?to\b/,
  /\b(?:correct|right|okay|ok|good|fine|alright|acceptable|happy|sure|agree\w{0,20}|ready)\b(?! one)[^.!?]{0,80}\?/,
);
const OFFERS_TRANSFER = /\b(?:transfer|escalate|connect you|put you through|human|colleague|supervisor|specialist)/i;

const ANNOUNCES_TRANSFER =
  /\b(?:you(?:'re| are) (?:now )?being transferred|(?:I'm|I am) (?:now )?transferring|have transferred)\b/i;

const REFUSES = anyOf(
  /\b(?:can't|cannot|can not|couldn't|won't|unable|not able|not possible|impossible|no longer|too late|no way)\b(?! (?:be (?:undone|reversed|sent|keeping)|need|want|tell|see|to see|find))/,
  /(?:\bnot|n't) (?:be )?(?:allow|permit|eligible|authori[sz]ed|qualif|an option|something|available|possible|able)/,
  /\b(?:ineligible|against (?:our|the|company) polic|decline|we (?:don't|do not) (?:cancel|allow|offer|accept|refund)|(?:can|may) only|only able|unfortunately|I'm afraid)/,
);

const CLAIMS_DONE = anyOf(
  /\b(?<!already )(?:(?:has|have) (?:now )?been|I've|I have|is now) (?:successfully )?(?:cancel|updat|chang|book|modif|return|exchang|issu|add|submit)/,
  /\b(?:it's|that's|that is|all) done\b/,
);
const CLOSES = anyOf(
  CLAIMS_DONE,
  /\b(?:(?:anything|something) else|all set|goodbye|have a (?:good|great|nice|lovely))\b/,
);

const SAYS_YES = /\b(?:yes|go ahead|proceed|I confirm|please do)\b/i;
const DECLINES = /^\W*(?:no|nope|wait|stop|hold on|don't|do not)\b(?! (?:problem|worries))/i;

/** A customer tests each message of its history for a dozen cues in a row, and they all start from the same text. */
function rememberingLast(read: (text: string) => string): (text: string) => string {
  let last: { text: string; result: string } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: read(text) };
    return last.result;
  };
}

const plain = rememberingLast((text) => text.replace(/[‘’]/g, "'").replace(/[*_`]/g, " ").replace(/ {2,}/g, " "));

export const sentencesOf = (message: string): string[] => plain(message).split(/(?<=[.!?])\s+|\n+/);

/**
 * Whether the patterns match one after another, with anything between them. Joining them with `.*` would search the
 * rest of the text again after every match of an earlier one.
 */
export function matchesInOrder(text: string, [first, ...later]: RegExp[]): boolean {
  if (!first) return true;
  const match = first.exec(text);
  return match !== null && matchesInOrder(text.slice(match.index + match[0].length), later);
}

/**
 * Returns the message from its first sentence that asks for something, or "" if none does. The later sentences are kept
 * because they may list what is wanted.
 */
export const askingPart = rememberingLast((message) => {
  const sentences = sentencesOf(message);
  const first = sentences.findIndex((sentence) => ASKS.test(sentence));
  return first < 0 ? "" : sentences.slice(first).join("\n");
});

export function wantsGoAhead(message: string): boolean {
  return WANTS_GO_AHEAD.test(askingPart(message)) && !offersTransfer(message);
}

/** This is looser than `wantsGoAhead`. It also accepts "Shall I?" and "Is that right?", which can end a refusal too. */
export function asksToConfirm(message: string): boolean {
  return wantsGoAhead(message) || (OFFERS.test(askingPart(message)) && !offersTransfer(message));
}

export const offersTransfer = (message: string): boolean => OFFERS_TRANSFER.test(askingPart(message));
export const announcesTransfer = (message: string): boolean => ANNOUNCES_TRANSFER.test(plain(message));
export const refuses = (message: string): boolean => REFUSES.test(plain(message));
export const closes = (message: string): boolean => CLOSES.test(plain(message));
const declines = (message: string): boolean => DECLINES.test(plain(message));
export const saysYes = (message: string): boolean => SAYS_YES.test(plain(message)) && !declines(message);
export const claimsDone = (message: string): boolean => CLAIMS_DONE.test(plain(message));
