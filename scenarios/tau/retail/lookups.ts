import { dumps } from "../python/json.ts";
import { asText, at, type Dict, equal } from "../python/values.ts";
import { fail, type Tool, text, tool } from "../tool.ts";

export const ORDER_ID = text("The order's id, with its leading #, such as #W0000000.");

const identity = (user: Dict) => ({
  email: asText(at(user, "email")).toLowerCase(),
  firstName: asText(at(user, "name", "first_name")).toLowerCase(),
  lastName: asText(at(user, "name", "last_name")).toLowerCase(),
  zip: at(user, "address", "zip"),
});
const listing = (product: Dict): [string, string] => [asText(at(product, "name")), asText(at(product, "product_id"))];

export const RETAIL_LOOKUPS: Tool[] = [
  tool({
    name: "find_user_id_by_email",
    kind: "read",
    description: "Identify a customer by their email address, and get their id.",
    parameters: { email: text("The address that the customer gave.") },
    run(db, { email }) {
      const wanted = asText(email).toLowerCase();
      return db.scan("users", identity).find(([, user]) => user.email === wanted)?.[0] ?? fail("user not found");
    },
  }),
  tool({
    name: "find_user_id_by_name_zip",
    kind: "read",
    description: "Identify a customer by their name and zip code, and get their id. For when their email is not found.",
    parameters: {
      first_name: text("Their first name."),
      last_name: text("Their last name."),
      zip: text("Five digits."),
    },
    run(db, { first_name, last_name, zip }) {
      const firstName = asText(first_name).toLowerCase();
      const found = db
        .scan("users", identity)
        .filter(([, user]) => user.firstName === firstName)
        .find(([, user]) => user.lastName === asText(last_name).toLowerCase() && equal(user.zip, zip));
      return found?.[0] ?? fail("user not found");
    },
  }),
  tool({
    name: "get_order_details",
    kind: "read",
    description: "Look up an order: its status, items, address and payments.",
    parameters: { order_id: ORDER_ID },
    run: (db, { order_id }) => db.text("orders", order_id) ?? fail("order not found"),
  }),
  tool({
    name: "get_product_details",
    kind: "read",
    description: "Look up a product's variants, with each one's item id, options, price and availability.",
    parameters: { product_id: text("A product's id. An item id will not do.") },
    run: (db, { product_id }) => db.text("products", product_id) ?? fail("product not found"),
  }),
  tool({
    name: "list_all_product_types",
    kind: "read",
    description: "List every product's name and id.",
    parameters: {},
    run(db) {
      const products = new Map(db.scan("products", listing).map(([, entry]) => entry));
      return dumps(products, true);
    },
  }),
];
