import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { playRecordedFile, recordedFiles } from "./recorded-runs.ts";
import { REFERENCE } from "./reference.ts";

/** The reference data's labels, and this project's own for other failures in the same data. Both are model-labelled. */
const LABEL_FILES = {
  reference: join(REFERENCE, "failures/labels.jsonl"),
  own: join(import.meta.dirname, "more-labels.jsonl"),
};

/**
 * Every labelled failure, as `{label, labelledBy, task, isSetAside, scenario, run, trace}`. A third of the tasks, chosen
 * by a hash, are set aside: the detectors were not written from them.
 */
export async function labelledRuns() {
  const labels = Object.entries(LABEL_FILES).flatMap(([labelledBy, path]) =>
    readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line) => ({ label: JSON.parse(line), labelledBy })),
  );
  const found = [];
  for (const file of recordedFiles()) {
    const played = await playRecordedFile(file);
    for (const { label, labelledBy } of labels.filter(({ label }) => label.file === basename(file))) {
      const { scenario, run, trace } = played.find(
        ({ recorded }) => recorded.task_id === String(label.task_id) && recorded.recorded_trial === label.trial,
      );
      const task = `${scenario.identity.id} ${label.task_id}`;
      const isSetAside = Number.parseInt(sha256Hex(task).slice(0, 8), 16) % 3 === 0;
      found.push({ label, labelledBy, task, isSetAside, scenario, run, trace });
    }
  }
  return found;
}
