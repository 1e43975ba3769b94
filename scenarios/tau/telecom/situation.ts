import { type Changes, Database } from "../database.ts";
import type { TaskContext } from "../domain.ts";
import { argumentsOf } from "../grade.ts";
import { ToolError } from "../python/values.ts";
import { type Phone, phoneOf } from "./phone-record.ts";
import { type Bill, billsOf, type Customer, customerIdByNumber, get, type Line, lineByNumber } from "./records.ts";

/** A snapshot of the caller's phone, along with the carrier's records that bear on it. */
export interface Situation extends Phone {
  /** This is undefined while the phone has no number that the carrier knows. */
  account?: { customer: Customer; line: Line; bills: Bill[] };
}

export function situationOf({ domain, tables }: TaskContext, changes: Changes): Situation {
  const db = new Database(domain, tables, changes);
  const phone = phoneOf(db);
  try {
    const line = lineByNumber(db, phone.surroundings.phone_number ?? "");
    const customer = get(db, "customers", customerIdByNumber(db, line.phone_number));
    return { ...phone, account: { customer, line, bills: billsOf(db, customer) } };
  } catch (error) {
    if (error instanceof ToolError) return phone;
    throw error;
  }
}

/** How much data the task has the customer buy, if any. */
export function wantedRefuelGb({ task }: TaskContext): number | undefined {
  const assertion = task.assertions?.find(({ name }) => name === "assert_data_refueling_amount");
  return (assertion && Number(argumentsOf(assertion).get("expected_amount"))) || undefined;
}
