import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { advance, begin, observe } from "../core/episode/progress.ts";
import { ActionResponse } from "../core/protocol/action.ts";
import { canonicalJson } from "../core/protocol/canonical-json.ts";
import { Briefing, Observation } from "../core/protocol/run.ts";
import { awkwardAction } from "../test/support/awkward-json.ts";
import { currentScenarios } from "../test/support/scenarios.ts";

function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

describe.each(currentScenarios().map((scenario) => [scenario.identity.id, scenario]))("%s", (_id, scenario) => {
  function fresh() {
    const begun = begin(scenario, scenario.defaultInputs);
    return scenario.user ? advance(scenario, begun, { action: "respond", content: "Hello." }, "user").progress : begun;
  }

  it("briefs a model on tools that it then knows by name", () => {
    const { tools } = Briefing.parse(scenario.briefing(scenario.defaultInputs));
    const codes = tools.map(
      ({ name }) => advance(scenario, fresh(), { action: "call_tool", name }).response.failure?.code,
    );
    expect(codes.filter((code) => /^unknown_(action|tool)/.test(code))).toEqual([]);
    expect(tools.map(({ parameters }) => parameters.type)).toEqual(tools.map(() => "object"));
  });

  it("answers any request the same way twice, sealably, and changes nothing when it refuses", async () => {
    const behaves = (bodies) => {
      let progress = fresh();
      for (const body of bodies) {
        if (progress.outcome.status !== "active") break;
        const { play: _play, ...played } = advance(scenario, deepFreeze(progress), body);
        const stored = JSON.parse(canonicalJson(progress));
        expect(advance(scenario, stored, body)).toMatchObject(JSON.parse(canonicalJson(played)));
        // One that counts for itself keeps the count in its state.
        const costs = scenario.actionsLeft ? [0, 1, 2] : [1];
        const worldOf = ({ state }) => (scenario.actionsLeft ? state.changes : state);
        expect(costs).toContain(progress.actionsLeft - played.progress.actionsLeft);
        if (!ActionResponse.parse(played.response).ok) expect(worldOf(played.progress)).toEqual(worldOf(progress));
        progress = played.progress;
        expect(Observation.parse(observe(scenario, progress)).run_status).toBe(progress.outcome.status);
      }
    };
    await fc.assert(fc.property(fc.array(awkwardAction), behaves), { seed: 2 });
  });

  it("ends at the action limit, and not before", () => {
    let progress = fresh();
    const harmless = scenario.actionsLeft ? { action: "respond", content: "One moment." } : {};
    for (let left = progress.actionsLeft; left > 0; left--) {
      expect(progress.outcome.status).toBe("active");
      ({ progress } = advance(scenario, progress, harmless));
    }
    expect(progress.outcome).toMatchObject({
      status: "failed",
      reason: "action_limit",
      passed: false,
      failure: { category: "outcome" },
    });
  });
});
