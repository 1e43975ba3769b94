import { dumps, loads } from "./python/json.ts";
import type { DatasetContent, Script, Task } from "./wire.ts";

/** A task as the built-in data writes it. */
export interface SampleTask {
  user_id: string;
  instruction: string;
  actions: [name: string, given: object][];
  outputs?: string[];
  script: Script;
}

/** Builds a first-edition data set from plain values. Whole numbers become Python ints. */
export function sampleContent(
  scenario_id: string,
  policy: string,
  tables: Record<string, Record<string, object>>,
  tasks: SampleTask[],
): DatasetContent {
  const text = (value: object) => dumps(loads(JSON.stringify(value)));
  const rows = (records: Record<string, object>) =>
    Object.entries(records).map(([id, record]): [string, string] => [id, text(record)]);
  const test = tasks.map(
    ({ actions, outputs = [], ...task }, index): Task => ({
      ...task,
      id: String(index),
      actions: actions.map(([name, given]) => ({ name, arguments: text(given) })),
      outputs,
    }),
  );
  return {
    scenario_id,
    edition: "tau-bench",
    policy,
    tables: Object.fromEntries(Object.entries(tables).map(([name, records]) => [name, rows(records)])),
    splits: { test },
  };
}

export function keyedBy<Item extends Record<Field, string>, Field extends string>(
  field: Field,
  items: Item[],
): Record<string, Item> {
  return Object.fromEntries(items.map((item) => [item[field], item]));
}
