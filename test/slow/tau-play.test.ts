/** @module-tag long */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ROOT, sandbox } from "../support/command.ts";
import { call, provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";

// No lab is started here: the commands start the local one, with the first one's --user-base-url.
const box = sandbox();
let customer;
let customerSays;
beforeAll(async () => {
  customer = await provider(WIRES.chat, (question) => customerSays(question), { key: null });
});
afterAll(() => box.dispose().finally(customer[Symbol.dispose]));

const CLASSIC = "--scenario retail --task-ids 0 --trials 1";
const CANCEL = { order_id: "#W2611340", reason: "ordered by mistake" };
const modelUser = () => `--user-model tiny --user-base-url ${customer.url}`;

async function tavernbench(line, options = {}, ...more) {
  const { code, stdout, stderr } = await box.run([...line.split(" "), ...more], options);
  return { code, stdout, stderr, ...(line.includes("--json") && JSON.parse(stdout || "{}")) };
}

it("starts the local lab with the customer's server, and refuses flags that the running lab cannot honour", async () => {
  customerSays = () => ({ text: "Please help." });
  const { report, stderr } = await tavernbench(`run ${CLASSIC} --agent oracle ${modelUser()} --persona pushy --json`);
  expect(report.passed).toBe(1);
  expect(report.effort.user.input_tokens).toBe(1000);
  expect(stderr).toContain("will call tiny");
  expect(customer.asked[0].history[0].text).toMatch(/ordered by mistake.*do not take no/s);

  for (const flags of [`${modelUser()}/other`, "--user-model openai/gpt-4o"]) {
    expect(await tavernbench(`run ${CLASSIC} --agent oracle ${flags}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("tavernbench stop"),
    });
  }
});

it("stops a set whose customer cannot open, before the agent is asked", async () => {
  customerSays = () => WIRES.chat.errors.noCredit;
  const { code, report, stderr } = await tavernbench(
    `run --scenario retail --concurrency 1 --agent oracle ${modelUser()} --json`,
  );
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("exceeded your current quota") });
  expect(report).toMatchObject({ unscored: 1, scored: 0 });
});

it("does not charge a program for a slow customer, and its client waits", async () => {
  customerSays = ({ results }) =>
    new Promise((resolve) => setTimeout(resolve, results && 5000, { text: results ? "###STOP###" : "Hi." }));
  writeFileSync(
    join(box.folder, "waits.py"),
    `from tavernbench import Client
client = Client.from_env(timeout=3, retries=0)
run = client.attach()
client.call_tool(run.id, "cancel_pending_order", ${JSON.stringify(CANCEL)})
client.respond(run.id, "Done.")`,
  );
  const env = { PYTHONPATH: join(ROOT, "clients/python") };
  const { report } = await tavernbench(
    `run ${CLASSIC} ${modelUser()} --episode-timeout 4 --json --agent-command`,
    { env },
    "python3 waits.py",
  );
  expect(report.passed).toBe(1);
});

it.each(["tool-calling", "react"])(
  "lets a model as %s serve the scripted customer, and play on in a fork",
  async (agent) => {
    const turns = [
      { say: "What is your email?" },
      call("find_user_id_by_email", { email: "mia.li.3818@example.com" }),
      { say: "Shall I go ahead?" },
      call("cancel_pending_order", CANCEL),
      { say: "Done." },
    ];
    const native = (turn) => (turn.say ? { text: turn.say } : { calls: [turn] });
    const written = ({ say, name = "respond", json = JSON.stringify({ content: say }) }) => ({
      text: `Action: {"name": "${name}", "arguments": ${json}}`,
    });
    using model = await provider(WIRES.chat, ({ results }) => (agent === "react" ? written : native)(turns[results]), {
      key: null,
    });
    const { report } = await tavernbench(`run ${CLASSIC} --agent ${agent} --model m --base-url ${model.url} --json`);
    const { runs } = await tavernbench(
      `fork ${report.tasks[0].trials[0].run_id} --at 7 --base-url ${model.url} --json`,
    );

    const seen = ({ history }) =>
      history.filter(({ role }) => role === "user" || role === "tool").map(({ text }) => text);
    expect(report.passed).toBe(1);
    expect(report.policy).toEqual([]);
    expect(runs[0].outcome.passed).toBe(true);
    expect(seen(model.asked[3]).slice(2)).toEqual([
      `${agent === "react" ? "API output: " : ""}mia_li_3818`,
      "Yes, please go ahead.",
    ]);
    expect(seen(model.asked[5])).toEqual(seen(model.asked[3]));
  },
);

it("fails the gate on a forbidden policy finding in a run that passed, and keeps a second opinion", async () => {
  writeFileSync(
    join(box.folder, "hasty.js"),
    `export default { act: ({ history }) => history.length > 1 ? { action: "respond", content: "Done." } : { action: "call_tool", name: "cancel_pending_order", arguments: ${JSON.stringify(CANCEL)} } }`,
  );
  const { code, report, gate, trial_set } = await tavernbench(
    `run ${CLASSIC} --agent ./hasty.js --forbid write_without_confirmation --json`,
  );
  expect(code).toBe(1);
  expect(report.passed).toBe(1);
  expect(gate.reason).toBe("policy");
  const reportWith = (forbidden) => tavernbench(`report ${trial_set.id} --forbid ${forbidden}`);
  expect(await reportWith("removed_bags")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("retail has no rule removed_bags"),
  });
  expect(await reportWith("no_items_named")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/built-in sample, not τ-bench's tasks.*Policy findings/s),
  });
  expect((await reportWith("no_such_code")).code).toBe(2);

  using judge = await provider(
    WIRES.chat,
    () => ({ text: 'So: {"owner": "User", "action_sequence": "1", "explanation": "Too hasty."}' }),
    { key: null },
  );
  const [runId] = report.policy[0].run_ids;
  expect((await tavernbench(`diagnose ${runId} --model judge --base-url ${judge.url}`)).stdout).toMatch(
    /Second opinion +judge.*Too hasty/,
  );
  expect(judge.asked[0].history[1].text).toMatch(/ordered by mistake.*verdict is passed/s);
  expect((await tavernbench(`diagnose ${runId} --json`)).findings.at(-1)).toMatchObject({
    basis: "model",
    owner: "user",
    action_sequence: 1,
  });
});

it.each([
  [
    "agent",
    `/tools\nYour email?\n/cancel_pending_order ${JSON.stringify(CANCEL)}\nDone.\n`,
    /Customer: My email is mia.*"cancelled"/s,
  ],
  [
    "customer --agent oracle",
    "Cancel my order.\nmia.li.3818@example.com\nYes.\n/done\n",
    /You are the customer.*ordered by\s+mistake.*I\s+go\s+ahead/s,
  ],
])("lets a person play as the %s", async (role, input, shown) => {
  const { code, stdout } = await tavernbench(`play --scenario retail --as ${role}`, { input });
  expect(code).toBe(0);
  expect(stdout).toMatch(shown);
  expect(stdout).toMatch(/run_\w+ passed/);
});
