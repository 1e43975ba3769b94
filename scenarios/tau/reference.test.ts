import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { readCheckout } from "../../clients/formats/datasets/checkout.ts";
import { advance, begin } from "../../core/episode/progress.ts";
import { CHECKOUT, CHECKOUT_OPTIONS, HAS_REFERENCE, needsReference, REFERENCE } from "../../test/support/reference.ts";
import { nextAction, planFor } from "./baselines/oracle.ts";
import { domainsIn } from "./builds.ts";
import { differingKeys } from "./database.ts";
import { loadDataset } from "./dataset.ts";
import { dumps, loads } from "./python/json.ts";
import { customerService } from "./scenario.ts";
import { callTool } from "./tool.ts";

const IDLE = {
  retail: [10, 12, 25, 50, 57, 65, 106],
  airline: [12, 13, 15, 17, 18, 21, 24, 29, 35, 36, 37, 38, 39, 40, 41, 42, 47, 48, 49],
};

let contents;
beforeAll(async () => {
  contents = HAS_REFERENCE ? await readCheckout(CHECKOUT, CHECKOUT_OPTIONS) : [];
});
beforeEach(needsReference);

describe.each(domainsIn("tau-bench"))("$id", (domain) => {
  const dataset = () =>
    loadDataset({ id: "ds_test", content: contents.find(({ scenario_id }) => scenario_id === domain.id) });

  it("gives every output and every change that upstream's code gave", () => {
    const { tables } = dataset();
    const cases = readFileSync(join(REFERENCE, `vectors/tau-bench-${domain.id}.jsonl`), "utf8")
      .trim()
      .split("\n");
    expect(cases.length).toBeGreaterThanOrEqual(300);
    for (const { id, steps, changes: expected } of cases.map((line) => Object.fromEntries(loads(line)))) {
      let changes = {};
      for (const { name, kwargs, output, raised, fatal = false } of steps.map(Object.fromEntries)) {
        const called = callTool({ domain, tables }, changes, name, kwargs);
        ({ changes } = called);
        expect(called.status === "fatal", `case ${id}`).toEqual(fatal);
        expect(called.output, `case ${id}`).toEqual(raised || fatal ? expect.stringMatching(/^Error: /) : output);
      }
      const records = [...expected].flatMap(([table, byId]) =>
        [...byId].map(([key, record]) => [`${table}/${key}`, dumps(record)]),
      );
      expect(differingKeys({ domain, tables }, Object.fromEntries(records), changes), `case ${id}`).toEqual([]);
    }
  });

  it("has upstream's idle floor, and lets the oracle pass every test task", () => {
    const loaded = dataset();
    const scenario = customerService(domain, loaded);
    const inputsOf = (task_id) => ({ ...scenario.defaultInputs, task_id, user: { kind: "recorded" } });
    expect(
      scenario.tasks
        .ids()
        .filter((id) => scenario.tasks.passesIdle(inputsOf(id)))
        .map(Number),
    ).toEqual(IDLE[domain.id]);

    for (const task of loaded.splits.get("test").values()) {
      const view = { run: { deterministic_inputs: inputsOf(task.id) }, history: [] };
      let progress = begin(scenario, inputsOf(task.id));
      while (progress.outcome.status === "active") {
        const request = nextAction(domain, task, planFor(task), view);
        view.history.push({ actor: "agent", request });
        ({ progress } = advance(scenario, progress, request));
      }
      expect(progress.outcome.passed, `task ${task.id}`).toBe(true);
    }
  });
});
