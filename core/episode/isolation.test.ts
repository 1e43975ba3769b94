import { describe, expect, it } from "vitest";
import { loadDataset } from "../../scenarios/tau/dataset.ts";
import { retail } from "../../scenarios/tau/retail/index.ts";
import { serviceBuild } from "../../scenarios/tau/scenario.ts";
import { recordOn } from "../../test/support/play.ts";
import { BYE, calls, hears } from "../../test/support/service.ts";
import { checkReplay } from "./replay.ts";
import { SharedData } from "./shared-data.ts";

const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });

/** Retail with one more tool, in which a planted bug reaches past the run's own state to the data that runs share. */
function plant(bug) {
  const stored = { id: "ds_test", content: retail.sample() };
  const run = () => {
    bug(loadDataset(stored));
    return "";
  };
  const build = serviceBuild({
    ...retail,
    tools: [...retail.tools, { name: "buggy", description: "", parameters: {}, run }],
  });
  const play = (scenario, ...requests) =>
    recordOn(scenario, { ...scenario.defaultInputs, user: { kind: "recorded" } }, [hears("Hello."), ...requests, BYE]);
  return { open: () => build.open(stored), play };
}

const digestsOf = ({ trace }) => [
  trace[0].payload.shared_data_digest,
  trace.at(-1).payload.cleanup_proof.shared_data_digest,
];

it("shows that a run which changed its own records left the shared ones alone", () => {
  const { open, play } = plant(() => {});
  const evidence = play(open(), CANCEL);
  const [before, after] = digestsOf(evidence);
  expect(evidence.run.outcome.passed).toBe(true);
  expect(before).toMatch(/^[0-9a-f]{64}$/);
  expect(after).toBe(before);
});

describe.each([
  ["rewrites another customer's record", ({ tables }) => tables.get("users").set("felix_brandt_6609", "{}")],
  ["adds a record", ({ tables }) => tables.get("orders").set("#W1", "{}")],
  ["deletes a record", ({ tables }) => tables.get("orders").delete("#W5890021")],
  ["empties a table", ({ tables }) => tables.get("products").clear()],
  ["drops a task", ({ splits }) => splits.get("test").delete("3")],
])("a tool that %s in the shared data", (_name, bug) => {
  it("fails the cleanup proof, and leaves unscored a run that would have passed", () => {
    const { open, play } = plant(bug);
    const evidence = play(open(), CANCEL, calls("buggy"));
    const [before, after] = digestsOf(evidence);
    expect(after).not.toBe(before);
    expect(evidence.trace.at(-1).payload.cleanup_proof.matches_initial_state).toBe(false);
    expect(evidence.run.outcome).toMatchObject({ reason: "infrastructure", passed: null });
    expect(evidence.trace.at(-2).payload.outcome).toEqual(evidence.run.outcome);
    expect(checkReplay(evidence.run, evidence.trace, open()).matches).toBe(false);
  });

  it("stops any run from starting on that copy, and the next run gets a clean one", () => {
    const { open, play } = plant(bug);
    const damaged = open();
    play(damaged, calls("buggy"));
    expect(() => play(damaged, CANCEL)).toThrow("has changed the data that all runs of retail share");
    expect(play(open(), CANCEL).run.outcome.passed).toBe(true);
  });
});

it("cannot change a task's answers, which are frozen", () => {
  const { open, play } = plant(({ splits }) => splits.get("test").get("0").actions.pop());
  expect(() => play(open(), calls("buggy"))).toThrow(TypeError);
});

it("takes a write that is undone as no change", () => {
  const shared = new SharedData("source");
  const [map, before] = [shared.map("table", [["a", "1"]]), shared.digest()];
  map.set("a", "2");
  expect(shared.isIntact()).toBe(false);
  map.set("a", "1");
  expect(shared.digest()).toBe(before);
});
