import { jsonDepth } from "../../core/protocol/json.ts";
import { tryParseJson } from "../../core/protocol/parse-json.ts";
import type { Range } from "./ranges.ts";

/**
 * A JSON value that knows its place in the text, so that a quote of the text can be marked in it. Unlike a parsed value,
 * it keeps a number's digits, the order of the keys, and a key that is given twice.
 */
export type JsonTree = Leaf | Branch;

export interface Leaf extends Range {
  kind: "string" | "literal";
  text: string;
}

export interface Branch extends Range {
  kind: "object" | "array";
  /** An array's keys are its indexes. */
  members: { key: string; value: JsonTree }[];
}

/** Anything deeper would have no width left, and reads better as text. */
const MAX_DEPTH = 8;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\]]|[^\s,:{}[\]"]+/g;

/** Returns null unless the text is the JSON of an object or an array. */
export function readTree(json: string): Branch | null {
  if (!/^\s*[[{]/.test(json) || jsonDepth(json) > MAX_DEPTH || tryParseJson(json) === undefined) return null;
  const tokens = json.matchAll(TOKEN);
  // The text is valid JSON, so the tokens cannot run out inside a value.
  const next = () => tokens.next().value as RegExpExecArray;
  const read = ({ 0: token, index: start }: RegExpExecArray): JsonTree => {
    const end = start + token.length;
    if (token.startsWith('"')) return { kind: "string", text: JSON.parse(token), start, end };
    if (token !== "{" && token !== "[") return { kind: "literal", text: token, start, end };
    const members: Branch["members"] = [];
    let ahead = next();
    for (; ahead[0] !== "}" && ahead[0] !== "]"; ahead = next()) {
      if (token === "{") members.push({ key: JSON.parse(ahead[0]), value: read(next()) });
      else members.push({ key: String(members.length), value: read(ahead) });
    }
    return { kind: token === "{" ? "object" : "array", members, start, end: ahead.index + 1 };
  };
  return read(next()) as Branch;
}

export function isLeaf(tree: JsonTree): tree is Leaf {
  return "text" in tree;
}

export function leavesOf(tree: JsonTree): Leaf[] {
  return isLeaf(tree) ? [tree] : tree.members.flatMap(({ value }) => leavesOf(value));
}

export function memberOf(tree: Branch, key: string): JsonTree | undefined {
  return tree.members.findLast((member) => member.key === key)?.value;
}

type Unmatched = [inOne: Range[], inOther: Range[]];

/**
 * Finds the parts of each value that the other lacks. The order of a list, and a field that only one record has, seldom
 * matter to a tool, so they are given only if nothing else differs.
 */
export function unmatchedParts(one: JsonTree | undefined, other: JsonTree | undefined): Unmatched {
  const loose = unmatched(one, other, false);
  return isMatch(loose) ? unmatched(one, other, true) : loose;
}

export function isMatch([inOne, inOther]: Unmatched): boolean {
  return inOne.length + inOther.length === 0;
}

function unmatched(one: JsonTree | undefined, other: JsonTree | undefined, isStrict: boolean): Unmatched {
  const whole: Unmatched = [one ? [one] : [], other ? [other] : []];
  if (!one || !other || one.kind !== other.kind) return whole;
  if (isLeaf(one) || isLeaf(other)) return sameLeaf(one as Leaf, other as Leaf) ? [[], []] : whole;
  const pairs = one.kind === "array" && !isStrict ? leftoverItems(one, other) : pairsByKey(one, other, isStrict);
  const parts = pairs.map(([left, right]) => unmatched(left, right, isStrict));
  return [parts.flatMap(([inOne]) => inOne), parts.flatMap(([, inOther]) => inOther)];
}

function sameLeaf(one: Leaf, other: Leaf): boolean {
  const withoutZeros = ({ kind, text }: Leaf) => (kind === "literal" ? text.replace(/\.0+$/, "") : text);
  return withoutZeros(one) === withoutZeros(other);
}

type Pair = [JsonTree | undefined, JsonTree | undefined];

function pairsByKey(one: Branch, other: Branch, isStrict: boolean): Pair[] {
  const pairs = keysOf(one, other).map((key): Pair => [memberOf(one, key), memberOf(other, key)]);
  return pairs.filter(([left, right]) => isStrict || (left && right));
}

export function keysOf(...trees: Branch[]): string[] {
  return [...new Set(trees.flatMap(({ members }) => members.map(({ key }) => key)))];
}

/** Sets aside the items that both lists have, and pairs the rest in their order. */
function leftoverItems(one: Branch, other: Branch): Pair[] {
  const right = other.members.map(({ value }) => value);
  const left: JsonTree[] = [];
  for (const { value } of one.members) {
    const twin = right.findIndex((item) => isMatch(unmatched(value, item, false)));
    if (twin < 0) left.push(value);
    else right.splice(twin, 1);
  }
  return Array.from({ length: Math.max(left.length, right.length) }, (_, index) => [left[index], right[index]]);
}
