import type { Usage } from "../core/protocol/report.ts";
import type { SentCandidate } from "../core/protocol/review-requests.ts";
import { readUsage, totalUsage } from "../core/protocol/usage.ts";
import type { Question, Reply } from "./question.ts";
import { parseAnswer } from "./reader-answer.ts";
import { type ReadRun, readerPrompt } from "./reader-prompt.ts";

/** It leaves room for a reasoning model's thought. A server that allows less is asked again with no cap. */
const MAX_OUTPUT_TOKENS = 16_384;
const REMINDER = "That was not the JSON object that the instructions describe. Reply with that object alone.";

/** Holds the candidates, or else why the model gave none that could be read. */
export type ReaderAnswer = { usage: Usage } & ({ candidates: SentCandidate[] } | { fault: string });

/**
 * Asks a model for the causes of a run's failure, and reminds it of the format once if need be. The answer is asked for
 * as plain text, which every server can give.
 */
export async function readRun(
  read: ReadRun,
  ask: (question: Question) => Promise<Pick<Reply, "text" | "usage" | "cutOff">>,
): Promise<ReaderAnswer> {
  const { instructions, content } = readerPrompt(read);
  const messages: Question["messages"] = [{ role: "user", content }];
  const used: Usage[] = [];
  for (;;) {
    const reply = await ask({ instructions, messages: [...messages], maxOutputTokens: MAX_OUTPUT_TOKENS });
    used.push(readUsage(reply.usage));
    const usage = totalUsage(used);
    const candidates = parseAnswer(reply.text);
    if (candidates) return { candidates, usage };
    if (reply.cutOff) return { fault: "Its reply was cut off before it gave an answer.", usage };
    if (reply.text.trim() === "") return { fault: "Its reply was empty.", usage };
    if (used.length > 1) return { fault: "Its reply was not in the format asked for, even after a reminder.", usage };
    messages.push({ role: "assistant", content: reply.text }, { role: "user", content: REMINDER });
  }
}
