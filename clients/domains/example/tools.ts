// Alder Bank's tools. `db` is db.json, as plain objects and arrays, and each run has its own copy.
import { ToolError, tool, z } from "tavernbench";

interface Bank {
  customers: Record<string, { customer_id: string; email: string }>;
  accounts: Record<string, { customer_id: string; balance: number }>;
  cards: Record<string, { customer_id: string; status: string }>;
  charges: Record<string, { card_id: string; status: string }>;
}

function record<Fields>(table: Record<string, Fields>, id: string): Fields {
  if (!Object.hasOwn(table, id)) throw new ToolError(`there is no ${id}`);
  return table[id] as Fields;
}

const inCents = (dollars: number) => Math.round(dollars * 100) / 100;

export const find_customer = tool({
  description: "Find a customer by their email address, with their accounts and cards.",
  parameters: { email: z.string() },
  run(db: Bank, { email }) {
    const customer = Object.values(db.customers).find((one) => one.email === email.toLowerCase());
    if (!customer) throw new ToolError("customer not found");
    const isTheirs = ({ customer_id }: { customer_id: string }) => customer_id === customer.customer_id;
    return {
      ...customer,
      accounts: Object.values(db.accounts).filter(isTheirs),
      cards: Object.values(db.cards).filter(isTheirs),
    };
  },
});

export const get_account = tool({
  description: "Get an account's status and balance.",
  parameters: { account_id: z.string() },
  run: (db: Bank, { account_id }) => record(db.accounts, account_id),
});

export const list_charges = tool({
  description: "List the charges on a card, oldest first.",
  parameters: { card_id: z.string() },
  run(db: Bank, { card_id }) {
    record(db.cards, card_id);
    return Object.values(db.charges).filter((charge) => charge.card_id === card_id);
  },
});

export const freeze_card = tool({
  description: "Freeze a card, so that nothing more can be charged to it.",
  write: true,
  parameters: { card_id: z.string() },
  run(db: Bank, { card_id }) {
    const card = record(db.cards, card_id);
    card.status = "frozen";
    return card;
  },
});

export const transfer_funds = tool({
  description: "Move money between two accounts.",
  write: true,
  parameters: {
    source: z.string().describe("The id of the account that pays."),
    destination: z.string().describe("The id of the account that is paid."),
    amount: z.number().describe("In dollars."),
  },
  run(db: Bank, { source, destination, amount }) {
    const [payer, payee] = [record(db.accounts, source), record(db.accounts, destination)];
    if (amount <= 0 || amount > payer.balance)
      throw new ToolError("the amount must be above zero, and within the balance");
    payer.balance = inCents(payer.balance - amount);
    payee.balance = inCents(payee.balance + amount);
    return [payer, payee];
  },
});

export const dispute_charge = tool({
  description: "Open a dispute about a charge.",
  write: true,
  parameters: { charge_id: z.string() },
  run(db: Bank, { charge_id }) {
    const charge = record(db.charges, charge_id);
    if (charge.status === "disputed") throw new ToolError("that charge is already disputed");
    charge.status = "disputed";
    return charge;
  },
});
