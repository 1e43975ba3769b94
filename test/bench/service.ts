import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readCheckout } from "../../clients/formats/datasets/checkout.ts";
import { identify } from "../../core/episode/dataset.ts";
import { advance, begin } from "../../core/episode/progress.ts";
import { assembleTau2Checkout, CHECKOUT, CHECKOUT_OPTIONS, HAS_REFERENCE } from "../support/reference.ts";
import { scenarioOn } from "../support/scenarios.ts";
import { median } from "./measure.ts";

/** τ-bench's own harness, for one episode: its CPU time and the memory of its open environment. Not measured here. */
const UPSTREAM = { retail: { cpuMs: 464, megabytes: 6.1 }, airline: { cpuMs: 1076, megabytes: 13.7 } };
const ROUNDS = 41;
const OPEN_RUNS = 1000;
const kept = [];

/** An episode's load, tools and grading in process, and what an open run holds. */
export async function benchService() {
  console.log("\nAn episode in process: every task's setup and reference actions, and then the grader");
  if (!HAS_REFERENCE) return console.log("  Skipped: set TAVERNBENCH_REFERENCE_DATA.");
  const folder = assembleTau2Checkout(mkdtempSync(join(tmpdir(), "tau2-")));
  const subjects = [
    ...(await readCheckout(CHECKOUT, CHECKOUT_OPTIONS)),
    ...(await readCheckout(folder, CHECKOUT_OPTIONS)),
  ]
    .map(identify)
    .map(load);
  rmSync(folder, { recursive: true });
  // In turns, so that a busy moment falls on all of them.
  for (let round = 0; round < ROUNDS; round++) for (const subject of subjects) subject.playAll();

  const first = subjects.filter(({ edition }) => edition === "tau-bench");
  for (const { id, edition, rounds, coldMs, shared, each } of subjects) {
    const cpuMs = median(rounds);
    console.log(
      `  ${edition} ${id}: ${cpuMs.toFixed(2)} ms of CPU, and ${(each / 1000).toFixed(1)} kB for each open run (target 100 kB)`,
    );
    console.log(`    the first pass, with the data's one load: ${(rounds[0] + coldMs).toFixed(2)} ms`);
    console.log(
      `    ${((shared + 100 * each) / 1e6).toFixed(1)} MB for the data and 100 open runs, of an isolate's 128 MB`,
    );
    if (edition === "tau-bench") {
      const upstream = UPSTREAM[id];
      console.log(
        `    ${Math.round(upstream.cpuMs / cpuMs)}× faster than upstream's ${upstream.cpuMs} ms (target 100×), which holds ${upstream.megabytes} MB`,
      );
      continue;
    }
    for (const base of first.filter((other) => other.id === id || !UPSTREAM[id])) {
      const [time, memory] = [cpuMs / median(base.rounds), each / base.each].map((ratio) => ratio.toFixed(2));
      console.log(`    ${time}× the CPU and ${memory}× the memory of the first edition's ${base.id} (target 1×)`);
    }
  }
}

function load({ id, text }) {
  // Nothing is let go until the end, or its collection would count against the next figure.
  kept.push(text);
  const heapAtStart = heapBytes();
  const { result: content, ms } = cpu(() => JSON.parse(text));
  const dataset = { id, content };
  const taskIds = scenarioOn(dataset).tasks.ids();

  function open(task_id) {
    const scenario = scenarioOn(dataset);
    const inputs = { ...scenario.defaultInputs, task_id, user: { kind: "recorded" } };
    const { actions, outputs, reward_basis } = scenario.hidden(inputs);
    const calls = actions
      .filter(({ name }) => reward_basis || !name.startsWith("transfer"))
      .map((call) => ({ action: "call_tool", ...call }));
    let progress = begin(scenario, inputs);
    for (const request of [...calls, { action: "respond", content: outputs.join(" ") }])
      ({ progress } = advance(scenario, progress, request));
    return { scenario, progress };
  }
  function episode(taskId) {
    const { scenario, progress } = open(taskId);
    const { outcome, state } = advance(scenario, progress, {
      action: "respond",
      actor: "user",
      content: "###STOP###",
    }).progress;
    if (!outcome.passed && state.phase !== "judge") throw new Error(`${content.scenario_id} ${taskId} did not pass.`);
  }

  const rounds = [];
  const playAll = () => rounds.push(cpu(() => taskIds.forEach(episode)).ms / taskIds.length);
  playAll();
  kept.push(dataset);
  const shared = heapBytes() - heapAtStart;
  kept.push(Array.from({ length: OPEN_RUNS }, (_, index) => open(taskIds[index % taskIds.length])));
  const each = (heapBytes() - heapAtStart - shared) / OPEN_RUNS;
  return {
    id: content.scenario_id,
    edition: content.edition,
    playAll,
    rounds,
    coldMs: ms / taskIds.length,
    shared,
    each,
  };
}

function cpu(work) {
  const before = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(before);
  return { result, ms: (user + system) / 1000 };
}

function heapBytes() {
  for (let pass = 0; pass < 3; pass++) globalThis.gc();
  return process.memoryUsage().heapUsed;
}
