import { TRANSFER } from "../../common-tools.ts";
import { fromPlain } from "../../python/values.ts";
import type { DatasetContent, Task } from "../../wire.ts";
import { telecomTables } from "../tables.ts";
import { POLICY } from "./policy.ts";
import { CALLERS, CARRIER } from "./records.ts";
import { SAMPLE_FAULTS, type SampleFault, user } from "./troubles.ts";

const COMPLAINTS = {
  service: {
    openings: [
      "Hello. My phone has had no service since this morning.",
      "I have no signal at all, and I can't make a call.",
    ],
    wish: "Your phone has no service. You are content once the status bar shows a signal.",
    assertion: user("assert_service_status", { expected_status: "connected" }),
  },
  data: {
    openings: [
      "Hi. My mobile data is useless today, and I need it at full speed.",
      "Nothing loads on my phone, or only after ages. I'd like my excellent speed back.",
    ],
    wish: "Your mobile data is slow or dead. You are content once a speed test says excellent, and not before.",
    assertion: user("assert_internet_speed", { expected_speed: 200, expected_desc: "excellent" }),
  },
  mms: {
    openings: [
      "Hello. None of my picture messages go through.",
      "I've been trying to send a photo by MMS for an hour, and it keeps failing.",
    ],
    wish: "You cannot send picture messages. You are content once you can.",
    assertion: user("assert_can_send_mms", { expected_status: true }),
  },
};

const TASKS: [keyof typeof COMPLAINTS, ...(keyof typeof SAMPLE_FAULTS)[]][] = [
  ["service", "airplane_mode"],
  ["service", "loose_sim", "broken_apn"],
  ["service", "overdue_bill"],
  ["service", "airplane_mode", "locked_sim"],
  ["service", "ended_contract"],
  ["data", "data_off", "data_saver"],
  ["data", "only_2g", "slow_vpn"],
  ["data", "abroad"],
  ["data", "data_used_up"],
  ["data", "airplane_mode", "abroad_phone_only", "data_used_up", "data_saver"],
  ["mms", "no_storage"],
  ["mms", "wifi_calling", "no_mmsc"],
  ["mms", "data_off", "only_2g", "no_sms", "no_storage"],
  ["mms", "loose_sim", "overdue_bill", "abroad", "wifi_calling"],
];

export function telecomSample(): DatasetContent {
  const base = TASKS.flatMap(([complaint, ...names], index): Task[] => {
    const caller = CALLERS[index % CALLERS.length];
    if (!caller) return [];
    const { name, phone_number } = caller;
    const { openings, wish, assertion } = COMPLAINTS[complaint];
    const troubles = names.map((trouble): SampleFault => SAMPLE_FAULTS[trouble](caller));
    const fixes = troubles.flatMap(({ fix }) => fix);
    const handOff = fixes.filter((call) => call.name === TRANSFER);
    const assertions =
      handOff.length > 0
        ? [user("assert_service_status", { expected_status: "no_service" })]
        : [assertion, ...troubles.flatMap((trouble) => trouble.assertions ?? [])];
    return [
      {
        id: `[${complaint}]${names.join("|")}`,
        user_id: "",
        instruction: [
          `You are ${name}, and your number is ${phone_number}.`,
          wish,
          ...troubles.flatMap((trouble) => trouble.wish ?? []),
        ].join(" "),
        setup: [user("set_user_info", { name, phone_number }), ...troubles.flatMap(({ setup }) => setup)],
        actions:
          handOff.length > 0
            ? handOff.map(({ actor: _, ...call }) => ({ ...call, compare_args: [] }))
            : fixes.map(({ actor, ...call }) => (actor === "user" ? { ...call, actor } : call)),
        assertions: assertions.map((call) => ({ ...call, expected: true })),
        outputs: [],
        reward_basis: handOff.length > 0 ? ["ENV_ASSERTION", "ACTION"] : ["ENV_ASSERTION"],
        script: { facts: {}, requests: [{ say: openings }] },
      },
    ];
  });
  return {
    scenario_id: "telecom",
    edition: "tau2-bench",
    policy: POLICY,
    tables: telecomTables(fromPlain(CARRIER), new Map()),
    splits: { base },
  };
}
