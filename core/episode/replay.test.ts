import { expect, it } from "vitest";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { movesOf, recordRun, times } from "../../test/support/play.ts";
import { checkReplay } from "./replay.ts";

it.each([
  ["a win", movesOf()],
  ["a loss", movesOf("preparing")],
  ["an abort", [{ action: "nonsense", value: 0.5 }]],
  ["no actions", []],
  ["the action limit", times(150, {})],
])("replays %s", (_name, requests) => {
  const { run, trace } = recordRun(requests);
  expect(checkReplay(run, trace, missingApprentice)).toEqual({ matches: true, first_mismatch: null });
});

it.each([
  [0, "observation", ({ trace }) => Object.assign(trace[0].payload.observation, { actions_left: 999 })],
  [2, "request", ({ trace }) => Object.assign(trace[3].payload.request, { target: "npc_barkeep" })],
  [2, "request_json", ({ trace }) => Object.assign(trace[3].payload, { request_json: "{" })],
  [2, "response", ({ trace }) => Object.assign(trace[4].payload.response.result, { text: "Nothing." })],
  [3, "after_state_digest", ({ trace }) => Object.assign(trace[6].payload, { after_state_digest: "0".repeat(64) })],
  [
    3,
    "outcome",
    ({ run, trace }) => {
      for (const holder of [run, trace.at(-1).payload])
        Object.assign(holder.outcome, { status: "completed", passed: true });
    },
  ],
  [
    3,
    "outcome",
    ({ run, trace }) => {
      for (const holder of [run, trace.at(-1).payload]) Object.assign(holder.outcome, { passed: true });
    },
  ],
])("finds a forgery at action %i, in %s", (action_sequence, field, forge) => {
  const evidence = recordRun(movesOf().slice(0, 3));
  forge(evidence);
  expect(checkReplay(evidence.run, evidence.trace, missingApprentice)).toEqual({
    matches: false,
    first_mismatch: { action_sequence, field },
  });
});

it("skips a build that it does not have, and says so", () => {
  const { run, trace } = recordRun([]);
  run.scenario.build = "0".repeat(64);
  expect(checkReplay(run, trace, REGISTRY.find(run))).toMatchObject({
    matches: null,
    reason: expect.stringContaining("build"),
  });
});
