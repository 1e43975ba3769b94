import type { StoredDataset } from "../../core/episode/dataset.ts";
import type { DeterministicInputs } from "../../core/protocol/run.ts";
import type { Tables } from "./database.ts";
import type { Domain, TaskContext } from "./domain.ts";
import type { DatasetContent, Task } from "./wire.ts";

/** Ready to play. One copy serves every run in an isolate. */
export interface LoadedDataset {
  id: string;
  userGuidelines: string | undefined;
  policy: string;
  tables: Tables;
  splits: ReadonlyMap<string, ReadonlyMap<string, Task>>;
}

const loadedDatasets = new WeakMap<StoredDataset, LoadedDataset>();

/** The same stored data set gives the same copy. */
export function loadDataset(stored: StoredDataset<DatasetContent>): LoadedDataset {
  const loaded = loadedDatasets.get(stored) ?? index(stored);
  loadedDatasets.set(stored, loaded);
  return loaded;
}

function index({ id, content }: StoredDataset<DatasetContent>): LoadedDataset {
  const { policy, user_guidelines, tables, splits } = content;
  const byId = (tasks: Task[]) => new Map(tasks.map((task) => [task.id, task]));
  return {
    id,
    policy,
    userGuidelines: user_guidelines,
    tables: new Map(Object.entries(tables).map(([name, records]) => [name, new Map(records)])),
    splits: new Map(Object.entries(splits).map(([name, tasks]) => [name, byId(tasks)])),
  };
}

export type TaskAddress = Pick<DeterministicInputs, "split" | "task_id">;

export function taskContext(domain: Domain, dataset: LoadedDataset, address: TaskAddress): TaskContext {
  const { split = domain.edition.defaultSplit, task_id } = address;
  const task = tasksOf(domain, dataset, split).get(task_id);
  if (!task) throw new Error(`${dataset.id} has no task ${task_id} in ${split}.`);
  return { domain, tables: dataset.tables, task };
}

const byPosition = new WeakMap<object, ReadonlyMap<string, Task>>();

/** A split's tasks, by the ids that runs know them by. */
export function tasksOf(domain: Domain, { splits }: LoadedDataset, split: string): ReadonlyMap<string, Task> {
  const tasks = splits.get(split) ?? new Map<string, Task>();
  if (!domain.hidesTaskIds) return tasks;
  const numbered = byPosition.get(tasks) ?? new Map([...tasks.values()].map((task, index) => [String(index), task]));
  byPosition.set(tasks, numbered);
  return numbered;
}
