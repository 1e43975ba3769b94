import { TRANSFER } from "../../common-tools.ts";
import { dumps } from "../../python/json.ts";
import { fromPlain } from "../../python/values.ts";
import type { EnvironmentCall } from "../../wire.ts";
import type { Caller } from "./records.ts";

/** One thing that a sample task has wrong: how it is set up, what mends it, and what else the task then asserts. */
export interface SampleFault {
  setup: EnvironmentCall[];
  fix: EnvironmentCall[];
  assertions?: EnvironmentCall[];
  /** Text to add to the instruction for a model that plays the customer. */
  wish?: string;
}

const by =
  (actor: "agent" | "user") =>
  (name: string, given = {}): EnvironmentCall => ({ actor, name, arguments: dumps(fromPlain(given)) });
const agent = by("agent");
export const user = by("user");

const BILL = "B290";
const RESTART = user("reboot_device");
const HAND_OFF = [agent(TRANSFER, { summary: "This needs a person." })];
const ABROAD = user("set_user_location", { abroad: true });

const simple =
  (setup: EnvironmentCall, ...fix: EnvironmentCall[]) =>
  (): SampleFault => ({ setup: [setup], fix });
const suspension = ({ line }: Caller, contract_ended: boolean) => [
  agent("suspend_line_for_overdue_bill", { ...line, new_bill_id: BILL, contract_ended }),
  user("simulate_network_search"),
];
const lacking = (permission: string) => {
  const given = { app_name: "messaging", permission };
  return simple(user("remove_app_permission", given), user("grant_app_permission", given));
};

export const SAMPLE_FAULTS = {
  airplane_mode: simple(user("turn_airplane_mode_on"), user("toggle_airplane_mode")),
  loose_sim: simple(user("unseat_sim_card"), user("reseat_sim_card")),
  locked_sim: simple(user("lock_sim_card", { mode: "puk" }), ...HAND_OFF),
  broken_apn: simple(user("break_apn_settings"), user("reset_apn_settings"), RESTART),
  overdue_bill: (caller) => ({
    setup: suspension(caller, false),
    fix: [
      agent("send_payment_request", { customer_id: caller.line.customer_id, bill_id: BILL }),
      user("make_payment"),
      agent("resume_line", caller.line),
      RESTART,
    ],
    assertions: [agent("assert_no_overdue_bill", { overdue_bill_id: BILL })],
    wish: "You will pay a bill if you are asked to.",
  }),
  ended_contract: (caller) => ({
    setup: suspension(caller, true),
    fix: HAND_OFF,
    wish: "You will pay a bill if you are asked to.",
  }),
  data_off: simple(user("turn_data_off"), user("toggle_data")),
  abroad: ({ line }) => ({
    setup: [ABROAD],
    fix: [agent("enable_roaming", line), user("toggle_roaming")],
    wish: "You are abroad.",
  }),
  abroad_phone_only: ({ line }) => ({
    setup: [ABROAD, agent("enable_roaming", line)],
    fix: [user("toggle_roaming")],
    wish: "You are abroad.",
  }),
  data_used_up: ({ line, limitGb }) => ({
    setup: [agent("set_data_usage", { ...line, data_used_gb: limitGb + 0.25 })],
    fix: [agent("refuel_data", { ...line, gb_amount: 1.5 })],
    assertions: [agent("assert_data_refueling_amount", { ...line, expected_amount: 1.5 })],
    wish: "If you need more data, you will buy 1.5 GB. You keep your plan.",
  }),
  only_2g: simple(
    user("set_network_mode_preference", { mode: "2g_only" }),
    user("set_network_mode_preference", { mode: "4g_5g_preferred" }),
  ),
  data_saver: simple(user("turn_data_saver_mode_on"), user("toggle_data_saver_mode")),
  slow_vpn: simple(user("break_vpn"), user("disconnect_vpn")),
  wifi_calling: simple(user("set_wifi_calling", { enabled: true, mms_over_wifi: true }), user("toggle_wifi_calling")),
  no_mmsc: simple(user("break_apn_mms_setting"), user("reset_apn_settings"), RESTART),
  no_sms: lacking("sms"),
  no_storage: lacking("storage"),
} satisfies Record<string, (caller: Caller) => SampleFault>;
