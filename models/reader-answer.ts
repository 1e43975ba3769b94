import { z } from "zod";
import { CauseCode, Owner } from "../core/protocol/cause.ts";
import { maskCredentials } from "../core/protocol/credentials.ts";
import { MAX_CANDIDATES, Quote } from "../core/protocol/diagnosis.ts";
import type { JsonObject } from "../core/protocol/json.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { parseJsonObject } from "../core/protocol/parse-json.ts";
import type { SentCandidate } from "../core/protocol/review-requests.ts";
import { clipped } from "../core/protocol/wording.ts";

/** "environment" is τ-bench's name for a fault that is neither player's. */
const OTHER_NAMES = new Map([
  ["environment", "task"],
  ["customer", "user"],
]);

const Word = z.string().trim().toLowerCase();
const Sequence = z.coerce.number().int().min(1).nullable().catch(null);

const AnsweredQuote = z.object({
  source: Word.pipe(Quote.shape.source),
  action_sequence: Sequence,
  // The start of an exact quote is still exact.
  quote: z.string().transform((text) => maskCredentials(text).slice(0, LIMITS.quoteChars).toWellFormed()),
});

const AnsweredCandidate = z.object({
  code: Word.pipe(CauseCode).catch("other"),
  owner: Word.transform((owner) => OTHER_NAMES.get(owner) ?? owner).pipe(Owner),
  action_sequence: Sequence,
  message: z.string().trim().optional(),
  explanation: z.string().trim().optional(),
  confidence: z.coerce.number().min(0).max(1).optional().catch(undefined),
  evidence: z.array(z.unknown()).catch([]),
});

/**
 * Reads the candidates in a model's reply, which may have prose or a code fence around its JSON. Returns null if the
 * reply has no candidate that can be read, unless it says that there is none.
 */
export function parseAnswer(text: string): SentCandidate[] | null {
  const objects = objectsIn(text);
  const answer = objects.findLast(({ candidates }) => Array.isArray(candidates));
  const given = (answer?.candidates ?? objects) as unknown[];
  const candidates = given.flatMap(candidateOf).slice(0, MAX_CANDIDATES);
  return candidates.length > 0 || (answer && given.length === 0) ? candidates : null;
}

function candidateOf(given: unknown): SentCandidate[] {
  const parsed = AnsweredCandidate.safeParse(given).data;
  const message = parsed?.message || parsed?.explanation;
  if (!parsed || !message) return [];
  const { code, owner, action_sequence, confidence } = parsed;
  const evidence = parsed.evidence
    .flatMap((quote) => AnsweredQuote.safeParse(quote).data ?? [])
    .map((quote) => ({ ...quote, action_sequence: quote.action_sequence ?? action_sequence }))
    .slice(0, LIMITS.quotes);
  const shown = clipped(maskCredentials(message), LIMITS.noteChars - 1);
  return [{ code, owner, action_sequence, message: shown, confidence, evidence }];
}

/** The outermost JSON objects in a text, found in one pass. */
function objectsIn(text: string): JsonObject[] {
  const spans: { start: number; end: number }[] = [];
  const open: number[] = [];
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (inString) {
      if (char === "\\") at++;
      // A JSON string has no line break, so a stray quotation mark in prose misleads for one line at most.
      else if (char === '"' || char === "\n") inString = false;
    } else if (char === '"') inString = open.length > 0;
    else if (char === "{") open.push(at);
    else if (char === "}" && open.length > 0) {
      const start = Number(open.pop());
      while ((spans.at(-1)?.start ?? -1) > start) spans.pop();
      spans.push({ start, end: at + 1 });
    }
  }
  return spans.map(({ start, end }) => parseJsonObject(text.slice(start, end))).filter((object) => object !== null);
}
