import type { ASTNode } from "@marcbachmann/cel-js";
import type { StepBudget } from "./cel-budget.ts";
import { type Checked, isBinding, LOOPS, partsOfCall } from "./cel-check.ts";
import { applyOperator, callFunction } from "./cel-functions.ts";
import { CelError, keysOf, kindOf, memberOf, shown, sourceOf } from "./cel-values.ts";

type Scope = (name: string) => unknown;
type Node<Op> = Extract<ASTNode, { op: Op }>;

/** Raising an error costs far more than an ordinary step. */
const ABSORBED_ERROR_STEPS = 200;

/**
 * Walks a checked expression, and charges the budget for each piece of work. The library's own evaluator is used only
 * for single operations, because it cannot count steps, be stopped, or read a table lazily.
 */
export function evaluate({ ast, patterns }: Checked, variables: Record<string, unknown>, budget: StepBudget): unknown {
  return valueAt(ast, (name) => variables[name]);

  function valueAt(node: ASTNode, scope: Scope): unknown {
    budget.spend(1);
    switch (node.op) {
      case "value":
        return typeof node.args === "bigint" ? Number(node.args) : node.args;
      case "id":
        return scope(node.args);
      case "list":
        return node.args.map((item) => valueAt(item, scope));
      case "map":
        return Object.fromEntries(node.args.map(([key, value]) => [keyAt(key, scope), valueAt(value, scope)]));
      case ".":
      case ".?":
      case "[]":
      case "[?]":
        return select(node, scope, true);
      case "!_":
        return !truthAt(node.args, scope);
      case "-_": {
        const operand = valueAt(node.args, scope);
        return usable(node, [operand], typeof operand === "number" ? -operand : undefined);
      }
      case "?:":
        return valueAt(node.args[truthAt(node.args[0], scope) ? 1 : 2], scope);
      case "&&":
      case "||":
        return decide(node.op === "||", node.args, (side) => truthAt(side, scope));
      case "call":
      case "rcall":
        return call(node, scope);
      default: {
        const [a, b] = node.args.map((side) => valueAt(side, scope));
        return usable(node, [a, b], applyOperator(node.op, a, b, budget));
      }
    }
  }

  function truthAt(node: ASTNode, scope: Scope): boolean {
    const value = valueAt(node, scope);
    if (typeof value === "boolean") return value;
    throw new CelError(`${sourceOf(node)} is ${kindOf(value)}, not true or false. Compare it with something`);
  }

  function keyAt(node: ASTNode, scope: Scope): string | number {
    const key = valueAt(node, scope);
    if (typeof key === "string") budget.spendOnText(key.length);
    if (typeof key === "string" || typeof key === "number") return key;
    throw new CelError(`${sourceOf(node)} is ${kindOf(key)}, which cannot be a key. Test it first`);
  }

  /** As CEL has it, one `decisive` answer settles the matter, even if another operand is an error. */
  function decide<T>(decisive: boolean, operands: readonly T[], test: (operand: T) => boolean): boolean {
    let failure: CelError | undefined;
    for (const operand of operands) {
      try {
        if (test(operand) === decisive) return decisive;
      } catch (error) {
        if (!(error instanceof CelError)) throw error;
        budget.spend(ABSORBED_ERROR_STEPS);
        failure ??= error;
      }
    }
    if (failure) throw failure;
    return !decisive;
  }

  function select({ args: [from, by] }: Node<"." | ".?" | "[]" | "[?]">, scope: Scope, required: boolean): unknown {
    const owner = valueAt(from, scope);
    const key = typeof by === "string" ? by : keyAt(by, scope);
    if (Array.isArray(owner) && typeof key === "number") {
      if (owner[key] !== undefined || !required) return owner[key];
      throw new CelError(`${sourceOf(from)} has no item ${key}. Test its size() first`);
    }
    if (kindOf(owner) !== "a map") {
      const remedy = Array.isArray(owner) ? "Use an index, exists() or map()" : "Test it first";
      throw new CelError(`${sourceOf(from)} is ${kindOf(owner)}, so it has no key ${shown(key)}. ${remedy}`);
    }
    const member = memberOf(owner, key, budget);
    if (member !== undefined || !required) return member;
    const test = typeof by === "string" ? `has(${sourceOf(from)}.${by})` : `${sourceOf(by)} in ${sourceOf(from)}`;
    throw new CelError(`${sourceOf(from)} has no key ${shown(key)}. Check its spelling, or test first with ${test}`);
  }

  function call(node: Node<"call" | "rcall">, scope: Scope): unknown {
    const { name, isMethod, operands } = partsOfCall(node);
    // The checker has seen to the number and the shape of each macro's operands.
    const [first, second, third, fourth] = operands as [ASTNode, ASTNode, ASTNode, ASTNode];
    const binding = (value: unknown): Scope => {
      return (wanted) => (wanted === second.args ? value : scope(wanted));
    };
    if (name === "has") return select(first as Node<"." | "[]">, scope, false) !== undefined;
    if (isBinding(node)) return valueAt(fourth, binding(valueAt(third, scope)));
    if (LOOPS.has(name)) {
      const items = itemsAt(first, scope);
      const holds = (item: unknown) => truthAt(third, binding(item));
      if (name === "all" || name === "exists") return decide(name === "exists", items, holds);
      if (name === "exists_one") return items.filter(holds).length === 1;
      if (name === "filter") return items.filter(holds);
      return (fourth ? items.filter(holds) : items).map((item) => valueAt(fourth ?? third, binding(item)));
    }
    const values = operands.map((operand) => valueAt(operand, scope));
    return usable(node, values, name === "matches" ? matches(values) : callFunction(name, isMethod, values, budget));
  }

  function itemsAt(node: ASTNode, scope: Scope): unknown[] {
    const range = valueAt(node, scope);
    if (Array.isArray(range)) return range;
    if (kindOf(range) === "a map") return keysOf(range, budget);
    throw new CelError(`${sourceOf(node)} is ${kindOf(range)}, not a list or a map. Test it first`);
  }

  function matches([text, source]: unknown[]): boolean | undefined {
    const pattern = patterns.get(String(source));
    if (typeof text !== "string" || !pattern) return undefined;
    budget.spendOnText((text.length + 1) * (10 + pattern.programSize()));
    return pattern.matcher(text).find();
  }
}

/** Infinity and NaN are refused, since a comparison with either could pass a rule in silence. */
function usable(node: ASTNode, operands: unknown[], result: unknown): unknown {
  const isNumeric = typeof result === "number" || result instanceof Date;
  if (isNumeric ? Number.isFinite(Number(result)) : result !== undefined) return result;
  const remedy = isNumeric
    ? "Test for zero and for huge values first"
    : node.op === "in"
      ? "To search text, use a.contains(b)"
      : "Test the values first, or convert them, as with double() or string()";
  throw new CelError(`${sourceOf(node)} cannot be worked out for ${operands.map(shown).join(" and ")}. ${remedy}`);
}
