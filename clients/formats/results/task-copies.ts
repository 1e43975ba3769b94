import { sameJson } from "../../../core/protocol/canonical-json.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import { refuseFile } from "./refuse-file.ts";

/** The copies of tasks that results embed. A set has one version of each task, so a second version is refused. */
export class TaskCopies {
  readonly #byId = new Map<string, Task>();

  /** `place` is where this copy was found. */
  add(task: Task, place: string): void {
    const earlier = this.#byId.get(task.id);
    if (!earlier) this.#byId.set(task.id, task);
    const field = earlier && differingField(earlier, task);
    if (!field) return;
    const cause = field === "user_id" ? "join two splits" : "join runs from before and after the task was edited";
    refuseFile(
      place,
      `it has another task ${clipped(task.id, 120)} than an earlier result, with a different ${JSON.stringify(field)}. The file may ${cause}. Put each version's runs in a file of their own`,
    );
  }

  list(ids?: Set<string>): Task[] {
    return [...this.#byId.values()].filter(({ id }) => !ids || ids.has(id));
  }
}

/** The first field in which two copies of a task differ. A customer's script is left out, since no results file has it. */
export function differingField(a: Task, b: Task): string | undefined {
  const fields = new Set(["user_id", ...Object.keys(a), ...Object.keys(b)] as (keyof Task)[]);
  return [...fields].find((field) => field !== "script" && !sameJson(a[field], b[field]));
}
