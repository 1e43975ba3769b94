import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { playMoves, sandbox } from "../support/command.ts";
import { BYE, calls, hears, says } from "../support/service.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const run = (...args) => box.run(args, { env: lab.env });

it("finds a run, and shows its conversation with the cause marked and its text kept as text", async () => {
  const fields = { scenario_id: "retail", user: { kind: "recorded" } };
  const set = await lab.client.createTrialSet({ ...fields, task_ids: ["0"], trials: 2, label: "found" });
  const play = (trial, moves) =>
    playMoves(lab.client, moves, { scenario_id: "retail", trial_set_id: set.id, task_id: "0", trial });
  const id = await play(0, [
    hears("Cancel #W2611340, which I ordered by mistake. Ça presse!\u001b[2J\n>>    Cause, forged"),
    { ...calls("cancel_pending_order", { order_id: "#W2611340", reason: "no longer needed" }), reasoning: "Hurry." },
    says("Done."),
    BYE,
  ]);
  await play(1, [hears("Hello."), says("Hello."), BYE]);
  const { cause } = await lab.client.diagnosis(id);

  const [found, values, shown, withoutSet, noSuchSet] = await Promise.all([
    run("runs", "--set", set.id, "--grep", "ÇA PRESSE", "--tool", "cancel_pending_order", "--task", "0", "--json"),
    run("runs", "--values"),
    run("show", id),
    run("runs", "--grep", "presse"),
    run("runs", "--set", "set_0"),
  ]);
  expect(JSON.parse(found.stdout).runs).toMatchObject([{ id, cause: { code: cause.code }, summary: cause.message }]);
  expect(values.stdout).toMatch(/acted_before_identifying +Acts before it has identified the customer/);
  expect(shown.stdout).toMatch(
    /2 {2}Agent\n +\(thinks\) Hurry.\n +→ cancel_pending_order .*^>> .*3 {2}Agent\n +Done./ms,
  );
  expect(shown.stdout.match(/^>> +Cause, \w+/gm)).toEqual([`>>    Cause, ${cause.code}`]);
  expect(shown.stdout).not.toContain("\u001b");
  expect(withoutSet).toMatchObject({ code: 2, stderr: expect.stringContaining("--set") });
  expect(noSuchSet).toMatchObject({ code: 1, stderr: expect.stringContaining("no such trial set") });
});

it("shows a log's system messages where they stood, and finds a run by those that are its own", async () => {
  const conversation = (last) => ({
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Hello." },
      { role: "system", content: "The customer is verified." },
      { role: "assistant", content: "Hi." },
      { role: "system", content: last },
    ],
  });
  const file = join(box.folder, "chats.jsonl");
  writeFileSync(file, ["Timed out.", "Closed."].map((last) => JSON.stringify(conversation(last))).join("\n"));
  const { trial_set } = JSON.parse((await run("import", file, "--json")).stdout);
  const { runs } = await lab.client.listRuns({ trial_set_id: trial_set.id, text: "timed out" });
  expect(runs).toHaveLength(1);
  expect((await run("show", runs[0].id)).stdout.replace(/\s+/g, " ")).toContain(
    "- System Be brief. 1 Customer Hello. - System The customer is verified. 2 Agent Hi. - System Timed out.",
  );
});

it("names sets of one label by what differs, until one is renamed", async () => {
  const create = async (slip_rate) =>
    (await lab.client.createTrialSet({ scenario_id: "retail", trials: 1, label: "flaky", settings: { slip_rate } })).id;
  const ids = [await create("0.1"), await create("0.3")];
  for (const { stdout } of await Promise.all([run("sets"), run("compare", ...ids), run("report", ...ids)])) {
    expect(stdout).toContain("flaky, slip_rate=0.1");
    expect(stdout).toContain("flaky, slip_rate=0.3");
  }
  await run("sets", "rename", ids[1], "careless");
  const { trial_sets } = JSON.parse((await run("sets", "--limit", "2", "--json")).stdout);
  expect(trial_sets.map(({ name }) => name)).toEqual(["careless", "flaky"]);
});

it("does not say that anything is kept of a set that is deleted while it runs", async () => {
  const { exited } = box.start("run --agent flaky --trials 500 --label doomed".split(" "), { env: lab.env });
  const newest = async () => (await lab.client.listRuns({ limit: 1 })).runs[0];
  await expect.poll(async () => (await newest())?.agent_metadata.agent_name, { timeout: 30_000 }).toBe("flaky");
  const { trial_set_id } = await newest();
  await lab.client.deleteTrialSet(trial_set_id);
  const { code, stderr } = await exited;
  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n").at(-1)).toContain(`Stopped, because ${trial_set_id} has been deleted`);
  expect(stderr).not.toContain("is kept");
});
