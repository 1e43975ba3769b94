import type { Database } from "../database.ts";
import { add, less, type Numeric, subtract, sum } from "../python/arithmetic.ts";
import { round2 } from "../python/numbers.ts";
import { asDict, asList, asText, at, type Dict, dict, equal, find, items, str, type Value } from "../python/values.ts";
import { fail, listOf, oneOf, type Tool, text, tool } from "../tool.ts";
import { ORDER_ID } from "./lookups.ts";

// Each tool makes its checks in τ-bench's order and words, and keeps its quirks, since grades depend on them.

const CANCEL_REASONS = ["no longer needed", "ordered by mistake"];
const ITEM_MODIFIED = "pending (item modified)";
const PAYMENT_METHOD_ID = text("One of the customer's payment methods, such as credit_card_0000000.");
const ADDRESS = {
  address1: text("The street and number."),
  address2: text("The apartment or suite, or an empty string."),
  city: text("The city."),
  state: text("Two letters, such as OR."),
  country: text("Such as USA."),
  zip: text("Five digits."),
};
const SWAP = {
  order_id: ORDER_ID,
  item_ids: listOf({ type: "string" }, "The order's items to replace. Repeat an id for each one of its kind."),
  new_item_ids: listOf({ type: "string" }, "For each of those in turn, another variant of the same product."),
  payment_method_id: text("The customer's payment method that pays or gets the difference in price."),
};

/** These options cover where the tools behave differently in τ-bench and τ²-bench. */
export interface RetailOptions {
  /** An order whose items have been changed can still have its address and payment changed. */
  staysPendingAfterItemChange: boolean;
  /** An item of a pending order cannot be replaced with itself. */
  refusesSameItem: boolean;
  /** Every replaced item gets the last new variant's price and options. Expected states depend on this upstream bug. */
  copiesLastVariant: boolean;
}

export const retailChanges = (options: RetailOptions): Tool[] => [
  tool({
    name: "cancel_pending_order",
    kind: "write",
    topic: /cancel/i,
    description: "Cancel a whole pending order, and refund its payments. The customer must confirm first.",
    parameters: { order_id: ORDER_ID, reason: oneOf(CANCEL_REASONS, "The customer's reason.") },
    run(db, { order_id, reason }) {
      const order = orderIn(db, order_id, "pending", "cancelled");
      if (!CANCEL_REASONS.some((known) => known === reason)) fail("invalid reason");
      // Every entry in the payment history is refunded, even one that was itself a refund.
      for (const entry of [...historyOf(order)]) {
        const [amount, methodId] = [at(entry, "amount"), at(entry, "payment_method_id")];
        recordTransaction(order, "refund", amount, methodId);
        if (asText(methodId).includes("gift_card")) moveFunds(methodOf(db, order, methodId), add, amount);
      }
      return db.show("orders", order.set("status", "cancelled").set("cancel_reason", reason));
    },
  }),

  tool({
    name: "exchange_delivered_order_items",
    kind: "write",
    topic: /exchang|swap|replac|chang|switch/i,
    description:
      "Exchange items of a delivered order for other variants. An order gets one exchange or return, so name every item at once. The customer must confirm first.",
    parameters: SWAP,
    run(db, { order_id, item_ids, new_item_ids, payment_method_id }) {
      const order = orderIn(db, order_id, "delivered", "exchanged");
      const difference = round2(priceSwaps(db, order, item_ids, new_item_ids, "exchange").difference);
      requireFunds(methodOf(db, order, payment_method_id), difference, "the price difference");
      order.set("status", "exchange requested");
      order.set("exchange_items", sorted(item_ids)).set("exchange_new_items", sorted(new_item_ids));
      return db.show(
        "orders",
        order.set("exchange_payment_method_id", payment_method_id).set("exchange_price_difference", difference),
      );
    },
  }),

  tool({
    name: "modify_pending_order_address",
    kind: "write",
    topic: /address|ship|sen[dt]|deliver|move/i,
    description: "Change where a pending order is sent. The customer must confirm first.",
    parameters: { order_id: ORDER_ID, ...ADDRESS },
    run: (db, { order_id, ...address }) =>
      db.show("orders", stillPending(db, order_id, options).set("address", addressOf(address))),
  }),

  tool({
    name: "modify_pending_order_items",
    kind: "write",
    topic: /item|exchang|swap|replac|chang|switch|modif|grade/i,
    description:
      "Replace items of a pending order with other variants. After this the order cannot be changed or cancelled, so name every item at once. The customer must confirm first.",
    parameters: SWAP,
    run(db, { order_id, item_ids, new_item_ids, payment_method_id }) {
      const order = orderIn(db, order_id, "pending", "modified");
      // The difference is not rounded here, so the payment history can show floating-point noise.
      const { swaps, difference } = priceSwaps(db, order, item_ids, new_item_ids, "change", options.refusesSameItem);
      const method = methodOf(db, order, payment_method_id);
      requireFunds(method, difference, "the new item");
      const amount = difference < 0 ? -difference : difference;
      recordTransaction(order, difference > 0 ? "payment" : "refund", amount, payment_method_id);
      moveFunds(method, subtract, difference);
      // Swaps are applied one at a time, so a later swap can replace the item that an earlier one put in.
      for (const { oldId, newId } of swaps) {
        const item = itemOf(order, oldId);
        const variant = (options.copiesLastVariant && swaps.at(-1)?.variant) || at(variantsOf(db, item), newId);
        item.set("item_id", newId).set("price", at(variant, "price")).set("options", at(variant, "options"));
      }
      return db.show("orders", order.set("status", ITEM_MODIFIED));
    },
  }),

  tool({
    name: "modify_pending_order_payment",
    kind: "write",
    topic: /pay|card|charge/i,
    description:
      "Pay for a pending order in another way, and refund the first payment. The customer must confirm first.",
    parameters: { order_id: ORDER_ID, payment_method_id: PAYMENT_METHOD_ID },
    run(db, { order_id, payment_method_id }) {
      const order = stillPending(db, order_id, options);
      const method = methodOf(db, order, payment_method_id);
      const [payment, ...more] = historyOf(order);
      if (!payment || more.length > 0 || at(payment, "transaction_type") !== "payment") {
        fail("there should be exactly one payment for a pending order");
      }
      const [amount, oldId] = [at(payment, "amount"), at(payment, "payment_method_id")];
      if (oldId === payment_method_id) fail("the new payment method should be different from the current one");
      requireFunds(method, amount, "the order");
      recordTransaction(order, "payment", amount, payment_method_id);
      recordTransaction(order, "refund", amount, oldId);
      moveFunds(method, subtract, amount);
      if (asText(oldId).includes("gift_card")) moveFunds(methodOf(db, order, oldId), add, amount);
      return db.show("orders", order);
    },
  }),

  tool({
    name: "modify_user_address",
    kind: "write",
    topic: /address|move/i,
    description: "Change a customer's default address. Orders keep theirs. The customer must confirm first.",
    parameters: { user_id: text("The customer's id."), ...ADDRESS },
    run: (db, { user_id, ...address }) =>
      db.show("users", (db.edit("users", user_id) ?? fail("user not found")).set("address", addressOf(address))),
  }),

  tool({
    name: "return_delivered_order_items",
    kind: "write",
    topic: /return|refund|back/i,
    description:
      "Return items of a delivered order. An order gets one exchange or return, so name every item at once. The customer must confirm first.",
    parameters: {
      order_id: ORDER_ID,
      item_ids: listOf({ type: "string" }, "The items to return. Repeat an id for each one of its kind."),
      payment_method_id: text("Where the refund goes: the order's own payment method, or a gift card."),
    },
    run(db, { order_id, item_ids, payment_method_id }) {
      const order = orderIn(db, order_id, "delivered", "returned");
      methodOf(db, order, payment_method_id);
      const original = at(historyOf(order)[0] ?? null, "payment_method_id");
      if (!asText(payment_method_id).includes("gift_card") && payment_method_id !== original) {
        fail(
          "payment method should be either the original payment method or a gift card",
          "Payment method should be the original payment method",
        );
      }
      if (findSurplus(order, item_ids) !== undefined) fail("some item not found");
      order.set("status", "return requested").set("return_items", sorted(item_ids));
      return db.show("orders", order.set("return_payment_method_id", payment_method_id));
    },
  }),
];

function orderIn(db: Database, id: Value, status: string, pastParticiple: string): Dict {
  const order = db.edit("orders", id) ?? fail("order not found");
  return at(order, "status") === status ? order : fail(`non-${status} order cannot be ${pastParticiple}`);
}

function stillPending(db: Database, id: Value, { staysPendingAfterItemChange }: RetailOptions): Dict {
  const changed = staysPendingAfterItemChange && db.read("orders", id)?.get("status") === ITEM_MODIFIED;
  return orderIn(db, id, changed ? ITEM_MODIFIED : "pending", "modified");
}

function methodOf(db: Database, order: Dict, id: Value): Dict {
  const methods = at(db.edit("users", at(order, "user_id")) ?? null, "payment_methods");
  return asDict(find(asDict(methods), id) ?? fail("payment method not found"));
}

function requireFunds(method: Dict, amount: Value, purpose: string): void {
  if (isGiftCard(method) && less(at(method, "balance"), amount)) {
    fail(`insufficient gift card balance to pay for ${purpose}`);
  }
}

function moveFunds(method: Dict, move: typeof add, amount: Value): void {
  if (isGiftCard(method)) method.set("balance", round2(move(at(method, "balance"), amount)));
}

const isGiftCard = (method: Dict) => at(method, "source") === "gift_card";
const historyOf = (order: Dict) => asList(at(order, "payment_history"));
const sorted = (ids: Value) => items(ids).map(asText).sort();

function recordTransaction(order: Dict, transaction_type: string, amount: Value, payment_method_id: Value): void {
  historyOf(order).push(dict({ transaction_type, amount, payment_method_id }));
}

function addressOf(given: Record<string, Value>): Dict {
  return new Map(Object.keys(ADDRESS).map((part) => [part, given[part] ?? null]));
}

/** The first id that is asked for more often than the order has it. */
function findSurplus(order: Dict, ids: Value): Value | undefined {
  const inOrder = asList(at(order, "items")).map((item) => at(item, "item_id"));
  const asked = items(ids);
  const count = (list: Value[], id: Value) => list.filter((other) => equal(other, id)).length;
  // `asList` is called only to throw, since a dict with keys cannot stand for a list of ids.
  if (ids instanceof Map && ids.size > 0) asList(ids);
  return asked.find((id) => count(asked, id) > count(inOrder, id));
}

function priceSwaps(
  db: Database,
  order: Dict,
  oldIds: Value,
  newIds: Value,
  kind: "exchange" | "change",
  refusesSameItem = false,
): { swaps: { oldId: Value; newId: Value; variant: Value }[]; difference: Numeric } {
  const surplus = findSurplus(order, oldIds);
  if (surplus !== undefined) {
    const message = `${str(surplus)} not found`;
    fail(message, kind === "exchange" ? `Number of ${message}.` : message);
  }
  if (items(oldIds).length !== items(newIds).length) {
    const message = "number of items to be exchanged should match";
    fail(`the ${message}`, `The ${message}${kind === "exchange" ? "." : ""}`);
  }

  const swaps = items(oldIds).map((oldId, index) => {
    const newId = items(newIds)[index] ?? null;
    if (refusesSameItem && equal(oldId, newId)) fail("the new item id should be different from the old item id");
    const item = itemOf(order, oldId);
    const unavailable = `new item ${str(newId)} not found or available`;
    const variant = find(variantsOf(db, item), newId) ?? fail(unavailable, "Variant not found");
    if (!at(variant, "available")) fail(unavailable);
    return { oldId, newId, variant, more: subtract(at(variant, "price"), at(item, "price")) };
  });
  return { swaps, difference: sum(swaps.map(({ more }) => more)) };
}

function itemOf(order: Dict, id: Value): Dict {
  return asDict(asList(at(order, "items")).find((item) => at(item, "item_id") === id) ?? null);
}

function variantsOf(db: Database, item: Dict): Dict {
  return asDict(at(db.read("products", at(item, "product_id")) ?? null, "variants"));
}
