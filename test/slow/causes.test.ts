import { afterAll, beforeAll, expect, it } from "vitest";
import { playMoves, sandbox } from "../support/command.ts";
import { provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";
import { BYE, hears, says } from "../support/service.ts";

const ANSWER = JSON.stringify({
  candidates: [
    {
      code: "user_strayed",
      owner: "user",
      action_sequence: 1,
      message: "The customer asked for a teapot.",
      confidence: 0.999,
      evidence: ["want a teapot", "want a kettle"].map((quote) => ({ source: "action", action_sequence: 1, quote })),
    },
  ],
});

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const tavernbench = (line, ...more) => box.run([...line.split(" "), ...more], { env: lab.env });
const standIn = (script) => provider(WIRES.chat, script, { key: null });

async function failedSet(trials) {
  const conditions = { scenario_id: "retail", user: { kind: "recorded" } };
  const { id } = await lab.client.createTrialSet({ ...conditions, label: "teapots", task_ids: ["0"], trials });
  const runIds = [];
  for (let trial = 0; trial < trials; trial++) {
    const moves = [hears("I want a teapot."), says(`No, says agent ${trial}.`), BYE];
    runIds.push(await playMoves(lab.client, moves, { ...conditions, trial_set_id: id, task_id: "0", trial }));
  }
  return { id, runIds };
}

it("shows a model's reading of a run, with the quotes that hold", async () => {
  const [runId] = (await failedSet(1)).runIds;
  using model = await standIn(() => ({ text: ANSWER }));
  const { stdout } = await tavernbench(`diagnose ${runId} --model m --base-url ${model.url}`);
  expect(stdout).toMatch(
    /Decided by +The model m\. The rules said.*Evidence +Action 1: "want a teapot".*Or else.*dropped 1 quote/s,
  );
  expect(stdout).not.toContain("kettle");
});

it("stores nothing for a reply in prose, and says so", async () => {
  const [runId] = (await failedSet(1)).runIds;
  const before = await lab.client.diagnosis(runId);
  using model = await standIn(() => ({ text: "I blame the agent." }));
  expect(await tavernbench(`diagnose ${runId} --model m --base-url ${model.url}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nothing was stored"),
  });
  expect(await lab.client.diagnosis(runId)).toEqual(before);
});

it("reads a set under a cap on cost, and goes on from there", async () => {
  const { id, runIds } = await failedSet(5);
  using model = await standIn(({ history }) => ({ text: history[1].text.includes("agent 4") ? "Prose." : ANSWER }));
  const line = `diagnose ${id} --model m --base-url ${model.url}`;
  expect(await tavernbench(`${line} --max-cost 1`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--price"),
  });

  // A call uses 1,000 tokens in, and so costs a dollar.
  const capped = `${line} --price 1000,0 --max-cost 2.5 --json`;
  const first = await tavernbench(capped);
  expect(first.code).toBe(1);
  expect(JSON.parse(first.stdout).reading).toMatchObject({ read: { length: 2 }, left: { length: 3 } });
  await tavernbench(capped);
  expect(model.asked).toHaveLength(2);

  expect(JSON.parse((await tavernbench(`${line} --json`)).stdout)).toMatchObject({
    reading: { read: { length: 2 }, skipped: { length: 2 }, unreadable: [{ run_id: runIds[4] }], left: [] },
    report: { decided_by: { model: 4, rules: 1 } },
  });
  expect((await tavernbench(`report ${id} --format markdown`)).stdout).toMatch(
    /Whose fault: .*user \d.*4 by a model.*Where a model and the rules differ.*m says user_strayed \(user, action 1\)/s,
  );
});

it("stops reading a set when the model refuses every call", async () => {
  const { id } = await failedSet(3);
  using model = await standIn(() => WIRES.chat.errors.noCredit);
  const { code, stderr } = await tavernbench(`diagnose ${id} --model m --base-url ${model.url} --concurrency 1`);
  expect({ code, asked: model.asked.length }).toEqual({ code: 1, asked: 1 });
  expect(stderr).toContain("could not be asked");
});

it("labels a run, confirms and undoes", async () => {
  const { id, runIds } = await failedSet(1);
  const label = (flags, ...more) => tavernbench(`label ${runIds[0]} ${flags}`, ...more);
  const before = await lab.client.diagnosis(runIds[0]);
  const { stdout } = await label("--at 2 --owner task --cause task_wrong --json --note", "It sells no teapots.");
  expect(JSON.parse(stdout)).toMatchObject({
    decided_by: "person",
    cause: { action_sequence: 2, owner: "task", code: "task_wrong", message: "It sells no teapots." },
  });
  expect((await tavernbench(`report ${id} --format csv`)).stdout).toMatch(
    /owner,decided_by.*\n.*task_wrong.*,task,person/s,
  );
  expect(JSON.parse((await label("--undo --json")).stdout)).toEqual(before);
  expect((await label("--confirm")).stdout).toContain("A person, who confirmed it.");
  for (const flags of ["--at 2", "--owner agent", "--confirm --at 2"]) expect((await label(flags)).code, flags).toBe(2);
});
