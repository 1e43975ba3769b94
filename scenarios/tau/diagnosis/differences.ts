import type { Change, Difference } from "../../../core/protocol/diagnosis.ts";
import { differingKeys, recordIn, splitKey } from "../database.ts";
import { dumps } from "../python/json.ts";
import type { Value } from "../python/values.ts";
import type { ServiceCase } from "./case.ts";

type Path = (string | number)[];

/** One place at which two values differ. A side that lacks it is undefined. */
export interface Mismatch {
  path: Path;
  expected: Value | undefined;
  actual: Value | undefined;
}

/** In the order of `expected`, as the grader compares: 10 is not 10.0, and a list's order counts. */
export function mismatches(expected: Value | undefined, actual: Value | undefined, path: Path = []): Mismatch[] {
  if (expected instanceof Map && actual instanceof Map) {
    const keys = new Set([...expected.keys(), ...actual.keys()]);
    return [...keys].flatMap((key) => mismatches(expected.get(key), actual.get(key), [...path, key]));
  }
  if (Array.isArray(expected) && Array.isArray(actual)) {
    const longer = expected.length > actual.length ? expected : actual;
    return longer.flatMap((_, index) => mismatches(expected[index], actual[index], [...path, index]));
  }
  return textOf(expected) === textOf(actual) ? [] : [{ path, expected, actual }];
}

function pathText(path: Path): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}

/** The expected and the actual database, field by field, each with the action that last set it. */
export function findDifferences(run: ServiceCase): Difference[] {
  const { reference, final, allCalls } = run;
  return differingKeys(run, reference.changes, final.changes).flatMap((key) => {
    const [table, id] = splitKey(key);
    const writes = allCalls
      .filter(({ before, after }) => before[key] !== after[key])
      .map(({ sequence, before, after }) => ({
        sequence,
        before: recordIn(run, before, key),
        after: recordIn(run, after, key),
      }));
    return mismatches(recordIn(run, reference.changes, key), recordIn(run, final.changes, key)).map(
      ({ path, expected, actual }) => {
        const setBy = writes.findLast(
          ({ before, after }) => textOf(follow(before, path)) !== textOf(follow(after, path)),
        );
        const field = pathText(path).toWellFormed();
        return {
          table,
          id,
          field,
          expected: textOf(expected),
          actual: textOf(actual),
          action_sequence: setBy?.sequence ?? null,
        };
      },
    );
  });
}

export function findChanges(run: Pick<ServiceCase, "domain" | "tables" | "allCalls">): Change[] {
  return run.allCalls.flatMap(({ sequence, before, after }) =>
    differingKeys(run, before, after).flatMap((key) => {
      const [table, id] = splitKey(key);
      return mismatches(recordIn(run, before, key), recordIn(run, after, key)).map(({ path, expected, actual }) => ({
        action_sequence: sequence,
        table,
        id,
        field: pathText(path).toWellFormed(),
        before: textOf(expected),
        after: textOf(actual),
      }));
    }),
  );
}

function follow(value: Value | undefined, path: Path): Value | undefined {
  return path.reduce((inner, step) => {
    if (Array.isArray(inner)) return inner[Number(step)];
    return inner instanceof Map ? inner.get(String(step)) : undefined;
  }, value);
}

function textOf(value: Value | undefined): string | null {
  return value === undefined ? null : dumps(value, true);
}
