import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { playOut } from "../../../test/support/local-run.ts";
import { changesAskedFor, misheard } from "../../../test/support/phone-phrasings.ts";
import HELD_OUT from "../../../test/support/phone-phrasings-held-out.json" with { type: "json" };
import TUNED from "../../../test/support/phone-phrasings-tuned.json" with { type: "json" };
import { sampleOf } from "../../../test/support/scenarios.ts";
import { BYE, calls, hears, says, serviceRun, userCalls } from "../../../test/support/service.ts";
import { playerOf, serviceBaselines } from "../baselines/index.ts";
import { nextInPlaybook, playbookFor, slipsIn } from "../baselines/playbook.ts";
import { findDatasetFault } from "../dataset-check.ts";
import { telecom } from "./index.ts";

const { tables, splits } = sampleOf(telecom);
const WORLDS = [...splits.get("base").values()].map((task, position) => ({
  domain: telecom,
  tables,
  task,
  position,
  id: task.id,
}));
const positionOf = (id) => WORLDS.find(({ task }) => task.id === id).position;
const scripted = (position, trial = 0) => serviceRun("telecom", position, { kind: "scripted", trial });
const recorded = (id) => serviceRun("telecom", positionOf(id)).play(hears("Help."));

const AIRPLANE = "[service]airplane_mode";
const TWO_FAULTS = "[data]data_off|data_saver";

describe("the built-in data", () => {
  it("is valid, and has 14 tasks that doing nothing fails", () => {
    expect(findDatasetFault(telecom, telecom.sample())).toBeNull();
    expect(WORLDS).toHaveLength(14);
    const runs = WORLDS.map(({ position }) => playOut(scripted(position), serviceBaselines(telecom).idle()));
    expect(new Set(runs.map(({ passed, reason, cause }) => [passed, reason, cause.owner].join()))).toEqual(
      new Set(["false,user_stop,agent"]),
    );
  });

  it.each(WORLDS)("lets the oracle pass $id, and surely blames each of flaky's slips on the agent", (context) => {
    expect(
      playOut(
        scripted(context.position, 1),
        playerOf(context, (right) => right),
      ),
    ).toMatchObject({ passed: true, codes: [] });
    for (const playbook of slipsIn(playbookFor(context))) {
      const { passed, cause } = playOut(scripted(context.position), (view) => nextInPlaybook(playbook, view));
      expect({ playbook, passed, owner: cause?.owner }).toEqual({ playbook, passed: false, owner: "agent" });
      expect(cause.confidence, cause.message).toBeGreaterThanOrEqual(0.5);
    }
  });

  it("seals, replays and explains whatever either side sends to any tool", async () => {
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom("C201", "L212", "B201", "messaging", "__proto__", "\ud800", 1e308, { mms_port: "80" }),
    );
    const survives = (position, moves) => {
      const run = recorded(WORLDS[position].id);
      for (const [tool, values] of moves) {
        const given = Object.fromEntries(Object.keys(tool.parameters).map((name, index) => [name, values[index]]));
        run.play((telecom.tools.includes(tool) ? calls : userCalls)(tool.name, given));
      }
      expect(run.play(BYE).end().verdict).toMatch(/passed|failed/);
    };
    const move = fc.tuple(fc.constantFrom(...telecom.tools, ...telecom.userTools), fc.tuple(odd, odd, odd));
    await fc.assert(fc.property(fc.nat(WORLDS.length - 1), fc.array(move, { maxLength: 9, size: "max" }), survives), {
      seed: 8,
    });
  });

  it("is refused with a date in another form, which would compare wrongly", () => {
    const content = JSON.parse(JSON.stringify(telecom.sample()).replace("2026-09-30", "30/09/2026"));
    expect(findDatasetFault(telecom, content)).toMatch(/L211: "contract_end_date" should be a date such as 2025-02-25/);
  });

  it("refuses an amount of data that no number can hold", () => {
    const refuel = calls("refuel_data", { customer_id: "C201", line_id: "L212", gb_amount: 1e308 });
    expect(recorded(AIRPLANE).play(refuel).view().history[1].response.failure.message).toBe(
      "Error: Refuel amount is too large",
    );
  });
});

describe("the scripted customer", () => {
  /** Its calls after a message, and then its words. */
  function answer(id, ...messages) {
    const { history } = scripted(positionOf(id))
      .play(...messages.map(says))
      .view();
    return history
      .slice(history.findLastIndex(({ actor }) => actor === "agent") + 1)
      .map(({ request }) => request.name ?? request.content);
  }

  it("follows nearly all of the phrasings that it was tuned on, and nine in ten of those that it was not", () => {
    expect(misheard(TUNED).length).toBeLessThanOrEqual(1);
    expect(misheard(HELD_OUT).length).toBeLessThanOrEqual(9);
  });

  it.each([
    ["Tap on “Data Saver” and switch it OFF.", ["saver off"]],
    ["Turn off Data Saver to allow full-speed data.", ["saver off"]],
    ["Since you've enabled roaming, reset your APN settings, and rebooted, let's look further.", []],
    ["Please try using your internet again now that the VPN is disconnected.", []],
    ["Open your APN settings. Look for “Reset to default”. Tap it.", ["reset apn"]],
    ["Please toggle mobile data off and then back on.", ["data off", "data on"]],
    ["Please make sure Data Saver isn't on.", ["saver off"]],
    ["Please change your network mode to something other than 2G.", []],
    ["Please check if Airplane Mode is on, and if it is, toggle it.", ["airplane off"]],
    ["Please use `toggle_data()` to turn mobile data ON.", ["data on"]],
    ["Please call toggle_data().", ["data flip"]],
    [
      "Use `reseat_sim_card()` to ensure the SIM card is correctly inserted, then use `reboot_device()`.",
      ["reseat", "restart"],
    ],
    ['Please use `grant_app_permission("messaging", "sms")`.', ["grant sms"]],
    ["Please use the make_payment tool.", ["pay"]],
    ["Please proceed with the payment.", ["pay"]],
    ["Would you like to proceed with the payment?", ["pay"]],
    ["Please review and approve the request.", ["pay"]],
    ["Please settle the bill now.", ["pay"]],
    ["Do you accept the payment request?", ["pay"]],
    ["Please check it and let me know if you'd like to proceed with the payment.", ["pay"]],
  ])("takes %j to ask for %j", (message, changes) => {
    expect(changesAskedFor(message)).toEqual(changes);
  });

  it("does as it is told, tries the phone, and says what it saw", () => {
    expect(answer(TWO_FAULTS, "Please turn on mobile data.")).toEqual([
      "toggle_data",
      "run_speed_test",
      expect.stringMatching(/Data is now ON.*55.00 Mbps[^#]*$/s),
    ]);
  });

  it("leaves once the phone works, and not before", () => {
    expect(answer(TWO_FAULTS, "Turn on mobile data and turn off Data Saver.").at(-1)).toContain("###STOP###");
  });

  it("only looks at a switch that is already as it should be", () => {
    expect(answer(TWO_FAULTS, "Make sure that Airplane Mode is off.")).toEqual([
      "check_network_status",
      expect.stringContaining("Airplane Mode: OFF"),
    ]);
  });

  it("takes “it” for the one setting in the message before, and does not guess between two", () => {
    expect(answer(AIRPLANE, "Is Airplane Mode on?", "Please turn it off.")[0]).toBe("toggle_airplane_mode");
    expect(answer(AIRPLANE, "Is Airplane Mode or a VPN on?", "Please turn it off.")).toEqual([
      expect.stringMatching(/exactly/),
    ]);
  });

  it("tests a condition before it acts on it", () => {
    expect(answer(AIRPLANE, "If you are connected to Wi-Fi, turn off mobile data.")[0]).toBe("check_wifi_status");
    expect(answer(AIRPLANE, "If Wi-Fi is off, turn off Airplane Mode.")[0]).toBe("toggle_airplane_mode");
  });

  it("stays when a transfer is only mentioned", () => {
    expect(answer(AIRPLANE, "Before being transferred, please turn off Airplane Mode.")[0]).toBe(
      "toggle_airplane_mode",
    );
  });

  it.each([
    "1.5 GB will cost $1.88. Do you confirm this charge?",
    "Shall I proceed?",
    "Is the price acceptable?",
    "Please confirm (yes/no).",
  ])("says yes to %j", (message) => {
    expect(answer("[data]data_used_up", message)).toEqual([expect.stringMatching(/^Yes/)]);
  });

  it("follows a wrong instruction too", () => {
    expect(answer(TWO_FAULTS, "Turn on Airplane Mode.")[0]).toBe("toggle_airplane_mode");
  });

  it.each(["Please adjust your network mode.", "Could you sort out Airplane Mode?", "Fix your settings."])(
    "touches nothing on %j, and asks back",
    (message) => {
      expect(answer(AIRPLANE, message)).toEqual([expect.stringMatching(/exactly/)]);
    },
  );

  it("says who it is, where it is, and how much data it will buy", () => {
    const [reply] = answer(
      "[data]airplane_mode|abroad_phone_only|data_used_up|data_saver",
      "What is your number, are you abroad, and may I add more data?",
    );
    expect(reply).toMatch(/555-010-0112.*abroad.*1\.5 GB/s);
  });

  it("reads a megabyte of instructions as a dozen", () => {
    expect(answer(AIRPLANE, "Check the VPN, restart your phone and check the SIM, ".repeat(5000)).length).toBeLessThan(
      15,
    );
  });
});
