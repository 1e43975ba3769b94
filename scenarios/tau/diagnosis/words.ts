import { clipped } from "../../../core/protocol/wording.ts";
import { dumps } from "../python/json.ts";
import type { Value } from "../python/values.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");

export function shown(value: Value | undefined): string {
  return value === undefined ? "nothing" : clipped(dumps(value), 90);
}

export function quoted(text: string, chars = 110): string {
  return `“${clipped(text.replace(/\s+/g, " ").trim(), chars)}”`;
}

/** Whether a text names a value as a whole word, in its own form or as people write it. */
export function mentions(text: string, value: string): boolean {
  const [, month, day] = /^\d{4}-(\d\d)-0?(\d\d?)$/.exec(value) ?? [];
  const forms = [value.replace(/^#/, ""), value.replaceAll("_", " "), month && `${MONTHS[Number(month) - 1]} ${day}`];
  const lower = text.toLowerCase();
  return forms.some((form) => form && placesOf(lower, form.toLowerCase()).some(({ whole }) => whole));
}

/** Each place where `part` occurs, with the word or number around it. */
export function placesOf(text: string, part: string): { whole: boolean; around: string }[] {
  const places = [];
  for (let at = text.indexOf(part); at >= 0 && part !== ""; at = text.indexOf(part, at + 1)) {
    const head = /(?:[a-z\d]|\.(?=\d|$)(?<=\d\.))*$/.exec(text.slice(Math.max(0, at - 20), at))?.[0] ?? "";
    const tail = /^(?:[a-z\d]|\.(?=\d))*/.exec(text.slice(at + part.length, at + part.length + 20))?.[0] ?? "";
    // 20th is 20, 107.60 is 107.6, and 85.00 is 85.
    const same = /^(?:st|nd|rd|th|\.0+)?$/.test(tail) || (part.includes(".") && /^0+$/.test(tail));
    places.push({ whole: head === "" && same, around: head + part + tail });
  }
  return places;
}
