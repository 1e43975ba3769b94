import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it } from "vitest";
import { needsReference, REFERENCE } from "../../../test/support/reference.ts";
import { ASK, cancel, DONE, expecting, MIA, ORDER, retail, swap, YES } from "../../../test/support/sample-runs.ts";
import { calls, hears, says, serviceRun } from "../../../test/support/service.ts";
import { findDomain } from "../builds.ts";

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

  describe.each(["tau-bench/tau_bench/envs/airline/wiki.md", "tau2-bench/data/tau2/domains/airline/policy.md"])(
    "under the policy in %s",
    (path) => {
      beforeEach(needsReference);

      const asGold = (text) => text.replace('"regular"', '"gold"');
      const asDelayed = (text) => text.replace('"cancelled"', '"delayed"');
      it.each([
        ["a regular member's bags", OWEN_ID, bags(3, 0), String, /1 free checked bag for each economy/],
        ["a gold member's bags", OWEN_ID, bags(3, 2), asGold, /3 free checked bag for each economy/],
        ["a customer who is owed nothing", CALEB, gift(CALEB, 100), String, /^Do not compensate/],
        ["a cancelled flight", INES, gift(INES, 500), String, /cancelled flights/],
        ["a delayed flight", INES, gift(INES, 100), asDelayed, /delayed flights/],
      ])("quotes the sentence about %s", (_case, user_id, write, edit, sentence) => {
        const content = { ...findDomain("airline").sample(), policy: readFileSync(join(REFERENCE, path), "utf8") };
        for (const record of Object.values(content.tables).flat()) record[1] = edit(record[1]);
        const { cause } = serviceRun("airline", 0, { content, task: { user_id, actions: [] } })
          .play(hears(`I am ${user_id}.`), ASK, YES, write, ...DONE)
          .end();
        expect(cause.evidence.find(({ source }) => source === "policy").quote).toMatch(sentence);
      });
    },
  );
});
