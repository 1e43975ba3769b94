import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import { RE2JS, RE2JSException } from "re2js";
import { FUNCTIONS, formOf } from "./cel-functions.ts";
import { CelError, type Kind, kindOf, shown, sourceOf } from "./cel-values.ts";

/** An expression in which no mistake shows before it is run. */
export interface Checked {
  ast: ASTNode;
  tables: Set<string>;
  readsRecords?: true;
  /** The patterns of `matches`, by their source. */
  patterns: Map<string, RE2JS>;
}

type Call = Extract<ASTNode, { op: "call" | "rcall" }>;

/** The variables in reach. The kind of one that only the data decides is undefined. */
type Scope = ReadonlyMap<string, { kind?: Kind; isBuiltIn?: true }>;

const MAX_SOURCE_CHARS = 4000;
const MAX_DEPTH = 100;
const MAX_PATTERN_CHARS = 300;
/** The size of all an expression's patterns once compiled, which a repeat such as `a{500}` multiplies. */
const MAX_PATTERN_INSTRUCTIONS = 2000;
const TOO_DEEP = "it is nested too deeply. Split it into several rules, or use in with a list";

const VARIABLES: Scope = new Map([
  ["args", { kind: "a map", isBuiltIn: true }],
  ["before", { kind: "a map", isBuiltIn: true }],
  ["after", { kind: "a map", isBuiltIn: true }],
  ["calls", { kind: "a list", isBuiltIn: true }],
  ["confirmed", { kind: "a bool", isBuiltIn: true }],
]);

export const LOOPS = new Set(["all", "exists", "exists_one", "filter", "map"]);

/** What to write in place of a word or a sign from another language. */
const HABITS = new Map(
  Object.entries({
    and: "&&",
    or: "||",
    not: "!, as in !confirmed or !(a in b),",
    is: "== or !=",
    if: "condition ? a : b",
    for: "list.exists(x, ...) or list.map(x, ...)",
    "=": "==",
    "===": "==",
    "!==": "!=",
    "&": "&&",
    "|": "||",
    True: "true",
    False: "false",
    None: "null",
    len: "size()",
    any: "list.exists(x, ...)",
    float: "double()",
    str: "string()",
    lower: "lowerAscii()",
    upper: "upperAscii()",
    startswith: "startsWith()",
    endswith: "endsWith()",
    includes: "contains() or in",
    get: "has(a.b) ? a.b : c",
  }),
);
const BREAKS_THE_SYNTAX = new Set(["and", "or", "not", "is", "if", "for", "=", "===", "!==", "&", "|"]);
const TOKEN = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\.?\w+|[=!<>]=*|&+|\|+/g;

let environment: Environment | undefined;

/** Parses an expression and looks for mistakes. The library's checker is not used, since it refuses `size(a) * 1.5`. */
export function check(source: string): Checked | { fault: string } {
  if (source.trim() === "") return { fault: "it is empty. Write a condition, such as args.amount > 1000" };
  if (source.length > MAX_SOURCE_CHARS) {
    return { fault: `it has over ${MAX_SOURCE_CHARS} characters. Split it into several rules` };
  }
  try {
    environment ??= new Environment({ limits: { maxDepth: MAX_DEPTH } });
    return inspect(environment.parse(source).ast);
  } catch (error) {
    if (error instanceof ParseError) return { fault: syntaxFault(source, error) };
    if (error instanceof CelError) return { fault: error.message };
    if (error instanceof RangeError) return { fault: TOO_DEEP };
    throw error;
  }
}

/** A method's receiver is its first operand. */
export function partsOfCall({ op, args }: Call): { name: string; isMethod: boolean; operands: ASTNode[] } {
  return { name: args[0], isMethod: op === "rcall", operands: op === "rcall" ? [args[1], ...args[2]] : args[1] };
}

/** Whether a call is `cel.bind(name, value, expression)`. */
export function isBinding({ op, args }: Call): boolean {
  return op === "rcall" && args[0] === "bind" && args[1].op === "id" && args[1].args === "cel" && args[2].length === 3;
}

function syntaxFault(source: string, { code, summary, range }: ParseError): string {
  if (code === "limit_exceeded") return TOO_DEEP;
  if (code === "invalid_escape_sequence") return `${summary} in its text. Double the backslash, or write r"..."`;
  if (code === "invalid_macro_argument")
    return "a loop must first name its variable, as in items.exists(i, i.price > 10)";
  const habit = source.match(TOKEN)?.find((token) => BREAKS_THE_SYNTAX.has(token));
  if (habit) return `CEL has no ${shown(habit)}. Write ${HABITS.get(habit)} instead`;
  const rest = source.slice(range?.start).trim();
  if (code.startsWith("unterminated")) return `the text that begins ${rest.slice(0, 20)} never ends. Close its quote`;
  if (rest === "") return "it ends too soon. Finish it, and close each bracket";
  return `it is not valid CEL from ${shown(rest)} on. Check the operators, quotes and brackets there`;
}

function inspect(ast: ASTNode): Checked {
  const checked: Checked = { ast, tables: new Set(), patterns: new Map() };
  let depth = 0;
  expectBool(ast, VARIABLES);
  return checked;

  function expectBool(node: ASTNode, scope: Scope): Kind {
    const kind = kindAt(node, scope) ?? "a bool";
    if (kind === "a bool") return kind;
    throw new CelError(`${sourceOf(node)} is ${kind}, not true or false. Compare it with something`);
  }

  function kindAt(node: ASTNode, scope: Scope): Kind | undefined {
    if (++depth > MAX_DEPTH) throw new CelError(TOO_DEEP);
    const kind = visit(node, scope);
    depth--;
    return kind;
  }

  function visit(node: ASTNode, scope: Scope): Kind | undefined {
    switch (node.op) {
      case "value":
        if (typeof node.args === "bigint") return "a number";
        if (node.args === null || typeof node.args !== "object") return kindOf(node.args);
        throw new CelError(`JSON has no value like ${sourceOf(node)}. Write plain text or a plain number`);
      case "id":
        if (isBuiltIn(node, scope, "before", "after")) checked.readsRecords = true;
        if (scope.has(node.args)) return scope.get(node.args)?.kind;
        throw unknown("variable", node.args, `Use ${[...scope.keys()].join(", ")}, and put text in quotes`);
      case "list":
      case "map":
        for (const part of node.args.flat()) kindAt(part, scope);
        return node.op === "list" ? "a list" : "a map";
      case ".":
      case ".?":
      case "[]":
      case "[?]":
        return visitMember(node.args[0], node.args[1], scope);
      case "!_":
        return expectBool(node.args, scope);
      case "-_":
        kindAt(node.args, scope);
        return "a number";
      case "&&":
      case "||":
        expectBool(node.args[0], scope);
        return expectBool(node.args[1], scope);
      case "?:": {
        expectBool(node.args[0], scope);
        const [a, b] = [kindAt(node.args[1], scope), kindAt(node.args[2], scope)];
        return a === b ? a : undefined;
      }
      case "call":
      case "rcall":
        return visitCall(node, scope);
      default:
        return visitOperator(node, node.args, scope);
    }
  }

  function visitMember(from: ASTNode, by: ASTNode | string, scope: Scope): undefined {
    const kind = kindAt(from, scope) ?? "a map";
    if (typeof by !== "string") kindAt(by, scope);
    const key = typeof by === "string" ? by : by.op === "value" && by.args;
    if (kind !== "a map" && (kind !== "a list" || typeof key === "string")) {
      throw new CelError(`${sourceOf(from)} is ${kind}, so it has no keys. Use a function, such as size() or exists()`);
    }
    if (typeof key === "string" && isBuiltIn(from, scope, "before", "after")) checked.tables.add(key);
  }

  function visitOperator(node: ASTNode, [left, right]: [ASTNode, ASTNode], scope: Scope): Kind | undefined {
    const [a, b] = [kindAt(left, scope), kindAt(right, scope)];
    if (node.op === "+" || node.op === "-") {
      // Between timestamps and durations, the result's kind depends on both sides.
      const known = [a, b].find((kind) => kind === "a number" || kind === "text" || kind === "a list");
      if (!known && node === ast)
        throw new CelError(`${sourceOf(node)} is not true or false. Compare it with something`);
      return known;
    }
    if (node.op === "*" || node.op === "/" || node.op === "%") return "a number";
    if (node.op !== "in" && a && b && a !== b) {
      throw new CelError(`${sourceOf(node)} compares ${a} with ${b}. Make both sides the same kind of value`);
    }
    if (node.op === "in" && b === "text") throw new CelError("in does not search text. Use a.contains(b)");
    if (node.op === "in" && a !== "a map" && isBuiltIn(right, scope, "calls")) {
      throw new CelError(`calls holds maps, not names. Write calls.exists(c, c.name == ${sourceOf(left)})`);
    }
    return "a bool";
  }

  function visitCall(node: Call, scope: Scope): Kind | undefined {
    const { name, isMethod, operands } = partsOfCall(node);
    const [first, second, third, fourth] = operands;
    const binding = (kind?: Kind): Scope => new Map(scope).set(String(second?.args), { kind });
    if (isBinding(node) && third && fourth) return kindAt(fourth, binding(kindAt(third, scope)));
    if (LOOPS.has(name)) {
      if (!isMethod || !first || !third || operands.length > (name === "map" ? 4 : 3)) {
        throw new CelError(`${name} is written list.${name}(x, ...), where x names each item in turn`);
      }
      kindAt(first, scope);
      const inner = binding(isBuiltIn(first, scope, "calls") ? "a map" : undefined);
      if (name !== "map" || fourth) expectBool(third, inner);
      if (name === "map") kindAt(fourth ?? third, inner);
      return name === "map" || name === "filter" ? "a list" : "a bool";
    }
    if (name === "has") {
      if (isMethod || second || (first?.op !== "." && first?.op !== "[]")) {
        throw new CelError("has() takes one field, as in has(args.note)");
      }
      kindAt(first, scope);
      return "a bool";
    }
    if (name === "matches") {
      if (!first || third || second?.op !== "value" || typeof second.args !== "string") {
        throw new CelError('matches() takes one pattern that is written out, as in args.id.matches("^W[0-9]+$")');
      }
      kindAt(first, scope);
      addPattern(second.args, checked.patterns);
      return "a bool";
    }
    const known = FUNCTIONS.get(name);
    if (!known) throw unknown("function", name, `Use ${["has", ...LOOPS, "matches", ...FUNCTIONS.keys()].join(", ")}`);
    if (!known.forms.includes(formOf(name, isMethod, operands.length))) {
      throw new CelError(`${sourceOf(node)} is not how ${name} is called. Write ${known.forms.join(" or ")}`);
    }
    for (const operand of operands) kindAt(operand, scope);
    return known.gives;
  }
}

function isBuiltIn(node: ASTNode, scope: Scope, ...names: string[]): boolean {
  return node.op === "id" && names.includes(node.args) && scope.get(node.args)?.isBuiltIn === true;
}

function unknown(what: string, name: string, remedy: string): CelError {
  const habit = HABITS.get(name);
  return new CelError(`there is no ${what} ${shown(name)}. ${habit ? `Write ${habit} instead` : remedy}`);
}

function addPattern(source: string, patterns: Map<string, RE2JS>): void {
  const tooLarge = new CelError(`the pattern ${shown(source)} is too large. Shorten it, or use smaller repeats`);
  if (source.length > MAX_PATTERN_CHARS) throw tooLarge;
  try {
    patterns.set(source, RE2JS.compile(source));
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new CelError(`${error.message}. Write it in RE2's syntax, which has no look-around or back-references`);
  }
  const instructions = [...patterns.values()].reduce((total, pattern) => total + pattern.programSize(), 0);
  if (instructions > MAX_PATTERN_INSTRUCTIONS) throw tooLarge;
}
