import { z } from "zod";
import type { Database } from "../database.ts";
import { type Dict, fromPlain, str, type Value } from "../python/values.ts";
import { each, fields, orElse, real, type Shape } from "../shapes.ts";
import { fail } from "../tool.ts";

// These are the carrier's records. Their fields all have fixed types, so the tools work on plain objects, and a table's
// shape turns whole numbers back into floats when a record is saved.

export const TODAY = "2025-02-25";

const [text, number] = [z.string(), z.number()];
/** Dates must be in ISO form, since they are compared as text. */
const day = z.iso.date("expected a date such as 2025-02-25");

export const CARRIER_RECORDS = {
  plans: z.object({ data_limit_gb: number, price_per_month: number, data_refueling_price_per_gb: number }),
  devices: z.object({ device_id: text }),
  customers: z.object({
    customer_id: text,
    full_name: text,
    date_of_birth: day,
    phone_number: text,
    line_ids: z.array(text),
    bill_ids: z.array(text),
  }),
  lines: z.object({
    line_id: text,
    phone_number: text,
    plan_id: text,
    status: z.enum(["Active", "Suspended", "Pending Activation", "Closed"]),
    data_used_gb: number,
    data_refueling_gb: number,
    roaming_enabled: z.boolean(),
    contract_end_date: day.nullable(),
    suspension_start_date: day.nullable(),
  }),
  bills: z.object({
    bill_id: text,
    customer_id: text,
    period_start: day,
    period_end: day,
    issue_date: day,
    due_date: day,
    status: z.enum(["Draft", "Issued", "Awaiting Payment", "Paid", "Overdue", "Disputed"]),
    total_due: number,
    line_items: z.array(z.object({ description: text, amount: number, date: day, item_type: text })),
  }),
};

export type Table = keyof typeof CARRIER_RECORDS;
export type Row<Name extends Table> = z.infer<(typeof CARRIER_RECORDS)[Name]>;
export type Customer = Row<"customers">;
export type Line = Row<"lines">;
export type Bill = Row<"bills">;

const time: Shape = (value) => (typeof value === "string" ? value.replace("T", " ") : (value ?? null));
const zero = orElse(0, real);

export const CARRIER_SHAPES: Record<Table, Shape> = {
  plans: fields("plan_id", "name", { data_limit_gb: real, price_per_month: real, data_refueling_price_per_gb: real }),
  devices: fields("device_id", "device_type", "model", "imei", "is_esim_capable", {
    activated: orElse(false),
    activation_date: time,
    last_esim_transfer_date: time,
  }),
  customers: fields("customer_id", "full_name", "date_of_birth", "email", "phone_number", {
    address: fields("street", "city", "state", "zip_code"),
    account_status: orElse("Pending Verification"),
    payment_methods: each(fields("method_type", "account_number_last_4", "expiration_date")),
    line_ids: orElse([]),
    bill_ids: orElse([]),
    created_at: time,
    last_extension_date: time,
    goodwill_credit_used_this_year: zero,
  }),
  lines: fields(
    "line_id",
    "phone_number",
    "status",
    "plan_id",
    "device_id",
    { data_used_gb: zero, data_refueling_gb: zero, roaming_enabled: orElse(false) },
    "contract_end_date",
    "last_plan_change_date",
    "last_sim_replacement_date",
    "suspension_start_date",
  ),
  bills: fields(
    "bill_id",
    "customer_id",
    "period_start",
    "period_end",
    "issue_date",
    { total_due: real },
    "due_date",
    { line_items: each(fields("description", { amount: real }, "date", "item_type")) },
    "status",
  ),
};

/** Names a table's id field, such as `line_id` for "lines". */
export const idField = (table: string): string => `${table.slice(0, -1)}_id`;

export function textOf(db: Database, table: Table, id: Value): string {
  const kind = table.slice(0, -1);
  return (typeof id === "string" && db.text(table, id)) || fail(`${kind} with ID ${str(id)} not found`);
}

/** Returns a copy of a record, or throws a ToolError if there is none. Use `save` to keep changes to the copy. */
export function get<Name extends Table>(db: Database, table: Name, id: Value): Row<Name> {
  return JSON.parse(textOf(db, table, id));
}

export function save<Name extends "customers" | "lines" | "bills">(db: Database, table: Name, record: Row<Name>): void {
  db.replace(table, String(Reflect.get(record, idField(table))), db.show(table, fromPlain(record)));
}

export function lineOf(db: Database, customerId: Value, lineId: Value): Line {
  const owns = get(db, "customers", customerId).line_ids.some((id) => id === lineId);
  return owns ? get(db, "lines", lineId) : fail(`line ${str(lineId)} not found for customer ${str(customerId)}`);
}

export function billsOf(db: Database, { bill_ids }: Customer): Bill[] {
  return bill_ids.map((id) => get(db, "bills", id));
}

export function addBill(db: Database, customer: Customer, bill: Omit<Bill, "customer_id">): void {
  save(db, "bills", { ...bill, customer_id: customer.customer_id });
  save(db, "customers", { ...customer, bill_ids: [...customer.bill_ids, bill.bill_id] });
}

const contactOf = (record: Dict) => ({ number: record.get("phone_number"), lineIds: record.get("line_ids") });

export function lineByNumber(db: Database, wanted: string): Line {
  const found = db.scan("lines", contactOf).find(([, contact]) => contact.number === wanted);
  return found ? get(db, "lines", found[0]) : fail(`line with phone number ${wanted} not found`);
}

/** Finds the first customer who has this phone number, either as their own or on one of their lines. */
export function customerIdByNumber(db: Database, wanted: Value): string {
  const lines = db.scan("lines", contactOf).flatMap(([id, contact]) => (contact.number === wanted ? id : []));
  const found = db
    .scan("customers", contactOf)
    .find(
      ([, { number: own, lineIds }]) =>
        own === wanted || (Array.isArray(lineIds) && lines.some((id) => lineIds.includes(id))),
    );
  return found?.[0] ?? fail(`customer with phone number ${str(wanted)} not found`);
}
