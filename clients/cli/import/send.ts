import pMap from "p-map";
import type { ImportedRun } from "../../../core/protocol/finished-run.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { judgedAssertions } from "../../../scenarios/tau/grade.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import type { Client } from "../../../sdk/client.ts";
import type { Results } from "../../formats/results/results.ts";
import { type SendableRun, sendableRun } from "../../formats/results/sendable-run.ts";
import type { RecordedRun } from "../../formats/results/trials.ts";
import { showProgress } from "../progress.ts";
import { type Disagreement, findDisagreements } from "./disagreements.ts";

const CONCURRENCY = 4;
/** A character takes at most three bytes, so a batch of this size is well within the route's limit. */
const BATCH_CHARS = 1_000_000;

export interface Regraded extends Pick<ImportedRun, "run_id" | "outcome" | "findings"> {
  recorded: RecordedRun;
  disagreements: Disagreement[];
  isMasked: boolean;
}

/** Sends the runs a batch at a time. Once `signal` is aborted no further batch is sent, and fewer runs are returned. */
export async function sendRuns(
  client: Client,
  setId: string,
  { runs, secrets }: Results<RecordedRun>,
  tasks: Task[],
  signal: AbortSignal,
): Promise<Regraded[]> {
  const taskOf = new Map(tasks.map((task) => [task.id, task]));
  const mayNeedJudge = new Set(tasks.filter((task) => judgedAssertions(task).length > 0).map(({ id }) => id));
  const progress = showProgress();
  const send = async (batch: RecordedRun[]): Promise<Regraded[]> => {
    if (signal.aborted) return [];
    const sendable = batch.map((run) => sendableRun(run, taskOf.get(run.task_id), secrets));
    const replies = await client.importRuns(
      setId,
      sendable.map(({ body }) => body),
    );
    return replies.map((reply, index) => {
      const [recorded, { body, isMasked }] = [batch[index] as RecordedRun, sendable[index] as SendableRun];
      const { run_id, outcome, findings } = reply;
      progress.ended(`task ${recorded.task_id}, trial ${recorded.recorded_trial}`, outcome);
      return { recorded, run_id, outcome, findings, isMasked, disagreements: findDisagreements(recorded, body, reply) };
    });
  };
  progress.begin(runs.length);
  const batches = inBatches(runs, mayNeedJudge);
  return (await pMap(batches, send, { concurrency: CONCURRENCY }).finally(() => progress.finish())).flat();
}

/** A run that may need a judge goes alone, so that the judge's calls overlap. */
function inBatches(runs: RecordedRun[], mayNeedJudge: Set<string>): RecordedRun[][] {
  const batches: RecordedRun[][] = [];
  let room = 0;
  for (const run of runs) {
    const last = batches.at(-1);
    const size = mayNeedJudge.has(run.task_id) ? BATCH_CHARS : run.chars;
    if (last && size <= room && last.length < LIMITS.importRuns) last.push(run);
    else {
      batches.push([run]);
      room = BATCH_CHARS;
    }
    room -= size;
  }
  return batches;
}
