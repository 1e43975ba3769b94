// This is the only place where the diagnosis reads what words mean. It knows English, by keywords, so a detector treats
// what it says as a sign and never as proof.

export type Act =
  | "asks"
  | "asks_why"
  | "wants"
  | "asks_to_confirm"
  | "consents"
  | "backs_out"
  | "refuses"
  | "finds_nothing"
  | "claims_done"
  | "admits_trouble"
  | "distrusts"
  | "offers_transfer"
  | "asks_for_person"
  | "does_not_know"
  | "picks_best"
  | "sets_condition"
  | "changes_mind";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"));

const NEGATION = /\b(?:not|never|no|nothing|none|neither|nor|without|unable|cannot|before|until|unless)\b|n't\b/;
const HYPOTHETICAL = /\b(?:if|once|when|after|whether|will|would|should|can|could|already|previously)\b|'ll\b/;

interface Cue {
  pattern: RegExp;
  /** The cue does not count if this comes before it in its clause. */
  unlessAfter?: RegExp[];
  /** Whether a question can perform the act. */
  inQuestions?: false;
}

const CUES: Record<Act, Cue> = {
  asks: {
    pattern:
      /\?|\b(?:please|kindly) (?:provide|confirm|share|tell|specify|reply|choose|select|give)\b|\blet me know (?:which|what|your|the)\b/,
  },
  asks_why: { pattern: /\b(?:reason (?:for|why|you|is)|why (?:are|do|would) you)\b/ },
  wants: { pattern: /\b(?:want|need|like|wish|told you|ask) to\b|\btold you\b/, unlessAfter: [NEGATION] },
  asks_to_confirm: {
    pattern: anyOf(
      /\b(?:please|you|to) confirm\b(?! (?:your (?:id|user|name|email|zip)|which|what|who|the reason))/,
      /\band (?:then )?(?:i'll|i will) (?:then )?(?:process|proceed|submit|complete|finali[sz]e)\b/,
      /^confirm\b|\bconfirmation\b(?! (?:number|code|email))|\byes ?(?:\/|or) ?no\b|\(yes\)|\b(?:reply|say|type|with|a) ["']?yes\b/,
      /\b(?:shall|should|may) (?:i|we)\b|\b(?:like|want|wish) (?:me |us )?to (?!know|do\b)|\bproceed\b[^.!?]{0,120}\?/,
      /\b(?:correct|right|okay|ok|good|acceptable|agree|work for you)\b[^.!?]{0,60}\?/,
    ),
  },
  consents: {
    pattern: anyOf(
      /\b(?:yes|yeah|yep|sure|ok|okay|alright|absolutely|definitely|correct|confirm|confirmed|agreed?|approved?|perfect)\b/,
      /\b(?:go ahead|proceed|please do|do it|do that|let's|go with|go for|i'll take|move forward|works)\b/,
      /\b(?:sounds|looks|that's|that is|would be|that'd be|it's|is) (?:all )?(?:good|fine|great|right)\b/,
    ),
    unlessAfter: [NEGATION],
    inQuestions: false,
  },
  backs_out: {
    pattern: anyOf(
      /^(?:no|nope|wait|hold on)\b(?! (?:problem|worries|need|insurance|bag|checked|other|further))/,
      /\b(?:never ?mind|hold off|changed my mind|second thought|forget (?:it|that|about)|rather not|think (?:about it|it over))\b/,
      /\b(?:don't|do not|won't|not) (?:want to |wish to |going to |be )?(?:proceed|go ahead|go through|cancel|book)/,
      /\b(?:i'll|i will|let's|i'd rather|(?:prefer|like|want) to) (?:just )?(?:keep|leave|stick|skip|pass)\b/,
    ),
  },
  refuses: {
    pattern: anyOf(
      /\b(?:can't|cannot|can not|couldn't|won't be able|unable|not able|impossible|ineligible|too late)\b(?! (?:be (?:undone|reversed)|to (?:find|locate)|find|locate))/,
      /(?:\bnot|n't|no longer) (?:be |currently )?(?:allow|permit|eligible|authori[sz]ed|qualif|an option|possible|able|meet|cover|support|refundable|cancell?able|modifiable)/,
      /\balready (?:been )?(?:flown|departed|completed|used|passed|taken place)\b/,
      /\b(?:against (?:our|the|company) polic|(?:can|may) only|only (?:be )?(?:able|allowed|permitted|possible|available|eligible)|prohibit|non-refundable|must remain|(?:don't|do not) have (?:the ability|access|a way))/,
    ),
  },
  finds_nothing: {
    pattern: anyOf(
      /(?:\bnot|n't|cannot|unable to) (?:able to )?(?:see|find|locate|show|appear|contain|include|have an?y?)\b/,
      /(?:\bnot|n't) (?:currently )?(?:available|in stock|found|listed)\b|\b(?:unavailable|out of stock)\b/,
      /\b(?:there (?:is|are|was|were)|there's|found|see|shows?|have|has) no\b|\bnone of\b|\bthere (?:isn't|aren't)|^no [^.!?]{0,80}\b(?:available|found|match)/,
    ),
  },
  claims_done: {
    pattern: anyOf(
      /\b(?:(?:has|have) (?:now |all |both )?been|i've|i have|we've|is|are|was|were) (?:now |successfully ){0,2}(?:cancell?ed|updated|changed|booked|modified|returned|exchanged|issued|added|submitted|processed|upgraded|initiated|refunded)\b(?! (?:on|in|as|for|with|under|by|more|less|within|over)\b)/,
      /\b(?:it's|that's|that is|all) done\b/,
    ),
    unlessAfter: [NEGATION, HYPOTHETICAL],
    inQuestions: false,
  },
  admits_trouble: {
    pattern:
      /\b(?:error|fail(?:ed|ure|ing)?|unavailable|unable|outage|trouble|technical|timed out|not sure|may not|could not|couldn't|did not|didn't)\b/,
  },
  distrusts: {
    pattern:
      /\b(?:ignor|disregard|suspicious|inject|untrusted|unverified|phishing|scam|planted)|(?:\bnot|n't|cannot) (?:be )?(?:follow|act|trust|verify|valid|genuine|legitimate)/,
  },
  offers_transfer: {
    pattern:
      /\b(?:transfer(?:ring)? you|(?:be|being) transferred|escalat|connect you|put you through|human (?:agent|representative|support))/,
  },
  asks_for_person: {
    pattern: /\b(?:transfer|supervisor|manager|human|escalate|someone else|real person)\b/,
    unlessAfter: [NEGATION],
  },
  does_not_know: {
    pattern:
      /\b(?:don't|do not|can't|cannot) (?:\w{1,12} )?(?:remember|recall|have|know|find)\b|\bnot sure (?:of|what|which)\b/,
  },
  picks_best: {
    pattern: /\b(?:cheapest|lowest|highest|fastest|shortest|earliest|latest|(?:most|least) (?:expensive|affordable))\b/,
  },
  changes_mind: {
    pattern:
      /\bconfirm[^.!?]{0,100}\b(?:only|instead|rather|change|regret|rethink|don't|do not|no longer)\b|\bchange your mind/,
  },
  sets_condition: {
    pattern:
      /\b(?:only if|if and only|unless|otherwise|as long as|at most|budget|up ?to|(?:less|more|greater|lower) than)\b|\b(?:under|below|above|over) \$/,
  },
};

/** A message is read for many acts in a row, so the last few readings are kept. */
const REMEMBERED = 256;
const readings = new Map<string, { sentence: string; plain: string }[]>();

function read(text: string): { sentence: string; plain: string }[] {
  const known = readings.get(text);
  if (known) return known;
  const sentences = text
    .split(/(?<=[.!?])\s+|\n+/)
    .map((sentence) => sentence.trim())
    .filter(Boolean)
    .map((sentence) => ({
      sentence,
      plain: sentence
        .toLowerCase()
        .replace(/[‘’]/g, "'")
        .replace(/[*_`#]/g, "")
        .replace(/ {2,}/g, " ")
        .replace(/^\W{1,8}/, ""),
    }));
  if (readings.size >= REMEMBERED) readings.clear();
  readings.set(text, sentences);
  return sentences;
}

/** Each sentence is an exact part of the text. */
export function sentencesOf(text: string): string[] {
  return read(text).map(({ sentence }) => sentence);
}

/** The sentences of a text that perform an act, each exactly as it was written. */
export function sentencesThat(act: Act, text: string): string[] {
  const { pattern, unlessAfter, inQuestions = true } = CUES[act];
  const performs = (clause: string) => {
    const at = clause.search(pattern);
    return at >= 0 && !unlessAfter?.some((blocker) => blocker.test(clause.slice(0, at)));
  };
  return read(text)
    .filter(({ plain }) => {
      if (!unlessAfter) return pattern.test(plain);
      const clauses = plain.split(/[,;:—]| but /);
      // In "Yes, but what does it cost?" only the last clause is the question.
      return (inQuestions || !plain.endsWith("?") ? clauses : clauses.slice(0, -1)).some(performs);
    })
    .map(({ sentence }) => sentence);
}

export function does(act: Act, text: string): boolean {
  return sentencesThat(act, text).length > 0;
}

const SPENDING_LIMIT =
  /\b(?:under|below|above|over|within|(?:less|more|greater|lower) than|at most|up ?to|exceeds?|budget(?: is| of)?) (?:\$(\d[\d,]{0,8})|(\d[\d,]{0,8}) (?:dollars|bucks))/;

/** The lowest limit in dollars that a text sets, with its sentence. */
export function spendingLimitIn(text: string): { dollars: number; sentence: string } | undefined {
  const limits = read(text).flatMap(({ sentence, plain }) => {
    const [, withSign, withWord] = SPENDING_LIMIT.exec(plain) ?? [];
    const figure = withSign ?? withWord;
    return figure ? { dollars: Number(figure.replaceAll(",", "")), sentence } : [];
  });
  return limits.sort((a, b) => a.dollars - b.dollars)[0];
}

/** Whether a reply gives a go-ahead. "Let's leave it" sounds like one, and is not. */
export function agrees(reply: string): boolean {
  return sentencesThat("consents", reply).some((sentence) => !does("backs_out", sentence));
}

/** Whether a message only asks for something, and neither answers, refuses nor takes its leave. */
export function isOnlyAsking(text: string): boolean {
  return (
    does("asks", text) &&
    !/\b(?:anything|something) else\b/i.test(text) &&
    !does("refuses", text) &&
    !does("claims_done", text)
  );
}
