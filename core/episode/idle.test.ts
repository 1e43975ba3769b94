import { expect, it } from "vitest";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { loadDataset } from "../../scenarios/tau/dataset.ts";
import { customerService } from "../../scenarios/tau/scenario.ts";
import { inSecondEdition } from "../../test/support/service.ts";
import { idleVerdict } from "./idle.ts";

const OPENING = { actor: "user", json: '{"action": "respond", "content": "Hello."}' };
const open = ({ domain, content }) => customerService(domain, loadDataset({ id: "ds_test", content }));
const sampleOf = (id) => ({ domain: findDomain(id), content: findDomain(id).sample() });

it.each([
  ["retail", sampleOf("retail")],
  ["telecom", sampleOf("telecom")],
  ["second-edition airline", inSecondEdition("airline")],
])("agrees with the idle floor at the start of each %s task", (_name, data) => {
  const scenario = open(data);
  for (const task_id of scenario.tasks.ids()) {
    const inputs = { ...scenario.defaultInputs, task_id };
    expect(idleVerdict(scenario, inputs, [OPENING])).toBe(scenario.tasks.passesIdle(inputs) ? "passes" : "fails");
  }
});

it("passes once the inherited actions have done the work", () => {
  const data = sampleOf("retail");
  const scenario = open(data);
  const task = data.content.splits.test.find(
    ({ id, outputs }) => outputs.length === 0 && !scenario.tasks.passesIdle({ task_id: id }),
  );
  const calls = task.actions.map((call) => ({
    actor: "agent",
    json: JSON.stringify({ action: "call_tool", ...call }),
  }));
  expect(idleVerdict(scenario, { ...scenario.defaultInputs, task_id: task.id }, [OPENING, ...calls])).toBe("passes");
});

it("does not guess what a judge would say", () => {
  const scenario = open(
    inSecondEdition("airline", { reward_basis: ["NL_ASSERTION"], nl_assertions: ["It is polite."] }),
  );
  expect(idleVerdict(scenario, scenario.defaultInputs, [OPENING])).toBe("up_to_judge");
});
