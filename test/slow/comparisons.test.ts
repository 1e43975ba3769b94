/** @module-tag long */
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { sandbox } from "../support/command.ts";
import { assembleTau2Checkout, needsReference } from "../support/reference.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

async function json(line, ...more) {
  const { stdout, stderr } = await box.run([...line.split(" "), ...more, "--json"], { env: lab.env });
  return JSON.parse(stdout || stderr);
}
const compare = (base, other) => lab.client.compare(base.trial_set.id, other.trial_set.id);

it("gives no verdict on a set's failed tasks tried again, and gives one on its first ten", async () => {
  const flaky = "run --scenario retail --agent flaky --slip-rate 0.5";
  const first = await json(`${flaky} --seed 5 --trials 1`);
  const failed = first.report.tasks.filter(({ trials }) => trials[0].verdict === "failed");
  const again = await json(`${flaky} --seed 6 --trials 8 --task-ids ${failed.map(({ task_id }) => task_id)}`);
  const withheld = { verdict: "no_clear_difference", no_verdict: { reason: "chosen_by_results" } };
  expect(await compare(first, again)).toMatchObject(withheld);
  expect(await compare(again, first)).toMatchObject(withheld);

  const ten = first.trial_set.task_ids.slice(0, 10);
  const oracle = await json(`run --scenario retail --agent oracle --trials 4 --task-ids ${ten}`);
  expect(await compare(first, oracle)).toMatchObject({ verdict: "better", no_verdict: null });
});

describe("upstream's telecom tasks", () => {
  beforeEach(needsReference);

  it("are paired across policies and splits, and never by position", async () => {
    const checkout = assembleTau2Checkout(join(box.folder, "tau2"));
    const add = async (policy) => {
      const { datasets } = await json(`datasets add --telecom-policy ${policy}`, checkout);
      return datasets.find(({ scenario_id }) => scenario_id === "telecom").id;
    };
    const [manual, workflow] = [await add("manual"), await add("workflow")];
    const play = (dataset, split, ids) =>
      json(`run --scenario telecom --agent idle --trials 1 --dataset ${dataset} --split ${split} --task-ids`, ids);
    const train = await play(manual, "train", "0,1");

    expect((await compare(train, await play(manual, "test", "0,1"))).no_verdict.reason).toBe("no_shared_tasks");
    const reversed = train.report.tasks.map(({ upstream_task_id }) => upstream_task_id).reverse();
    const base = await play(workflow, "base", reversed.join(","));
    expect(await compare(train, base)).toMatchObject({
      no_verdict: null,
      tasks: base.trial_set.task_ids.toReversed().map((other_task_id) => ({ other_task_id })),
    });
  });
});
