import { z } from "zod";
import type { Database } from "../database.ts";
import { dumps } from "../python/json.ts";
import { fromPlain } from "../python/values.ts";
import {
  among,
  boolean,
  eachValue,
  fields,
  kept,
  nullable,
  orElse,
  real,
  type Shape,
  string,
  whole,
} from "../shapes.ts";

// The customer's side of the database is one record, which holds the phone and its surroundings.

export const NETWORK_MODES = ["4g_5g_preferred", "4g_only", "3g_only", "2g_only"] as const;
export const PERMISSIONS = ["sms", "storage", "phone", "network"] as const;

const [text, flag] = [z.string(), z.boolean()];
const Signal = z.enum(["none", "poor", "fair", "good", "excellent"]);

export const Phone = z.object({
  device: z.object({
    sim_card_status: z.enum(["active", "missing", "locked_pin", "locked_puk"]),
    network_signal_strength: Signal,
    network_technology_connected: z.enum(["none", "2G", "3G", "4G", "5G"]),
    network_connection_status: text,
    network_mode_preference: z.enum(NETWORK_MODES),
    active_apn_settings: z.object({ apn_name: text, reset_at_reboot: flag, mmsc_url: text.nullable() }),
    sim_card_missing: flag,
    airplane_mode: flag,
    battery_level: z.int(),
    data_enabled: flag,
    roaming_enabled: flag,
    data_saver_mode: flag,
    wifi_enabled: flag,
    wifi_connected: flag,
    wifi_ssid: text.nullable(),
    wifi_signal_strength: Signal,
    wifi_calling_enabled: flag,
    wifi_calling_mms_over_wifi: flag,
    vpn_enabled_setting: flag,
    vpn_connected: flag,
    vpn_details: z.object({ server_address: text, protocol: text, server_performance: text }).nullable(),
    app_statuses: z.record(text, z.object({ permissions: z.record(z.enum(PERMISSIONS), flag) })),
  }),
  surroundings: z.object({
    name: text.nullable(),
    phone_number: text.nullable(),
    is_abroad: flag,
    signal_strength: z.record(text, Signal),
    roaming_allowed: flag,
    mobile_data_usage_exceeded: flag,
    line_active: flag,
    payment_request: z.object({ bill_id: text, amount_due: z.number(), paid: flag }).nullable(),
  }),
  /**
   * When this is set, any VPN connection performs poorly. Upstream keeps it outside its databases. No player can change
   * it.
   */
  vpn_broken: flag,
});
export type Phone = z.infer<typeof Phone>;
export type Device = Phone["device"];

const [off, on] = [orElse(false, boolean), orElse(true, boolean)];
const section = (shape: Shape) => orElse(new Map(), shape);

export const APN_SETTINGS = {
  apn_name: orElse("internet", among("internet", "broken")),
  reset_at_reboot: off,
  mms_apn: orElse("mms", nullable(string)),
  mmsc_url: orElse("http://mms.carrier.com/mms/wapenc", nullable(string)),
  mms_proxy: nullable(string),
  mms_port: nullable(whole),
};

const APPS = {
  messaging: { app_name: "messaging", permissions: { sms: true, storage: true, phone: true } },
  browser: { app_name: "browser", permissions: { storage: true, network: true } },
};
const App = fields("app_name", { permissions: section(fields({ sms: off, storage: off, phone: off, network: off })) });

/** A field that a data set leaves out gets its value on a working phone. */
export const PHONE_SHAPE: Shape = fields({
  device: section(
    fields({
      sim_card_status: orElse("active"),
      sim_card_missing: off,
      airplane_mode: off,
      network_signal_strength: orElse("good"),
      network_technology_connected: orElse("5G"),
      network_connection_status: orElse("connected"),
      battery_level: orElse(80n),
      data_enabled: on,
      roaming_enabled: off,
      network_mode_preference: orElse("4g_5g_preferred"),
      active_apn_settings: section(fields(APN_SETTINGS)),
      wifi_enabled: off,
      wifi_connected: off,
      wifi_ssid: kept,
      wifi_signal_strength: orElse("none"),
      wifi_calling_enabled: off,
      wifi_calling_mms_over_wifi: off,
      data_saver_mode: off,
      vpn_enabled_setting: off,
      vpn_connected: off,
      vpn_details: nullable(fields("server_address", "protocol", "server_performance")),
      app_statuses: orElse(fromPlain(APPS), eachValue(App)),
    }),
  ),
  surroundings: section(
    fields("name", "phone_number", {
      is_abroad: off,
      roaming_allowed: off,
      signal_strength: orElse(fromPlain({ "2G": "poor", "3G": "fair", "4G": "good", "5G": "excellent" })),
      mobile_data_usage_exceeded: off,
      line_active: on,
      payment_request: nullable(fields("bill_id", { amount_due: real, paid: off })),
    }),
  ),
  vpn_broken: off,
});

export const [PHONE_TABLE, PHONE_ID] = ["phone", "customer"];
const NEW_PHONE: string = dumps(PHONE_SHAPE(new Map()));

/** Returns a copy of the phone's record. Use `changePhone` to change the record itself. */
export function phoneOf(db: Database): Phone {
  return JSON.parse(db.text(PHONE_TABLE, PHONE_ID) ?? NEW_PHONE);
}

/** Whatever `change` does to the phone is kept, unless it throws. */
export function changePhone<Result>(db: Database, change: (phone: Phone) => Result): Result {
  const phone = phoneOf(db);
  const result = change(phone);
  db.replace(PHONE_TABLE, PHONE_ID, spaced(phone));
  return result;
}

/**
 * Serializes the phone with the spacing of the data set's record, so that a patch to that record stays short. No tool
 * prints this text, so it does not matter that 65.0 becomes 65.
 */
function spaced(phone: Phone): string {
  return JSON.stringify(phone, null, 1).replace(/(,)?\n */g, (_, comma) => (comma ? ", " : ""));
}
