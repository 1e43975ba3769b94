import type { Device } from "../phone-record.ts";

/** A thing on the phone that an agent can ask about. */
export interface Subject {
  /** The name by which the customer refers to it. */
  label: string;
  /** Matches a mention of it in lower-case text. */
  words: RegExp;
  /** The name of the tool that shows its state. */
  check: string;
  /** Only a subject that is either on or off has this. `on` and `off` name tools, and `off` defaults to `on`. */
  switch?: { isOn(device: Device): boolean; on: string; off?: string };
}

function toggled(label: string, words: RegExp, check: string, on: string, field: keyof Device): Subject {
  return { label, words, check, switch: { isOn: (device) => device[field] === true, on } };
}

const NETWORK = "check_network_status";

/**
 * The order matters, since an earlier subject claims its words first: "data roaming" is not also a mention of "data".
 */
const SUBJECTS = {
  airplane: toggled(
    "Airplane Mode",
    /\b(?:a[ei]ro? ?plane|flight)[ -](?:mode|icon)/,
    NETWORK,
    "toggle_airplane_mode",
    "airplane_mode",
  ),
  calling: toggled(
    "Wi-Fi Calling",
    /\bwi-? ?fi[ -]call(?:ing|s)/,
    "check_wifi_calling_status",
    "toggle_wifi_calling",
    "wifi_calling_enabled",
  ),
  saver: toggled(
    "Data Saver",
    /\bdata[ -](?:sav(?:er|ing)|restrictions?)|\blow data/,
    "check_data_restriction_status",
    "toggle_data_saver_mode",
    "data_saver_mode",
  ),
  roaming: toggled("Data Roaming", /\b(?:data )?roaming/, NETWORK, "toggle_roaming", "roaming_enabled"),
  permissions: {
    label: "the app's permissions",
    words: /\bpermissions?|\baccess to (?:\w+ ){0,2}(?:sms|storage)|\b(?:sms|storage) access/,
    check: "check_app_permissions",
  },
  apn: { label: "the APN settings", words: /\bapns?\b|\baccess point|\bmmsc/, check: "check_apn_settings" },
  mode: {
    label: "the network mode",
    words:
      /\b(?:network (?:mode|preference)|preferred network|network type (?:preference|setting))|(?<=\b(?:switch|set|chang)\w* .{0,30}to \W?)[2-5]g/,
    check: "check_network_mode_preference",
  },
  speed: {
    label: "the speed",
    words:
      /\bspeed ?test|(?<=\b(?:test|check|measure)\w* (?:\w+ ){0,4})speed|(?<=\b(?:using|use|test\w*) (?:\w+ ){1,2})(?:internet|data)/,
    check: "run_speed_test",
  },
  data: toggled(
    "Mobile Data",
    /\b(?:mobile|cellular|cell) data\b(?! (?:plan|usage|limit|issue|problem|speed))|\bdata(?= (?:is |back )?(?:on|off)\b)|(?<=(?:\bon|\boff|able|toggle) (?:your )?)data\b/,
    NETWORK,
    "toggle_data",
    "data_enabled",
  ),
  wifi: toggled("Wi-Fi", /\bwi-? ?fi\b/, "check_wifi_status", "toggle_wifi", "wifi_enabled"),
  vpn: {
    label: "the VPN",
    words: /\bvpns?\b/,
    check: "check_vpn_status",
    switch: { isOn: ({ vpn_connected }) => vpn_connected, on: "connect_vpn", off: "disconnect_vpn" },
  },
  sim: { label: "the SIM card", words: /\bsim\b/, check: "check_sim_status" },
  payment: {
    label: "the payment",
    words: /\bpayment|^pay\w*|(?<=^(?:accept|approv|settl)\w* \w+ )(?:request|bill|invoice)/,
    check: "check_payment_request",
  },
  mms: {
    label: "a picture message",
    words: /\bsend\w* (?:\w+ ){0,2}(?:mms|picture|photo)|\bmms (?:\w+ )?work/,
    check: "can_send_mms",
  },
  apps: {
    label: "the apps",
    words: /\b(?:installed apps|apps? (?:\w+ ){0,2}installed|(?:which|what) (?:messaging )?app)/,
    check: "check_installed_apps",
  },
  network: { label: "the network status", words: /\b(?:network|connection) (?:status|settings)/, check: NETWORK },
  bar: {
    label: "the status bar",
    words: /\bstatus bar|\bsignal|\bicons?\b|\btop of (?:your|the) screen/,
    check: "check_status_bar",
  },
  restart: {
    label: "a restart",
    words:
      /^(?:restart|reboot|power.cycl)(?!\w* (?:\w+ ){1,2}app)|\b(?:phone|device) (?:off and|a (?:quick )?(?:restart|reboot))|\b(?:off|down) (?:your|the) (?:phone|device)(?!')|^power (?:it|(?:your|the) (?:phone|device)) (?:back )?(?:on|up)/,
    check: "check_status_bar",
  },
} satisfies Record<string, Subject>;

export type SubjectName = keyof typeof SUBJECTS;

export function subject(name: SubjectName): Subject {
  return SUBJECTS[name];
}

export interface Mention {
  name: SubjectName;
  at: number;
}

/** Finds the subjects that `text` mentions, in order of appearance. `text` must be in lower case. */
export function mentionsIn(text: string): Mention[] {
  let rest = text;
  const found: Mention[] = [];
  for (const name of Object.keys(SUBJECTS) as SubjectName[]) {
    const match = SUBJECTS[name].words.exec(rest);
    if (!match) continue;
    found.push({ name, at: match.index });
    rest = rest.replaceAll(match[0], "#".repeat(match[0].length));
  }
  return found.sort((a, b) => a.at - b.at);
}
