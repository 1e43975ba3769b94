import { afterAll, beforeAll, expect, it } from "vitest";
import { configure } from "../../clients/agents/built-in.ts";
import { playRun } from "../../clients/runner/play-run.ts";
import { runSet } from "../../clients/runner/run-set.ts";
import { Client } from "../../sdk/index.ts";
import { sandbox } from "../support/command.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const never = new AbortController().signal;
const QUIET = { begin() {}, ended() {}, finish() {} };

async function play(act, { client = lab.client, ...options } = {}) {
  const started = await client.startRun({ scenario_id: "missing_apprentice" });
  return playRun({ act }, { client, view: { ...started, history: [] }, timeoutMs: 60_000, signal: never, ...options });
}

it.each([
  ["hangs", () => new Promise(() => {}), "ran out of time"],
  [
    "crashes",
    () => Promise.reject(new Error(`Bad call\nwith tb_${"a".repeat(32)}`)),
    "Bad call\nwith [credential removed]",
  ],
  ["sends too much", () => ({ action: "observe", arguments: "x".repeat(40_000) }), "over the limit"],
])("scores an agent that %s", async (_name, act, detail) => {
  expect(await play(act, { timeoutMs: 1000 })).toMatchObject({
    reason: "agent_failed",
    passed: false,
    detail: expect.stringContaining(detail),
  });
});

it("does not charge an agent for a slow lab", async () => {
  const slowly = async (...request) => {
    await new Promise((resolve) => setTimeout(resolve, 600));
    return fetch(...request);
  };
  const client = Client.fromEnv(lab.env, { fetch: slowly });
  const outcome = await play(({ history }) => (history.length < 3 ? { action: "observe" } : null), {
    client,
    timeoutMs: 1000,
  });
  expect(outcome.reason).toBe("aborted");
});

it("ends a run unscored when it is stopped while the agent thinks", async () => {
  const stop = new AbortController();
  const think = () => new Promise(() => stop.abort());
  expect(await play(think, { signal: stop.signal })).toMatchObject({ reason: "infrastructure", passed: null });
});

it("finishes 200 episodes at concurrency 32 with every seal verified", {
  tags: ["long"],
  timeout: 240_000,
}, async () => {
  const set = await lab.client.createTrialSet({ label: "many", scenario_id: "missing_apprentice", trials: 200 });
  const configuration = configure("flaky", { seed: "many", slipRate: 0.3 });
  const { report } = await runSet(
    lab.client,
    set.id,
    { configuration, concurrency: 32, timeoutMs: 60_000, signal: never },
    QUIET,
  );
  expect(report).toMatchObject({ scored: 200, complete: true, replaced: 0 });

  const seals = new Set();
  for (const { run_id } of report.tasks[0].trials) seals.add((await lab.client.export(run_id)).integrity.sealed_sha256);
  expect(seals.size).toBe(200);
});
