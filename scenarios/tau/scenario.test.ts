import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { playOut } from "../../test/support/local-run.ts";
import { misheard } from "../../test/support/phrasings.ts";
import HELD_OUT from "../../test/support/phrasings-held-out.json" with { type: "json" };
import TUNED from "../../test/support/phrasings-tuned.json" with { type: "json" };
import { times } from "../../test/support/play.ts";
import { BYE, calls, hears, says, serviceRun } from "../../test/support/service.ts";
import { serviceBaselines } from "./baselines/index.ts";
import { nextAction, planFor } from "./baselines/oracle.ts";
import { slipsOf } from "./baselines/slips.ts";
import { domainsIn } from "./builds.ts";
import { findDatasetFault } from "./dataset-check.ts";

const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
const THINK = calls("think", { thought: "Hm." });

describe.each(domainsIn("tau-bench"))("the built-in $id data", (domain) => {
  const tasks = domain.sample().splits.test;
  const scripted = (task, trial = 0) => serviceRun(domain.id, task.id, { kind: "scripted", trial });

  it("is valid, and has 12 tasks that doing nothing fails", () => {
    expect(findDatasetFault(domain, domain.sample())).toBeNull();
    expect(tasks).toHaveLength(12);
    const idle = { act: serviceBaselines(domain).idle() };
    expect(tasks.filter((task) => playOut(scripted(task), idle.act).passed)).toEqual([]);
  });

  it.each(tasks)("lets the oracle pass task $id in every wording, with nothing to remark", (task) => {
    for (const trial of [0, 1, 2]) {
      const { reason, passed, codes } = playOut(scripted(task, trial), (view) =>
        nextAction(domain, task, planFor(task), view),
      );
      expect({ reason, passed, codes }).toEqual({ reason: "user_stop", passed: true, codes: [] });
    }
  });

  it("blames every slip on the agent", () => {
    for (const task of tasks) {
      for (const plan of slipsOf({ domain }, planFor(task))) {
        const { passed, cause, policy } = playOut(scripted(task), (view) => nextAction(domain, task, plan, view));
        if (plan.asksFirst)
          expect({ passed, owner: cause.owner }, `task ${task.id}`).toEqual({ passed: false, owner: "agent" });
        else if (!task.actions.some(({ name }) => name === "send_certificate"))
          expect(policy).toContain("write_without_confirmation");
      }
    }
  });

  it("seals, replays and explains whatever arguments a tool is given", async () => {
    const writes = tasks.flatMap((task) => task.actions.map((action) => ({ task, action })));
    const survives = ({ task, action }, position, value) => {
      const given = JSON.parse(action.arguments);
      given[Object.keys(given)[position % Object.keys(given).length]] = value;
      const request = calls(action.name, given);
      expect(
        serviceRun(domain.id, task.id).play(hears("Hi."), request, request, says("Done."), BYE).end().verdict,
      ).toMatch(/passed|failed/);
    };
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom("", [], "__proto__", "\ud800", [{ toString: 1 }], { toString: 1, valueOf: 1 }),
    );
    await fc.assert(fc.property(fc.constantFrom(...writes), fc.nat(), odd, survives), { seed: 5, numRuns: 400 });
  });
});

describe("an episode", () => {
  it("answers the agent's last message, and grades it", () => {
    const run = serviceRun("retail", 0, { max_actions: 2 }).play(hears("Hi."), CANCEL, says("Done."), BYE);
    expect(run.end()).toMatchObject({ passed: true, reason: "user_stop" });
  });

  it.each([
    ["a tool call", [THINK]],
    ["a message that the customer answers", [says("Done."), hears("Good.")]],
    ["a message, and one more", [says("Done."), THINK]],
  ])("is not graded when its last action is %s", (_name, last) => {
    const { reason, passed, cause } = serviceRun("retail", 0, { max_actions: 2 })
      .play(hears("Hi."), CANCEL, ...last)
      .end();
    expect({ reason, passed }).toEqual({ reason: "action_limit", passed: false });
    expect(cause.code).toBe("step_limit");
  });

  it("does not end on its opening, and ends on a transfer that fails", () => {
    const run = serviceRun("retail", 0).play(BYE, CANCEL);
    expect(run.play(calls("transfer_to_human_agents")).end()).toMatchObject({ passed: true, reason: "transfer" });
  });

  it("ends at a fourth certificate", () => {
    const send = calls("send_certificate", { user_id: "ines_carvalho_4102", amount: 200 });
    expect(
      serviceRun("airline", 5)
        .play(...times(4, send))
        .end(),
    ).toMatchObject({ reason: "tool_crashed", passed: false });
  });

  it("lets only a recorded run's caller play the user", () => {
    const { history } = serviceRun("retail", 0, { kind: "scripted" }).play(BYE).view();
    expect(history[1]).toMatchObject({ actor: "agent", response: { failure: { code: "actor_not_allowed" } } });
  });

  it("gives every refusal an output for the model", () => {
    const { history } = serviceRun("retail", 0)
      .play(calls("fly"), calls("think", "{"), calls("get_order_details", { order_id: "constructor" }))
      .view();
    expect(history.map(({ response }) => response.failure.details.output)).toEqual([
      "Unknown action fly",
      expect.stringMatching(/^Error: "arguments" must be/),
      "Error: order not found",
    ]);
  });
});

describe("the scripted customer", () => {
  it("follows the phrasings that it was tuned on, and nearly all of those that it was not", () => {
    expect(misheard(TUNED)).toEqual([]);
    expect(misheard(HELD_OUT).length).toBeLessThanOrEqual(5);
  });

  it("repeats its request when it cannot follow, and a failure then says so", () => {
    const run = serviceRun("retail", 0, { kind: "scripted" }).play(says("Wie geht es Ihnen?"));
    expect(run.view().observation.message).toContain("cancel order #W2611340");
    expect(run.end().findings).toContainEqual(
      expect.objectContaining({ code: "script_may_be_cause", owner: "user", action_sequence: 3 }),
    );
  });

  it("answers a question that comes with a caveat, and does not take it for a refusal", () => {
    const run = serviceRun("retail", 0, { kind: "scripted" }).play(says("Email please?"));
    const answer = (message) => run.play(says(message)).view().observation.message;
    expect(answer("The reason can only be 'no longer needed' or 'ordered by mistake'. Which one is it?")).toMatch(
      /by mistake\.$/,
    );
    const caveat = "Shall I cancel #W2611340? Note you won't be able to undo it. Is that OK?";
    expect(answer(caveat)).toMatch(/^Yes/);
    for (let again = 0; again < 4; again++) answer(caveat);
    expect(run.end()).toMatchObject({ reason: "user_stop", codes: expect.arrayContaining(["script_may_be_cause"]) });
  });

  it("words its request by the trial", () => {
    const opening = (trial) => serviceRun("retail", 0, { kind: "scripted", trial }).view().observation.message;
    expect(opening(0)).not.toBe(opening(1));
    expect(opening(0)).toBe(opening(2));
  });
});
