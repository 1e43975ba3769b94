import type { JsonObject } from "./json.ts";

/**
 * How models mark their private reasoning in their text, when a server has no parser that takes it out. Grades depend on
 * this list, so a change to it needs a new build of each scenario that uses it.
 */
const MARKS: readonly (readonly [open: string, close: string])[] = [
  ...["think", "thinking", "thought", "thoughts", "reasoning", "scratchpad", "seed:think", "mm:think"].map(
    (tag) => [`<${tag}>`, `</${tag}>`] as const,
  ),
  ["[think]", "[/think]"],
  ["◁think▷", "◁/think▷"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|start_thinking|>", "<|end_thinking|>"],
  ["<|channel>thought", "<channel|>"],
  ["<|channel|>analysis<|message|>", "<|channel|>final<|message|>"],
  // The same channels, from a server that drops their special tokens. Only the second mark is then distinctive.
  ["assistantanalysis", "assistantfinal"],
];

const CLOSE_OF = new Map(MARKS);
const ANY_MARK = new RegExp(
  MARKS.flat()
    .map((mark) => mark.replace(/[|[\]]/g, "\\$&"))
    .join("|"),
  "gi",
);

/**
 * Takes a model's text apart into what it said and what it only thought. A thought may have no end, when the reply was
 * cut off, or no beginning, when the chat template wrote that. Text with no mark is returned exactly as it is.
 */
export function splitThought(text: string): { speech: string; thought: string } {
  const marks = [...text.matchAll(ANY_MARK)];
  if (marks.length === 0) return { speech: text, thought: "" };

  const thoughts: string[] = [];
  let speech: string[] = [];
  let awaited: string | undefined;
  let from = 0;
  const lastPlaceOf = new Map(marks.map((match) => [match[0].toLowerCase(), match.index]));
  for (const { 0: written, index } of marks) {
    const mark = written.toLowerCase();
    const close = CLOSE_OF.get(mark);
    // Inside a thought, another mark is only text, unless the thought's own end never comes.
    if (awaited && mark !== awaited && (close || (lastPlaceOf.get(awaited) ?? -1) > index)) continue;
    const passed = text.slice(from, index);
    if (close) speech.push(passed);
    else if (awaited) thoughts.push(passed);
    else {
      thoughts.push(speech.join("") + passed);
      speech = [];
    }
    awaited = close;
    from = index + written.length;
  }
  (awaited ? thoughts : speech).push(text.slice(from));
  return {
    speech: speech.join("").trim(),
    thought: thoughts
      .map((part) => part.trim())
      .filter(Boolean)
      .join("\n\n"),
  };
}

/** An action as another player may know it: without its reasoning, and with only the speech of its content. */
export function withoutThoughts({ reasoning: _private, ...request }: JsonObject): JsonObject {
  return typeof request.content === "string" ? { ...request, content: splitThought(request.content).speech } : request;
}
