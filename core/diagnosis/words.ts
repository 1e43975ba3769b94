import { clipped } from "../protocol/wording.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WORD_CHARACTER = /[a-z\d]/;

export function quoted(text: string, chars = 110): string {
  return `“${clipped(text.replace(/\s+/g, " ").trim(), chars)}”`;
}

/** Whether a text names a value as a whole word, in its own form or as people write it. */
export function mentions(text: string, value: string): boolean {
  const [, month, day] = /^\d{4}-(\d\d)-0?(\d\d?)$/.exec(value) ?? [];
  const forms = [value.replace(/^#/, ""), value.replaceAll("_", " "), month && `${MONTHS[Number(month) - 1]} ${day}`];
  const lower = text.toLowerCase();
  return forms.some((form) => form && hasWhole(lower, form.toLowerCase()));
}

function hasWhole(text: string, part: string): boolean {
  for (let at = text.indexOf(part); at >= 0; ) {
    if (!WORD_CHARACTER.test(text.charAt(at - 1)) && placeAt(text, part, at).whole) return true;
    // No later place in the same word can be whole, and a long word may hold thousands of them.
    while (WORD_CHARACTER.test(text.charAt(at))) at++;
    at = text.indexOf(part, at + 1);
  }
  return false;
}

interface Place {
  whole: boolean;
  around: string;
}

/** Each place where `part` occurs, with the word or number around it. */
export function placesOf(text: string, part: string): Place[] {
  const places = [];
  for (let at = text.indexOf(part); at >= 0 && part !== ""; at = text.indexOf(part, at + 1)) {
    places.push(placeAt(text, part, at));
  }
  return places;
}

function placeAt(text: string, part: string, at: number): Place {
  // slow-regex-ok: It is given at most 20 characters.
  const head = /(?:[a-z\d]|\.(?=\d|$)(?<=\d\.))*$/.exec(text.slice(Math.max(0, at - 20), at))?.[0] ?? "";
  const tail = /^(?:[a-z\d]|\.(?=\d))*/.exec(text.slice(at + part.length, at + part.length + 20))?.[0] ?? "";
  // 20th is 20, 107.60 is 107.6, and 85.00 is 85.
  const same = /^(?:st|nd|rd|th|\.0+)?$/.test(tail) || (part.includes(".") && /^0+$/.test(tail));
  return { whole: head === "" && same, around: head + part + tail };
}
