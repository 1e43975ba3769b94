import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { sandbox } from "../support/command.ts";
import { CONVERSATIONS, jsonLines } from "../support/logs.ts";
import { call, provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";

const ADVICE = "Freeze the card.";
const box = sandbox();
const write = (name, text) => writeFileSync(join(box.folder, name), text);
const tavernbench = (line, ...more) => box.run([...line.split(" "), ...more], { env: lab.env });
async function json(line, ...more) {
  const { code, stdout, stderr } = await tavernbench(`${line} --json`, ...more);
  return { code, stderr, ...JSON.parse(stdout || "{}") };
}

let lab;
let model;
let onModel;
let first;
beforeAll(async () => {
  lab = await box.serve();
  write("fix.md", `\uFEFF${ADVICE}\r\n`);
  write("other.md", "Be brief.");
  await tavernbench("init bank --language typescript");
  const solved = await json("run --domain bank --agent oracle --trials 1 --task-ids 0");
  const { history } = await lab.client.getRun(solved.report.tasks[0].trials[0].run_id);
  const win = history
    .filter(({ actor }) => actor === "agent")
    .map(({ request }) =>
      request.name ? { calls: [call(request.name, request.arguments)] } : { text: request.content },
    );
  // The stand-in solves task 0 only when it has the advice.
  const script = (asked) => (asked.history[0].text.endsWith(ADVICE) && win[asked.results]) || { text: "Goodbye." };
  model = await provider(WIRES.chat, script, { key: null });
  onModel = `--domain bank --base-url ${model.url}`;
  first = await json(`run --agent tool-calling --model tiny --price 1,1 ${onModel} --trials 1 --task-ids 0`);
});
afterAll(async () => {
  model[Symbol.dispose]();
  await box.dispose();
});

it("says what a retest will cost, stops both arms at one cap, and resumes to a verdict", {
  tags: ["long"],
}, async () => {
  const retest = `retest ${first.trial_set.id} --fix 1 --instructions fix.md --keep-instructions ${onModel}`;
  const asked = model.asked.length;
  const cost_microusd = 8 * first.report.effort.agent.cost_microusd;
  expect(await json(`${retest} --dry-run`)).toMatchObject({ runs: 8, likely_usage: { cost_microusd } });
  expect(model.asked).toHaveLength(asked);

  const capped = await json(`${retest} --max-cost ${cost_microusd / 2e6} --concurrency 1`);
  expect(capped).toMatchObject({ code: 1, comparison: { no_verdict: { reason: "incomplete" } } });
  expect(capped.stderr).toMatch(/likely to stop it[\s\S]*The retest has cost/);
  expect(Math.abs(capped.control.report.scored - capped.changed.report.scored)).toBeLessThanOrEqual(1);

  const [control, changed] = [capped.control.trial_set, capped.changed.trial_set];
  expect(changed).toMatchObject({ instructions: ADVICE, settings: { instructions_sha256: sha256Hex(ADVICE) } });
  await lab.client.renameTrialSet(control.id, "not changed");
  await lab.client.renameTrialSet(changed.id, "better than the control");
  expect((await tavernbench(`${retest} --resume ${changed.id},${control.id}`)).stderr).toContain("in that order");
  const { code, stdout } = await tavernbench(`${retest} --resume ${control.id},${changed.id} --max-cost 10`);
  expect(code).toBe(0);
  expect(stdout).toMatch(/0 of 4 +4 of 4[\s\S]*The change is better/);
  expect((await tavernbench(`compare ${control.id} ${changed.id}`)).stdout).toContain(`Added: ${ADVICE}`);
});

it("keeps only the hash unless asked, so a resume, a fork and a control need the file again", async () => {
  const { trial_set, report, stderr } = await json("run --agent idle --trials 1 --instructions fix.md");
  expect(stderr).toContain("idle is a script, so it ignores the added instructions.");
  expect(trial_set).not.toHaveProperty("instructions");

  const fork = `fork ${report.tasks[0].trials[0].run_id} --at 1`;
  const refusals = {
    [`run --resume ${trial_set.id} --instructions other.md`]: "played with other instructions",
    [fork]: "Give their file with --instructions",
    [`retest ${trial_set.id} --instructions other.md`]: "Give their file with --control-instructions",
  };
  for (const [line, message] of Object.entries(refusals))
    expect(await json(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect((await json(`${fork} --no-instructions`)).runs[0].settings).not.toHaveProperty("instructions_sha256");
});

it("gives the text to a module and to a command, and a baseline without it still holds", async () => {
  write("base.json", (await tavernbench("run --agent idle --trials 1 --json")).stdout);
  write("module.mjs", "export default { act: ({ briefing }) => (console.log(briefing.instructions), null) };");
  write(
    "program.mjs",
    `const { TAVERNBENCH_HOST: host, TAVERNBENCH_RUN_ID: id, TAVERNBENCH_API_KEY: token } = process.env;
    const [url, headers] = [host + "/api/v1/research-runs/" + id, { Authorization: "Bearer " + token }];
    console.log((await (await fetch(url, { headers })).json()).briefing.instructions);
    await fetch(url + "/abort", { method: "POST", headers, body: "{}" });`,
  );
  for (const agent of [
    ["--agent", "./module.mjs"],
    ["--agent-command", `"${process.execPath}" program.mjs`],
  ]) {
    const played = await json("run --trials 1 --instructions fix.md --show-output --baseline base.json", ...agent);
    expect(played).toMatchObject({ code: 0, stderr: expect.stringContaining(ADVICE), gate: { passed: true } });
  }
});

it("refuses logs, and a fix that the report lacks", async () => {
  write("chats.jsonl", jsonLines(CONVERSATIONS));
  const logs = await json("import chats.jsonl");
  expect(await json(`retest ${logs.trial_set.id} --agent idle`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("log"),
  });
  expect((await json(`retest ${first.trial_set.id} --fix 9`)).stderr).toContain("has no fix 9");
});
