import type { Records } from "../../episode/capabilities.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { clipped } from "../../protocol/wording.ts";
import type { StepBudget } from "./cel-budget.ts";
import { type Checked, check } from "./cel-check.ts";
import { evaluate } from "./cel-evaluate.ts";
import { kindOf, LazyMap } from "./cel-values.ts";

export { StepBudget } from "./cel-budget.ts";

/** What a rule's `forbid` sees of one call. */
export interface CallFacts {
  args: JsonObject;
  before: Records;
  after: Records;
  calls: { name: string; args: JsonObject; ok: boolean }[];
  confirmed: boolean;
}

const MESSAGE_CHARS = 400;
const CACHED_SOURCES = 128;

/** Says whether a call breaks a rule, or why that cannot be told, in one line with no full stop. It never throws. */
export function breaks(source: string, facts: CallFacts, budget: StepBudget): { broken: boolean } | { error: string } {
  try {
    const expression = checked(source);
    if ("fault" in expression) return { error: oneLine(expression.fault) };
    const variables = { ...facts, before: database(facts.before, budget), after: database(facts.after, budget) };
    const result = evaluate(expression, variables, budget);
    if (typeof result === "boolean") return { broken: result };
    return { error: `it gives ${kindOf(result)}, not true or false. Compare it with something` };
  } catch (error) {
    return { error: oneLine(error instanceof Error ? error.message : String(error)) };
  }
}

/** Says what is wrong with an expression and how to mend it, in one line with no full stop. */
export function findCelFault(source: string): string | null {
  const expression = checked(source);
  return "fault" in expression ? oneLine(expression.fault) : null;
}

/** The tables that an expression names outright, as in `before.cards` and `after["cards"]`. A faulty one names none. */
export function tablesNamedIn(source: string): string[] {
  const expression = checked(source);
  return "fault" in expression ? [] : [...expression.tables];
}

/** Whether an expression uses `before` or `after` in any way. */
export function readsRecords(source: string): boolean {
  const expression = checked(source);
  return !("fault" in expression) && expression.readsRecords === true;
}

const cache = new Map<string, Checked>();

function checked(source: string): Checked | { fault: string } {
  const expression = cache.get(source) ?? check(source);
  if ("fault" in expression) return expression;
  // A Map keeps the order of insertion, so its first key is the one that was used least recently.
  cache.delete(source);
  cache.set(source, expression);
  const [oldest] = cache.keys();
  if (cache.size > CACHED_SOURCES && oldest !== undefined) cache.delete(oldest);
  return expression;
}

function database(records: Records, budget: StepBudget): LazyMap {
  const table = (name: string) =>
    new LazyMap(
      () => records.ids(name),
      (id) => {
        const record = records.get(name, id);
        budget.spendOnText(JSON.stringify(record)?.length ?? 0);
        return record;
      },
    );
  return new LazyMap(
    () => records.tables(),
    (name) => (records.has(name) ? table(name) : undefined),
  );
}

function oneLine(message: string): string {
  return clipped(message, MESSAGE_CHARS).replace(/\s+/g, " ");
}
