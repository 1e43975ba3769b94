import { COMMON_TOOLS, TRANSFER } from "../common-tools.ts";
import type { Database } from "../database.ts";
import { rewordTransferTool } from "../editions/amend.ts";
import { dumps } from "../python/json.ts";
import { floatText, round2 } from "../python/numbers.ts";
import { asNumber, asText, type Dict, dict, str } from "../python/values.ts";
import { fail, integer, type Tool, text, tool } from "../tool.ts";
import {
  addBill,
  type Bill,
  billsOf,
  type Customer,
  customerIdByNumber,
  get,
  type Line,
  lineOf,
  save,
  type Table,
  TODAY,
  textOf,
} from "./records.ts";

const CUSTOMER = { customer_id: text("Such as C1001.") };
const LINE = { ...CUSTOMER, line_id: text("One of that customer's lines, such as L1001.") };

const TABLE_BY_LETTER: Record<string, Table> = { L: "lines", D: "devices", B: "bills", C: "customers", P: "plans" };

const personOf = (customer: Dict) => [
  str(customer.get("full_name") ?? null).toLowerCase(),
  customer.get("date_of_birth"),
];
const listed = (records: string[]) => `[${records.join(", ")}]`;

const LOOKUPS: Tool[] = [
  tool({
    name: "get_customer_by_phone",
    kind: "read",
    description: "Find a customer by their own number, or by that of one of their lines.",
    parameters: { phone_number: text("Such as 555-010-0000.") },
    run: (db, { phone_number }) => textOf(db, "customers", customerIdByNumber(db, phone_number)),
  }),
  tool({
    name: "get_customer_by_id",
    kind: "read",
    description: "Look up a customer, with the ids of their lines and bills.",
    parameters: CUSTOMER,
    run: (db, { customer_id }) => textOf(db, "customers", customer_id),
  }),
  tool({
    name: "get_customer_by_name",
    kind: "read",
    description: "List the customers with this name and date of birth.",
    parameters: { full_name: text("In any letter case."), dob: text("As YYYY-MM-DD.") },
    run(db, { full_name, dob }) {
      const wanted = asText(full_name).toLowerCase();
      const found = db.scan("customers", personOf).filter(([, [name, born]]) => name === wanted && born === dob);
      return listed(found.map(([id]) => textOf(db, "customers", id)));
    },
  }),
  tool({
    name: "get_details_by_id",
    kind: "read",
    description: "Look up a line, a device, a bill, a customer or a plan.",
    parameters: { id: text("Its first letter says which: L, D, B, C or P.") },
    run: (db, { id }) =>
      textOf(db, TABLE_BY_LETTER[asText(id).charAt(0)] ?? fail(`unknown ID format or type: ${id}`), id),
  }),
  tool({
    name: "get_bills_for_customer",
    kind: "read",
    description: "List a customer's bills, the latest first.",
    parameters: { ...CUSTOMER, limit: integer("12 by default.") },
    defaults: { limit: 12n },
    run(db, { customer_id, limit }) {
      const bills = billsOf(db, get(db, "customers", customer_id)).sort((a, b) =>
        b.issue_date.localeCompare(a.issue_date, "en"),
      );
      if (limit !== null && typeof asNumber(limit) !== "bigint") fail("the limit must be a whole number");
      return listed(bills.slice(0, Number(limit ?? bills.length)).map(({ bill_id }) => textOf(db, "bills", bill_id)));
    },
  }),
  tool({
    name: "get_data_usage",
    kind: "read",
    description: "Tell how much data a line has used in this cycle, what its plan includes, and how much was added.",
    parameters: LINE,
    run(db, { customer_id, line_id }) {
      const line = lineOf(db, customer_id, line_id);
      return dumps(
        dict({
          line_id,
          data_used_gb: floatText(line.data_used_gb),
          data_limit_gb: floatText(get(db, "plans", line.plan_id).data_limit_gb),
          data_refueling_gb: floatText(line.data_refueling_gb),
          cycle_end_date: "2025-02-28",
        }),
      );
    },
  }),
];

const CHANGES: Tool[] = [
  tool({
    name: "suspend_line",
    kind: "write",
    description: "Suspend an active line.",
    parameters: { ...LINE, reason: text("Why.") },
    run(db, { customer_id, line_id }) {
      const line = lineOf(db, customer_id, line_id);
      if (line.status !== "Active") fail("line must be active to suspend");
      const message = "Line suspended successfully. $5/month holding fee will apply.";
      return saveAndShow(db, { ...line, status: "Suspended", suspension_start_date: TODAY }, message);
    },
  }),
  tool({
    name: "resume_line",
    kind: "write",
    description: "Make a suspended line active again.",
    parameters: LINE,
    run(db, { customer_id, line_id }) {
      const line = lineOf(db, customer_id, line_id);
      if (line.status !== "Suspended" && line.status !== "Pending Activation") fail("line must be suspended to resume");
      return saveAndShow(db, { ...line, status: "Active", suspension_start_date: null }, "Line resumed successfully");
    },
  }),
  roaming("enable", "Allow a line to use data abroad. The phone has a switch of its own."),
  roaming("disable", "Stop a line from using data abroad."),
  tool({
    name: "send_payment_request",
    kind: "write",
    description: "Ask a customer to pay a bill on their phone. It does not check that the bill is unpaid.",
    parameters: { ...CUSTOMER, bill_id: text("One of that customer's bills, such as B1001.") },
    run(db, { customer_id, bill_id }) {
      const bills = billsOf(db, get(db, "customers", customer_id));
      if (bills.some(({ status }) => status === "Awaiting Payment"))
        fail("a bill is already awaiting payment for this customer");
      const bill =
        bills.find((own) => own.bill_id === bill_id) ??
        fail(`bill ${str(bill_id)} not found for customer ${customer_id}`);
      save(db, "bills", { ...bill, status: "Awaiting Payment" });
      return `Payment request sent to the customer for bill ${bill_id}`;
    },
  }),
  tool({
    name: "refuel_data",
    kind: "write",
    description: "Add data to a line for this cycle, and charge it at the plan's price to the next bill.",
    parameters: { ...LINE, gb_amount: { type: "number", description: "In gigabytes." } },
    run(db, { customer_id, line_id, gb_amount }) {
      const line = lineOf(db, customer_id, line_id);
      const gb = Number(asNumber(gb_amount));
      if (!(gb > 0)) fail("refuel amount must be positive");
      const price = get(db, "plans", line.plan_id).data_refueling_price_per_gb;
      const [total, charge] = [line.data_refueling_gb + gb, gb * price];
      if (!Number.isFinite(total)) fail("refuel amount is too large");
      addCharge(
        db,
        get(db, "customers", customer_id),
        `Data refueling: ${floatText(gb)} GB at $${floatText(price)}/GB`,
        charge,
      );
      save(db, "lines", { ...line, data_refueling_gb: total });
      const message = `Successfully added ${floatText(gb)} GB of data for line ${line_id} for $${round2(charge).toFixed(2)}`;
      return dumps(dict({ message, new_data_refueling_gb: floatText(total), charge: floatText(charge) }));
    },
  }),
];

export const AGENT_TOOLS: Tool[] = [
  ...LOOKUPS,
  ...CHANGES,
  ...COMMON_TOOLS.filter(({ name }) => name === TRANSFER).map(rewordTransferTool),
];

function saveAndShow(db: Database, line: Line, message: string): string {
  save(db, "lines", line);
  return `{"message": ${dumps(message)}, "line": ${textOf(db, "lines", line.line_id)}}`;
}

function roaming(verb: "enable" | "disable", description: string): Tool {
  return tool({
    name: `${verb}_roaming`,
    kind: "write",
    description,
    parameters: LINE,
    run(db, { customer_id, line_id }) {
      const [line, roaming_enabled] = [lineOf(db, customer_id, line_id), verb === "enable"];
      if (line.roaming_enabled === roaming_enabled) return `Roaming was already ${verb}d`;
      save(db, "lines", { ...line, roaming_enabled });
      return `Roaming ${verb}d successfully`;
    },
  });
}

function addCharge(db: Database, customer: Customer, description: string, amount: number): void {
  const draft = billsOf(db, customer).find(({ status }) => status === "Draft");
  const bill = draft ?? nextDraft(db, customer);
  const item = { description, amount, date: TODAY, item_type: "Charge" };
  const charged = { ...bill, total_due: bill.total_due + amount, line_items: [...bill.line_items, item] };
  if (!Number.isFinite(charged.total_due)) fail("refuel amount is too large");
  if (draft) save(db, "bills", charged);
  else addBill(db, customer, charged);
}

/** Makes an empty draft bill. Upstream gives it a random id, but here ids count up so that a run can be replayed. */
function nextDraft(db: Database, { customer_id }: Customer): Bill {
  const idOf = (count: number) => `B${String(count).padStart(8, "0")}`;
  let count = 1;
  while (db.text("bills", idOf(count))) count++;
  return {
    bill_id: idOf(count),
    customer_id,
    period_start: "2025-03-01",
    period_end: "2025-03-31",
    issue_date: "2025-03-01",
    due_date: "2025-03-15",
    total_due: 0,
    line_items: [],
    status: "Draft",
  };
}
