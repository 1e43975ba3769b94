import { z } from "zod";
import { COMMON_TOOLS } from "../common-tools.ts";
import type { SampledDomain } from "../domain.ts";
import { FIRST_EDITION } from "../editions/first.ts";
import { sampleContent } from "../sample.ts";
import type { Tool } from "../tool.ts";
import { type RetailOptions, retailChanges } from "./changes.ts";
import { retailDemands } from "./demands.ts";
import { RETAIL_LOOKUPS } from "./lookups.ts";
import { RETAIL_RULES } from "./rules.ts";
import { POLICY } from "./sample/policy.ts";
import { TABLES } from "./sample/records.ts";
import { TASKS } from "./sample/tasks.ts";

const [text, number, anyObject] = [z.string(), z.number(), z.object({})];
const byId = (member: z.ZodType) => z.record(text, member);

export function retailTools(options: RetailOptions): Tool[] {
  return [...COMMON_TOOLS, ...RETAIL_LOOKUPS, ...retailChanges(options)];
}

export const retail: SampledDomain = {
  id: "retail",
  edition: FIRST_EDITION,
  revision: "retail/2026-12-25",
  tools: retailTools({ staysPendingAfterItemChange: false, refusesSameItem: false, copiesLastVariant: false }),
  records: {
    users: z.object({
      name: z.object({ first_name: text, last_name: text }),
      address: z.object({ zip: text }),
      email: text,
      payment_methods: byId(
        z
          .object({ source: text, balance: number.optional() })
          .refine(
            ({ source, balance }) => source !== "gift_card" || balance !== undefined,
            "A gift card needs a balance",
          ),
      ),
    }),
    products: z.object({
      name: text,
      product_id: text,
      variants: byId(z.object({ options: anyObject, available: z.boolean(), price: number })),
    }),
    orders: z.object({
      user_id: text,
      status: text,
      items: z.array(z.object({ product_id: text, item_id: text, price: number })),
      payment_history: z.array(z.object({ transaction_type: text, amount: number, payment_method_id: text })),
    }),
  },
  references: { order_id: "orders", user_id: "users" },
  identifiedBy: ["find_user_id_by_email", "find_user_id_by_name_zip"],
  rules: RETAIL_RULES,
  demands: retailDemands,
  sample: () => sampleContent("retail", POLICY, TABLES, TASKS),
};
