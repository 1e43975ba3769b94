import { keyedBy } from "../../sample.ts";

// Every person, product and order here is made up.

type Variant = [item_id: string, options: Record<string, string>, price: number, available?: false];

function product(name: string, product_id: string, ...variants: Variant[]) {
  const listed = variants.map(([item_id, options, price, available = true]) => ({
    item_id,
    options,
    available,
    price,
  }));
  return { name, product_id, variants: keyedBy("item_id", listed) };
}

const PRODUCTS = [
  product(
    "Desk Lamp",
    "7001000001",
    ["7101000011", { color: "white", power: "mains" }, 41.25],
    ["7101000012", { color: "black", power: "mains" }, 43.75],
    ["7101000013", { color: "black", power: "battery" }, 52.4],
  ),
  product(
    "Kettle",
    "7001000002",
    ["7101000021", { capacity: "1L", material: "steel" }, 34.9],
    ["7101000022", { capacity: "1.7L", material: "steel" }, 44.9],
    ["7101000023", { capacity: "1.7L", material: "glass" }, 49.15, false],
  ),
  product(
    "Rain Jacket",
    "7001000003",
    ["7101000031", { color: "green", size: "M" }, 88.5],
    ["7101000032", { color: "green", size: "L" }, 88.5, false],
    ["7101000033", { color: "navy", size: "L" }, 92.3],
    ["7101000034", { color: "navy", size: "M" }, 91.1],
  ),
  product(
    "Keyboard",
    "7001000004",
    ["7101000041", { layout: "full", switches: "quiet" }, 119.99],
    ["7101000042", { layout: "compact", switches: "quiet" }, 104.49],
    ["7101000043", { layout: "compact", switches: "clicky" }, 99.95],
  ),
  product(
    "Yoga Mat",
    "7001000005",
    ["7101000051", { thickness: "4mm" }, 27.6],
    ["7101000052", { thickness: "6mm" }, 33.2],
  ),
  product("Backpack", "7001000006", ["7101000061", { volume: "18L" }, 64.35], ["7101000062", { volume: "28L" }, 79.85]),
];

export function address(address1: string, address2: string, city: string, state: string, zip: string) {
  return { address1, address2, city, country: "USA", state, zip };
}

const card = (id: string, brand: string, last_four: string) => ({ source: "credit_card", brand, last_four, id });
const giftCard = (id: string, balance: number) => ({ source: "gift_card", balance, id });
const paypal = (id: string) => ({ source: "paypal", id });

function customer(first_name: string, last_name: string, number: string, home: object, ...methods: { id: string }[]) {
  const [first, last] = [first_name.toLowerCase(), last_name.toLowerCase()];
  const profile = { name: { first_name, last_name }, address: home, email: `${first}.${last}.${number}@example.com` };
  return { id: `${first}_${last}_${number}`, ...profile, payment_methods: keyedBy("id", methods) };
}

const CUSTOMERS = [
  customer(
    "Mia",
    "Li",
    "3818",
    address("12 Alder Row", "Apt 3", "Portland", "OR", "97205"),
    card("credit_card_3818001", "visa", "4417"),
    giftCard("gift_card_3818002", 62.35),
  ),
  customer(
    "Tomas",
    "Reyes",
    "2044",
    address("88 Quarry Lane", "", "Tucson", "AZ", "85701"),
    paypal("paypal_2044001"),
    giftCard("gift_card_2044002", 15.5),
    card("credit_card_2044003", "mastercard", "9021"),
  ),
  customer(
    "Nadia",
    "Okafor",
    "5172",
    address("5 Mill Court", "Suite 20", "Madison", "WI", "53703"),
    card("credit_card_5172001", "visa", "6630"),
    giftCard("gift_card_5172002", 240.75),
  ),
  customer(
    "Felix",
    "Brandt",
    "6609",
    address("301 Harbor Way", "", "Tampa", "FL", "33602"),
    card("credit_card_6609001", "mastercard", "1184"),
    paypal("paypal_6609002"),
  ),
  customer(
    "Priya",
    "Nair",
    "7435",
    address("47 Orchard Street", "Apt 9", "Boise", "ID", "83702"),
    paypal("paypal_7435001"),
    giftCard("gift_card_7435002", 8.25),
  ),
];

function order(order_id: string, payment_method_id: string, status: string, ...itemIds: string[]) {
  const owner = CUSTOMERS.find(({ payment_methods }) => payment_method_id in payment_methods);
  const items = itemIds.flatMap((item_id) =>
    PRODUCTS.flatMap(({ name, product_id, variants: { [item_id]: variant } }) =>
      variant ? { name, product_id, item_id, price: variant.price, options: variant.options } : [],
    ),
  );
  const amount = Number(items.reduce((total, { price }) => total + price, 0).toFixed(2));
  return {
    order_id,
    user_id: owner?.id,
    address: owner?.address,
    items,
    fulfillments: status === "pending" ? [] : [{ tracking_id: [`55${order_id.slice(2)}019`], item_ids: itemIds }],
    status,
    payment_history: [{ transaction_type: "payment", amount, payment_method_id }],
  };
}

const ORDERS = [
  order("#W2611340", "credit_card_3818001", "pending", "7101000011", "7101000021"),
  order("#W2611377", "credit_card_3818001", "delivered", "7101000031", "7101000051"),
  order("#W3050112", "paypal_2044001", "pending", "7101000041"),
  order("#W3050168", "paypal_2044001", "delivered", "7101000061", "7101000022"),
  order("#W3050190", "credit_card_2044003", "processed", "7101000013"),
  order("#W4127703", "credit_card_5172001", "pending", "7101000043", "7101000052"),
  order("#W4127759", "gift_card_5172002", "delivered", "7101000012", "7101000034"),
  order("#W5890021", "credit_card_6609001", "pending", "7101000062"),
  order("#W5890046", "credit_card_6609001", "delivered", "7101000042", "7101000021"),
  order("#W6412285", "paypal_7435001", "pending", "7101000033"),
  order("#W6412299", "paypal_7435001", "processed", "7101000052"),
];

export const TABLES = {
  products: keyedBy("product_id", PRODUCTS),
  orders: keyedBy("order_id", ORDERS),
  users: Object.fromEntries(
    CUSTOMERS.map(({ id, ...profile }) => [
      id,
      { ...profile, orders: ORDERS.filter(({ user_id }) => user_id === id).map(({ order_id }) => order_id) },
    ]),
  ),
};
