import { readCheckout } from "../../clients/datasets/checkout.ts";
import { advance, begin } from "../../scenarios/episode.ts";
import { findDomain } from "../../scenarios/registry.ts";
import { identify, loadDataset } from "../../scenarios/tau/dataset.ts";
import { customerService } from "../../scenarios/tau/scenario.ts";
import { CHECKOUT, HAS_REFERENCE } from "../support/reference.ts";
import { median } from "./measure.ts";

/** τ-bench's own harness, for one episode: its CPU time and the memory of its open environment. Not measured here. */
const UPSTREAM = { retail: { cpuMs: 464, megabytes: 6.1 }, airline: { cpuMs: 1076, megabytes: 13.7 } };
const ROUNDS = 9;
const OPEN_RUNS = 1000;
const kept = [];

/** An episode's load, tools and grading in process, and what an open run holds. */
export async function benchService() {
  console.log("\nA τ-bench episode in process: every test task's reference actions, and then the grader");
  if (!HAS_REFERENCE) return console.log("  Skipped: set TAVERNBENCH_REFERENCE_DATA.");
  for (const dataset of (await readCheckout(CHECKOUT)).map(identify)) benchDomain(dataset);
}

function benchDomain({ id, text }) {
  // Nothing is let go until the end, or its collection would count against the next figure.
  kept.push(text);
  const heapAtStart = heapBytes();
  const { result: content, ms: coldMs } = cpu(() => JSON.parse(text));
  const [domain, dataset] = [findDomain(content.scenario_id), loadDataset(id, content)];
  const tasks = [...dataset.splits.get("test").values()];

  function open(task) {
    const scenario = customerService(domain, dataset);
    let progress = begin(scenario, { ...scenario.defaultInputs, task_id: task.id, user: { kind: "recorded" } });
    const calls = task.actions
      .filter(({ name }) => !name.startsWith("transfer"))
      .map((call) => ({ action: "call_tool", ...call }));
    for (const request of [...calls, { action: "respond", content: task.outputs.join(" ") }])
      ({ progress } = advance(scenario, progress, request));
    return { scenario, progress };
  }
  function episode(task) {
    const { scenario, progress } = open(task);
    const { outcome } = advance(scenario, progress, {
      action: "respond",
      actor: "user",
      content: "###STOP###",
    }).progress;
    if (!outcome.passed) throw new Error(`${domain.id} ${task.id} did not pass.`);
  }

  const rounds = Array.from({ length: ROUNDS }, () => cpu(() => tasks.forEach(episode)).ms / tasks.length);
  kept.push(dataset);
  const shared = heapBytes() - heapAtStart;
  const runs = Array.from({ length: OPEN_RUNS }, (_, index) => open(tasks[index % tasks.length]));
  kept.push(runs);
  const each = (heapBytes() - heapAtStart - shared) / runs.length;

  const { cpuMs, megabytes } = UPSTREAM[domain.id];
  const first = rounds[0] + coldMs / tasks.length;
  console.log(
    `  ${domain.id}: ${median(rounds).toFixed(2)} ms of CPU, ${Math.round(cpuMs / median(rounds))}× faster than upstream's ${cpuMs} ms (target 100×)`,
  );
  console.log(`    the first pass, with the data's one load: ${first.toFixed(2)} ms, ${Math.round(cpuMs / first)}×`);
  console.log(`    ${(each / 1000).toFixed(1)} kB for each open run, against ${megabytes} MB (target 100 kB)`);
  console.log(
    `    ${((shared + 100 * each) / 1e6).toFixed(1)} MB for the data and 100 open runs, of an isolate's 128 MB`,
  );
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
