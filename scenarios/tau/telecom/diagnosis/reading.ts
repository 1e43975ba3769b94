import { does, sentencesOf } from "../../../../core/diagnosis/speech.ts";
import { TOPICS, type Topic } from "./topics.ts";

// This is the only place where the telecom diagnosis reads what words mean. The scripted customer must be sure of an
// order before it acts. This reading need not be: a verb anywhere near a topic will do.

/** `flip` is to toggle a switch whichever way it stands. `mention` names the topic and asks nothing that was understood. */
export type Ask = "fix" | "flip" | "contrary" | "vague" | "look" | "mention";

export interface Request {
  ask: Ask;
  /** An exact part of the message. */
  sentence: string;
}

const MAX_SENTENCE_CHARS = 600;

const BOUNDARY =
  /[,;:—–]| - | (?:and|then|but|or) |(?= (?:if|so|because|since|which|when|once|while|unless|until|by|please) )/;
const ORDER =
  /\b(?:(?:turn|switch|flip|flick|shut|set|reset|put|pop|get|tap|select|pick|(?:dis|re)?connect|re-?seat|(?:re-?)?insert|eject|pull|grant|allow|add|pay|accept|proceed|restart|reboot|power|kill|drop|stop)(?:[pt]?ing)?|(?:toggl|(?:en|dis)abl|(?:de)?activat|chang|choos|restor|remov|tak|giv|approv|authori[sz]|complet|settl|slid|ensur)(?:e|ing)|make (?:sure|(?:the |a |your )?payment)|(?:needs? to|has to|should|must) be)\b/;
const VAGUE = /\b(?:sort|fix|adjust|deal with|correct|update|change)\b/;
const LOOK = /\b(?:check|checking|look(?! for)|see|verify|confirm|tell me|let me know|review)\b/;
/** After one of these, a verb is the agent's own deed, something past, or something to avoid. */
const NOT_AN_ORDER =
  /\b(?:(?:i|we)(?:'ve|'m| have| am| can| just)|i(?:'ll| will)(?! need)|me to|let me(?! know)|(?:shall|should|may) i|you've|you have(?! to)|already|thanks? (?:you )?for|now that|(?:has|have) been|is|are|was|were|after|don't|do not|never|avoid|no need|how to|did you|hold off)\b/;
/** In "an APN reset", the verb is a noun. */
const NOUN_LEAD = /^(?:an?|the|that|this) (?:\w{1,12} )?$/;
const SUBORDINATE = /^(?:if|so|because|since|which|when|once|while|unless|until|whether)\b/;
const PURPOSE =
  / (?:to (?:see|check|help|get|improve|apply|refresh|make|allow|restore|use|send)|as(?! well)|for|before|after)\b/;
const PLACE =
  /\bon (?:your|the|this|my) (?:\w{1,12} )?(?:phone|device|handset|end|side|screen)\b(?!')|\b(?:tap|click|press) on\b/g;
const POSITION =
  /\b(?:(on|(?:re-?)?enabl(?:e|ed|ing)|activ(?:e|ate|ated|ating)|(?:re)?connect(?:ed|ing)?|allow)|off|disabl(?:e|ed|ing)|deactivat(?:e|ed|ing)|disconnect(?:ed|ing)?|kill|drop|stop)\b/g;
const NEGATION = /\b(?:not|no|never|cannot|without|neither|nor)\b|n't\b/;
const UNSURE =
  /\b(?:if|whether|should|could|would|will|might|maybe|think|how|need|want|try|let me|make sure|only)\b|'ll\b/;
const CLOSES = /\b(?:(?:anything|something) else|goodbye|feel free|good luck|have a (?:good|great|nice|wonderful))\b/;
const EXHAUSTED =
  /\b(?:no (?:further|other|more) (?:settings|steps|actions|adjustments|options)|nothing (?:more|else|further)|exhausted|(?:tried|done|completed|covered) (?:almost )?(?:everything|all (?:the |of the )?(?:possible|standard|main|available|usual)))\b/;
const WORKS =
  /\b(?:(?:works?|working) (?:now|again|fine|perfectly)|(?:is|it's|that) (?:now )?(?:fixed|resolved|solved)|(?:now|can) send)\b/;

const plain = (text: string) =>
  text
    .slice(0, MAX_SENTENCE_CHARS)
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[‐‑]/g, "-")
    .replace(/[*`"“”]/g, "")
    .replaceAll("_", " ");
const clausesOf = (sentence: string) =>
  plain(sentence)
    .split(BOUNDARY)
    .map((clause) => clause.trim());
const topicsIn = (clause: string) => TOPICS.filter(({ names }) => names.test(clause));

/** What an agent's message asks about each topic that it names. "It" starts out as the one topic of `earlier`, if any. */
export function readRequests(message: string, earlier: Topic[] = []): Map<Topic, Request> {
  const requests = new Map<Topic, Request>();
  let topics = earlier.length === 1 ? earlier : [];
  for (const sentence of sentencesOf(message)) {
    const note = (topic: Topic, ask: Ask) => {
      // A later order replaces an earlier one, as in "off and on again". Anything less adds only to what is weaker.
      if (WEIGHT[ask] >= WEIGHT[requests.get(topic)?.ask ?? "mention"]) requests.set(topic, { ask, sentence });
    };
    // In "turn off the VPN and Data Saver" the order carries on, and in "turn A and B off" the topic does.
    let [order, undecided, isConditional, isOwn]: [string, Topic[], boolean, boolean] = ["", [], false, false];
    for (const clause of clausesOf(sentence)) {
      const named = topicsIn(clause);
      if (named.length > 0) topics = named;
      else if (/\b(?:them|both|these)\b/.test(clause) && requests.size > 0) topics = [...requests.keys()];
      for (const topic of named) note(topic, sentence.endsWith("?") || LOOK.test(clause) ? "look" : "mention");
      isConditional ||= clause.startsWith("if ");
      if (clause.startsWith("please") || /\byou (?:can|could|should|need|must)\b/.test(clause)) isOwn = false;
      if (SUBORDINATE.test(clause)) continue;

      const verbAt = clause.search(ORDER);
      const lead = verbAt < 0 ? clause : clause.slice(0, verbAt);
      isOwn ||= /^(?:i|we)(?:'ve|'ll| have| will)\b(?! need)|^you(?:'ve| have)\b(?! to)/.test(lead);
      if (
        isOwn ||
        NOT_AN_ORDER.test(lead.replace(/\bto do is\b/, "")) ||
        (NOUN_LEAD.test(lead) && /^re/.test(clause.slice(verbAt))) ||
        LOOK.test(lead)
      ) {
        order = "";
        continue;
      }
      if (VAGUE.test(clause)) for (const topic of named) note(topic, "vague");
      const own = verbAt < 0 ? clause : (clause.slice(verbAt).split(PURPOSE)[0] ?? "");
      const words = verbAt >= 0 ? own : positionIn(own) ? `${order.replace(POSITION, "")} ${own}` : `${order} ${own}`;
      if (verbAt >= 0) [order, undecided] = [own, []];
      if (order === "" || (verbAt < 0 && named.length === 0 && !positionIn(own))) continue;

      const inOrder = topicsIn(own);
      for (const topic of [...undecided.splice(0), ...(inOrder.length > 0 ? inOrder : topics)]) {
        const ask = askOf(topic, words, isConditional);
        if (ask) note(topic, ask);
        else undecided.push(topic);
      }
    }
  }
  return requests;
}

const WEIGHT: Record<Ask, number> = { mention: 0, look: 1, vague: 2, flip: 3, contrary: 4, fix: 4 };

function askOf({ wanted, fix, contrary }: Topic, order: string, isConditional: boolean): Ask | undefined {
  if (!wanted) {
    const target = order.replace(/\b(?:from|instead of|than) [2-5]g(?:.5g)?/g, "");
    return fix?.test(target) ? "fix" : contrary?.test(target) ? "contrary" : undefined;
  }
  const position = positionIn(order);
  if (position) return position === wanted ? "fix" : "contrary";
  if (!/\b(?:toggl|flip)/.test(order)) return undefined;
  return isConditional ? "fix" : "flip";
}

/** Whether a clause ends up at "on" or "off". "Isn't on" is off. */
function positionIn(clause: string): "on" | "off" | undefined {
  const text = clause.replace(PLACE, "");
  const last = [...text.matchAll(POSITION)].at(-1);
  if (!last) return undefined;
  return Boolean(last[1]) === NEGATION.test(text.slice(0, last.index)) ? "off" : "on";
}

/** What a customer's message last states about a topic: that it is in order, or that it is not. */
export function readReport(message: string, topic: Topic): { isFine: boolean; sentence: string } | undefined {
  const reports = sentencesOf(message).flatMap((sentence) => {
    if (sentence.endsWith("?") || UNSURE.test(plain(sentence).replace(/\blet me know\b/, ""))) return [];
    return clausesOf(sentence).flatMap((clause) => {
      const isFine = topic.names.test(clause) ? statesFine(topic, clause) : undefined;
      return isFine === undefined ? [] : { isFine, sentence };
    });
  });
  return reports.at(-1);
}

function statesFine({ wanted, fine }: Topic, clause: string): boolean | undefined {
  if (!wanted) return NEGATION.test(clause) ? false : fine?.test(clause) || undefined;
  const position = positionIn(clause);
  return position && position === wanted;
}

/** The sentence in which a customer says that their trouble is over, in a message with no reservation. */
export function saysItWorks(message: string): string | undefined {
  const sentences = sentencesOf(message);
  const hasDoubt = sentences.some((one) => NEGATION.test(plain(one)) || /\b(?:still|but|however)\b/i.test(one));
  return hasDoubt ? undefined : sentences.find((one) => WORKS.test(plain(one)) && !UNSURE.test(plain(one)));
}

/** The sentence in which an agent says that there is nothing left to try. */
export function saysExhausted(message: string): string | undefined {
  return sentencesOf(message).find((sentence) => EXHAUSTED.test(plain(sentence)));
}

/** Whether an agent's message waits for the customer to do or tell something, and neither closes nor hands over. */
export function carriesOn(message: string, requests: Map<Topic, Request>): boolean {
  if (does("offers_transfer", message) || sentencesOf(message).some((one) => CLOSES.test(plain(one)))) return false;
  const asksToLook = sentencesOf(message).some((one) => /\bplease (?:check|look|run|try)\b/i.test(one));
  return does("asks", message) || asksToLook || [...requests.values()].some(({ ask }) => ask !== "mention");
}

/** The first sentence that speaks of a locked SIM card or of a contract. */
export function speaksOf(matter: "sim_locked" | "contract_ended", message: string): string | undefined {
  const words = matter === "sim_locked" ? /\b(?:pin|puk|unlock|locked)\b/i : /\bcontract\b/i;
  return sentencesOf(message).find((sentence) => words.test(sentence));
}

/** Each amount of data that a text names, in gigabytes. */
export function amountsIn(text: string): number[] {
  const amounts = text.toLowerCase().matchAll(/(?<![\w.])(\d{1,4}(?:\.\d{1,4})?|one|two)[ -]?(?:gb|gig)/g);
  return [...amounts].map(([, amount]) => (amount === "one" ? 1 : amount === "two" ? 2 : Number(amount)));
}
