import { z } from "zod";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import { dumps } from "../../../scenarios/tau/python/json.ts";
import type { Value } from "../../../scenarios/tau/python/values.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import { parsed, taskFrom, UpstreamTask, withExactArguments } from "../datasets/tasks.ts";
import { Message, movesOf } from "./moves.ts";
import { refuseFile } from "./refuse-file.ts";
import type { ParsedRun, Results } from "./results.ts";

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

const UPSTREAM_MAX_ACTIONS = 30;

/** Reads a τ-bench results file, which is one array with an entry for each run. */
export function readFirstEdition(file: string, content: Value[]): Results<ParsedRun> {
  const results = content.map((entry, index) => parsed(Result, withExactArguments(entry), `${file}, result ${index}`));
  const runs = results.map(({ task_id, trial, reward, traj, info }) => ({
    task_id: String(task_id),
    trial,
    recorded_reward: reward,
    moves: movesOf(traj),
    cutOff: {
      reason: "aborted_upstream" as const,
      detail: typeof info?.error === "string" ? info.error : "Its record stops before an ending.",
    },
  }));

  // The file does not record its step limit, but a run that reached it shows what it was.
  const hitStepLimit = results.some(({ traj, info }) => traj.length > 0 && info?.reward_info === null);
  const steps = runs.map(({ moves }) => moves.filter(({ action }) => !action.actor).length);
  const max_actions = Math.max(...steps, hitStepLimit ? 1 : UPSTREAM_MAX_ACTIONS);
  return {
    edition: "tau-bench",
    max_actions,
    runs,
    tasks: embeddedTasks(file, results),
    sha256: sha256Hex(dumps(content, true)),
  };
}

/** Collects the copies of the tasks that the results embed. An aborted run has none, so a task may be missing. */
function embeddedTasks(file: string, results: z.infer<typeof Result>[]): Task[] {
  const tasks = new Map<string, Task>();
  for (const [index, { task_id, info }] of results.entries()) {
    if (!info?.task) continue;
    const task = taskFrom(String(task_id), info.task);
    const first = tasks.get(task.id) ?? task;
    if (first.user_id !== task.user_id) {
      refuseFile(file, `result ${index} has another task ${task.id} than an earlier one. It may join two splits`);
    }
    tasks.set(task.id, first);
  }
  return [...tasks.values()];
}
