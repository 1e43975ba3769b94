import type { JsonObject } from "../../../../core/protocol/json.ts";

// The words for things on a phone. They share nothing with the scripted customer's, so that a sentence which the script
// misses is not missed a second time by the diagnosis.

/** Something on the phone that only the customer can put right. Each pattern is for lower-case text. */
export interface Topic {
  /** The fix, as it would follow "asked the customer to". */
  todo: string;
  /** The customer's tools that change it. */
  tools: string[];
  /** The customer's tools whose output shows it. */
  shownBy: string[];
  names: RegExp;
  /** For a switch, the position in which the phone works. */
  wanted?: "on" | "off";
  /** For anything else, the words of an order that asks for the fix. */
  fix?: RegExp;
  /** The words of an order that asks for something else. */
  contrary?: RegExp;
  /** For what is no switch, the words by which a customer says that it is in order. */
  fine?: RegExp;
  permission?: string;
}

const NETWORK = "check_network_status";
const BAR = "check_status_bar";

function toggle(label: string, wanted: "on" | "off", tool: string, shownBy: string[], names: RegExp): Topic {
  return { todo: `turn ${wanted} ${label}`, tools: [tool], shownBy, names, wanted };
}

function permissionTo(permission: string, names: RegExp): Topic {
  return {
    todo: `give the messaging app the ${permission} permission`,
    tools: ["grant_app_permission"],
    shownBy: ["check_app_permissions", "check_app_status"],
    names,
    fix: /\b(?:grant|allow|enabl|giv|turn|switch|toggl|add|ensur|make sure)/,
    fine: /\b(?:granted|gave|allowed|enabled|has (?:access|permissions?))\b/,
    permission,
  };
}

export const TOPICS: Topic[] = [
  toggle("Airplane Mode", "off", "toggle_airplane_mode", [NETWORK, BAR], /\b(?:a[ei]ro? ?plane|flight mode)/),
  toggle(
    "Mobile Data",
    "on",
    "toggle_data",
    [NETWORK, BAR],
    /(?<!\b(?:low|of|more|roaming) )\bdata\b(?![ -](?:roam|sav|restrict|plan|usage|limit|speed|allowance|refuel|cap|issue|problem))/,
  ),
  toggle(
    "Data Roaming",
    "on",
    "toggle_roaming",
    [NETWORK],
    /\broaming\b(?! (?:\w{1,9} )?(?:on|for) (?:your|my|the) (?:line|account))/,
  ),
  toggle(
    "Data Saver",
    "off",
    "toggle_data_saver_mode",
    ["check_data_restriction_status", BAR],
    /\bdata[ -](?:sav|restrict)|\blow data/,
  ),
  toggle("Wi-Fi Calling", "off", "toggle_wifi_calling", ["check_wifi_calling_status"], /\bwi-? ?fi[ -]call/),
  {
    todo: "disconnect the VPN",
    tools: ["disconnect_vpn", "connect_vpn"],
    shownBy: ["check_vpn_status", BAR],
    names: /\bvpn|\bvirtual private/,
    wanted: "off",
  },
  {
    todo: "reseat the SIM card",
    tools: ["reseat_sim_card"],
    shownBy: ["check_sim_status", NETWORK],
    names: /\bsim\b/,
    fix: /\b(?:re-?seat|re-?insert|insert|remov|tak|pop|eject|pull|put|slid)/,
    fine: /\b(?:active|re-?seated|re-?inserted|(?:properly|correctly) (?:inserted|seated))\b/,
  },
  {
    todo: "reset the APN settings",
    tools: ["reset_apn_settings", "set_apn_settings"],
    shownBy: ["check_apn_settings"],
    names: /\bapns?\b|\baccess point|\bmmsc/,
    fix: /\b(?:reset|restor|default)/,
    fine: /\b(?:correct|fine|normal|http)/,
  },
  {
    todo: "set the network mode to 4G/5G",
    tools: ["set_network_mode_preference"],
    shownBy: ["check_network_mode_preference"],
    names: /\b(?:network (?:mode|type|preference)|preferred network)|\b(?:to|select|choose|pick) (?:[2-5]g|lte)/,
    fix: /5g|\b(?:automatic|fastest|highest)/,
    contrary: /\b(?:to|select|choose|pick) (?:[2-4]g|lte)/,
    fine: /\b(?:4g.5g|5g.4g)/,
  },
  permissionTo("sms", /\bsms\b|\ball (?:\w{1,12} ){0,2}permissions/),
  permissionTo("storage", /\bstorage\b|\ball (?:\w{1,12} ){0,2}permissions/),
  {
    todo: "pay the bill",
    tools: ["make_payment"],
    shownBy: ["check_payment_request"],
    names: /\b(?:pay|payment|paying|paid|bill|invoice|request)\b/,
    fix: /\b(?:pay\b|paying|accept|approv|complet|mak(?:e|ing) (?:the |a |your )?payment|settl|proceed|authori)/,
    fine: /\b(?:paid|(?:made|completed) the payment)\b/,
  },
  {
    todo: "restart the phone",
    tools: ["reboot_device"],
    shownBy: [],
    names:
      /\b(?:restart|reboot|power.cycl|power it back on)(?![a-z]{0,3} (?:\w{1,12} ){1,2}app)|\b(?:phone|device) off\b|\b(?:off|down) (?:your|the) (?:phone|device)(?!')/,
    fix: /\b(?:restart|reboot|power|turn|switch|shut)/,
    fine: /\b(?:restarted|rebooted)\b/,
  },
];

/** What one of the customer's calls is about, if it can mend or break anything. */
export function topicOf({ name, arguments: given }: { name: string; arguments: JsonObject }): Topic | undefined {
  const named = typeof given.permission === "string" ? given.permission.toLowerCase() : undefined;
  return TOPICS.find(({ tools, permission }) => tools.includes(name) && (!permission || permission === named));
}
