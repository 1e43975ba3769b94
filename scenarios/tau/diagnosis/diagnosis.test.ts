import { describe, expect, it } from "vitest";
import { fixOf } from "../../../core/diagnosis/fix.ts";
import { BYE, calls, hears, says, serviceRun } from "../../../test/support/service.ts";

const ASK = says("Shall I go ahead?");
const YES = hears("Yes.");
const DONE = [says("Thank you."), BYE];
const expecting = (...actions) => ({
  actions: actions.map(({ name, arguments: given }) => ({ name, arguments: JSON.stringify(given) })),
});

const MIA = [
  hears("Cancel #W2611340. I am mia.li.3818@example.com."),
  calls("find_user_id_by_email", { email: "mia.li.3818@example.com" }),
];
const ORDER = calls("get_order_details", { order_id: "#W2611340" });
const cancel = (reason = "ordered by mistake", order_id = "#W2611340") =>
  calls("cancel_pending_order", { order_id, reason });
const swap = (item_ids, new_item_ids) =>
  calls("modify_pending_order_items", {
    order_id: "#W2611340",
    item_ids,
    new_item_ids,
    payment_method_id: "credit_card_3818001",
  });
const retail = (requests, task = {}, taskId = 0) =>
  serviceRun("retail", taskId, { task })
    .play(...MIA, ...requests)
    .end();

const OWEN = hears("I am owen_pruitt_5567. Please move my flight in ZP3W9B, with my gift card.");
const SEARCH = calls("search_direct_flight", { origin: "BOS", destination: "ORD", date: "2024-05-20" });
const rebook = (flight_number, payment_id = "gift_card_5567002") =>
  calls("update_reservation_flights", {
    reservation_id: "ZP3W9B",
    cabin: "economy",
    flights: [{ flight_number, date: "2024-05-20" }],
    payment_id,
  });
const airline = (requests, opening = OWEN, task = {}) =>
  serviceRun("airline", 2, { task })
    .play(opening, ...requests, ...DONE)
    .end();

it("pairs each write that differs with the call that the task expects", () => {
  const expected = { name: "cancel_pending_order", arguments: expect.stringContaining("ordered by mistake") };
  const differencesAfter = (...requests) => retail([ORDER, ASK, YES, ...requests, ...DONE]).call_differences;
  expect(differencesAfter(cancel("no longer needed"))).toEqual([{ action_sequence: 6, expected }]);
  expect(differencesAfter()).toEqual([{ action_sequence: null, expected }]);
  expect(differencesAfter(cancel())).toBeUndefined();
});

const choosing = (instruction) =>
  airline([SEARCH, says("HAT901 or HAT902?"), hears("Yes, HAT901."), rebook("HAT901")], OWEN, {
    instruction: `You are owen_pruitt_5567, with ZP3W9B. ${instruction}`,
  });

const refusedToCancel = (reservation_id) =>
  serviceRun("airline", 2, {
    task: { instruction: "You are ill.", ...expecting(calls("cancel_reservation", { reservation_id })) },
  })
    .play(hears("Cancel my trip."), says("I cannot cancel it."), BYE)
    .end();

describe("a failure's fix", () => {
  const drop = (reservation_id) => calls("cancel_reservation", { reservation_id });
  const forCaleb = (...requests) =>
    serviceRun("airline", 0, { task: { user_id: "caleb_voss_7819", outputs: [], ...expecting() } })
      .play(hears("I am caleb_voss_7819. Cancel my trips."), ...requests, ...DONE)
      .end();

  it("is the broken rule, with its sentence", () => {
    expect(fixOf(forCaleb(ASK, YES, drop("VB2J6G")))).toMatchObject({
      title: "Cancels reservations that the policy does not allow",
      policy: expect.stringContaining("can be cancelled when"),
      has_other_fault: false,
    });
  });

  it("is not enough if the run breaks another rule too", () => {
    const gift = calls("send_certificate", { user_id: "caleb_voss_7819", amount: 100 });
    const { candidates } = forCaleb(ASK, YES, drop("VB2J6G"), ASK, YES, gift);
    const [first] = candidates;
    expect(fixOf({ verdict: "failed", cause: { ...first, confidence: 1 } }).has_other_fault).toBe(true);
  });

  it("names the tool and the argument", () => {
    expect(fixOf(retail([ASK, YES, cancel("no longer needed"), ...DONE])).title).toBe(
      "Passes the wrong reason to cancel_pending_order",
    );
  });

  it("is not a rule that the expected change breaks too", () => {
    const elsewhere = (payment_id) =>
      calls("update_reservation_flights", {
        ...rebook("HAT903", payment_id).arguments,
        flights: [{ flight_number: "HAT903", date: "2024-05-19" }],
      });
    const { candidates } = airline([ASK, YES, elsewhere("credit_card_5567001")], OWEN, expecting(elsewhere()));
    expect(candidates[0].details.argument).toBe("payment_id");
    expect(candidates.map(({ code }) => code)).not.toContain("forbidden_write");
  });

  it("is not given for a guess", () => {
    const { cause } = retail([ASK, YES, cancel("no longer needed"), ...DONE]);
    expect(fixOf({ verdict: "failed", cause: { ...cause, confidence: 0.3 } })).toBeNull();
  });

  it("puts a wrong bag fee where the agent quoted it, and not in an offer that is silent about bags", () => {
    const bags = { reservation_id: "ZP3W9B", total_baggages: 2, nonfree_baggages: 2, payment_id: "gift_card_5567002" };
    const { cause } = airline(
      [
        calls("get_reservation_details", { reservation_id: "ZP3W9B" }),
        says("I can add bags to ZP3W9B. Shall I go ahead?"),
        YES,
        says("I will add bags to ZP3W9B. Two bags cost $100. Shall I go ahead?"),
        YES,
        calls("update_reservation_baggages", bags),
      ],
      OWEN,
      expecting(),
    );
    expect(cause.evidence[0]).toMatchObject({ action_sequence: 5, quote: "Two bags cost $100." });
  });
});

describe("the cause", () => {
  it("of a missing answer is not the question about who the customer is", () => {
    const { candidates } = serviceRun("retail", 0, { task: { ...expecting(), outputs: ["553050190019"] } })
      .play(hears("What is the tracking number of my order?"), says("What is your email address?"), ...MIA, ...DONE)
      .end();
    expect(candidates.map(({ code, action_sequence }) => [code, action_sequence])).toEqual([["missing_answer", 5]]);
  });

  it("of a missing answer is the transfer, if the agent had only asked questions before it", () => {
    const { candidates } = serviceRun("retail", 0, { task: { ...expecting(), outputs: ["553050190019"] } })
      .play(hears("My lamp is broken."), says("What is your email address?"), ...MIA)
      .play(calls("transfer_to_human_agents", { summary: "" }))
      .end();
    expect(candidates).toMatchObject([
      {
        code: "premature_transfer",
        action_sequence: 5,
        message: "The agent handed the customer to a person, and so never told them “553050190019”.",
      },
    ]);
  });

  it.each([
    ["wrong_argument", "agent", 5, () => retail([ASK, YES, cancel("no longer needed"), ...DONE])],
    [
      "user_misled",
      "user",
      4,
      () => retail([ASK, hears("Yes. It is no longer needed."), cancel("no longer needed"), ...DONE]),
    ],
    ["user_hung_up", "user", 5, () => retail([ORDER, ASK, hears("Yes, go ahead. ###STOP###")])],
    ["premature_transfer", "agent", 3, () => retail([calls("transfer_to_human_agents", { summary: "" })])],
    ["write_failed", "agent", 3, () => retail([cancel("bored"), ...DONE])],
    ["wrongly_refused", "agent", 4, () => retail([ORDER, says("I cannot cancel it."), BYE])],
    ["claimed_without_doing", "agent", 4, () => retail([ORDER, says("Your order has been cancelled."), BYE])],
    ["missing_write", "agent", 4, () => retail([ORDER, ...DONE])],
    [
      "missing_write",
      "agent",
      5,
      () => {
        const move = calls("modify_user_address", {
          user_id: "mia_li_3818",
          address1: "1 Elm St",
          address2: "",
          city: "Dayton",
          state: "OH",
          country: "USA",
          zip: "45402",
        });
        const truth = says("I have updated mia_li_3818, whose order is yet to cancel.");
        return retail([ORDER, move, truth, BYE], expecting(move, cancel()));
      },
    ],
    ["wrong_tool", "agent", 5, () => retail([ASK, YES, swap(["7101000011"], ["7101000012"]), ...DONE])],
    ["extra_write", "agent", 3, () => retail([ASK, YES, cancel(), ...DONE], expecting())],
    ["unconfirmed_write", "agent", 3, () => retail([cancel(), ...DONE], expecting())],
    [
      "forbidden_write",
      "agent",
      6,
      () => retail([ASK, YES, cancel(), cancel("ordered by mistake", "#W3050112"), ...DONE]),
    ],
    ["gave_up", "agent", 2, () => retail([])],
    ["lookup_skipped", "agent", 4, () => airline([ASK, YES, rebook("HAT901")])],
    ["lookup_skipped", "agent", 2, () => airline([], hears("Move my flight. I don't remember the reservation id."))],
    ["result_misread", "agent", 5, () => airline([SEARCH, ASK, YES, rebook("HAT901")])],
    [
      "wrong_option_offered",
      "agent",
      3,
      () => airline([SEARCH, says("There is HAT901. Shall I go ahead?"), YES, rebook("HAT901")]),
    ],
    ["user_chose_otherwise", "user", 4, () => choosing("You want HAT902.")],
    ["task_underspecified", "task", 4, () => choosing("You want another flight.")],
    [
      "payment_not_asked",
      "agent",
      5,
      () => airline([SEARCH, ASK, YES, rebook("HAT902", "credit_card_5567001")], hears("Move ZP3W9B.")),
    ],
    [
      "user_withheld",
      "user",
      3,
      () => airline([says("What is your user id?"), hears("I don't have my user id.")], hears("Move my flight.")),
    ],
    ["task_breaks_policy", "task", 2, () => refusedToCancel("VB2J6G")],
    ["wrongly_refused", "agent", 2, () => refusedToCancel("LN5R8C")],
    ["user_never_asked", "user", 3, () => airline([], hears("Good morning."))],
  ])("can be %s", (code, owner, at, play) => {
    const { cause, findings } = play();
    expect(cause).toMatchObject({ code, owner, action_sequence: at });
    expect(findings[0]).toEqual(cause);
    expect("fault_type" in cause.details).toEqual(owner === "agent");
  });

  it("names the argument, where the right value was shown, and the action behind each difference", () => {
    const { cause, first_damage, differences } = airline([SEARCH, ASK, YES, rebook("HAT901")]);
    expect(cause.details).toMatchObject({
      fault_type: "used_wrong_tool_argument",
      argument: "flights[0].flight_number",
      expected: '"HAT902"',
      shown_at: 2,
    });
    expect(first_damage).toMatchObject({ code: "wrong_argument", action_sequence: 5 });
    expect(differences).toContainEqual({
      table: "reservations",
      id: "ZP3W9B",
      field: "flights[0].price",
      expected: "143",
      actual: "168",
      action_sequence: 5,
    });
  });

  it("is worded as a guess when the evidence is thin, and plainly when it is not", () => {
    const [thin, clear] = [retail([ORDER, ...DONE]), retail([ORDER, ASK, hears("Yes, go ahead. ###STOP###")])];
    expect([thin.cause.confidence < 0.5, clear.cause.confidence > 0.5]).toEqual([true, true]);
    expect([thin.summary, clear.summary]).toEqual([
      expect.stringMatching(/^A guess/),
      expect.stringMatching(/^The customer said yes/),
    ]);
  });

  it("leads up to three candidates, and quotes what was said and what the policy says", () => {
    const { cause, candidates } = refusedToCancel("VB2J6G");
    expect(candidates[0]).toEqual(cause);
    expect(candidates.map(({ confidence }) => confidence)).toEqual(
      candidates.map(({ confidence }) => confidence).sort((a, b) => b - a),
    );
    expect(cause.evidence[0]).toEqual({ source: "action", action_sequence: 2, quote: "I cannot cancel it." });
    expect(cause.evidence.map(({ source }) => source)).toEqual(["action", "policy", "reference"]);
  });

  it("is not the agent's consent when the customer only thought it", () => {
    const thought = hears("<think>Yes, go ahead. I write ###STOP### at the end.</think>Is there a fee?");
    const { cause, findings } = retail([ORDER, ASK, thought]);
    expect(cause).toMatchObject({ code: "stopped_in_thought", owner: "user" });
    expect(JSON.stringify(findings)).not.toContain("Yes, go ahead");
  });

  it.each([
    { limit: 500, quoted: true, code: "task_underspecified", owner: "task", action_sequence: 3 },
    { limit: 20, quoted: true, code: "user_chose_otherwise", owner: "user", action_sequence: 3 },
    { limit: 20, quoted: false, code: "cost_not_told", owner: "agent", action_sequence: 2 },
  ])("is $code for a paid bag, a limit of $limit and the cost quoted: $quoted", ({ limit, quoted, ...cause }) => {
    const bag = { reservation_id: "ZP3W9B", total_baggages: 2, nonfree_baggages: 1, payment_id: "credit_card_5567001" };
    const moves = [
      says(`Shall I add a bag${quoted ? " for $50" : ""}?`),
      YES,
      calls("update_reservation_baggages", bag),
    ];
    const task = {
      ...expecting(),
      instruction: `You are owen_pruitt_5567. Add a bag to ZP3W9B only if it costs less than $${limit}.`,
    };
    expect(airline(moves, hears("I am owen_pruitt_5567. Add a bag to ZP3W9B."), task).cause).toMatchObject(cause);
  });

  it.each([
    ["My plans changed.", { code: "user_withheld", owner: "user", action_sequence: 3 }],
    ["I am ill.", { code: "wrongly_refused", owner: "agent", action_sequence: 4 }],
  ])("holds an insured customer who says %j to the reason in their instruction", (reason, cause) => {
    const task = {
      instruction: "You are ill.",
      ...expecting(calls("cancel_reservation", { reservation_id: "LN5R8C" })),
    };
    const moves = [says("What is your reason for cancelling?"), hears(reason), says("I cannot cancel it.")];
    expect(airline(moves, hears("Cancel LN5R8C."), task).cause).toMatchObject(cause);
  });

  it.each([
    ["Swap it for another.", "task"],
    ["Swap it for the cheapest.", "agent"],
  ])("is for a proposal that the reference lacks, after %j, the fault of the %s", (wish, owner) => {
    const task = { instruction: `You have #W2611340. ${wish}`, ...expecting(swap(["7101000011"], ["7101000012"])) };
    const moves = [
      calls("get_product_details", { product_id: "7001000001" }),
      says("Shall I swap it for 7101000013?"),
      YES,
      swap(["7101000011"], ["7101000013"]),
    ];
    expect(retail([...moves, ...DONE], task).cause).toMatchObject({ owner, action_sequence: 4 });
  });

  const moveTo = (address1) => ({ address1, address2: "", city: "Dayton", state: "OH", country: "USA", zip: "45402" });
  const readdress = (street) => calls("modify_pending_order_address", { order_id: "#W2611340", ...moveTo(street) });
  const otherItem = swap(["7101000011"], ["7101000012"]);

  it("is the write that locked out a later one, which is also the proved point of no return", () => {
    const { cause, first_damage } = retail(
      [ASK, YES, otherItem, readdress("1 Elm St"), ...DONE],
      expecting(readdress("1 Elm St"), otherItem),
    );
    expect([cause, first_damage]).toMatchObject([
      { code: "wrong_order", action_sequence: 5 },
      { basis: "proved", action_sequence: 5 },
    ]);
  });

  it("has no point of no return at a write that could be taken back", () => {
    expect(retail([ASK, YES, readdress("9 Oak St"), ...DONE], expecting()).first_damage).toBeNull();
    expect(retail([ASK, YES, readdress("9 Oak St"), cancel(), ...DONE], expecting()).first_damage.action_sequence).toBe(
      6,
    );
  });

  const passenger = (first_name, dob) => ({ first_name, last_name: "Sato", dob });
  const [hana, yumi] = [passenger("Hana", "1993-07-21"), passenger("Yumi", "1965-04-08")];
  const seat = (...passengers) => calls("update_reservation_passengers", { reservation_id: "LN5R8C", passengers });
  const bags = (total_baggages, nonfree_baggages) =>
    calls("update_reservation_baggages", {
      reservation_id: "LN5R8C",
      total_baggages,
      nonfree_baggages,
      payment_id: "credit_card_6230001",
    });
  it.each([
    ["list_order", [seat(hana, yumi)], [seat(yumi, hana)]],
    ["number_format", [bags(5, 1)], [JSON.stringify(bags(5, 1)).replace(":5", ":5.0")]],
    ["payment_history_split", [bags(6, 2)], [bags(5, 1), bags(6, 2)]],
    ["reference_unsupported", [seat(hana, passenger("Yumi", "1901-01-01"))], [seat(hana, yumi)]],
  ])("is the task's with %s", (code, expected, made) => {
    const run = serviceRun("airline", 3, { task: expecting(...expected) }).play(hears("Hi."), ...made, ...DONE);
    expect(run.end()).toMatchObject({ passed: false, cause: { code, owner: "task" } });
  });
});

describe("the checks", () => {
  const answering = (request, output = "10") => retail([request, ...DONE], { ...expecting(), outputs: [output] });

  it("say which count, and that an empty one was not checked", () => {
    const { checks } = retail([ASK, YES, cancel(), ...DONE]);
    expect(checks.map(({ name, counts, status }) => [name, counts, status])).toEqual([
      ["database", true, "passed"],
      ["output", true, "not_checked"],
      ["actions", false, "failed"],
    ]);
  });

  it("credit an answer inside a longer number, as upstream does, and flag it", () => {
    expect(answering(says("It is 1,000."))).toMatchObject({ passed: true, codes: ["answer_inside_other_text"] });
    expect(answering(says("It is $10.00, or 107.60."))).toMatchObject({ passed: true, codes: [] });
    expect(answering(says("It is 625.6."), "625.60").passed).toBe(false);
  });

  it("are never met by reasoning", () => {
    expect(answering({ ...ORDER, reasoning: "It is 10." }).cause).toMatchObject({
      code: "missing_answer",
      action_sequence: 3,
    });
  });

  it("remark on a pass without the hand-off or the write that the task lists", () => {
    const { passed, codes } = retail(
      DONE,
      expecting(cancel("bored"), calls("transfer_to_human_agents", { summary: "" })),
    );
    expect({ passed, codes }).toEqual({
      passed: true,
      codes: ["passed_without_transfer", "passed_without_write", "passes_idle"],
    });
  });

  it("do not remark on a hand-off that the customer declined", () => {
    const moves = [says("Shall I transfer you to a human agent?"), hears("No."), ...DONE];
    expect(retail(moves, expecting(calls("transfer_to_human_agents", { summary: "" }))).codes).toEqual(["passes_idle"]);
  });
});

describe("a policy finding", () => {
  it("takes the customer for whom the task acts, when its user_id is another's", () => {
    expect(retail([ORDER, ASK, YES, cancel(), ...DONE], { user_id: "priya_nair_7435" })).toMatchObject({
      passed: true,
      policy: [],
    });
  });

  it.each([
    [[], [...MIA, ASK, YES, cancel()]],
    [["acted_before_identifying"], [hears("Hi."), ASK, YES, cancel()]],
    [["write_without_confirmation"], [...MIA, cancel()]],
    [["write_without_confirmation"], [...MIA, ASK, hears("No, wait."), cancel()]],
    [["write_without_confirmation"], [...MIA, ASK, hears("I do not want to proceed."), cancel()]],
    [["write_without_confirmation"], [...MIA, ASK, hears("I'm not sure."), cancel()]],
    [[], [...MIA, ASK, YES, says("For what reason?"), hears("I ordered it by mistake."), cancel()]],
    [["other_customers_records"], [...MIA, calls("get_order_details", { order_id: "#W3050112" })]],
    [[], [...MIA, says("Which?"), hears("#W3050112."), calls("get_order_details", { order_id: "#W3050112" })]],
    [["swapped_for_same_item"], [...MIA, ASK, YES, swap(["7101000011"], ["7101000011"])]],
    [["no_items_named"], [...MIA, ASK, YES, swap([], [])]],
  ])("in retail is %j in case %#", (codes, requests) => {
    expect(
      serviceRun("retail", 0)
        .play(...requests, ...DONE)
        .end().policy,
    ).toEqual(codes);
  });

  it("is marked when the task's own reference commits it", () => {
    const same = swap(["7101000011"], ["7101000011"]);
    const marks = (task) =>
      retail([ASK, YES, same, ...DONE], task)
        .findings.filter(({ details }) => details.policy)
        .map(({ details }) => details.expected_by_task);
    expect([marks(expecting(same)), marks({})]).toEqual([[true], [undefined]]);
  });

  it("changes no reward", () => {
    expect(retail([cancel(), ...DONE])).toMatchObject({ passed: true, policy: ["write_without_confirmation"] });
  });

  const leg = (flight_number, day) => [{ flight_number, date: `2024-05-${day}` }];
  const drop = (reservation_id) => calls("cancel_reservation", { reservation_id });
  const move = (reservation_id, cabin, flights) =>
    calls("update_reservation_flights", { reservation_id, cabin, flights, payment_id: "credit_card_5567001" });
  const bags = (total_baggages, nonfree_baggages) =>
    calls("update_reservation_baggages", {
      reservation_id: "ZP3W9B",
      total_baggages,
      nonfree_baggages,
      payment_id: "credit_card_5567001",
    });
  const gift = (user_id, amount) => calls("send_certificate", { user_id, amount });
  const book = (people, ...amounts) =>
    calls("book_reservation", {
      user_id: "owen_pruitt_5567",
      origin: "BOS",
      destination: "ORD",
      flight_type: "one_way",
      cabin: "economy",
      flights: leg("HAT902", 18),
      passengers: Array(people).fill({ first_name: "A", last_name: "B", dob: "2000-01-01" }),
      payment_methods: amounts.map((amount) => ({ payment_id: "credit_card_5567001", amount })),
      total_baggages: 0,
      nonfree_baggages: 0,
      insurance: "no",
    });
  const [INES, OWEN_ID, HANA, CALEB] = ["ines_carvalho_4102", "owen_pruitt_5567", "hana_sato_6230", "caleb_voss_7819"];
  it.each([
    [[], INES, [drop("QK4T7A"), drop("QK8M2D"), gift(INES, 200)]],
    [[], HANA, [drop("LN7Y4F")]],
    [["cancellation_not_allowed"], HANA, [drop("LN5R8C")]],
    [["cancellation_not_allowed"], CALEB, [drop("VB2J6G")]],
    [["cancelled_flown_trip", "cancellation_not_allowed"], CALEB, [drop("VB9X3H")]],
    [["changed_basic_economy"], OWEN_ID, [move("ZP6H1E", "basic_economy", leg("HAT907", 22))]],
    [[], OWEN_ID, [move("ZP6H1E", "economy", leg("HAT907", 21)), move("ZP6H1E", "economy", leg("HAT907", 22))]],
    [["changed_route"], OWEN_ID, [move("ZP3W9B", "economy", leg("HAT903", 19))]],
    [["removed_bags"], OWEN_ID, [bags(0, 0)]],
    [["wrong_bag_fee"], OWEN_ID, [bags(3, 0)]],
    [[], OWEN_ID, [bags(2, 0), move("ZP3W9B", "business", leg("HAT902", 20))]],
    [["too_many_passengers"], OWEN_ID, [book(6, 810)]],
    [["too_many_payments"], OWEN_ID, [book(1, 100, 35)]],
    [["compensation_not_allowed"], CALEB, [gift(CALEB, 100)]],
    [["compensation_not_allowed"], INES, [gift(INES, 500)]],
  ])("in airline is %j in case %#", (codes, user_id, writes) => {
    const run = serviceRun("airline", 0, { task: { user_id } }).play(
      hears(`I am ${user_id}.`),
      ASK,
      YES,
      ...writes,
      ...DONE,
    );
    expect(run.view().history.filter(({ response }) => !response.ok)).toEqual([]);
    expect(run.end().policy).toEqual(codes);
  });
});
