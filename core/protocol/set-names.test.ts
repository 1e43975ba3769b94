import { expect, it } from "vitest";
import { setNames } from "./set-names.ts";

const FLAKY = {
  label: "flaky",
  scenario: { id: "retail" },
  task_ids: ["0", "1"],
  max_actions: 30,
  agent_metadata: { agent_name: "flaky" },
  settings: {},
};

it.each([
  { when: "their labels differ", sets: [{}, { label: "mine", max_actions: 9 }], names: ["flaky", "mine"] },
  {
    when: "a setting differs, and the seed",
    sets: [{ settings: { seed: "a", slip_rate: "0.1" } }, { settings: { seed: "b", slip_rate: "0.3" } }],
    names: ["flaky, slip_rate=0.1", "flaky, slip_rate=0.3"],
  },
  {
    when: "only some need a second fact",
    sets: [{ stress: { persona: "pushy" } }, { stress: { persona: "pushy" }, task_ids: ["0"] }, {}],
    names: ["flaky, persona=pushy, tasks=2", "flaky, persona=pushy, tasks=1", "flaky"],
  },
  {
    when: "only the seed differs",
    sets: [{ settings: { seed: "a" } }, { settings: { seed: "b" } }],
    names: ["flaky, seed=a", "flaky, seed=b"],
  },
  { when: "nothing differs", sets: [{}, {}], names: ["flaky, set_00000000", "flaky, set_11111111"] },
  {
    when: "a name would be another's label",
    sets: [{}, { stress: { persona: "pushy" } }, { label: "flaky, persona=pushy" }],
    names: ["flaky", "flaky, persona=pushy, set_11111111", "flaky, persona=pushy, set_22222222"],
  },
  { when: "one set is given twice", sets: [{ id: "set_0" }, { id: "set_0" }], names: ["flaky", "flaky"] },
])("names sets when $when", ({ sets, names }) => {
  const whole = sets.map((set, index) => ({ ...FLAKY, id: `set_${String(index).repeat(24)}`, ...set }));
  const found = setNames(whole);
  expect(whole.map(({ id }) => found.get(id))).toEqual(names);
});
