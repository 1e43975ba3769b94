import { LIMITS } from "../protocol/limits.ts";
import type { Turn } from "./turns.ts";

/** Brings a search and the text that it looks through to one form, without case or the layout of lines. */
export function folded(text: string): string {
  // SQLite knows the case of ASCII alone. Going down, up and down again gives ß, ẞ and SS one form.
  return text
    .toWellFormed()
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replaceAll("i\u0307", "i")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .normalize();
}

/**
 * What a search looks through: the messages, and the agent's calls with their results. Thoughts, the judge and the
 * customer's own calls are private, and are left out. Each part has a line, so that no match spans two of them.
 */
export function searchableText(turns: Turn[]): string {
  const parts = turns.flatMap(({ actor, speech, call, output }) => {
    if (actor !== "agent") return actor === "user" && !call ? [speech] : [];
    return [speech, unescaped(call ? `${call.name} ${call.arguments}` : ""), unescaped(output)];
  });
  const logged = turns.flatMap(({ context }) => (context ? [...context.before, ...context.after] : []));
  return [...new Set([...parts, ...logged.map(({ content }) => unescaped(content))].filter(Boolean))]
    .map(folded)
    .join("\n");
}

/** The tools that the agent called, or tried to. A name that no filter could hold is left out. */
export function toolsCalled(turns: Turn[]): string[] {
  const names = turns.flatMap(({ actor, call }) => (actor === "agent" && call ? call.name.toWellFormed() : []));
  return [...new Set(names)].filter((name) => name !== "" && name.length <= LIMITS.labelChars);
}

/** Python writes the é of a JSON text as \u00e9, which nobody would search for. */
function unescaped(json: string): string {
  return json.replace(/\\(?:u([\da-f]{4})|\\)/gi, (whole, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : whole,
  );
}
