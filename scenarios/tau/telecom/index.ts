import type { SampledDomain } from "../domain.ts";
import { SECOND_EDITION } from "../editions/second.ts";
import { AGENT_TOOLS } from "./agent-tools.ts";
import { CUSTOMER_REVISION, scriptedCustomer } from "./customer/index.ts";
import { callersNumber, telecomDemands } from "./demands.ts";
import { explainDualControl } from "./diagnosis/index.ts";
import { FUNCTIONS } from "./functions.ts";
import { PHONE_CHANGES } from "./phone-changes.ts";
import { PHONE_CHECKS } from "./phone-checks.ts";
import { PHONE_ID, PHONE_SHAPE, PHONE_TABLE, Phone } from "./phone-record.ts";
import { CARRIER_RECORDS, CARRIER_SHAPES, idField } from "./records.ts";
import { TELECOM_RULES } from "./rules.ts";
import { telecomSample } from "./sample/index.ts";
import { sync } from "./sync.ts";

export const telecom: SampledDomain = {
  id: "telecom",
  edition: SECOND_EDITION,
  revision: "telecom/2026-12-25",
  tools: AGENT_TOOLS,
  userTools: [...PHONE_CHECKS, ...PHONE_CHANGES],
  userRecord: { table: PHONE_TABLE, id: PHONE_ID },
  idField,
  functions: FUNCTIONS,
  sync,
  records: { ...CARRIER_RECORDS, [PHONE_TABLE]: Phone },
  shapes: { ...CARRIER_SHAPES, [PHONE_TABLE]: PHONE_SHAPE },
  references: { line_id: "lines", bill_id: "bills", customer_id: "customers" },
  identifiedBy: [],
  rules: TELECOM_RULES,
  hidesTaskIds: true,
  customer: { revision: CUSTOMER_REVISION, next: scriptedCustomer },
  demands: telecomDemands,
  callerDetails: callersNumber,
  explain: explainDualControl,
  sample: telecomSample,
};
