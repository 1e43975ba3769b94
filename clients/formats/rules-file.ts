import { diffChars } from "diff";
import {
  type Document,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
} from "yaml";
import { findCelFault } from "../../core/diagnosis/rules/cel.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { type Rule, SentRules } from "../../core/protocol/rules.ts";
import { findSchemaFault } from "../../core/protocol/schema-fault.ts";
import { clipped } from "../../core/protocol/wording.ts";
import { FileError } from "./file-error.ts";
import { readPlainText } from "./files.ts";

const KEYS = ["code", "policy", "tools", "forbid", "judge"];
const MAX_FILE_KIB = 256;
const SHOWN_CHARS = 60;
const QUOTE_IT = "Put the whole value in single quotes, or indent it on the line below a |";
const LAY_OUT = 'Start each rule with "- code: NAME", and indent its other keys to match';

const SYNTAX_FAULTS: Record<string, string> = {
  DUPLICATE_KEY: 'the rule has this key twice. Remove one, or start a new rule with "- "',
  MULTIPLE_DOCS: "a second YAML document begins here. Remove the ---",
};

/** What an editor or a web page leaves in a line, for which the parser's own message names no cause. */
const PASTED_IN: [sign: RegExp, problem: string][] = [
  [/^ *\t/, "YAML allows no tab here. Indent with spaces."],
  [/^```/, "this is a Markdown fence. Remove the lines that begin with ```."],
  [/(?:^|[-: ])\u00a0/, "this line has a no-break space. Type a plain space in its place."],
];

interface Source {
  text: string;
  document: Document;
  lineAt(offset: number): number;
  /** The error for a mistake at an offset in the text. */
  fault(offset: number, problem: string): FileError;
}

/** Reads a `rules.yaml`. The error for a mistake names its line and the remedy. */
export async function readRulesFile(path: string): Promise<Rule[]> {
  const source = parse(path, await readPlainText(path));
  const { contents } = source.document;
  if (contents === null || (isScalar(contents) && contents.value === null)) return [];
  if (!isSeq<Node>(contents)) throw source.fault(startOf(contents), `the file should be a list of rules. ${LAY_OUT}.`);

  const rules: Rule[] = [];
  const lineOfCode = new Map<string, number>();
  for (const item of contents.items) {
    if (!isMap<Node, Node>(item)) throw source.fault(startOf(item), `this is not a rule. ${LAY_OUT}.`);
    const rule = readRule(item, source);
    const codeAt = offsetOf(item, "code");
    const earlier = lineOfCode.get(rule.code);
    if (earlier) throw source.fault(codeAt, `line ${earlier} has the code "${rule.code}" too. Give each rule its own.`);
    lineOfCode.set(rule.code, source.lineAt(codeAt));
    rules.push(rule);
    if (!SentRules.safeParse(rules).success) {
      const limits = `${LIMITS.rules} rules and ${LIMITS.rulesBytes / 1024} KiB in all`;
      throw source.fault(startOf(item), `this rule goes over the limit of ${limits}. Remove or shorten some.`);
    }
  }
  return rules;
}

function parse(path: string, text: string): Source {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => Math.max(1, lineCounter.linePos(offset).line);
  const fault = (offset: number, problem: string) => new FileError(`${path}, line ${lineAt(offset)}: ${problem}`);
  if (text.length > MAX_FILE_KIB * 1024) throw fault(0, `the file is over ${MAX_FILE_KIB} KiB. Keep only rules in it.`);
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });

  // YAML takes "!confirmed" for a tag, and would drop it with only a warning.
  const tagged = (offset: number) => fault(offset, `YAML takes a leading ! for a tag. ${QUOTE_IT}.`);
  const [first] = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (first) {
    const [offset] = first.pos;
    const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1)[0] ?? "";
    if (text[offset] === "!" || line.includes("forbid: !")) throw tagged(offset);
    const pasted = PASTED_IN.find(([sign]) => sign.test(line));
    if (pasted) throw fault(offset, pasted[1]);
    const remedy = `Check the indentation. Does a value hold ": ", or begin with a quote or a bracket? ${QUOTE_IT}`;
    throw fault(offset, `${SYNTAX_FAULTS[first.code] ?? `this is not valid YAML (${first.message}). ${remedy}`}.`);
  }
  visit(document, {
    Node(_key, node) {
      if (node.tag) throw tagged(startOf(node));
    },
  });
  return { text, document, lineAt, fault };
}

function readRule(item: YAMLMap<Node, Node>, source: Source): Rule {
  const fault = (key: string, problem: string) => source.fault(offsetOf(item, key), `${problem}.`);
  const fields = fieldsOf(item, source);
  const stray = Object.keys(fields).find((key) => !KEYS.includes(key));
  if (stray !== undefined) throw fault(stray, unknownKey(stray));

  const line = source.lineAt(offsetOf(item, "forbid"));
  const rule = tidied(fields);
  if (rule.code === undefined)
    throw fault("code", "the rule has no code. Add a short name, such as code: large_refund");
  if (afterValue(item, "policy", source).match(/^[ \t]+#\S/)) {
    throw fault("policy", `YAML takes " #" for a comment, which cuts the policy short. ${QUOTE_IT}`);
  }
  if (rule.policy === undefined) throw fault("policy", "the rule has no policy. Add the sentence that it checks");
  for (const [key, schema] of Object.entries(SentRules.element.shape)) {
    const problem = findSchemaFault(schema, rule[key], key);
    if (problem) throw fault(key, `${problem}${key === "policy" || key === "forbid" ? adviceOn(rule[key]) : ""}`);
  }
  if (rule.forbid !== undefined && rule.judge) throw fault("judge", "the rule has both forbid and judge. Keep one");
  if (rule.forbid === undefined && !rule.judge) {
    throw fault("forbid", "nothing checks the rule. Add forbid with a condition, or judge: true");
  }
  const problem = typeof rule.forbid === "string" && findForbidFault(rule.forbid, item, source);
  if (problem) throw fault("forbid", problem);
  return SentRules.element.parse({ ...rule, line });
}

function fieldsOf(item: YAMLMap, source: Source): JsonObject {
  try {
    return item.toJS(source.document);
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    throw source.fault(startOf(item), `an alias in this rule cannot be used (${reason}). Write its value out.`);
  }
}

/** Takes each value as a person would mean it, and leaves out those that say nothing. */
function tidied({ code, policy, tools, forbid, judge }: JsonObject): JsonObject {
  const trimmed = (value: unknown) => (typeof value === "string" ? value.trim() || undefined : (value ?? undefined));
  const fields = {
    code: trimmed(code),
    policy: trimmed(policy),
    tools: typeof tools === "string" ? tools.split(/[\s,]+/).filter(Boolean) : tools,
    forbid: typeof forbid === "boolean" ? String(forbid) : trimmed(forbid),
    judge: judge === "yes" || (judge === false || judge === "no" ? undefined : trimmed(judge)),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

function findForbidFault(forbid: string, item: YAMLMap<Node, Node>, source: Source): string | null {
  const node = item.get("forbid", true);
  if (isScalar(node) && node.type !== "BLOCK_LITERAL") {
    const lines = source.text.slice(node.range?.[0], node.range?.[1]).trimEnd().split("\n");
    // The slashes of a URL follow a colon.
    if (lines.slice(0, -1).some((line) => /(?<!:)\/\//.test(line))) {
      return "YAML joins these lines, so a // comment would hide the rest. Indent them below forbid: | instead";
    }
  }
  const problem = findCelFault(forbid);
  if (problem && afterValue(item, "forbid", source).match(/^[ \t]+#/) && problem.match(/never ends|ends too soon/)) {
    return `YAML takes " #" for a comment, which cuts forbid short. ${QUOTE_IT}`;
  }
  return problem && `in forbid, ${problem}`;
}

function adviceOn(value: unknown): string {
  return typeof value === "string" ? ". Shorten it" : `. ${QUOTE_IT}`;
}

function unknownKey(key: string): string {
  const shown = clipped(key, SHOWN_CHARS);
  const edits = (known: string) =>
    diffChars(shown.toLowerCase(), known).reduce((sum, part) => sum + (part.added || part.removed ? part.count : 0), 0);
  const meant = KEYS.find((known) => edits(known) <= 3);
  const remedy = meant ? `Did you mean "${meant}"? ` : "";
  return `a rule has no key ${JSON.stringify(shown)}. ${remedy}Its keys are ${KEYS.join(", ")}`;
}

/** The text that follows a value with no quotes, which is where YAML may have seen a comment begin. */
function afterValue(item: YAMLMap, key: string, { text }: Source): string {
  const node = item.get(key, true);
  return isScalar(node) && node.type === "PLAIN" ? text.slice(node.range?.[1]) : "";
}

/** Where a rule's key stands, or else its first key. */
function offsetOf({ items, range }: YAMLMap<Node, Node>, name: string): number {
  const pair = items.find(({ key }) => isScalar(key) && String(key.value) === name) ?? items[0];
  return (pair?.key?.range ?? range)?.[0] ?? 0;
}

function startOf(node: Pick<Node, "range">): number {
  return node.range?.[0] ?? 0;
}
