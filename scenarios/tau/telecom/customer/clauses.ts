import { sentencesOf } from "../../cues.ts";

/** A part of a sentence, in lower case. An order starts at its verb. */
export interface Clause {
  text: string;
  mood: "order" | "question" | "statement";
  /** Whether an earlier clause of the sentence sets a condition, such as "if" or "otherwise". */
  conditional: boolean;
  /** The text of the sentence's earlier clauses. */
  before: string;
  sentence: string;
}

const words = (list: string) => `(?:${list.trim().split(/,\s+/).join("|")})`;

/** These are the verbs that can start an order, without their "-e" or "-ing" endings. */
const VERB_STEM =
  words(`turn, switch, toggl, flipp?, shutt?, putt?, enabl, re-?enabl, disabl, activat, deactivat, disconnect,
  (?:re)?connect, sett?, chang, select, choos, pick, resett?, restor, restart, reboot, power, re-?seat, remov, tak, eject,
  re-?insert, popp?, grant, allow, giv, pay, accept, approv, complet, mak, ensur, (?:double-|re-?)?check, look, se, verify,
  confirm, tell, lett?, read, hav(?=e a look), (?:re-?)?runn?, test, measur, send, open, go, navigat, find, tapp?, adjust,
  fix, sort, updat, review, correct, us, unlock, enter, do(?= a), perform, follow, click, press, proceed, settl`);
const LEAD_IN =
  words(`please, kindly, first, firstly, next, now, then, also, just, finally, lastly, yes, and, so, again, quickly,
  simply, (?:can|could|would|will) you, let's, let us, go ahead and, try (?:to|and), i(?:'ll| will|'d| would)? (?:need|like|want) you to,
  you(?:'ll| will)? (?:need to|have to|should|must|want to), i(?:'d| would)? (?:recommend|suggest)(?: that)? you, be sure to,
  (?:the|your) (?:next|first|last) (?:step|thing to do) is to, (?:all|what|the \\w+ thing) i need you to do is(?: to)?, (?:step )?\\d+[.):], [-•]`);
const BEFORE_GERUND = words(
  "try, mind, (?:start|begin|you can do (?:this|that)) by, i(?:'d| would)? (?:recommend|suggest), how about",
);

/** A boundary is tried at every comma and "and", so it must not look ahead through a whole sentence of lead-ins. */
const MAX_LEAD_INS = 8;

const LEAD_INS = new RegExp(`^(?:${LEAD_IN}[,:]? +)*(?:(${BEFORE_GERUND}) +)?`);
const VERB = new RegExp(`^${VERB_STEM}(e{0,2}|ing)\\b`);
const CLAUSE_BOUNDARY = new RegExp(
  `(?:[,;:]| [-–—]|—|(?= (?:and|then|but) )) *(?:but )?(?=(?:${LEAD_IN}[,:]? +){0,${MAX_LEAD_INS}}(?:${BEFORE_GERUND} +)?(?:${VERB_STEM}(?:e{0,2}|ing)|don't|do not|leave|keep)\\b)`,
);

/** A verb after one of these phrases is not an order. It is the agent's own action, an offer or something to avoid. */
const NOT_AN_ORDER =
  /\b(?:i|we)(?:'ll|'ve| can| will| have| may| might| could| am going to)\b|\bhow to\b|\bwould you like\b|\b(?:don't|do not|never|avoid|no need to)\b/;
const OFFER = /\b(?:would you like|do you want|shall i|should i|may i|need (?:any )?help)\b/;
/**
 * Agents may name the phone's tools, as upstream's manual does. With this prefix removed, "use toggle_data()" reads as
 * the order "toggle data".
 */
const USE_OF_A_TOOL = /\b(?:use|using|call|run) (?:the |your )?[`*]*(can_)?(?=[a-z]+_[a-z])/gi;
const MAX_SENTENCE_CHARS = 600;

export function clausesOf(message: string): Clause[] {
  return sentencesOf(message.replace(USE_OF_A_TOOL, (_, can) => (can ? "try to " : ""))).flatMap((sentence) =>
    clausesIn(sentence.trim().slice(0, MAX_SENTENCE_CHARS)),
  );
}

function clausesIn(sentence: string): Clause[] {
  const lower = sentence.toLowerCase().replace(/["“”]/g, "").replace(/[‐‑]/g, "-");
  // A list item such as "- If airplane mode is on" is a question, since it continues a "let me know:".
  const asks = (lower.endsWith("?") || /^[-•] (?:if|whether)\b[^,]*$/.test(lower)) && !OFFER.test(lower);
  const clauses: Clause[] = [];
  for (const part of lower.split(CLAUSE_BOUNDARY)) {
    const [lead = "", gerundLead] = LEAD_INS.exec(part) ?? [];
    const text = part.slice(lead.length);
    const ending = VERB.exec(text)?.[1];
    const earlier = clauses.filter(({ mood }) => mood !== "order").map((clause) => clause.text);
    // In "Since you've enabled it, set the mode and restarted", "set" is a past tense and not an order.
    const recounts =
      /^(?:re)?set /.test(text) &&
      earlier.some((before) => /^(?:since|because|now that) you(?:'ve| have)/.test(before));
    const isRuledOut =
      recounts ||
      (!lead.includes("please") && earlier.some((before) => !before.startsWith("if") && NOT_AN_ORDER.test(before)));
    const isOrder =
      ending !== undefined &&
      !isRuledOut &&
      (ending !== "ing" || gerundLead !== undefined || clauses.at(-1)?.mood === "order");
    const conditional = earlier.some((before) => /^(?:if|in that case|otherwise)\b/.test(before));
    const before = clauses.map((clause) => clause.text).join(", ");
    clauses.push({ text, mood: isOrder ? "order" : asks ? "question" : "statement", conditional, before, sentence });
  }
  return clauses;
}
