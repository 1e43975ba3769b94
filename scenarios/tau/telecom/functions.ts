import type { Database } from "../database.ts";
import type { Domain } from "../domain.ts";
import { asNumber, asText, equal, str, type Value } from "../python/values.ts";
import { boolean, number } from "../shapes.ts";
import { fail, type Tool } from "../tool.ts";
import { connectVpn, dataWorks, mmsWorks, permissionsOf, search, speedOf, toggleAirplaneMode } from "./phone.ts";
import { changePhone, type Device, PERMISSIONS, type Phone, phoneOf } from "./phone-record.ts";
import { addBill, billsOf, get, lineOf, save, TODAY } from "./records.ts";

// A task's setup and assertions call these functions. No player can call them.

type Given<Name extends string> = Record<Name, Value>;

function fn<Name extends string>(
  name: string,
  names: Name[],
  run: (db: Database, given: Given<Name>) => unknown,
  defaults = {},
): Tool {
  const parameters = Object.fromEntries(names.map((parameter) => [parameter, {}]));
  return {
    name,
    kind: "other",
    description: "",
    parameters,
    defaults,
    run: (db, given) => String(run(db, given as Given<Name>)),
  };
}

function onPhone<Name extends string>(
  name: string,
  names: Name[],
  run: (phone: Phone, given: Given<Name>) => unknown,
  defaults = {},
): Tool {
  return fn(name, names, (db, given) => changePhone(db, (phone) => run(phone, given)), defaults);
}

function deviceSetter(name: string, values: Partial<Device>, then?: (phone: Phone) => void): Tool {
  return onPhone(name, [], (phone) => {
    Object.assign(phone.device, values);
    then?.(phone);
  });
}

/** If the mode is already as wanted, it is toggled twice, and the side effects of both toggles apply. */
function airplaneMode(name: string, on: boolean): Tool {
  return onPhone(name, [], (phone) => {
    toggleAirplaneMode(phone);
    if (phone.device.airplane_mode !== on) toggleAirplaneMode(phone);
  });
}

const PHONE_SETUP = [
  onPhone("set_user_info", ["name", "phone_number"], ({ surroundings }, { name, phone_number }) =>
    Object.assign(surroundings, { name: asText(name), phone_number: asText(phone_number) }),
  ),
  onPhone("set_user_location", ["abroad"], ({ surroundings }, { abroad }) =>
    Object.assign(surroundings, { is_abroad: boolean(abroad) }),
  ),
  deviceSetter("simulate_network_search", {}, search),
  airplaneMode("turn_airplane_mode_on", true),
  airplaneMode("turn_airplane_mode_off", false),
  deviceSetter("turn_roaming_on", { roaming_enabled: true }, search),
  deviceSetter("turn_roaming_off", { roaming_enabled: false }, search),
  deviceSetter("turn_data_off", { data_enabled: false }, search),
  deviceSetter("turn_data_on", { data_enabled: true }),
  deviceSetter("turn_data_saver_mode_on", { data_saver_mode: true }),
  deviceSetter("turn_data_saver_mode_off", { data_saver_mode: false }),
  deviceSetter("unseat_sim_card", { sim_card_missing: true }, search),
  onPhone("lock_sim_card", ["mode"], (phone, { mode }) => {
    if (mode === "pin" || mode === "puk") phone.device.sim_card_status = `locked_${mode}`;
    search(phone);
  }),
  onPhone("break_apn_settings", [], (phone) => {
    phone.device.active_apn_settings.apn_name = "broken";
    search(phone);
  }),
  onPhone("break_apn_mms_setting", [], ({ device }) => Object.assign(device.active_apn_settings, { mmsc_url: null })),
  onPhone(
    "set_wifi_calling",
    ["enabled", "mms_over_wifi"],
    ({ device }, { enabled, mms_over_wifi }) => {
      device.wifi_calling_enabled = boolean(enabled) === true;
      device.wifi_calling_mms_over_wifi = boolean(mms_over_wifi ?? device.wifi_calling_mms_over_wifi) === true;
    },
    { mms_over_wifi: null },
  ),
  onPhone("break_vpn", [], (phone) => connectVpn(Object.assign(phone, { vpn_broken: true }))),
  onPhone("remove_app_permission", ["app_name", "permission"], ({ device }, { app_name, permission }) => {
    const [permissions, known] = [
      permissionsOf(device, app_name),
      PERMISSIONS.find((name) => name === asText(permission).toLowerCase()),
    ];
    if (permissions && known) permissions[known] = false;
  }),
];

const CARRIER_SETUP = [
  fn("set_data_usage", ["customer_id", "line_id", "data_used_gb"], (db, { customer_id, line_id, data_used_gb }) =>
    save(db, "lines", { ...lineOf(db, customer_id, line_id), data_used_gb: Number(number(data_used_gb)) }),
  ),
  fn("suspend_line_for_overdue_bill", ["customer_id", "line_id", "new_bill_id", "contract_ended"], (db, given) => {
    const line = get(db, "lines", given.line_id);
    if (line.status !== "Active") fail("line must be active to suspend for unpaid bill");
    const amount = get(db, "plans", line.plan_id).price_per_month;
    const customer = get(db, "customers", given.customer_id);
    if (billsOf(db, customer).some(({ status }) => status === "Overdue")) fail("customer already has an overdue bill");
    addBill(db, customer, {
      bill_id: asText(given.new_bill_id),
      period_start: "2025-01-01",
      period_end: "2025-01-31",
      issue_date: "2025-01-01",
      due_date: "2025-01-15",
      total_due: amount,
      status: "Overdue",
      line_items: [{ description: `Charge for line ${line.line_id}`, amount, date: TODAY, item_type: "Charge" }],
    });
    const contract_end_date = boolean(given.contract_ended) ? "2025-01-31" : line.contract_end_date;
    save(db, "lines", { ...line, status: "Suspended", suspension_start_date: TODAY, contract_end_date });
  }),
];

function statusAssertion(name: string, read: (phone: Phone) => Value): Tool {
  return fn(name, ["expected_status"], (db, { expected_status }) => equal(read(phoneOf(db)), expected_status));
}

const PHONE_ASSERTIONS = [
  statusAssertion("assert_service_status", ({ device }) => device.network_connection_status),
  statusAssertion("assert_mobile_data_status", dataWorks),
  statusAssertion("assert_can_send_mms", mmsWorks),
  statusAssertion("assert_airplane_mode_status", ({ device }) => device.airplane_mode),
  statusAssertion("assert_mobile_roaming_status", ({ device }) => device.roaming_enabled),
  statusAssertion("assert_mobile_data_saver_mode_status", ({ device }) => device.data_saver_mode),
  statusAssertion("assert_mobile_data_usage_exceeded", ({ surroundings }) => surroundings.mobile_data_usage_exceeded),
  fn("assert_internet_not_excellent", [], (db) => speedOf(phoneOf(db)).label !== "Excellent"),
  fn(
    "assert_internet_speed",
    ["expected_speed", "expected_desc"],
    (db, { expected_speed, expected_desc }) => {
      const { mbps, label } = speedOf(phoneOf(db));
      return mbps >= asNumber(expected_speed) && asText(expected_desc ?? label).toLowerCase() === label.toLowerCase();
    },
    { expected_desc: null },
  ),
];

const CARRIER_ASSERTIONS = [
  fn(
    "assert_data_refueling_amount",
    ["customer_id", "line_id", "expected_amount"],
    (db, { customer_id, line_id, expected_amount }) => {
      return Math.abs(lineOf(db, customer_id, line_id).data_refueling_gb - Number(asNumber(expected_amount))) < 1e-6;
    },
  ),
  fn(
    "assert_line_status",
    ["customer_id", "line_id", "expected_status"],
    (db, { customer_id, line_id, expected_status }) => {
      return lineOf(db, customer_id, line_id).status === expected_status;
    },
  ),
  fn(
    "assert_no_overdue_bill",
    ["overdue_bill_id"],
    (db, { overdue_bill_id: id }) => !db.text("bills", id) || get(db, "bills", id).status === "Paid",
  ),
  fn("assert_overdue_bill_exists", ["customer_id", "overdue_bill_id"], (db, { customer_id, overdue_bill_id: id }) => {
    const bill = billsOf(db, get(db, "customers", customer_id)).find(({ bill_id }) => bill_id === id);
    return bill?.status === "Overdue" || fail(`overdue bill ${str(id)} ${bill ? "is not overdue" : "not found"}`);
  }),
];

export const FUNCTIONS: Domain["functions"] = {
  user: [...PHONE_SETUP, ...PHONE_ASSERTIONS],
  agent: [...CARRIER_SETUP, ...CARRIER_ASSERTIONS],
};
