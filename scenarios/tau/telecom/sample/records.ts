const plan = (
  plan_id: string,
  name: string,
  data_limit_gb: number,
  price_per_month: number,
  data_refueling_price_per_gb: number,
) => ({
  plan_id,
  name,
  data_limit_gb,
  price_per_month,
  data_refueling_price_per_gb,
});

/** These people are made up. Each has one line per plan, and calls about the last of those lines. */
const PEOPLE = [
  { full_name: "Nora Sample", date_of_birth: "1988-03-09", city: "Dayton", state: "OH", plans: ["P201", "P202"] },
  { full_name: "Theo Example", date_of_birth: "1961-11-27", city: "Boise", state: "ID", plans: ["P201"] },
  {
    full_name: "Ines Placeholder",
    date_of_birth: "1999-07-02",
    city: "Tucson",
    state: "AZ",
    plans: ["P202", "P201", "P203"],
  },
];

const accounts = PEOPLE.map(({ plans, city, state, ...person }, index) => {
  const customer_id = `C20${index + 1}`;
  const lines = plans.map((plan_id, position) => {
    const serial = `${index + 1}${position + 1}`;
    return {
      line_id: `L2${serial}`,
      device_id: `D2${serial}`,
      phone_number: `555-010-01${serial}`,
      plan_id,
      status: "Active",
      data_used_gb: 1.5 + position,
      contract_end_date: "2026-09-30",
      last_plan_change_date: "2024-09-30",
    };
  });
  const bill = {
    bill_id: `B20${index + 1}`,
    customer_id,
    period_start: "2024-12-01",
    period_end: "2024-12-31",
    issue_date: "2024-12-03",
    due_date: "2024-12-17",
    total_due: 30 * lines.length,
    status: "Paid",
    line_items: lines.map(({ phone_number }) => ({
      description: `Line ${phone_number}`,
      amount: 30,
      date: "2024-12-03",
      item_type: "Plan Charge",
    })),
  };
  const customer = {
    customer_id,
    ...person,
    email: `customer${index + 1}@example.com`,
    phone_number: lines[0]?.phone_number,
    address: { street: `${index + 1} Sample Street`, city, state, zip_code: "00000" },
    payment_methods: [
      { method_type: "Credit Card", account_number_last_4: `000${index + 1}`, expiration_date: "08/2027" },
    ],
    account_status: "Active",
    created_at: "2024-09-30 09:00:00",
    line_ids: lines.map(({ line_id }) => line_id),
    bill_ids: [bill.bill_id],
  };
  return { customer, lines, bill };
});

export const CARRIER = {
  plans: [plan("P201", "Pocket", 4, 30, 6), plan("P202", "Everyday", 12, 45, 3.5), plan("P203", "Nomad", 40, 70, 1.25)],
  customers: accounts.map(({ customer }) => customer),
  lines: accounts.flatMap(({ lines }) => lines),
  bills: accounts.map(({ bill }) => bill),
  devices: accounts.flatMap(({ lines }) =>
    lines.map(({ device_id }) => ({
      device_id,
      device_type: "phone",
      model: "Sample One",
      is_esim_capable: true,
      activated: true,
    })),
  ),
};

export const CALLERS = accounts.flatMap(({ customer: { customer_id, full_name }, lines }) =>
  lines.slice(-1).map(({ line_id, phone_number, plan_id }) => {
    const limitGb = CARRIER.plans.find((known) => known.plan_id === plan_id)?.data_limit_gb ?? 0;
    return { name: full_name, phone_number, line: { customer_id, line_id }, limitGb };
  }),
);
export type Caller = (typeof CALLERS)[number];
