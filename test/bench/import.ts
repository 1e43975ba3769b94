import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/command.ts";
import { CHECKOUT, HAS_REFERENCE, RECORDED_RUNS } from "../support/reference.ts";
import { median, timed } from "./measure.ts";

const ROUNDS = 3;
const REPORT_MEMORY = "data:text/javascript,process.on('exit',()=>console.error('kB',process.resourceUsage().maxRSS))";

/** Whole commands, on upstream's 200 recorded airline runs and on ten copies of them. */
export async function benchImport({ env }, box) {
  console.log("\nImporting, as whole commands");
  if (!HAS_REFERENCE) return console.log("  Skipped: set TAVERNBENCH_REFERENCE_DATA.");
  await box.run(["datasets", "add", CHECKOUT], { env });
  const runs = JSON.parse(readFileSync(RECORDED_RUNS, "utf8"));
  const copies = Array.from({ length: 10 }, (_, copy) => runs.map((run) => ({ ...run, trial: run.trial + 4 * copy })));
  const large = join(box.folder, "large.json");
  writeFileSync(large, JSON.stringify(copies.flat(), null, 2));

  async function measure(script, args) {
    let result;
    const node = [process.execPath, "--import", REPORT_MEMORY, join(ROOT, script)];
    const ms = await timed(async () => (result = await box.run(args, { env, node })));
    if (result.code !== 0) throw new Error(result.stderr);
    return { seconds: ms / 1000, megabytes: Number(/kB (\d+)\s*$/.exec(result.stderr)[1]) / 1000 };
  }
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push({
      played: await measure("test/bench/play-import.ts", [RECORDED_RUNS]),
      small: await measure("dist/cli.js", ["import", RECORDED_RUNS, "--label", `round ${round}`]),
      large: await measure("dist/cli.js", ["import", large, "--label", `round ${round}`]),
    });
  }
  const of = (pick) => median(rounds.map(pick)).toFixed(2);
  console.log(
    `  200 runs: ${of(({ small }) => small.seconds)} s, and action by action ${of(({ played }) => played.seconds)} s`,
  );
  console.log(`    ${of(({ played, small }) => played.seconds / small.seconds)}× faster (target 4×)`);
  console.log(`  2,000 runs: ${of(({ large }) => large.seconds)} s and ${of(({ large }) => large.megabytes)} MB`);
  console.log(`    ${of(({ large, small }) => large.seconds / small.seconds)}× the time of 200 (target 10×)`);
  console.log(`    ${of(({ large, small }) => large.megabytes / small.megabytes)}× the memory (target 1.5×)`);
}
