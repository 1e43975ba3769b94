import { describe, expect, it } from "vitest";
import { fixOf } from "../../../core/diagnosis/fix.ts";
import { ASK, airline, cancel, DONE, expecting, OWEN, rebook, retail, YES } from "../../../test/support/sample-runs.ts";
import { calls, hears, says, serviceRun } from "../../../test/support/service.ts";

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

  it("quotes nobody when the agent gave up after the customer spoke", () => {
    const diagnosis = serviceRun("retail", 0).play(hears("Cancel my order, please.")).end();
    expect(diagnosis.cause).toMatchObject({ code: "gave_up", action_sequence: 1 });
    expect(fixOf(diagnosis).quote).toBeNull();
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
