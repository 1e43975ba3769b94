// Scores the diagnosis against labelled failures. With --fit it first writes the ranker's weights.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { detect, shortlist } from "../../core/diagnosis/diagnose.ts";
import { rank } from "../../core/diagnosis/ranker.ts";
import { pick, seededRandom } from "../../core/episode/random.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { ROOT } from "../support/command.ts";
import { labelledRuns } from "../support/labelled-runs.ts";
import { HAS_REFERENCE } from "../support/reference.ts";
import { fitWeights } from "./fit.ts";

const FOLDS = 10;
const RESAMPLES = 1000;
const BANDS = [0, 0.3, 0.5, 0.8, 1.01];

const flag = { type: "boolean" };
const { values: flags } = parseArgs({ options: { fit: flag, misses: flag } });
if (!HAS_REFERENCE) throw new Error("This needs the reference data: set TAVERNBENCH_REFERENCE_DATA.");

const examples = (await labelledRuns()).map(({ run, trace, scenario, ...example }) => {
  const { episode, placed } = detect(run, trace, scenario);
  const stepOf = ({ action_sequence }) => episode.actions[action_sequence - 1]?.request.source_index;
  return {
    ...example,
    domain: scenario.identity.id,
    placed,
    stepOf,
    steps: placed.map(({ candidate }) => stepOf(candidate)),
  };
});
if (flags.fit)
  writeFileSync(join(ROOT, "core/diagnosis/weights.json"), `${JSON.stringify(fitWeights(examples), null, 2)}\n`);

const foldOf = ({ task }) => Number.parseInt(sha256Hex(`fold ${task}`).slice(0, 8), 16) % FOLDS;
const crossValidated = [...Map.groupBy(examples, foldOf)].flatMap(([fold, heldOut]) => {
  const fitted = fitWeights(examples.filter((example) => foldOf(example) !== fold));
  return heldOut.map((example) => score(example, fitted));
});
report(`All the labelled runs, cross-validated over tasks in ${FOLDS} folds`, crossValidated);

const fromTheRest = fitWeights(examples.filter(({ isSetAside }) => !isSetAside));
report(
  "The third of the tasks that was set aside, with weights fitted to the rest",
  examples.filter(({ isSetAside }) => isSetAside).map((example) => score(example, fromTheRest)),
);

function score(example, fitted) {
  const { label, placed, stepOf } = example;
  const shown = shortlist(rank(placed, fitted));
  const [cause] = shown;
  const [exact, owner] = [stepOf(cause) === label.step, cause.owner === label.owner];
  return {
    ...example,
    shown,
    confidence: cause.confidence,
    exact,
    near: exact || label.also.includes(stepOf(cause)),
    three: shown.some((one) => stepOf(one) === label.step),
    owner,
    both: exact && owner,
    seen: placed.some(({ candidate }) => stepOf(candidate) === label.step && candidate.owner === label.owner),
  };
}

function report(title, scored) {
  console.log(`\n${title}\n`);
  const line = (name, ...cells) =>
    console.log(
      name.padEnd(30) +
        cells
          .map((cell) => String(cell).padEnd(17))
          .join("")
          .trimEnd(),
    );
  line("", "Runs", "Exact action", "Or one also fair", "In the top three", "Owner", "Among candidates");
  const groups = [
    ["All", scored],
    ...["labelledBy", "domain"].flatMap((field) => [...Map.groupBy(scored, (one) => one[field])]),
    ...[...Map.groupBy(scored, ({ label }) => `  ${label.kind}`)].sort(([, a], [, b]) => b.length - a.length),
  ];
  for (const [name, group] of groups)
    line(name, group.length, ...["exact", "near", "three", "owner", "seen"].map((measure) => share(group, measure)));
  console.log();
  line("Confidence", "Runs", "Mean", "Action and owner", "Owner");
  for (const [index, from] of BANDS.slice(0, -1).entries()) {
    const band = scored.filter(({ confidence }) => confidence >= from && confidence < BANDS[index + 1]);
    const mean = band.reduce((total, { confidence }) => total + confidence, 0) / band.length;
    if (band.length > 0) line(`from ${from}`, band.length, mean.toFixed(2), share(band, "both"), share(band, "owner"));
  }
  if (!flags.misses) return;
  for (const { label, shown, stepOf, seen } of scored.filter(({ both }) => !both)) {
    const ours = shown
      .map((one) => `${stepOf(one)} ${one.owner} ${one.signs[1]} ${one.confidence.toFixed(2)}`)
      .join(" | ");
    console.log(
      `${label.file} ${label.task_id}/${label.trial}: ${label.step} ${label.owner} ${label.kind}${seen ? "" : " (unseen)"} <- ${ours}`,
    );
  }
}

/** A percentage, with a 95% interval from resampling whole tasks, since the runs of one task fail alike. */
function share(scored, measure) {
  const tasks = [...Map.groupBy(scored, ({ task }) => task).values()];
  const rate = (runs) => Math.round((100 * runs.filter((one) => one[measure]).length) / runs.length);
  const random = seededRandom(measure);
  const rates = Array.from({ length: RESAMPLES }, () => rate(tasks.flatMap(() => pick(random, tasks)))).sort(
    (a, b) => a - b,
  );
  return `${rate(scored)}% (${rates[0.025 * RESAMPLES]}-${rates[0.975 * RESAMPLES]})`;
}
