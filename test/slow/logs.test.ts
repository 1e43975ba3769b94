import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { sandbox } from "../support/command.ts";
import { CONVERSATIONS, jsonLines, RULES } from "../support/logs.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
  write("chats.jsonl", jsonLines(CONVERSATIONS));
  write("rules.yaml", RULES);
});
afterAll(() => box.dispose());

const write = (name, text) => writeFileSync(join(box.folder, name), text);
const run = (line) => box.run(line.split(" "), { env: lab.env });
async function json(line) {
  const { code, stdout, stderr } = await run(`${line} --json`);
  return { code, stderr, ...JSON.parse(stdout || stderr.trim().split("\n").at(-1)) };
}
const countsOf = (groups) => Object.fromEntries(groups.map(({ code, count }) => [code, count]));

describe("a log of conversations", () => {
  let imported;
  let set;
  beforeAll(async () => {
    imported = await json("import chats.jsonl --rules rules.yaml");
    set = imported.trial_set.id;
  });

  it("is complete and unscored, and has the file's verdicts apart from the lab's", async () => {
    expect(imported).toMatchObject({
      code: 0,
      report: { complete: true, missing: [], scored: 0, unscored: 4, ungraded: 4, causes: [] },
    });
    const { report, runs } = imported;
    expect(report.pass_hat_k.map(({ value }) => value)).toEqual([null, null]);
    expect(report.recorded_pass_hat_k.map(({ value }) => value)).toEqual([0.25, 0]);
    expect(report.tasks[1].trials.map((trial) => trial.recorded_verdict)).toEqual(["passed", "failed"]);
    expect((await lab.client.getRun(runs[0].run_id)).run).toMatchObject({
      recorded_verdict: "failed",
      outcome: { reason: "not_graded", passed: null },
    });
    expect(await lab.client.diagnosis(runs[0].run_id)).toMatchObject({ verdict: "unscored", cause: null });
  });

  it("counts findings, breaches and unchecked rules, and says which tool no run called", () => {
    expect(countsOf(imported.report.findings)).toEqual({ agent_looped: 1, claim_without_call: 1, malformed_call: 1 });
    expect(countsOf(imported.report.policy)).toEqual({ large_refund: 1 });
    expect(countsOf(imported.report.unchecked_rules)).toEqual({ was_rude: 4 });
    expect(imported.stderr).toMatch(/closed_account, on line \d+, names close_account, which no run called/);
  });

  it("lists the runs that a finding's count covers, though none is scored", async () => {
    const { runs } = await lab.client.listRuns({ trial_set_id: set, finding: "large_refund" });
    expect(runs.map(({ id }) => id)).toEqual(imported.report.policy[0].run_ids);
  });

  it("stores nothing more when it is imported again", async () => {
    expect((await json("import chats.jsonl --rules rules.yaml")).runs).toEqual(imported.runs);
    expect((await lab.client.listRuns({ trial_set_id: set })).runs).toHaveLength(4);
  });

  it.each(["text", "markdown", "csv", "junit"])("is no outage in the format %s", async (format) => {
    const { code, stdout } = await run(`report ${set} --format ${format} --forbid closed_account`);
    expect(code).toBe(0);
    expect(stdout).not.toMatch(/outage|infrastructure|incomplete|resume|<error/i);
  });

  it("fails a gate on scores for its conditions, and one on rules for its policy", async () => {
    const { gate } = await json(`report ${set} --min-pass 1=0.1 --baseline ${set} --forbid large_refund,agent_looped`);
    expect(gate.checks.map(({ reason }) => reason)).toEqual([null, "conditions", "conditions", "policy", "policy"]);
  });

  it("is checked against new rules, but not against one that needs a database", async () => {
    expect(await json(`check ${set} --rules rules.yaml`)).toMatchObject({
      code: 1,
      findings: [{ code: "large_refund" }],
    });
    write("state.yaml", "- code: changed\n  policy: Change nothing.\n  forbid: size(before) != size(after)\n");
    for (const command of [`check ${set}`, "import chats.jsonl"])
      expect((await json(`${command} --rules state.yaml`)).message).toMatch(
        /changed, on line \d, reads before or after/,
      );
  });

  it("exports runs that verify, and that import again", async () => {
    await run(`export ${set} --out saved`);
    const [file] = readdirSync(join(box.folder, "saved"));
    expect(await run(`verify saved/${file}`)).toMatchObject({ code: 0 });
    const { report } = await json("import saved");
    expect(report.recorded_pass_hat_k).toEqual(imported.report.recorded_pass_hat_k);
    expect(countsOf(report.policy)).toEqual({ large_refund: 1 });
  });

  it("cannot be forked or played", async () => {
    const [{ run_id, task_id }] = imported.runs;
    expect((await json(`fork ${run_id} --at 2`)).message).toMatch(/cannot be played or forked/);
    for (const fields of [
      { fork_of: { run_id, action_sequence: 2 } },
      { trial_set_id: set, task_id, trial: 0 },
      { scenario_id: "log", dataset: imported.trial_set.dataset },
      { scenario_id: "log" },
    ])
      await expect(lab.client.startRun(fields)).rejects.toThrow(/cannot be played or forked/);
  });
});

it("reads τ²-bench's results from an unknown domain, with their policy, tasks and outputs", async () => {
  const messages = [
    { role: "assistant", content: "Hi!" },
    { role: "user", content: "Book room 7." },
    { role: "assistant", tool_calls: [{ id: "a", name: "book_room", arguments: { room: 7, rate: 9.5 } }] },
    { role: "tool", id: "a", content: "It is taken.", error: true },
  ];
  const results = {
    info: { environment_info: { domain_name: "hotel", policy: "Be kind." } },
    tasks: [{ id: "t", user_scenario: { instructions: "Get a room." }, evaluation_criteria: { rate: 9.5 } }],
    simulations: [{ task_id: "t", trial: 0, termination_reason: "max_steps", messages, reward_info: { reward: 0 } }],
  };
  write("hotel.json", JSON.stringify(results));
  const { runs } = await json("import hotel.json");
  expect(runs).toMatchObject([{ passed: null, recorded_verdict: "failed" }]);
  const { briefing, history } = await lab.client.getRun(runs[0].run_id);
  expect(briefing.instructions).toBe("Be kind.");
  expect(history.at(-1).response.failure).toMatchObject({ code: "tool_error", details: { output: "It is taken." } });
  const { trace } = await lab.client.evidence(runs[0].run_id);
  expect(trace.at(-1).payload.hidden.instruction).toContain("Get a room.");
  expect(await lab.client.replay(runs[0].run_id)).toMatchObject({ matches: true });
});

it("keeps each conversation's own system prompt, and masks a credential in a result", async () => {
  const key = `sk-proj-${"aB3dE5gH7j".repeat(5)}`;
  const chat = (prompt) => ({
    messages: [
      { role: "system", content: prompt },
      { role: "assistant", function_call: { name: "get_key", arguments: "{}" } },
      { role: "function", name: "get_key", content: key },
    ],
  });
  write("own.jsonl", jsonLines([chat("It is Monday."), chat("It is Friday.")]));
  const { runs, report } = await json("import own.jsonl");
  expect(report.recorded_pass_hat_k).toBeUndefined();
  expect(runs.map(({ task_id }) => task_id)).toEqual(["conversation-1", "conversation-2"]);
  const { history } = await lab.client.getRun(runs[1].run_id);
  expect(history[0].request).toMatchObject({ masked: true, context: [{ content: "It is Friday." }] });
  expect(JSON.stringify(history)).not.toContain(key);
});
