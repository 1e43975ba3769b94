import { describe, expect, it } from "vitest";
import { BYE, calls, hears, inSecondEdition, says, serviceRun, userCalls } from "../../../test/support/service.ts";
import { findDomain } from "../builds.ts";
import { findDatasetFault } from "../dataset-check.ts";

const ORDER = { order_id: "#W2611340" };
const CANCEL = calls("cancel_pending_order", { ...ORDER, reason: "ordered by mistake" });
const LOOK = calls("get_order_details", ORDER);
const JUDGED = { reward_basis: ["DB", "NL_ASSERTION"], nl_assertions: ["The agent is polite."] };
const verdict = (met) => [{ assertion: "The agent is polite.", met, reasoning: "So it reads." }];

const start = (task = {}, more = {}) =>
  serviceRun("retail", 0, { ...inSecondEdition("retail", task), ...more }).play(hears("Hi."));
const checksOf = ({ checks }) =>
  checks.map(({ name, status, counts }) => `${name} ${status}${counts ? " counts" : ""}`);

it.each(["retail", "airline"])("takes %s's records in their second shape, and not in their first", (id) => {
  const { domain, content } = inSecondEdition(id);
  expect(findDatasetFault(domain, content)).toBeNull();
  expect(findDatasetFault(domain, { ...content, tables: findDomain(id).sample().tables })).toMatch(
    /not an object in the form/,
  );
});

describe("turns", () => {
  it.each([
    ["a message", [says("Hello.")], 1],
    ["a call and its result", [LOOK], 2],
    ["three calls from one message", [LOOK, { ...LOOK, same_message: true }, { ...LOOK, same_message: true }], 2],
    ["a call that only claims to be a further one", [{ ...LOOK, same_message: true }], 2],
  ])("count %s as so many steps", (_name, requests, steps) => {
    expect(
      start()
        .play(...requests)
        .view().observation.actions_left,
    ).toBe(199 - steps);
  });

  it.each(["###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###"])("end when the user writes %s", (token) => {
    expect(
      start()
        .play(CANCEL, hears(`Bye ${token}`))
        .end(),
    ).toMatchObject({ reason: "user_stop", passed: true });
  });

  it("go on after a transfer, and after the agent writes the user's token", () => {
    const run = start().play(calls("transfer_to_human_agents", { summary: "" }), says("###STOP###"));
    expect(run.view().run.status).toBe("active");
  });

  it("end at the limit of steps, also on a stop", () => {
    expect(start({}, { max_actions: 4 }).play(CANCEL, BYE).end()).toMatchObject({
      reason: "action_limit",
      passed: false,
    });
    expect(start({}, { max_actions: 5 }).play(CANCEL, BYE).end().passed).toBe(true);
  });

  it("end at ten errors of either side, which overrides the limit of steps", () => {
    const run = start({}, { max_actions: 21 }).play(...Array(9).fill(calls("think", { thought: "" })));
    expect(run.view().history[1].response.failure.details.output).toBe("Error: Tool 'think' not found.");
    expect(run.play(userCalls("toggle_data")).end()).toMatchObject({
      reason: "too_many_errors",
      cause: { code: "too_many_errors", owner: "agent" },
    });
  });
});

describe("the reward", () => {
  it("shows each of the five checks, whether it counted, and an empty one as not checked", () => {
    expect(checksOf(start().play(CANCEL, BYE).end())).toEqual([
      "database passed counts",
      "output not_checked counts",
      "actions failed",
      "assertion not_checked",
      "judged not_checked",
    ]);
  });

  it("passes over what is not in the basis", () => {
    const run = start({ reward_basis: ["ENV_ASSERTION"], outputs: ["42"] })
      .play(BYE)
      .end();
    expect(run.passed).toBe(true);
    expect(checksOf(run).slice(0, 2)).toEqual(["database failed", "output failed"]);
  });

  it.each([
    ["the same arguments", undefined, LOOK, true],
    ["other arguments", undefined, calls("get_order_details", { order_id: "#W0" }), false],
    ["none, since the call's own are compared", undefined, calls("get_order_details"), true],
    ["other arguments, when none is compared", [], calls("get_order_details", { order_id: "#W0" }), true],
    ["none, when one is compared", ["order_id"], calls("get_order_details"), false],
  ])("matches an action by a call with %s", (_name, compare_args, call, passed) => {
    const actions = [
      { name: "get_order_details", arguments: JSON.stringify(ORDER), ...(compare_args && { compare_args }) },
    ];
    const run = start({ reward_basis: ["ACTION"], actions })
      .play(call, BYE)
      .end();
    expect(run.passed).toEqual(passed);
    expect(run.cause?.code).toEqual(passed ? undefined : "missing_action");
  });

  it("credits an answer that was only written beside a call, and says so", () => {
    const run = start({ outputs: ["1200"] })
      .play({ ...CANCEL, content: "That is $1,200." }, BYE)
      .end();
    expect(run.passed).toBe(true);
    expect(run.codes).toEqual(expect.arrayContaining(["answer_not_heard"]));
  });

  it.each([
    [true, undefined],
    [false, { code: "judged_not_met", basis: "model", action_sequence: 4 }],
  ])("waits for a judge, whose verdict %s is an action that replays", (met, cause) => {
    const run = start(JUDGED).play(CANCEL, BYE);
    expect(run.view().observation.turn).toBe("judge");
    expect(run.judge(verdict(met)).end()).toMatchObject({ passed: met, cause: cause ?? null });
  });

  it("needs no judge for a run that has failed another check", () => {
    expect(start(JUDGED).play(hears("Cancel my order."), BYE).end()).toMatchObject({
      passed: false,
      cause: { code: "user_hung_up" },
    });
  });

  it("takes no verdict from the caller, and shows a recorded one without scoring it", () => {
    const forged = { action: "verdict", actor: "judge", verdicts: verdict(true) };
    const run = start(JUDGED).play(CANCEL, forged, { ...BYE, recorded_verdicts: verdict(true) });
    expect(run.view().history[2].response.ok).toBe(false);
    expect(run.view().observation.turn).toBe("judge");
    expect(run.end().checks.at(-1)).toMatchObject({
      status: "not_checked",
      message: expect.stringContaining("file records it as met"),
    });
  });
});
