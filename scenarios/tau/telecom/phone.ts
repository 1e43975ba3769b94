import { round2 } from "../python/numbers.ts";
import type { Device, Phone } from "./phone-record.ts";

// This file models how the phone behaves. The tools, the assertions and the diagnosis all rely on it.

type Connection = Pick<
  Device,
  "network_connection_status" | "network_technology_connected" | "network_signal_strength"
>;

const BASE_MBPS = { none: 0, "2G": 0.25, "3G": 3, "4G": 55, "5G": 275 };
const SIGNALS = {
  none: { share: 0, shown: "📵 No Signal" },
  poor: { share: 0.2, shown: "📶¹ Poor" },
  fair: { share: 0.5, shown: "📶² Fair" },
  good: { share: 0.8, shown: "📶³ Good" },
  excellent: { share: 1, shown: "📶⁴ Excellent" },
};
const RATINGS = [
  { below: 1, label: "Very Poor", advice: "Connection is very slow. Basic web browsing might be difficult." },
  { below: 5, label: "Poor", advice: "Connection is slow. Web browsing may be sluggish, streaming difficult." },
  { below: 25, label: "Fair", advice: "Connection is okay for web browsing and some standard definition streaming." },
  { below: 100, label: "Good", advice: "Connection is good for most activities, including HD streaming." },
];
const EXCELLENT = { label: "Excellent", advice: "Connection is very fast." };

export function simStatus(device: Device): Device["sim_card_status"] {
  return device.sim_card_missing ? "missing" : device.sim_card_status;
}

/** Returns the connection that a network search would find now. The phone keeps its old one until `search` runs. */
export function connectionOf({ device, surroundings: { line_active, signal_strength } }: Phone): Connection {
  if (
    simStatus(device) !== "active" ||
    device.airplane_mode ||
    device.active_apn_settings.apn_name === "broken" ||
    !line_active
  ) {
    return {
      network_connection_status: "no_service",
      network_technology_connected: "none",
      network_signal_strength: "none",
    };
  }
  const fastest = (signal_strength["5G"] ?? "none") === "none" ? "4G" : "5G";
  const byMode = { "2g_only": "2G", "3g_only": "3G", "4g_only": "4G", "4g_5g_preferred": fastest } as const;
  const technology = byMode[device.network_mode_preference];
  return {
    network_connection_status: "connected",
    network_technology_connected: technology,
    network_signal_strength: signal_strength[technology] ?? "none",
  };
}

export function search(phone: Phone): void {
  Object.assign(phone.device, connectionOf(phone));
}

export function dataWorks({ device, surroundings }: Phone): boolean {
  const reachable =
    !device.airplane_mode &&
    device.network_signal_strength !== "none" &&
    device.network_connection_status !== "no_service";
  const mayRoam = !surroundings.is_abroad || (device.roaming_enabled && surroundings.roaming_allowed);
  return reachable && mayRoam && device.data_enabled && !surroundings.mobile_data_usage_exceeded;
}

export function hasPoorVpn({ vpn_connected, vpn_details }: Device): boolean {
  return vpn_connected && vpn_details?.server_performance === "poor";
}

export function speedOf(phone: Phone): { mbps: number; label: string; advice?: string } {
  if (!dataWorks(phone)) return { mbps: 0, label: "No Connection" };
  const { device } = phone;
  const penalty = (hasPoorVpn(device) ? 0.1 : 1) * (device.data_saver_mode ? 0.2 : 1);
  const mbps = round2(
    BASE_MBPS[device.network_technology_connected] * SIGNALS[device.network_signal_strength].share * penalty,
  );
  return { mbps, ...(RATINGS.find(({ below }) => mbps < below) ?? EXCELLENT) };
}

export function speedTest(phone: Phone): string {
  const { mbps, label, advice } = speedOf(phone);
  return advice ? `Speed Test Result: ${mbps.toFixed(2)} Mbps (${label}). ${advice}` : `Speed test failed: ${label}.`;
}

export function mmsWorks(phone: Phone): boolean {
  const {
    network_technology_connected,
    wifi_calling_enabled,
    wifi_calling_mms_over_wifi,
    active_apn_settings,
    app_statuses,
  } = phone.device;
  const granted = app_statuses.messaging?.permissions;
  return (
    dataWorks(phone) &&
    network_technology_connected !== "2G" &&
    !(wifi_calling_enabled && wifi_calling_mms_over_wifi) &&
    active_apn_settings.mmsc_url !== null &&
    Boolean(granted?.sms && granted.storage)
  );
}

/** Returns the status bar's text, without the "Status Bar:" heading. */
export function statusBar({ device }: Phone): string {
  const technology = device.network_technology_connected;
  const data =
    device.data_enabled && technology !== "none"
      ? ["📱 Data Enabled", device.data_saver_mode && "🔽 Data Saver"]
      : ["📵 Data Disabled"];
  return [
    ...(device.airplane_mode
      ? ["✈️ Airplane Mode"]
      : [SIGNALS[device.network_signal_strength].shown, technology !== "none" && technology, ...data]),
    device.wifi_enabled &&
      device.wifi_connected &&
      (device.wifi_ssid ? `📡 Connected to ${device.wifi_ssid}` : "📡 Enabled"),
    device.vpn_connected && "🔒 VPN Connected",
    `🔋 ${device.battery_level}%`,
  ]
    .filter(Boolean)
    .join(" | ");
}

/** Disconnects Wi-Fi for the rest of the run, since no tool reconnects it. */
export function dropWifi(device: Device): void {
  Object.assign(device, { wifi_connected: false, wifi_ssid: null, wifi_signal_strength: "none" });
}

export function connectVpn({ device, vpn_broken }: Phone): void {
  device.vpn_connected = true;
  device.vpn_details = {
    server_address: "192.168.1.1",
    protocol: "OpenVPN",
    server_performance: vpn_broken ? "poor" : "excellent",
  };
}

export function disconnectVpn(device: Device): void {
  if (device.vpn_connected) Object.assign(device, { vpn_connected: false, vpn_details: null });
}

export function toggleAirplaneMode(phone: Phone): void {
  const { device } = phone;
  device.airplane_mode = !device.airplane_mode;
  if (device.airplane_mode || device.wifi_enabled) dropWifi(device);
  if (device.airplane_mode) disconnectVpn(device);
  search(phone);
}

export function permissionsOf(
  { app_statuses }: Device,
  app: unknown,
): Device["app_statuses"][string]["permissions"] | undefined {
  return typeof app === "string" && Object.hasOwn(app_statuses, app) ? app_statuses[app]?.permissions : undefined;
}

export const onOff = (on: boolean): string => (on ? "ON" : "OFF");
