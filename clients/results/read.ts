import { z } from "zod";
import type { Task } from "../../protocol/dataset.ts";
import { sha256Hex } from "../../protocol/digest.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { dumps } from "../../scenarios/tau/python/json.ts";
import { FileError } from "../cli/errors.ts";
import { parsed, readPythonJson, taskFrom, UpstreamTask, withExactArguments } from "../datasets/tasks.ts";
import { Message, type Move, movesOf } from "./moves.ts";

const Id = z.union([z.int(), z.string().min(1)]);

const Result = z.object({
  task_id: Id,
  trial: Id.nullish(),
  reward: z.number(),
  traj: z.array(Message),
  info: z
    .object({ task: UpstreamTask.nullish(), error: z.unknown().optional(), reward_info: z.unknown().optional() })
    .nullish(),
});

export interface RecordedRun {
  task_id: string;
  /** From 0, whatever the file counts from. */
  trial: number;
  recorded_trial: number | string;
  recorded_reward: number;
  moves: Move[];
  /** The harness stopped it at its step limit. */
  ranOut: boolean;
  error: string | undefined;
}

export interface Results {
  runs: RecordedRun[];
  /** Those that the file has a copy of. An aborted run has none. */
  tasks: Task[];
  /** Of its content, however it is laid out. */
  sha256: string;
}

/** Reads and checks a τ-bench results file. */
export async function readResults(file: string): Promise<Results> {
  const content = await readPythonJson(file);
  if (!Array.isArray(content) || content.length === 0)
    throw new FileError(`Cannot import ${file}: ${whatItIs(content)}.`);
  if (content[0] instanceof Map && content[0].has("instruction")) {
    throw new FileError(
      `Cannot import ${file}: it holds tasks, and not results. Add its folder with tavernbench datasets add.`,
    );
  }
  const results = content.map((entry, index) => parsed(Result, withExactArguments(entry), `${file}, result ${index}`));

  // With no trial numbers, a task's results count in the order of the file.
  const seen = new Map<string, (number | string)[]>();
  const recordedTrials = results.map(({ task_id, trial }, index) => {
    const earlier = seen.get(String(task_id)) ?? [];
    const own = trial ?? earlier.length;
    if (earlier.includes(own))
      throw new FileError(`Cannot import ${file}: result ${index} repeats task ${task_id}, trial ${own}.`);
    seen.set(String(task_id), [...earlier, own]);
    return own;
  });
  const trials = [...new Set(recordedTrials)].sort(naturally);
  if (trials.length > LIMITS.trials || trials.length * seen.size > LIMITS.slots) {
    throw new FileError(
      `Cannot import ${file}: a set holds ${LIMITS.trials} trials of a task, and ${LIMITS.slots} in all. Split the file.`,
    );
  }

  const runs = results.map(({ task_id, reward, traj, info }, index): RecordedRun => {
    const recorded_trial = recordedTrials[index] ?? 0;
    return {
      ...{ task_id: String(task_id), trial: trials.indexOf(recorded_trial), recorded_trial, recorded_reward: reward },
      moves: movesOf(traj),
      ranOut: traj.length > 0 && info?.reward_info === null,
      error: typeof info?.error === "string" ? info.error : undefined,
    };
  });
  runs.sort((a, b) => naturally(a.task_id, b.task_id) || a.trial - b.trial);
  return { runs, tasks: embeddedTasks(file, results), sha256: sha256Hex(dumps(content, true)) };
}

function embeddedTasks(file: string, results: z.infer<typeof Result>[]): Task[] {
  const tasks = new Map<string, Task>();
  for (const [index, { task_id, info }] of results.entries()) {
    if (!info?.task) continue;
    const task = taskFrom(String(task_id), info.task);
    const first = tasks.get(task.id) ?? task;
    if (first.user_id !== task.user_id) {
      throw new FileError(
        `Cannot import ${file}: result ${index} has another task ${task.id} than an earlier one. It may join two splits.`,
      );
    }
    tasks.set(task.id, first);
  }
  return [...tasks.values()];
}

function whatItIs(content: unknown): string {
  if (Array.isArray(content)) return "it has no results";
  const has = (key: string) => content instanceof Map && content.has(key);
  if (has("simulations") || has("simulation_index")) return "it is from τ²-bench, which this release does not read";
  if (has("trace") && has("integrity")) return "it is an exported run. Check that with tavernbench verify";
  return "it is not a τ-bench results file, which is one JSON array of {task_id, reward, info, traj, trial}";
}

function naturally(a: number | string, b: number | string): number {
  return typeof a === "number" && typeof b === "number"
    ? a - b
    : String(a).localeCompare(String(b), "en", { numeric: true });
}
