import type { Value } from "../../../scenarios/tau/python/values.ts";
import type { EditionName } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import type { Folder } from "./folder.ts";
import { readPythonJson } from "./tasks.ts";

const SPLIT_FILE = /^tasks_([a-z][\w-]*)\.(py|json)$/;

export interface SplitFile {
  name: string;
  split: string;
  isPython: boolean;
}

/** Lists a folder's files that are named tasks_SPLIT.py or tasks_SPLIT.json. */
export function splitFilesIn(folder: Folder): SplitFile[] {
  return folder.names.flatMap((name) => {
    const [, split, extension] = SPLIT_FILE.exec(name) ?? [];
    return split ? [{ name, split, isPython: extension === "py" }] : [];
  });
}

export function hasTaskFile(folder: Folder): boolean {
  return folder.has("tasks.json") || folder.has("split_tasks.json") || splitFilesIn(folder).length > 0;
}

/** Both editions have files named tasks_SPLIT.json, so where the names do not settle it, the tasks in them do. */
export async function editionOfFolder(folder: Folder): Promise<EditionName> {
  if (folder.has("tasks.json") || folder.has("split_tasks.json")) return "tau2-bench";
  for (const { name, isPython } of splitFilesIn(folder)) {
    const file = isPython ? undefined : folder.find(name);
    if (!file || editionOfTasks(await readPythonJson(file, folder.shown(file))) !== "tau2-bench") return "tau-bench";
  }
  return "tau2-bench";
}

function editionOfTasks(content: Value): EditionName | undefined {
  const first = Array.isArray(content) ? content[0] : content;
  if (!(first instanceof Map)) return undefined;
  if (first.has("user_scenario") || first.has("evaluation_criteria")) return "tau2-bench";
  return first.has("instruction") ? "tau-bench" : undefined;
}

const OTHER_EDITION: Record<EditionName, string> = {
  "tau-bench":
    "it holds τ²-bench's tasks, beside τ-bench's. Move it to a folder of its own, as tasks.json, with its db.json and policy.md",
  "tau2-bench":
    "it holds τ-bench's tasks, in a folder that is laid out for τ²-bench's. Name it tasks_test.json, in a folder with no tasks.json or split_tasks.json",
};

/** Returns the list in a task file. If the file holds anything else, the error says what it appears to be. */
export function taskListIn(content: Value, shown: string, edition: EditionName): Value[] {
  const refuse = (why: string): never => {
    throw new FileError(`Cannot read ${shown}: ${why}.`);
  };
  const first = Array.isArray(content) ? content[0] : content;
  const has = (key: string) => first instanceof Map && first.has(key);
  if (["simulations", "simulation_index", "traj", "termination_reason"].some(has))
    refuse("it holds results, and not tasks. Move it out of the folder, and give it to tavernbench import");
  if (!Array.isArray(content)) {
    if (has("tasks")) refuse('it is an object with the list in "tasks". Save that list alone');
    if (editionOfTasks(content)) refuse("it holds one task, and not a list. Put [ and ] around it");
    return refuse("it is not a list of tasks. Write it as [{...}, {...}], with one object for each task");
  }
  if (content.length === 0) refuse("its list of tasks is empty. Add a task, or remove the file");
  if ((editionOfTasks(content) ?? edition) !== edition) refuse(OTHER_EDITION[edition]);
  return content;
}
