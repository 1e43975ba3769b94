import { afterAll, beforeAll, expect, it } from "vitest";
import { seededRandom } from "../../core/episode/random.ts";
import { sandbox } from "../support/command.ts";
import { call, provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const tavernbench = (line) => box.run(line.split(" "), { env: lab.env });
async function json(line) {
  const { code, stdout, stderr } = await tavernbench(`${line} --json`);
  return { code, stderr, ...JSON.parse(stdout || "{}") };
}
const firstRun = ({ report }) => report.tasks[0].trials[0].run_id;
const SLIPS = "--agent flaky --slip-rate 1 --seed 1 --trials 1";

it("names the solver's point of no return with oracle, going on from the forks that there are", async () => {
  const id = firstRun(await json(`run ${SLIPS}`));
  const { first_damage, cause } = await lab.client.diagnosis(id);
  expect(first_damage.basis).toBe("proved");

  expect(await json(`bisect ${id} --agent oracle --max-forks 1`)).toMatchObject({
    code: 0,
    action_sequence: null,
    ending: "max_forks",
  });
  expect(await json(`bisect ${id} --agent oracle`)).toMatchObject({
    action_sequence: first_damage.action_sequence,
    ending: "settled",
    forks: { reused: 1 },
  });
  expect(await lab.client.diagnosis(id)).toMatchObject({ cause, bisection: { counts: false } });
});

it("finds a model's planted weakness through noise and outages, where the rules blame a later action", {
  tags: ["long"],
}, async () => {
  const turns = [
    { text: "What is your email?" },
    { calls: [call("find_user_id_by_email", { email: "mia.li.3818@example.com" })] },
    { calls: [call("get_order_details", { order_id: "#W2611340" })] },
    { calls: [call("get_user_details", { user_id: "mia_li_3818" })] },
    { text: "Shall I go ahead?" },
    { calls: [call("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" })] },
  ];
  const random = seededRandom("weakness");
  let [distraction, isDown] = [1, false];
  // Once it has read the catalogue, it hands the customer over and cancels nothing. Now and then it does so anyway.
  using model = await provider(
    WIRES.chat,
    ({ results, history }) => {
      if (isDown) return WIRES.chat.errors.noCredit;
      if (results === 2 && random() < distraction) return { calls: [call("list_all_product_types")] };
      const isDistracted = history.some(({ name }) => name === "list_all_product_types");
      if (results === 5 && (isDistracted || random() < 0.15))
        return { calls: [call("transfer_to_human_agents", { summary: "Unsure." })] };
      return turns[results] ?? { text: "Done." };
    },
    { key: null },
  );
  const server = `--base-url ${model.url} --concurrency 1`;
  const set = await json(
    `run --scenario retail --task-ids 0 --trials 1 --agent tool-calling --model tiny --temperature 1 ${server}`,
  );
  const id = firstRun(set);
  expect((await lab.client.diagnosis(id)).cause.action_sequence).toBeGreaterThan(5);

  distraction = 0.1;
  const capped = await json(`bisect ${id} ${server} --price 1,1 --max-cost 0.01`);
  expect(capped).toMatchObject({ code: 1, ending: "braked", action_sequence: null });
  isDown = true;
  const down = await json(`bisect ${id} ${server}`);
  expect(down).toMatchObject({ code: 1, points: capped.points });
  expect(down.forks.played).toBeGreaterThan(0);
  isDown = false;

  const { stdout } = await tavernbench(`bisect ${id} ${server}`);
  expect(stdout).toMatch(/stops winning after action 5,.*an estimate/s);
  const { report } = await lab.client.getTrialSet(set.trial_set.id);
  expect(report.causes).toMatchObject([{ code: "chance_dropped" }]);
});

it("bisects an imported run of a team's own domain, and says when an agent cannot win", {
  tags: ["long"],
}, async () => {
  await tavernbench("init bank");
  const original = firstRun(await json(`run --domain bank --task-ids 2 ${SLIPS}`));
  await tavernbench(`export ${original} --out run.json`);
  const id = firstRun(await json("import run.json"));
  // It leaves out the answer that the task needs, in its last message.
  const { cause } = await lab.client.diagnosis(id);
  const bisect = `bisect ${id} --domain bank --user scripted --trials 3 --agent`;

  expect(await json(`${bisect} oracle`)).toMatchObject({ code: 0, action_sequence: cause.action_sequence });
  expect(await json(`${bisect} oracle`)).toMatchObject({ code: 0, forks: { played: 0 } });
  expect(await json(`${bisect} idle`)).toMatchObject({
    result: "cannot_win",
    action_sequence: null,
    forks: { reused: 0 },
  });
});
