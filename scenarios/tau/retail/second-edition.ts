import { secondEditionOf } from "../editions/amend.ts";
import { dumps } from "../python/json.ts";
import { asDict, at, type Dict, find } from "../python/values.ts";
import { each, eachValue, fields, leading, real, string } from "../shapes.ts";
import { fail, text, tool } from "../tool.ts";
import { retail, retailTools } from "./index.ts";

// This file holds everything that the second edition (τ²-bench) adds to retail or does differently.

const Address = fields("address1", "address2", "city", "country", "state", "zip");
const checkedAddress = {
  address1: string,
  address2: string,
  city: string,
  country: string,
  state: string,
  zip: string,
};

const itemIds = (product: Dict) => new Map([...asDict(at(product, "variants")).keys()].map((id) => [id, true]));

const getItemDetails = tool({
  name: "get_item_details",
  kind: "read",
  description: "Look up one variant of a product: its options, price and availability.",
  parameters: { item_id: text("An item's id. A product id will not do.") },
  run(db, { item_id }) {
    const [productId] = db.scan("products", itemIds).find(([, ids]) => find(ids, item_id)) ?? fail("item not found");
    return dumps(at(db.read("products", productId) ?? null, "variants", item_id));
  },
});

export const secondRetail = secondEditionOf(retail, {
  revision: "retail/tau2/2026-12-25",
  tools: [
    ...retailTools({ staysPendingAfterItemChange: true, refusesSameItem: true, copiesLastVariant: true }),
    getItemDetails,
  ],
  rules: retail.rules,
  arguments: { modify_pending_order_address: checkedAddress, modify_user_address: checkedAddress },
  shapes: {
    products: fields("name", "product_id", {
      variants: eachValue(fields("item_id", "options", "available", { price: real })),
    }),
    users: fields(
      "user_id",
      "name",
      { address: Address },
      "email",
      { payment_methods: eachValue(leading(["source", "id"], { balance: real })) },
      "orders",
    ),
    orders: fields(
      "order_id",
      "user_id",
      { address: Address, items: each(fields("name", "product_id", "item_id", { price: real }, "options")) },
      "status",
      "fulfillments",
      { payment_history: each(fields("transaction_type", { amount: real }, "payment_method_id")) },
      "cancel_reason",
      "exchange_items",
      "exchange_new_items",
      "exchange_payment_method_id",
      "exchange_price_difference",
      "return_items",
      "return_payment_method_id",
    ),
  },
});
