/** @module-tag long */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { sandbox } from "../support/command.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

async function json(line) {
  const { code, stdout, stderr } = await box.run([...line.split(" "), "--json"], { env: lab.env });
  return { code, stderr, ...JSON.parse(stdout || stderr.trim().split("\n").at(-1)) };
}
const verdictsIn = ({ tasks }) =>
  Object.fromEntries(
    tasks.map(({ upstream_task_id, trials }) => [
      upstream_task_id,
      trials.map(({ verdict, reason }) => `${verdict} ${reason}`),
    ]),
  );

it.each([
  { flags: "--agent flaky --slip-rate 0.5 --seed 1", endings: ["passed user_stop", "failed user_stop"] },
  { flags: "--agent oracle --max-actions 14", endings: ["failed action_limit"] },
])("imports its own export of telecom runs to the same rewards, with $flags", async ({ flags, endings }) => {
  const { trial_set, report } = await json(`run --scenario telecom --trials 2 --task-ids 0,2,7,8 ${flags}`);
  expect(Object.values(verdictsIn(report)).flat()).toEqual(expect.arrayContaining(endings));
  expect(await json(`export ${trial_set.id} --format tau2-bench --out results.json`)).toMatchObject({ code: 0 });
  const { simulations } = JSON.parse(readFileSync(join(box.folder, "results.json"), "utf8"));
  expect(simulations.flatMap(({ messages }) => messages)).toContainEqual(
    expect.objectContaining({ role: "tool", requestor: "user" }),
  );

  const imported = await json("import results.json");
  expect(imported.disagreements).toEqual([]);
  expect(verdictsIn(imported.report)).toEqual(verdictsIn(report));
});

it("plays and exports a task in which the agent has the first turn", async () => {
  const task = {
    id: "midway",
    user_scenario: { instructions: "Your phone has no service." },
    initial_state: {
      initialization_data: { user_data: { surroundings: { phone_number: "555-010-0112" } } },
      message_history: [
        { role: "user", tool_calls: [{ name: "toggle_airplane_mode", arguments: {} }] },
        { role: "tool", requestor: "user", content: "Airplane Mode is now ON." },
        { role: "user", content: "I have no service." },
      ],
    },
    evaluation_criteria: {
      actions: [{ requestor: "user", name: "toggle_airplane_mode", arguments: {} }],
      env_assertions: [
        { env_type: "user", func_name: "assert_service_status", arguments: { expected_status: "connected" } },
      ],
      reward_basis: ["ENV_ASSERTION"],
    },
  };
  mkdirSync(join(box.folder, "telecom"));
  writeFileSync(join(box.folder, "telecom/tasks.json"), JSON.stringify([task]));
  const [{ id }] = (await json("datasets add telecom")).datasets;
  const { trial_set, report } = await json(`run --scenario telecom --dataset ${id} --agent oracle --trials 1`);
  expect(report).toMatchObject({ passed: 1, idle_floor: { value: 0 } });
  await json(`export ${trial_set.id} --format tau2-bench --out midway.json`);
  const [{ messages }] = JSON.parse(readFileSync(join(box.folder, "midway.json"), "utf8")).simulations;
  expect(messages.slice(0, 4)).toMatchObject([...task.initial_state.message_history, { role: "assistant" }]);
});

it("names the right format for a set of the other edition", async () => {
  const { trial_set } = await json("run --scenario retail --agent idle --trials 1 --task-ids 0");
  expect(await json(`export ${trial_set.id} --format tau2-bench --out x.json`)).toMatchObject({
    code: 2,
    message: expect.stringContaining("Use --format tau-bench."),
  });
});
