import type { JsonObject } from "../../../core/protocol/json.ts";
import { floatText } from "../python/numbers.ts";
import { asDict, asText, str, toPlain, type Value } from "../python/values.ts";
import { fields } from "../shapes.ts";
import { fail, integer, oneOf, type Tool, text, tool } from "../tool.ts";
import {
  connectVpn,
  disconnectVpn,
  dropWifi,
  onOff,
  permissionsOf,
  search,
  statusBar,
  toggleAirplaneMode,
} from "./phone.ts";
import { APP_NAME } from "./phone-checks.ts";
import { APN_SETTINGS, changePhone, type Device, NETWORK_MODES, PERMISSIONS, type Phone } from "./phone-record.ts";

/** A change's output is normally followed by the status bar. An output that is wrapped in this type is not. */
type WithoutStatusBar = { bare: string };

function change<Parameter extends string = never>(
  name: string,
  description: string,
  act: (phone: Phone, given: Record<Parameter, Value>) => string | WithoutStatusBar,
  parameters = {} as Record<Parameter, JsonObject>,
): Tool {
  return tool({
    name,
    kind: "write",
    description,
    parameters,
    run: (db, given) =>
      changePhone(db, (phone) => {
        const output = act(phone, given);
        return typeof output === "string" ? `${output}\nStatus Bar: ${statusBar(phone)}` : output.bare;
      }),
  });
}

type Switch = "data_enabled" | "roaming_enabled" | "data_saver_mode" | "wifi_calling_enabled";

function toggle(name: string, label: string, field: Switch, then?: (phone: Phone) => void): Tool {
  return change(name, `Turn ${label} off if it is on, and on if it is off.`, (phone) => {
    phone.device[field] = !phone.device[field];
    then?.(phone);
    return `${label} is now ${onOff(phone.device[field])}.`;
  });
}

const afterNetworkSearch = (phone: Phone, output: string) => {
  search(phone);
  return output;
};

/** The customer's tools that change the phone. When the phone refuses a change, that is an output and not an error. */
export const PHONE_CHANGES: Tool[] = [
  change("toggle_airplane_mode", "Turn Airplane Mode off if it is on, and on if it is off.", (phone) => {
    toggleAirplaneMode(phone);
    return `Airplane Mode is now ${onOff(phone.device.airplane_mode)}.`;
  }),
  toggle("toggle_data", "Mobile Data", "data_enabled", search),
  toggle("toggle_roaming", "Data Roaming", "roaming_enabled", search),
  toggle("toggle_data_saver_mode", "Data Saver Mode", "data_saver_mode"),
  toggle("toggle_wifi_calling", "Wi-Fi Calling", "wifi_calling_enabled"),
  change("toggle_wifi", "Turn Wi-Fi off if it is on, and on if it is off.", ({ device }) => {
    if (device.airplane_mode) return "Cannot change Wi-Fi settings while Airplane Mode is ON.";
    device.wifi_enabled = !device.wifi_enabled;
    if (!device.wifi_enabled) dropWifi(device);
    return `Wi-Fi is now ${onOff(device.wifi_enabled)}.`;
  }),
  change(
    "set_network_mode_preference",
    "Choose which generations of network the phone may use.",
    (phone, { mode }) => {
      const valid = NETWORK_MODES.find((known) => known === mode);
      if (!valid)
        return `Failed to set network mode: '${str(mode)}' is not a valid option. Please use one of: ${NETWORK_MODES.join(", ")}`;
      phone.device.network_mode_preference = valid;
      return afterNetworkSearch(phone, `Preferred Network Mode set to: ${valid}`);
    },
    { mode: oneOf([...NETWORK_MODES], "The first is the fastest.") },
  ),
  change("reseat_sim_card", "Take the SIM card out and put it back in.", (phone) => {
    phone.device.sim_card_missing = false;
    return afterNetworkSearch(phone, "SIM card re-seated successfully.");
  }),
  change(
    "set_apn_settings",
    "Type in the access point's settings. Those that you leave out get their defaults.",
    (phone, { apn_settings }) => {
      phone.device.active_apn_settings = apnFrom(apn_settings);
      return afterNetworkSearch(phone, `APN settings set to: ${phone.device.active_apn_settings.apn_name}`);
    },
    {
      apn_settings: {
        type: "object",
        properties: {
          apn_name: oneOf(["internet", "broken"], "The access point."),
          reset_at_reboot: { type: "boolean" },
          mms_apn: text("For MMS."),
          mmsc_url: text("For MMS."),
          mms_proxy: text("For MMS."),
          mms_port: integer("For MMS."),
        },
      },
    },
  ),
  change(
    "reset_apn_settings",
    "Have the access point's settings go back to their defaults at the next restart.",
    (phone) => {
      phone.device.active_apn_settings.reset_at_reboot = true;
      return afterNetworkSearch(phone, "APN settings will reset at reboot.");
    },
  ),
  change("reboot_device", "Restart the phone.", (phone) => {
    const resets = phone.device.active_apn_settings.reset_at_reboot;
    if (resets) phone.device.active_apn_settings = apnFrom(new Map());
    return afterNetworkSearch(phone, `${resets ? "Resetting APN settings...\n" : ""}Restarting network services...`);
  }),
  change("connect_vpn", "Connect your VPN.", (phone) => {
    if (phone.device.vpn_connected) return { bare: "VPN already connected." };
    connectVpn(phone);
    return "VPN connected successfully.";
  }),
  change("disconnect_vpn", "Disconnect your VPN.", ({ device }) => {
    if (!device.vpn_connected) return "No active VPN connection to disconnect.";
    disconnectVpn(device);
    return "VPN disconnected successfully.";
  }),
  change(
    "grant_app_permission",
    "Allow an app to use something.",
    ({ device }, { app_name, permission }) => {
      const [permissions, wanted] = [permissionsOf(device, app_name), asText(permission).toLowerCase()];
      if (!permissions) return `Error. App '${str(app_name)}' not found. Cannot grant permission.`;
      const known = PERMISSIONS.find((name) => name === wanted);
      if (!known)
        return `Error. Permission '${wanted}' not tracked for app '${app_name}', available permissions: ${str([...PERMISSIONS])}`;
      permissions[known] = true;
      return `Success. Permission '${known}' granted to app '${app_name}'.`;
    },
    { app_name: APP_NAME, permission: text(`One of ${PERMISSIONS.join(", ")}.`) },
  ),
  change(
    "make_payment",
    "Pay the bill that the carrier has asked you to pay.",
    ({ surroundings: { payment_request: request } }) => {
      if (!request) return { bare: "You do not have a payment request." };
      request.paid = true;
      return { bare: `Payment of ${floatText(request.amount_due)} USD has been made for bill ${request.bill_id}.` };
    },
  ),
];

function apnFrom(given: Value): Device["active_apn_settings"] {
  const unknown = [...asDict(given).keys()].find((key) => !Object.hasOwn(APN_SETTINGS, key));
  if (unknown !== undefined) fail(`there is no APN setting '${unknown}'`);
  return toPlain(fields(APN_SETTINGS)(given)) as Device["active_apn_settings"];
}
