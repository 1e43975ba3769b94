import type { Candidate } from "../episode/capabilities.ts";
import type { Finding, Quote } from "../protocol/diagnosis.ts";
import type { Breach, Change, WantedChange } from "./goal.ts";
import { sentencesOf } from "./speech.ts";
import type { Call, Message } from "./transcript.ts";

const MAX_QUOTE_CHARS = 300;
const LEAD_CHARS = 40;

/** How much a detector makes of its kind of evidence. It decides the order where labelled runs have nothing to say. */
export type Strength = "decisive" | "strong" | "fair" | "weak";

export interface Sighting {
  code: string;
  owner: Finding["owner"];
  at: { sequence: number | null };
  strength: Strength;
  /** Names this way of seeing a cause, for the ranker's weights. It is the code by default. */
  kind?: string;
  /** What else holds, by name. The ranker has a weight for each sign of each kind. */
  signs?: Record<string, unknown>;
  evidence: (Quote | false | undefined)[];
  details?: Finding["details"];
  headline(): string;
}

export function candidate({
  code,
  owner,
  at,
  strength,
  kind = code,
  signs = {},
  evidence,
  details = {},
  headline,
}: Sighting): Candidate {
  const own = Object.keys(signs).filter((name) => signs[name]);
  return {
    code,
    owner,
    action_sequence: at.sequence,
    basis: "rule",
    details,
    evidence: evidence.filter((quote) => typeof quote === "object"),
    signs: [strength, kind, ...own.map((name) => `${kind}: ${name}`)],
    headline,
  };
}

/** Visits each of some named places once, with the names that it goes by as signs. */
export function atEach(
  places: Record<string, Message | false | undefined>,
  visit: (at: Message, signs: Record<string, boolean>) => Candidate | Candidate[],
): Candidate[] {
  const signsOf = (at: Message) =>
    Object.fromEntries(Object.entries(places).map(([name, place]) => [name, place === at]));
  return [...new Set(Object.values(places))].flatMap((at) => (at ? visit(at, signsOf(at)) : []));
}

/** A finding that is already worded, as a candidate. */
export function fromFinding({ message, ...finding }: Finding, signs: string[], evidence: Quote[] = []): Candidate {
  return { ...finding, evidence, signs, headline: () => message };
}

/** Quotes one sentence of a message, or else its start. A long one is quoted from just before `part`. */
export function quoteSaid({ sequence, text }: Message, sentence = text.trim(), part = ""): Quote {
  const isLong = sentence.length > MAX_QUOTE_CHARS;
  return {
    source: "action",
    action_sequence: sequence,
    quote: startOf(isLong ? fromJustBefore(sentence, part) : sentence),
  };
}

export function quoteCall({ sequence, name, written }: Call): Quote {
  return { source: "action", action_sequence: sequence, quote: startOf(written.length > 2 ? written : name) };
}

/** Quotes a call's output, from a little before `part` if it has that. */
export function quoteOutput({ sequence, output }: Call, part = ""): Quote {
  return {
    source: "action",
    action_sequence: sequence,
    quote: startOf(fromJustBefore(output, part), MAX_QUOTE_CHARS / 2),
  };
}

export function quoteReference({ written }: WantedChange): Quote {
  return { source: "reference", action_sequence: null, quote: startOf(written) };
}

export function quotePolicy({ clause }: Breach): Quote | undefined {
  return clause ? { source: "policy", action_sequence: null, quote: startOf(clause) } : undefined;
}

/** Quotes the instruction's first sentence that passes a test. */
export function quoteInstruction(instruction: string, test: (sentence: string) => unknown): Quote | undefined {
  const sentence = sentencesOf(instruction).find(test);
  return sentence ? { source: "instruction", action_sequence: null, quote: startOf(sentence) } : undefined;
}

/** A change as it would follow "to", such as "cancel reservation QK4T7A". */
export function inWords({ name, target }: Pick<Change, "name" | "target">): string {
  const words = name.replaceAll("_", " ");
  if (!target) return words.split(" ").length === 2 ? words.replace(" ", " a ") : words;
  return words.split(" ").length > 2 || /[^s]s$/.test(words) ? `${words} (${target})` : `${words} ${target}`;
}

function fromJustBefore(text: string, part: string): string {
  const at = text.indexOf(part);
  if (at < LEAD_CHARS) return text;
  const wordStart = text.indexOf(" ", at - LEAD_CHARS) + 1;
  return text.slice(wordStart > 0 && wordStart <= at ? wordStart : at);
}

function startOf(text: string, chars = MAX_QUOTE_CHARS): string {
  // A cut may fall inside a pair of surrogates, at either end.
  return text.slice(0, chars).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}
