import type { Database } from "../database.ts";
import { changePhone, type Phone, phoneOf } from "./phone-record.ts";
import { customerIdByNumber, get, lineByNumber, save, textOf } from "./records.ts";

/**
 * Copies the line's state to the phone, and a payment to the carrier's bill. It never runs a network search, so a
 * resumed line has no service until something else does, such as a restart.
 */
export function sync(db: Database): void {
  const { surroundings } = phoneOf(db);
  const { phone_number: number, payment_request: request } = surroundings;
  if (number === null) return;
  const line = lineByNumber(db, number);
  if (request?.paid) save(db, "bills", { ...get(db, "bills", request.bill_id), status: "Paid" });
  const synced = {
    line_active: line.status === "Active",
    roaming_allowed: line.roaming_enabled,
    mobile_data_usage_exceeded:
      line.data_used_gb >= get(db, "plans", line.plan_id).data_limit_gb + line.data_refueling_gb,
    payment_request: request && !request.paid ? request : nextRequest(db, number),
  };
  const isStale = Object.entries(synced).some(([field, value]) => Reflect.get(surroundings, field) !== value);
  if (isStale) changePhone(db, (phone) => Object.assign(phone.surroundings, synced));
}

function nextRequest(db: Database, number: string): Phone["surroundings"]["payment_request"] {
  const { bill_ids } = get(db, "customers", customerIdByNumber(db, number));
  // This runs after every call and a bill is rarely awaiting payment, so the text is searched before any is parsed.
  const candidates = bill_ids.filter((id) => textOf(db, "bills", id).includes("Awaiting Payment"));
  const awaited = candidates.map((id) => get(db, "bills", id)).find(({ status }) => status === "Awaiting Payment");
  return awaited ? { bill_id: awaited.bill_id, amount_due: awaited.total_due, paid: false } : null;
}
