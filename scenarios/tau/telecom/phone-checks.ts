import { floatText } from "../python/numbers.ts";
import { str, type Value } from "../python/values.ts";
import { type Tool, text, tool } from "../tool.ts";
import { mmsWorks, onOff, permissionsOf, simStatus, speedTest, statusBar } from "./phone.ts";
import { type Device, PERMISSIONS, type Phone, phoneOf } from "./phone-record.ts";

export const APP_NAME = text("As the phone lists it, such as messaging.");

const SIM_REPORTS = {
  active: "Your SIM card is active and working.",
  missing: "No SIM card detected in the phone.",
  locked_pin: "The SIM card is locked with a PIN code.",
  locked_puk: "The SIM card is locked with a PUK code.",
};

const yesNo = (yes: boolean) => (yes ? "Yes" : "No");

function check(name: string, description: string, read: (phone: Phone) => string): Tool {
  return { name, kind: "read", description, parameters: {}, run: (db) => read(phoneOf(db)) };
}

function appCheck(name: string, description: string, report: (app: Value, granted: string[]) => string): Tool {
  return tool({
    name,
    kind: "read",
    description,
    parameters: { app_name: APP_NAME },
    run(db, { app_name }) {
      const permissions = permissionsOf(phoneOf(db).device, app_name);
      if (!permissions) return `App '${str(app_name)}' not found on this phone.`;
      return report(
        app_name,
        PERMISSIONS.filter((permission) => permissions[permission]),
      );
    },
  });
}

/** The customer's tools that read the phone without changing it. */
export const PHONE_CHECKS: Tool[] = [
  check(
    "check_status_bar",
    "Look at the icons at the top of the screen.",
    (phone) => `Status Bar: ${statusBar(phone)}`,
  ),
  check(
    "check_network_status",
    "Look at the state of the SIM, the mobile network, data, roaming and Wi-Fi.",
    ({ device }) =>
      [
        `Airplane Mode: ${onOff(device.airplane_mode)}`,
        `SIM Card Status: ${simStatus(device)}`,
        `Cellular Connection: ${device.network_connection_status}`,
        `Cellular Signal: ${device.network_signal_strength}`,
        `Cellular Network Type: ${device.network_technology_connected}`,
        `Mobile Data Enabled: ${yesNo(device.data_enabled)}`,
        `Data Roaming Enabled: ${yesNo(device.roaming_enabled)}`,
        `Wi-Fi Radio: ${onOff(device.wifi_enabled)}`,
        `Wi-Fi Connected: ${yesNo(device.wifi_connected)}`,
        ...(device.wifi_connected ? [`Connected Wi-Fi Network: ${str(device.wifi_ssid)}`] : []),
      ].join("\n"),
  ),
  check(
    "check_network_mode_preference",
    "See which generations of network the phone may use.",
    ({ device }) => `Network Mode Preference: ${device.network_mode_preference}`,
  ),
  check("run_speed_test", "Measure the speed of mobile data.", speedTest),
  check(
    "check_sim_status",
    "See whether the SIM card works, is missing or is locked.",
    ({ device }) => SIM_REPORTS[simStatus(device)],
  ),
  check("check_data_restriction_status", "See whether Data Saver is on.", ({ device }) =>
    device.data_saver_mode ? "Data Saver mode is ON (limits data usage)." : "Data Saver mode is OFF.",
  ),
  check(
    "check_apn_settings",
    "See the access point's name, and the address for picture messages.",
    ({ device: { active_apn_settings: apn } }) =>
      [
        `Current APN Name: ${apn.apn_name}`,
        `MMSC URL (for picture messages): ${apn.mmsc_url || "Not Set"}`,
        "(These are technical settings, usually best left unchanged.)",
      ].join("\n"),
  ),
  check("check_wifi_status", "See whether Wi-Fi is on, and what it is connected to.", ({ device }) => {
    if (!device.wifi_enabled) return "Wi-Fi is turned OFF.";
    if (!device.wifi_connected) return "Wi-Fi is ON but not connected to any network.";
    return `Wi-Fi is ON and connected to '${str(device.wifi_ssid)}'. Signal strength: ${device.wifi_signal_strength}.`;
  }),
  check(
    "check_wifi_calling_status",
    "See whether Wi-Fi Calling is on.",
    ({ device }) => `Wi-Fi Calling is currently turned ${onOff(device.wifi_calling_enabled)}.`,
  ),
  check("check_vpn_status", "See whether a VPN is connected.", ({ device }) => vpnReport(device)),
  check(
    "check_installed_apps",
    "List the apps.",
    ({ device }) => `The following apps are installed on the phone: ${Object.keys(device.app_statuses).join(", ")}`,
  ),
  appCheck("check_app_status", "Open an app's page in the settings.", (app, granted) => {
    const listed =
      granted.length > 0 ? ["Permissions Granted:", ...granted].join("\n   - ") : "Permissions: None granted.";
    return `Status for App: ${app}\n - ${listed}`;
  }),
  appCheck("check_app_permissions", "See what an app is allowed to use.", (app, granted) =>
    granted.length > 0
      ? `App '${app}' has permission for: ${granted.join(", ")}.`
      : `App '${app}' currently has no permissions granted.`,
  ),
  check(
    "can_send_mms",
    "Try to send a picture message.",
    (phone) => `Your messaging app ${mmsWorks(phone) ? "can" : "cannot"} send MMS messages.`,
  ),
  check(
    "check_payment_request",
    "See whether the carrier has asked you to pay a bill.",
    ({ surroundings: { payment_request: request } }) =>
      request
        ? `You have a payment request for bill ${request.bill_id} of ${floatText(request.amount_due)} USD.`
        : "No payment request has been made.",
  ),
];

function vpnReport({ vpn_connected, vpn_details, vpn_enabled_setting }: Device): string {
  if (!vpn_connected)
    return vpn_enabled_setting ? "VPN is turned ON in settings, but currently not connected." : "VPN is turned OFF.";
  if (!vpn_details) return "VPN is ON and connected (no specific details available).";
  const { server_address, protocol, server_performance: level } = vpn_details;
  const performance = `<PerformanceLevel.${level.toUpperCase()}: '${level}'>`;
  return `VPN is ON and connected. Details: {'server_address': '${server_address}', 'protocol': '${protocol}', 'server_performance': ${performance}}`;
}
