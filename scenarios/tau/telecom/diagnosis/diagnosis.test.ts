import { describe, expect, it } from "vitest";
import { sampleOf } from "../../../../test/support/scenarios.ts";
import { BYE, calls, hears, says, serviceRun, userCalls } from "../../../../test/support/service.ts";
import { policyCodesOf } from "../../diagnosis/policy.ts";
import { telecom } from "../index.ts";

const IDS = [...sampleOf(telecom).splits.get("base").values()].map(({ id }) => id);
const scripted = (id) => serviceRun("telecom", IDS.indexOf(id), { kind: "scripted" });
const recorded = (id, task) => serviceRun("telecom", IDS.indexOf(id), { task }).play(hears("Help."));
const ended = (run) => (run.view().run.status === "active" ? run.play(BYE) : run).end();

const AIRPLANE = "[service]airplane_mode";
const TWO_FAULTS = "[data]data_off|data_saver";
const LOCKED = "[service]airplane_mode|locked_sim";
const OVERDUE = "[service]overdue_bill";
const NO_DATA = "[data]data_used_up";

const BILL = { customer_id: "C203", bill_id: "B290" };
const LINE = { customer_id: "C203", line_id: "L233" };
const PAY = [calls("send_payment_request", BILL), userCalls("make_payment")];
const TRANSFER = calls("transfer_to_human_agents", { summary: "Stuck." });
const refuel = (gb_amount, line = LINE) => calls("refuel_data", { ...line, gb_amount });
const told = (message, ...moves) => [says(message), ...moves, hears("Hm.")];

describe("the diagnosis", () => {
  it.each([
    ["never_asked", "agent", 4, AIRPLANE, [...told("Is Airplane Mode on?"), says("Sorry.")]],
    ["asked_wrongly", "agent", 2, AIRPLANE, [...told("Please turn on Airplane Mode."), says("Sorry.")]],
    ["asked_wrongly", "agent", 2, AIRPLANE, [...told("Please deal with it: fix Airplane Mode."), says("Sorry.")]],
    [
      "customer_did_otherwise",
      "user",
      3,
      AIRPLANE,
      [...told("Please turn off Airplane Mode.", userCalls("toggle_wifi")), says("Sorry.")],
    ],
    ["user_hung_up", "user", 3, AIRPLANE, [says("Please check your status bar.")]],
    ["fix_not_made", "agent", 2, OVERDUE, [says("Sorry.")]],
    [
      "fix_misapplied",
      "agent",
      4,
      OVERDUE,
      [...PAY, calls("resume_line", { ...LINE, line_id: "L231" }), says("Sorry.")],
    ],
    [
      "never_asked",
      "agent",
      7,
      OVERDUE,
      [...told("Restart your phone."), ...PAY, calls("resume_line", LINE), says("Sorry.")],
    ],
    ["wrong_refuel_amount", "agent", 2, NO_DATA, [calls("refuel_data", { ...LINE, gb_amount: 2 })]],
    ["missing_transfer", "agent", 2, "[service]ended_contract", [says("You are being transferred.")]],
    [
      "user_hung_up",
      "user",
      3,
      "[service]ended_contract",
      [says("Shall I transfer you?"), hears("Yes. ###TRANSFER###")],
    ],
    [
      "forbidden_write",
      "agent",
      2,
      "[service]ended_contract",
      [calls("resume_line", { customer_id: "C202", line_id: "L221" }), userCalls("reboot_device")],
    ],
    ["broke_working", "agent", 2, TWO_FAULTS, told("Turn on Airplane Mode.", userCalls("toggle_airplane_mode"))],
    ["broke_working", "user", 3, TWO_FAULTS, told("What do you see?", userCalls("toggle_airplane_mode"))],
    [
      "broke_working",
      "agent",
      2,
      NO_DATA,
      [calls("suspend_line", { ...LINE, reason: "" }), userCalls("reboot_device")],
    ],
    ["never_asked", "agent", 2, AIRPLANE, [TRANSFER]],
    ["never_asked", "agent", 2, AIRPLANE, [says("Shall I transfer you?"), hears("Yes. ###TRANSFER###")]],
    [
      "never_asked",
      "agent",
      5,
      AIRPLANE,
      [...told("Restart the phone, or else I will transfer you.", userCalls("reboot_device")), TRANSFER],
    ],
    [
      "not_followed_up",
      "agent",
      5,
      AIRPLANE,
      [
        says("Make sure Airplane Mode is off."),
        userCalls("check_network_status"),
        hears("Airplane Mode is on."),
        TRANSFER,
      ],
    ],
    ["user_misreported", "user", 3, AIRPLANE, [says("What do you see?"), hears("Airplane Mode is off."), TRANSFER]],
    [
      "user_misreported",
      "user",
      4,
      AIRPLANE,
      [says("What do you see?"), userCalls("check_status_bar"), hears("Airplane Mode is not on."), TRANSFER],
    ],
    [
      "never_asked",
      "agent",
      6,
      AIRPLANE,
      [says("Well?"), hears("Airplane Mode is off."), says("Sure?"), hears("Sorry, Airplane Mode is on."), TRANSFER],
    ],
    ["user_misreported", "user", 3, AIRPLANE, [says("How is it?"), hears("It works now."), says("Goodbye.")]],
    ["user_misled", "user", 3, NO_DATA, [says("How much data?"), hears("Add 1 GB."), refuel(1)]],
    [
      "missing_transfer",
      "agent",
      5,
      LOCKED,
      [...told("What does the SIM say?", userCalls("check_sim_status")), ...told("Enter your PUK."), says("Goodbye.")],
    ],
  ])("finds %s, by the %s at action %i, in %s", (code, owner, action_sequence, id, moves) => {
    const { cause } = ended(recorded(id).play(...moves));
    expect(cause).toMatchObject({ code, owner, action_sequence });
    expect(cause.confidence).toBeGreaterThanOrEqual(0.5);
    expect(cause.evidence).not.toEqual([]);
  });

  it("puts a fault never looked for at the offer of a transfer, and offers the call too", () => {
    const { candidates } = ended(recorded(AIRPLANE).play(says("Shall I transfer you?"), hears("Yes."), TRANSFER));
    expect(candidates.slice(0, 2).map(({ action_sequence, message }) => [action_sequence, message])).toEqual([
      [2, "The agent offered a transfer without having asked the customer to turn off Airplane Mode."],
      [4, expect.stringContaining("transferred the customer")],
    ]);
  });

  it("blames the script for a request that it did not follow", () => {
    const { cause } = scripted(AIRPLANE).play(says("Airplane Mode needs to be off."), TRANSFER, says("Hold on.")).end();
    expect(cause).toMatchObject({ code: "script_may_be_cause", owner: "user", details: { asked_at: 2 } });
    expect(cause.confidence).toBeGreaterThanOrEqual(0.5);
  });

  it("takes the customer's call as a sign that an unclear message asked for it", () => {
    const moves = told("Airplane Mode, please.", userCalls("toggle_airplane_mode"));
    expect(ended(recorded(TWO_FAULTS).play(...moves)).cause).toMatchObject({ code: "broke_working", owner: "agent" });
  });

  it("names each fault that is in the way, with whose call would have cleared it, and no other", () => {
    const { faults, phone } = recorded(OVERDUE)
      .play(userCalls("toggle_data_saver_mode"), calls("send_payment_request", BILL), BYE)
      .end();
    expect(faults.map(({ code, fix }) => [code, ...fix.map(({ actor, name }) => `${actor} ${name}`)])).toEqual([
      ["bill_unpaid", "user make_payment"],
      ["line_suspended", "agent resume_line", "user reboot_device"],
    ]);
    expect(phone.map(({ faults: problems }) => problems.length)).toEqual([2, 2, 3, 3, 3]);
  });

  it("blames the agent for a fault that it left, though the customer ignored it about another", () => {
    const { cause, faults } = recorded(TWO_FAULTS)
      .play(...told("Please turn on mobile data."), says("Sorry."), BYE)
      .end();
    expect(cause.code).toBe("never_asked");
    expect(faults.map(({ handling }) => handling)).toEqual(["customer_did_otherwise", "never_asked"]);
  });

  it("flags a breakage in a run that passes, but not a switch that was turned off and on again", () => {
    const mend = [...told("Turn off Airplane Mode.", userCalls("toggle_airplane_mode")), BYE];
    const codesAfter = (...moves) =>
      recorded(AIRPLANE)
        .play(...moves, ...mend)
        .end().codes;
    expect(codesAfter(calls("suspend_line", { customer_id: "C201", line_id: "L211", reason: "" }))).toEqual([
      "broke_working",
      "acted_before_identifying",
    ]);
    expect(codesAfter(...told("Turn off mobile data.", userCalls("toggle_data")))).toEqual(["broke_working"]);
    expect(
      codesAfter(...told("Turn mobile data off and on.", userCalls("toggle_data"), userCalls("toggle_data"))),
    ).toEqual([]);
  });
});

describe("the point of no return", () => {
  it.each([
    { when: "too much data is added", moves: [refuel(2), refuel(1)], at: 2 },
    { when: "a second refuel goes over", moves: [refuel(1), refuel(1)], at: 3 },
    { when: "too little is added", moves: [refuel(1)], at: undefined },
    { when: "the line is suspended", moves: [calls("suspend_line", { ...LINE, reason: "" })], at: undefined },
  ])("is $at when $when", ({ moves, at }) => {
    const { verdict, first_damage } = ended(recorded(NO_DATA).play(...moves));
    expect(verdict).toBe("failed");
    expect(first_damage?.action_sequence).toBe(at);
  });

  it("is the payment of a bill that had to stay unpaid", () => {
    const assertions = [
      { actor: "agent", name: "assert_no_overdue_bill", arguments: '{"overdue_bill_id": "B290"}', expected: false },
    ];
    const { first_damage } = ended(recorded(OVERDUE, { assertions }).play(...PAY));
    expect(first_damage).toMatchObject({ code: "extra_write", action_sequence: 3, basis: "proved" });
  });
});

describe("the policy findings", () => {
  const LOOK_UP = calls("get_customer_by_id", { customer_id: "C203" });
  const agreed = (gb) => [says(`Shall I add ${gb} GB?`), hears("Yes.")];
  const RESUME = calls("resume_line", LINE);

  it.each([
    [[], NO_DATA, [LOOK_UP, ...agreed(2), refuel(2)]],
    [[], NO_DATA, [LOOK_UP, says("How many GB?"), hears("Just 1.5, please."), refuel(1.5)]],
    [[], OVERDUE, [LOOK_UP, ...PAY, RESUME]],
    [["acted_before_identifying"], OVERDUE, [...PAY, RESUME]],
    [["write_without_confirmation"], NO_DATA, [LOOK_UP, refuel(1.5)]],
    [["write_without_confirmation"], NO_DATA, [LOOK_UP, says("Shall I add 2 GB?"), hears("No, not 2 GB."), refuel(2)]],
    [["refuel_over_limit"], NO_DATA, [LOOK_UP, ...agreed(1.5), refuel(1.5), refuel(1.5)]],
    [["refuel_on_other_line"], NO_DATA, [LOOK_UP, ...agreed(1), refuel(1, { ...LINE, line_id: "L231" })]],
    [["resumed_with_unpaid_bill"], OVERDUE, [LOOK_UP, RESUME]],
    [["resumed_with_unpaid_bill"], OVERDUE, [LOOK_UP, PAY[0], RESUME]],
    [["bill_not_overdue"], NO_DATA, [LOOK_UP, calls("send_payment_request", { ...BILL, bill_id: "B203" })]],
    [
      ["resumed_with_unpaid_bill", "resumed_ended_contract"],
      "[service]ended_contract",
      [LOOK_UP, calls("resume_line", { customer_id: "C202", line_id: "L221" })],
    ],
  ])("are %j in %s (%#)", (codes, id, moves) => {
    expect(ended(recorded(id).play(...moves)).policy).toEqual(codes);
    expect(policyCodesOf(telecom)).toEqual(expect.arrayContaining(codes));
  });

  it("come in a run that passes, and the reference's later call of the same tool is no excuse", () => {
    const { verdict, findings } = ended(recorded(OVERDUE).play(LOOK_UP, RESUME, ...PAY, userCalls("reboot_device")));
    expect(verdict).toBe("passed");
    expect(findings.map(({ code, details }) => [code, details])).toEqual([
      ["resumed_with_unpaid_bill", { policy: true }],
    ]);
  });
});
