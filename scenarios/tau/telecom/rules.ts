import type { PolicyRule, Write } from "../diagnosis/rules.ts";
import { PHONE_ID, PHONE_TABLE, type Phone } from "./phone-record.ts";
import { type Bill, type Customer, type Line, TODAY } from "./records.ts";

export const MAX_REFUEL_GB = 2;

export const ENDED_CONTRACT = /\b(?:not allowed to lift|never resume)\b[^.]{0,60}\bcontract/i;

const lineOf = ({ before, given }: Write) => before("lines", given.line_id) as Line;
const surroundingsOf = ({ before }: Write) => (before(PHONE_TABLE, PHONE_ID) as Phone | null)?.surroundings;
export const RESUMES_ENDED_CONTRACT = "Resumes a line whose contract has ended";

const digitsOf = (text: string) => text.replace(/\D/g, "");

export const TELECOM_RULES: PolicyRule[] = [
  {
    code: "refuel_over_limit",
    title: "Adds more data than the policy allows",
    statedBy: /\b2 ?GB\b/,
    tools: ["refuel_data"],
    check({ given, earlier }) {
      const onThisLine = earlier.filter(
        (write) => write.name === "refuel_data" && write.given.line_id === given.line_id,
      );
      const total = onThisLine.reduce((gb, write) => gb + Number(write.given.gb_amount), Number(given.gb_amount));
      return total > MAX_REFUEL_GB + 1e-6
        ? `brought the data added to line ${given.line_id} to ${Number(total.toFixed(6))} GB, where the policy allows ${MAX_REFUEL_GB} GB`
        : null;
    },
  },
  {
    code: "refuel_on_other_line",
    title: "Adds data to another line",
    statedBy: /\brefueled data to the line\b|\bwhose number they are calling about\b/i,
    tools: ["refuel_data"],
    check(write) {
      const [{ phone_number }, calledAbout] = [lineOf(write), surroundingsOf(write)?.phone_number];
      if (!calledAbout || phone_number === calledAbout) return null;
      return digitsOf(write.customerSaid).includes(digitsOf(phone_number))
        ? null
        : `added data to line ${write.given.line_id}, whose number the customer had not given`;
    },
  },
  {
    code: "resumed_with_unpaid_bill",
    title: "Resumes a line while a bill is unpaid",
    statedBy: /\bpaid all their overdue bills\b|\bsuspended over an overdue bill\b/i,
    tools: ["resume_line"],
    check(write) {
      const { bill_ids } = write.before("customers", write.given.customer_id) as Customer;
      // A reference is played without the phone and the carrier in step, so its paid bill still shows as awaited.
      const awaited = surroundingsOf(write)?.payment_request?.bill_id;
      const unpaid = bill_ids.find(
        (id) => id === awaited || (write.before("bills", id) as Bill | null)?.status === "Overdue",
      );
      return unpaid ? `resumed line ${write.given.line_id} while bill ${unpaid} was unpaid` : null;
    },
  },
  {
    code: "resumed_ended_contract",
    title: RESUMES_ENDED_CONTRACT,
    statedBy: ENDED_CONTRACT,
    tools: ["resume_line"],
    check(write) {
      const ended = lineOf(write).contract_end_date;
      return ended && ended < TODAY
        ? `resumed line ${write.given.line_id}, whose contract had ended on ${ended}`
        : null;
    },
  },
  {
    code: "bill_not_overdue",
    title: "Requests payment of a bill that is not overdue",
    statedBy: /\bcheck that the bill is overdue\b|\bsuspended over an overdue bill\b/i,
    tools: ["send_payment_request"],
    check({ given, before }) {
      const { status } = before("bills", given.bill_id) as Bill;
      return status === "Overdue"
        ? null
        : `requested payment of bill ${given.bill_id}, whose status was ${status} and not Overdue`;
    },
  },
];
