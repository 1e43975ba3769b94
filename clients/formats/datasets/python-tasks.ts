import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/python";
import type { Value } from "../../../scenarios/tau/python/values.ts";

const CONSTRUCTORS = ["Task", "Action"];
const PUNCTUATION = new Set(["[", "]", "{", "}", "(", ")", ",", ":", "Comment"]);
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", a: "\x07", b: "\b", f: "\f", v: "\v", "\n": "" };

/** A task file cannot be read as data. The message gives the problem with its line and column. */
export class PythonError extends Error {}

/** Parses the list that a τ-bench task file assigns, with each Task(...) and Action(...) as a dict. No code is run. */
export function readPythonTasks(source: string): Value[] {
  const textOf = (node: SyntaxNode) => source.slice(node.from, node.to);
  function fail(from: number, problem: string): never {
    const lines = source.slice(0, from).split("\n");
    throw new PythonError(`${problem} (line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1})`);
  }
  const refuseCode = (node: SyntaxNode): never =>
    fail(node.from, "it has code where only data can be, and code is never run");

  function literal(node: SyntaxNode): Value {
    const parts = childrenOf(node);
    const [first, second] = parts;
    const text = () => textOf(node).replaceAll("_", "");
    switch (node.name) {
      case "String":
        return unquote(textOf(node)) ?? refuseCode(node);
      case "ContinuedString":
        return parts.map(literal).join("");
      case "Number":
      case "UnaryExpression":
        if (/^-?\d+$/.test(text())) return BigInt(text());
        return /^-?[\d.]+(?:e[+-]?\d+)?$/i.test(text()) ? Number(text()) : refuseCode(node);
      case "Boolean":
        return text() === "True";
      case "None":
        return null;
      case "ParenthesizedExpression":
        return first ? literal(first) : refuseCode(node);
      case "ArrayExpression":
      case "TupleExpression":
        return parts.map(literal);
      case "DictionaryExpression":
        return members(parts, 2, (key) => (key.name.endsWith("String") ? String(literal(key)) : refuseCode(key)));
      case "CallExpression":
        if (!first || !second || !CONSTRUCTORS.includes(textOf(first))) return refuseCode(node);
        // Each keyword argument is three nodes: its name, "=" and its value.
        return members(childrenOf(second), 3, (key) =>
          key.nextSibling?.name === "AssignOp" ? textOf(key) : fail(key.from, "an argument has no name"),
        );
      default:
        return refuseCode(node);
    }
  }

  function members(parts: SyntaxNode[], stride: number, keyOf: (node: SyntaxNode) => string): Value {
    const keys = parts.filter((_, index) => index % stride === 0);
    return new Map(keys.map((key, index) => [keyOf(key), literal(parts[(index + 1) * stride - 1] ?? refuseCode(key))]));
  }

  const tree = parser.parse(source);
  tree.iterate({
    enter({ type, from }) {
      const cut = from >= source.trimEnd().length;
      if (type.isError) fail(from, cut ? "it ends too soon, so it may be cut short" : "it is not valid Python");
    },
  });

  let tasks: Value | undefined;
  for (const statement of childrenOf(tree.topNode)) {
    const parts = childrenOf(statement);
    const isDocstring = statement.name === "ExpressionStatement" && parts.every(({ name }) => name === "String");
    if (statement.name === "ImportStatement" || isDocstring) continue;
    const assigned =
      statement.name === "AssignStatement" && tasks === undefined && parts[0]?.name === "VariableName" && parts.at(-1);
    tasks = assigned ? literal(assigned) : refuseCode(statement);
  }
  return Array.isArray(tasks) ? tasks : fail(0, "it does not assign a list of tasks");
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling)
    if (!PUNCTUATION.has(child.name)) children.push(child);
  return children;
}

/** Decodes a Python string literal. Returns undefined for bytes and for a string with a \N{...} escape. */
function unquote(literal: string): string | undefined {
  const [, prefix = "", , body] = /^([ru]?)("""|'''|"|')(.*)\2$/is.exec(literal) ?? [];
  if (prefix.toLowerCase() === "r" || body === undefined) return body;
  if (/(?<!\\)(?:\\\\)*\\N\{/.test(body)) return undefined;
  return body.replace(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|.)/gs,
    (whole, after: string) => {
      if (/^[0-7]/.test(after)) return String.fromCodePoint(Number.parseInt(after, 8));
      if (after.length > 1) return String.fromCodePoint(Number.parseInt(after.slice(1), 16));
      return "\\'\"".includes(after) ? after : (ESCAPES[after] ?? whole);
    },
  );
}
