import type { PolicyRule } from "../diagnosis/rules.ts";

export const RETAIL_RULES: PolicyRule[] = [
  {
    code: "swapped_for_same_item",
    title: "Exchanges an item for itself",
    statedBy: /different product option|other available variants/i,
    tools: ["exchange_delivered_order_items", "modify_pending_order_items"],
    check({ given: { item_ids, new_item_ids } }) {
      const same = [item_ids].flat().find((id, index) => id === [new_item_ids].flat()[index]);
      return same ? `replaced item ${same} with itself, where the policy allows only another variant` : null;
    },
  },
  {
    code: "no_items_named",
    title: "Changes an order without naming an item",
    tools: ["exchange_delivered_order_items", "modify_pending_order_items", "return_delivered_order_items"],
    check: ({ given }) =>
      Object(given.item_ids).length === 0 ? "named no item, which still locks the order against further changes" : null,
  },
];
