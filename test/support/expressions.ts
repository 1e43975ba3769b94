import { globSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import { check } from "recheck";
import { parseSync, Visitor } from "vite";

const SOURCE = "{clients,core,durable,log,models,scenarios,scripts,sdk,store,web,worker}/**/*.{ts,tsx}";
const EXEMPTION = /^\s*\/\/ slow-regex-ok: \S/;

const RECHECK_OPTIONS = {
  // The fuzzer's stages are limited by steps and not by the clock, so a busy machine gives the same verdicts.
  seedingTimeout: null,
  incubationTimeout: null,
  attackTimeout: null,
  timeout: 60_000,
  // With the defaults, lists of words take seconds each to prove safe, and the whole check takes minutes.
  maxNFASize: 5000,
  maxIteration: 2,
};

/** Every place in the source that makes a regular expression. It has no `source` if that is known only at run time. */
export function placesInSource() {
  return globSync(SOURCE, { exclude: ["**/*.test.ts", "**/node_modules"] })
    .toSorted()
    .flatMap((file) => placesIn(file, readFileSync(file, "utf8")));
}

export function placesIn(file, text) {
  const { program, errors } = parseSync(file, text);
  if (errors.length > 0) throw new Error(`${file} does not parse: ${errors[0].message}`);
  const places = [];
  const add = ({ start }, expression) => {
    const lines = text.slice(0, start).split("\n");
    const comment = lines.slice(lines.slice(0, -1).findLastIndex((line) => !/^\s*\/\//.test(line)) + 1, -1);
    places.push({
      file,
      at: `${file}:${lines.length}`,
      exempt: comment.some((line) => EXEMPTION.test(line)),
      ...expression,
    });
  };
  const addCall = (node) => node.callee.name === "RegExp" && add(node, withSampleBounds(node.arguments));
  new Visitor({
    Literal: (node) => node.regex && add(node, { source: node.regex.pattern, flags: node.regex.flags }),
    NewExpression: addCall,
    CallExpression: addCall,
  }).visit(program);
  return places;
}

/** Reads a template in which only the upper bounds of repeats vary, since their values do not affect the verdict. */
function withSampleBounds([template, flags = { value: "" }]) {
  const pieces = template?.quasis?.map(({ value }) => value.cooked);
  const isKnown = pieces?.slice(0, -1).every((piece) => /\{\d+,$/.test(piece)) && typeof flags.value === "string";
  return isKnown ? { source: pieces.join("100"), flags: flags.value } : {};
}

/** Returns each expression that the `RegExp` constructor makes during `exercise`, with the place that called it. */
export async function recordConstructed(exercise) {
  const original = RegExp;
  const recorded = new Map();
  const record = (made) => {
    // The stack lists this function, the proxy's trap and then the caller. Vitest maps its lines to the source's.
    const caller = new Error().stack.split("\n")[3];
    const at = relative(".", /(?:\(|at )(?:file:\/\/)?([^(]+:\d+):\d+\)?$/.exec(caller)?.[1] ?? "unknown");
    recorded.set(`${at} ${made}`, { at, source: made.source, flags: made.flags });
    return made;
  };
  globalThis.RegExp = new Proxy(original, {
    construct: (target, given) => record(new target(...given)),
    apply: (target, _, given) => record(target(...given)),
  });
  try {
    await exercise();
  } finally {
    globalThis.RegExp = original;
  }
  return [...recorded.values()];
}

/**
 * Says why matching may take more than linear time, or returns null. Each top-level alternative is checked by itself,
 * since their costs only add up. One with no unbounded repeat does a fixed amount of work at each position, so it is
 * not sent to recheck, whose fuzzer is slow on a long bounded repeat and often mistakes it for an unbounded one.
 */
export async function whySlow({ source, flags }, options = {}) {
  const { pattern } = parseRegExpLiteral(new RegExp(source, flags));
  const parts = has(pattern, "Backreference") ? [pattern] : pattern.alternatives;
  for (const part of parts.filter(mayBeSlow)) {
    const result = await checkOnce(part.raw, flags, { ...RECHECK_OPTIONS, ...options });
    if (result.status === "vulnerable") return `${result.complexity.summary} on ${result.attack.pattern}`;
    if (result.status !== "safe") return `recheck gave no verdict: ${result.error.kind}`;
  }
  return null;
}

/** A repeat of something that can itself match in several ways can take exponential time even when it is bounded. */
function mayBeSlow(part) {
  const isAmbiguous = (node) =>
    has(node, "Quantifier") || has(node, "Alternative", ({ parent }) => parent.alternatives.length > 1);
  return has(part, "Quantifier", ({ max, element }) => max === Infinity || (max > 1 && isAmbiguous(element)));
}

function has(root, type, test = () => true) {
  let found = false;
  visitRegExpAST(root, { [`on${type}Enter`]: (node) => (found ||= test(node)) });
  return found;
}

const results = new Map();

/** Many expressions recur, by themselves or as alternatives of one that is built from them. */
function checkOnce(...given) {
  const key = JSON.stringify(given);
  if (!results.has(key)) results.set(key, check(...given));
  return results.get(key);
}
