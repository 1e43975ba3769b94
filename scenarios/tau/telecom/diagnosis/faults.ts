import type { Changes } from "../../database.ts";
import type { TaskContext } from "../../domain.ts";
import { holds } from "../../environment.ts";
import { asDict, fromPlain } from "../../python/values.ts";
import { callTool } from "../../tool.ts";
import type { FaultLeft } from "../../wire.ts";
import { connectionOf, hasPoorVpn } from "../phone.ts";
import { TODAY } from "../records.ts";
import { type Situation, situationOf, wantedRefuelGb } from "../situation.ts";

export type Fix = FaultLeft["fix"];

/** Something that can be amiss on the phone or the line. */
export interface Fault {
  code: string;
  /** A sentence, without its full stop. */
  description: string;
  isPresent(now: Situation): boolean;
  /** The calls that are still needed. There are none for what only a person at the carrier can mend. */
  fix(now: Situation, context: TaskContext): Fix;
}

const user = (name: string, given = {}): Fix => [{ actor: "user", name, arguments: given }];
const agent = (name: string, { account }: Situation, given: object = { line_id: account?.line.line_id }): Fix => [
  { actor: "agent", name, arguments: { customer_id: account?.customer.customer_id, ...given } },
];
const RESTART = user("reboot_device");
const resetApn = ({ device }: Situation) => [
  ...(device.active_apn_settings.reset_at_reboot ? [] : user("reset_apn_settings")),
  ...RESTART,
];

const isSuspended = ({ account }: Situation) => account?.line.status === "Suspended";
const contractEnded = ({ account }: Situation) => (account?.line.contract_end_date ?? TODAY) < TODAY;
const unpaidBill = ({ account }: Situation) =>
  account?.bills.find(({ status }) => status === "Awaiting Payment") ??
  account?.bills.find(({ status }) => status === "Overdue");

function fault(code: string, description: string, isPresent: Fault["isPresent"], fix: Fix | Fault["fix"]): Fault {
  return { code, description, isPresent, fix: typeof fix === "function" ? fix : () => fix };
}

function lacks(permission: "sms" | "storage"): Fault {
  return fault(
    `no_${permission}_permission`,
    `The messaging app lacks the ${permission} permission`,
    ({ device }) => device.app_statuses.messaging?.permissions[permission] === false,
    user("grant_app_permission", { app_name: "messaging", permission }),
  );
}

/** In an order in which they can be mended: service, then data, then speed, then picture messages. */
export const FAULTS: Fault[] = [
  fault("airplane_mode_on", "Airplane Mode is on", ({ device }) => device.airplane_mode, user("toggle_airplane_mode")),
  fault(
    "sim_unseated",
    "The SIM card is out of place",
    ({ device }) => device.sim_card_missing,
    user("reseat_sim_card"),
  ),
  fault("sim_locked", "The SIM card is locked", ({ device }) => device.sim_card_status !== "active", []),
  fault(
    "contract_ended",
    "The line is suspended and its contract has ended",
    (now) => isSuspended(now) && contractEnded(now),
    [],
  ),
  fault(
    "bill_unpaid",
    "A bill is unpaid",
    (now) => unpaidBill(now) !== undefined,
    (now) => [
      ...(now.surroundings.payment_request
        ? []
        : agent("send_payment_request", now, { bill_id: unpaidBill(now)?.bill_id })),
      ...user("make_payment"),
    ],
  ),
  fault(
    "line_suspended",
    "The line is suspended",
    (now) => isSuspended(now) && !contractEnded(now),
    (now) => [...agent("resume_line", now), ...RESTART],
  ),
  fault(
    "apn_broken",
    "The APN settings are broken",
    ({ device }) => device.active_apn_settings.apn_name === "broken",
    resetApn,
  ),
  fault(
    "not_reconnected",
    "The phone has not looked for the network since its line came back",
    (now) =>
      now.device.network_connection_status !== "connected" &&
      connectionOf(now).network_connection_status === "connected",
    RESTART,
  ),
  fault("data_off", "Mobile Data is off", ({ device }) => !device.data_enabled, user("toggle_data")),
  fault(
    "roaming_barred",
    "The customer is abroad and the line may not roam",
    ({ surroundings }) => surroundings.is_abroad && !surroundings.roaming_allowed,
    (now) => agent("enable_roaming", now),
  ),
  fault(
    "roaming_off",
    "The customer is abroad and the phone's Data Roaming is off",
    ({ surroundings, device }) => surroundings.is_abroad && !device.roaming_enabled,
    user("toggle_roaming"),
  ),
  fault(
    "data_used_up",
    "The line has used up its data",
    ({ surroundings }) => surroundings.mobile_data_usage_exceeded,
    (now, context) => {
      const gb_amount = (wantedRefuelGb(context) ?? 0) - (now.account?.line.data_refueling_gb ?? 0);
      return gb_amount > 0 ? agent("refuel_data", now, { line_id: now.account?.line.line_id, gb_amount }) : [];
    },
  ),
  fault(
    "slow_network_mode",
    "The network mode rules out 5G",
    ({ device }) => device.network_mode_preference !== "4g_5g_preferred",
    user("set_network_mode_preference", { mode: "4g_5g_preferred" }),
  ),
  fault("data_saver_on", "Data Saver is on", ({ device }) => device.data_saver_mode, user("toggle_data_saver_mode")),
  fault("slow_vpn", "A slow VPN is connected", ({ device }) => hasPoorVpn(device), user("disconnect_vpn")),
  fault(
    "mms_over_wifi",
    "Wi-Fi Calling takes picture messages off the mobile network",
    ({ device }) => device.wifi_calling_enabled && device.wifi_calling_mms_over_wifi,
    user("toggle_wifi_calling"),
  ),
  fault(
    "no_mms_address",
    "The APN settings lack the address for picture messages",
    ({ device }) => device.active_apn_settings.mmsc_url === null,
    resetApn,
  ),
  lacks("sms"),
  lacks("storage"),
];

export function faultsIn(now: Situation): Fault[] {
  return FAULTS.filter(({ isPresent }) => isPresent(now));
}

/** The faults that keep an assertion from holding, as proved by mending all the others and replaying. */
export function faultsInTheWay(context: TaskContext, changes: Changes): Fault[] {
  const heldWith = (mended: Fault[]) => {
    const after = mend(context, changes, mended);
    return (context.task.assertions ?? []).filter((assertion) => holds(context, after, assertion)).length;
  };
  const present = faultsIn(situationOf(context, changes));
  const best = heldWith(present);
  if (best <= heldWith([])) return [];
  // From the last, since a later fix may clear an earlier fault by the way.
  return present.reduceRight((needed, one) => {
    const without = needed.filter((other) => other !== one);
    return heldWith(without) < best ? needed : without;
  }, present);
}

export function mend(context: TaskContext, changes: Changes, faults: Fault[]): Changes {
  let mended = changes;
  for (const { isPresent, fix } of faults) {
    const now = situationOf(context, mended);
    for (const call of isPresent(now) ? fix(now, context) : []) {
      mended = callTool(context, mended, call.name, asDict(fromPlain(call.arguments)), call.actor).changes;
    }
  }
  return mended;
}
