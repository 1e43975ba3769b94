import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { differingKeys, recordIn } from "../database.ts";
import { dumps } from "../python/json.ts";
import type { Value } from "../python/values.ts";
import { finding, type ServiceCase } from "./case.ts";

type Blur = (value: Value, field?: string) => Value;

const asFloat: Blur = (value) =>
  typeof value === "bigint" || typeof value === "number" ? Number(Number(value).toFixed(6)) + 0 : value;

// The order of a trip's flights is no accident.
const unordered: Blur = (value, field) =>
  Array.isArray(value) && field !== "flights" ? value.map((item) => dumps(item, true)).sort() : value;

const netPayments: Blur = (value, field) =>
  field === "payment_history" && Array.isArray(value) ? netOf(value) : value;

/** What each payment method has paid toward a record in all. */
export function netPaymentsOf(record: Value | undefined): Map<string, number> {
  const history = record instanceof Map ? record.get("payment_history") : undefined;
  return netOf(Array.isArray(history) ? history : []);
}

function netOf(history: Value[]): Map<string, number> {
  const totals = new Map<string, number>();
  for (const entry of history.filter((item) => item instanceof Map)) {
    const method = dumps(entry.get("payment_id") ?? entry.get("payment_method_id") ?? null);
    const amount = Number(entry.get("amount")) * (entry.get("transaction_type") === "refund" ? -1 : 1);
    totals.set(method, Number(((totals.get(method) ?? 0) + amount).toFixed(6)));
  }
  return new Map([...totals].filter(([, total]) => total !== 0));
}

/** Each includes the ones before it. */
const BLURS: [code: string, how: string, blur: Blur][] = [
  ["number_format", "in how a number is written or rounded, as with 10 and 10.0", asFloat],
  ["list_order", "in the order of a list", unordered],
  ["payment_history_split", "in how the same payments are split into entries", netPayments],
];

/** When the two databases mean the same, it is the grader that failed the run. */
export function findHarmlessDifference(run: ServiceCase, at: number | null): Finding | null {
  const { reference, final } = run;
  const keys = differingKeys(run, reference.changes, final.changes);
  const found = BLURS.find((_, index) => {
    const blurs = BLURS.slice(0, index + 1).map(([, , blur]) => blur);
    const seen = (value: Value | undefined) => dumps(blurred(value ?? null, blurs.toReversed()), true);
    return keys.every((key) => seen(recordIn(run, reference.changes, key)) === seen(recordIn(run, final.changes, key)));
  });
  if (!found || keys.length === 0) return null;
  const [code, how] = found;
  const message = `The database differs from the expected one only ${how}. The grader counts that, though the customer got the same.`;
  return finding(code, at, message, { owner: "task", basis: "proved" });
}

function blurred(value: Value, blurs: Blur[], field?: string): Value {
  let inner = value;
  if (Array.isArray(value)) inner = value.map((item) => blurred(item, blurs));
  if (value instanceof Map) inner = new Map([...value].map(([key, member]) => [key, blurred(member, blurs, key)]));
  return blurs.reduce((soFar, blur) => blur(soFar, field), inner);
}
