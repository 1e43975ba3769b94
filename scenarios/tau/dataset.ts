import type { StoredDataset } from "../../core/episode/dataset.ts";
import { SharedData } from "../../core/episode/shared-data.ts";
import type { DeterministicInputs } from "../../core/protocol/run.ts";
import type { Tables } from "./database.ts";
import type { Domain, TaskContext } from "./domain.ts";
import { contextOfTask } from "./initial-data.ts";
import type { DatasetContent, Task } from "./wire.ts";

/** A data set that is indexed for play. One copy serves every run in an isolate. */
export interface LoadedDataset {
  id: string;
  userGuidelines: string | undefined;
  policy: string;
  /** Detects writes to the tables and the splits, which no run may change. */
  shared: SharedData;
  tables: Tables;
  splits: ReadonlyMap<string, ReadonlyMap<string, Task>>;
}

const loadedDatasets = new WeakMap<StoredDataset, LoadedDataset>();

/** Returns a cached copy for each stored data set. If a bug in some run has written to that copy, it is rebuilt. */
export function loadDataset(stored: StoredDataset<DatasetContent>): LoadedDataset {
  const earlier = loadedDatasets.get(stored);
  if (earlier?.shared.isIntact()) return earlier;
  const loaded = index(stored);
  loadedDatasets.set(stored, loaded);
  return loaded;
}

function index({ id, content }: StoredDataset<DatasetContent>): LoadedDataset {
  const { policy, user_guidelines, tables, splits } = content;
  const shared = new SharedData(id);
  const tableOf = (name: string, records: [string, string][]) => shared.map(`table ${name}`, records);
  const splitOf = (name: string, tasks: Task[]) =>
    shared.map(
      `split ${name}`,
      tasks.map((task) => [task.id, task]),
    );
  return {
    id,
    policy,
    shared,
    userGuidelines: user_guidelines,
    tables: shared.map(
      "tables",
      Object.entries(tables).map(([name, records]) => [name, tableOf(name, records)]),
    ),
    splits: shared.map(
      "splits",
      Object.entries(splits).map(([name, tasks]) => [name, splitOf(name, tasks)]),
    ),
  };
}

export type TaskAddress = Pick<DeterministicInputs, "split" | "task_id">;

export function taskContext(domain: Domain, dataset: LoadedDataset, address: TaskAddress): TaskContext {
  const { split = domain.edition.defaultSplit, task_id } = address;
  const task = tasksOf(domain, dataset, split).get(task_id);
  if (!task) throw new Error(`${dataset.id} has no task ${task_id} in ${split}.`);
  return contextOfTask(domain, dataset.tables, task);
}

const byPosition = new WeakMap<object, ReadonlyMap<string, Task>>();

/** Returns a split's tasks by the ids that runs use, which are positions if the domain hides its task ids. */
export function tasksOf(domain: Domain, { shared, splits }: LoadedDataset, split: string): ReadonlyMap<string, Task> {
  const tasks = splits.get(split);
  if (!tasks || !domain.hidesTaskIds) return tasks ?? new Map();
  const numbered =
    byPosition.get(tasks) ??
    shared.map(
      `positions in ${split}`,
      [...tasks.values()].map((task, index) => [String(index), task]),
    );
  byPosition.set(tasks, numbered);
  return numbered;
}
