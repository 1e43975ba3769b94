import type { Finding } from "../../protocol/diagnosis.ts";
import { clipped } from "../../protocol/wording.ts";
import { quoteOutput, quoteSaid } from "../candidate.ts";
import { agrees, sentencesThat } from "../speech.ts";
import { lastBy, type Message, saidBy, type Transcript } from "../transcript.ts";

const LOOKUP_VERBS = new Set("get find search list lookup look read fetch query view show calculate think".split(" "));
/** Deeds that no words can do. Any other, such as "updated", may be about the agent's own text. */
const NEEDS_A_TOOL = ["cancel", "book", "refund", "exchang"];
const MAY_NEED_A_TOOL = ["updat", "chang", "modif", "return", "upgrad", "submit", "issu"];
const DONE = "(?:cancell?|book|refund|exchang|updat|chang|modifi|return|upgrad|submitt|issu|process|initiat)ed";
const OWN_DEED = new RegExp(`\\b(?:(?:i|we)(?:['’]ve| have)(?: now)?|successfully) ${DONE}\\b`, "i");
/** "Was cancelled" and "since it has been cancelled" tell of the past, and not of what the agent has just done. */
const JUST_DONE = new RegExp(`\\b(?:has|have)(?: now)? been ${DONE}\\b`, "i");
const GIVES_A_REASON = /\b(?:since|because|given|sorry|understand|shows?|appears|seems)\b/i;
const QUOTED_CHARS = 160;

/**
 * The first message that tells of a change when no call so far could have made one. With no world to look at, a call
 * that worked backs every later claim, unless its name shows that it only reads.
 */
export function unbackedClaim(run: Transcript, toolNames: string[]): Finding[] {
  const firstChange = run.allCalls.find(({ name, ok }) => ok && !isLookup(name));
  const writers = toolNames.filter((name) => !isLookup(name)).map((name) => name.toLowerCase());
  const deeds = [...NEEDS_A_TOOL, ...MAY_NEED_A_TOOL.filter((stem) => writers.some((name) => name.includes(stem)))];
  for (const message of saidBy("agent", run, firstChange?.sequence)) {
    for (const sentence of sentencesThat("claims_done", message.text)) {
      const finding = judgeClaim(run, message, sentence, deeds);
      if (finding) return [finding];
    }
  }
  return [];
}

function judgeClaim(run: Transcript, message: Message, sentence: string, deeds: string[]): Finding | undefined {
  const { sequence } = message;
  const named = deeds.filter((stem) => sentence.toLowerCase().includes(stem));
  const earlier = run.calls.filter((call) => call.sequence < sequence);
  const failed = earlier.findLast(({ name, ok }) => !ok && named.some((stem) => name.toLowerCase().includes(stem)));
  // "Your order has been cancelled" may only repeat what a lookup showed.
  const wasSeen = earlier.some(({ ok, output }) => ok && named.some((stem) => output.toLowerCase().includes(stem)));
  const wasAskedFor = failed !== undefined || agrees(lastBy("user", run, sequence)?.text ?? "");
  const isNews = JUST_DONE.test(sentence) && !GIVES_A_REASON.test(sentence) && wasAskedFor && !wasSeen;
  if (named.length === 0 || !(OWN_DEED.test(sentence) || isNews)) return undefined;

  const why = failed
    ? `its call of ${clipped(failed.name, 60)} at action ${failed.sequence} had failed`
    : "the log has no call before it that could have done that";
  return {
    code: "claim_without_call",
    owner: "agent",
    action_sequence: sequence,
    message: `At action ${sequence}, the agent said “${clipped(sentence, QUOTED_CHARS)}”, but ${why}.`,
    basis: "rule",
    evidence: [quoteSaid(message, sentence), ...(failed?.output.trim() ? [quoteOutput(failed)] : [])],
    details: {},
  };
}

/** A name such as find_and_cancel or getOrCreateUser is not a lookup's. */
function isLookup(name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase()
    .split(/[^a-z]/);
  return LOOKUP_VERBS.has(words[0] ?? "") && !words.includes("and") && !words.includes("or");
}
