import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { asBuiltIn } from "../core/episode/dataset.ts";
import { advance, begin, observe } from "../core/episode/progress.ts";
import { taskIdsOf } from "../core/episode/scenario.ts";
import { deepFreeze } from "../core/episode/shared-data.ts";
import { ActionResponse } from "../core/protocol/action.ts";
import { canonicalJson } from "../core/protocol/canonical-json.ts";
import { Briefing, Observation } from "../core/protocol/run.ts";
import { policyOf } from "../test/support/agents.ts";
import { awkwardAction } from "../test/support/awkward-json.ts";
import { localRun, playOut } from "../test/support/local-run.ts";
import { ownContent, runTool } from "../test/support/own-domain.ts";
import { inSecondEdition } from "../test/support/service.ts";
import KEPT_SAMPLES from "./kept-samples.json" with { type: "json" };
import { LOG_SCENARIO } from "./logs/wire.ts";
import { REGISTRY } from "./registry.ts";

/** Every build that can be played, on its built-in data. A second-edition build that has none gets the first edition's, converted. */
const SUBJECTS = REGISTRY.builds
  .filter(({ identity }) => identity.id !== LOG_SCENARIO)
  .map((build) => {
    const { id, revision } = build.identity;
    const content = () => (id === "custom" ? ownContent() : inSecondEdition(id).content);
    const dataset = REGISTRY.sampleOf(build) ?? (build.datasets && { id: "ds_test", content: content() });
    return {
      name: `${revision}, build ${build.identity.build.slice(0, 8)}`,
      build,
      dataset,
      scenario: build.open(dataset),
    };
  });

describe.each(SUBJECTS)("$name", ({ build, dataset, scenario }) => {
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

  const tasks = taskIdsOf(scenario).map((task_id) => ({
    scenario,
    dataset,
    inputs: { ...scenario.defaultInputs, task_id, ...(scenario.user && { user: { kind: "scripted" } }) },
  }));
  const baselines = build.baselines;

  /** `playOut` also holds the run to its replay, and diagnoses it. */
  function playWith(agent, task) {
    const run = localRun(scenario, task.inputs, 0, runTool);
    return { ...playOut(run, policyOf(baselines, agent, task, task.inputs.task_id)), trace: run.trace };
  }
  const passedBy = (agent) => tasks.filter((task) => playWith(agent, task).passed).map(({ inputs }) => inputs.task_id);

  it.runIf(baselines)("has an oracle that passes every task", () => {
    expect(passedBy("oracle")).toEqual(taskIdsOf(scenario));
  });

  it.runIf(baselines)("knows the tasks that doing nothing passes", () => {
    const known = tasks.filter(({ inputs }) => scenario.tasks?.passesIdle(inputs));
    expect(passedBy("idle")).toEqual(known.map(({ inputs }) => inputs.task_id));
  });

  it.runIf(baselines)("fails most runs of an agent that slips, and gives each of those a cause", () => {
    const failures = tasks.map((task) => playWith("flaky", task)).filter(({ passed }) => !passed);
    expect(failures.length).toBeGreaterThan(tasks.length / 2);
    expect(failures.filter(({ cause }) => !cause)).toEqual([]);
  });

  it.runIf(baselines)("keeps a task's answers out of the trace until its last entry, and leaves a clean world", () => {
    for (const task of tasks.slice(0, 5)) {
      const { trace } = playWith("random", task);
      const secrets = secretsOf(scenario, task.inputs);
      const leaks = (entries) =>
        secrets.filter((secret) => JSON.stringify(entries).includes(JSON.stringify(secret).slice(1, -1)));
      expect(secrets).not.toEqual([]);
      expect(leaks(trace.slice(0, -1))).toEqual([]);
      expect(leaks(trace.slice(-1))).toEqual(secrets);
      expect(trace.at(-1).payload.cleanup_proof.matches_initial_state).toBe(true);
    }
  });
});

it("has kept each of today's samples, so that editing one cannot orphan a stored run", () => {
  const today = REGISTRY.builds.flatMap((build) => REGISTRY.sampleOf(build)?.id ?? []);
  expect(Object.keys(KEPT_SAMPLES), "npm run keep-samples").toEqual(expect.arrayContaining(today));
});

it("keeps each sample under the id that its content gives", () => {
  const ids = Object.values(KEPT_SAMPLES).map((text) => asBuiltIn(JSON.parse(text)).id);
  expect(ids).toEqual(Object.keys(KEPT_SAMPLES));
});

/** The longer texts among a task's answers. A script is what the user is meant to say, and tools' names are public. */
function secretsOf(scenario, inputs) {
  const { script: _script, user_id: _userId, ...hidden } = scenario.hidden(inputs);
  const tools = [...scenario.briefing(inputs).tools, ...(scenario.user?.brief(inputs).tools ?? [])];
  const textsIn = (value) => (typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : [value]);
  return textsIn(hidden).filter((text) => text?.length > 24 && !tools.some(({ name }) => name === text));
}
