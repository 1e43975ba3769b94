import { COMMON_TOOLS, PROFILE, profileTool } from "../common-tools.ts";
import type { SampledDomain } from "../domain.ts";
import { FIRST_EDITION } from "../editions/first.ts";
import { sampleContent } from "../sample.ts";
import type { Tool } from "../tool.ts";
import { airlineChanges, type ChangeOptions } from "./changes.ts";
import { airlineDemands } from "./demands.ts";
import { airlineLookups, type LookupOptions, userNotFound } from "./lookups.ts";
import { RECORDS } from "./records.ts";
import { airlineRules, FREE_BAGS } from "./rules.ts";
import { POLICY } from "./sample/policy.ts";
import { TABLES } from "./sample/records.ts";
import { TASKS } from "./sample/tasks.ts";

export function airlineTools(options: LookupOptions & ChangeOptions): Tool[] {
  return [
    ...COMMON_TOOLS.filter(({ name }) => name !== PROFILE),
    profileTool(userNotFound),
    ...airlineLookups(options),
    ...airlineChanges(options),
  ];
}

export const airline: SampledDomain = {
  id: "airline",
  edition: FIRST_EDITION,
  revision: "airline/2026-12-25",
  tools: airlineTools({
    showAirports: (cities) => cities,
    showOffer: (offer) => offer,
    checksFirstLegEarly: false,
    datesOvernightLeg: false,
    overwritesLastBooking: true,
    checkBooking: () => new Map(),
    tracksSeats: false,
    storesCabin: false,
    certificateAmount: (given) => ({ stored: given, shown: given }),
  }),
  records: RECORDS,
  references: { reservation_id: "reservations", user_id: "users" },
  identifiedBy: [],
  rules: airlineRules(FREE_BAGS),
  demands: airlineDemands,
  sample: () => sampleContent("airline", POLICY, TABLES, TASKS),
};
