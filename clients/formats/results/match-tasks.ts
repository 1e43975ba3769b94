import { clipped, counted } from "../../../core/protocol/wording.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import { checksOf } from "./moves.ts";
import type { ParsedRun } from "./results.ts";

/** A customer may give a wrong id by mistake. If this share of them do, the task ids are more likely to be wrong. */
const STRANGERS_THAT_SHOW_A_SHUFFLE = 0.25;

export interface Matching {
  /** The runs, each under the task that it seems to be of. One whose task cannot be told has a `doubt`. */
  runs: ParsedRun[];
  /** Says which runs were filed under another task, if any were. */
  shuffle: string | null;
}

/**
 * Checks each run against its task, by the actions that its harness checked and by who its customer is. `allTasks` is
 * called only if some run does not fit.
 */
export function matchTasks(runs: ParsedRun[], own: Task[], allTasks: () => Task[]): Matching {
  const byId = new Map(own.map((task) => [task.id, { task, checks: checksOf(task.actions) }]));
  const failsChecks = ({ task_id, checks }: ParsedRun) =>
    Boolean(checks && byId.has(task_id) && checks !== byId.get(task_id)?.checks);
  const isStranger = (run: ParsedRun) => isAbout(run, byId.get(run.task_id)?.task) === false;
  const strangers = runs.filter((run) => !run.checks && isStranger(run));
  const isShuffled = runs.some(failsChecks) || strangers.length > STRANGERS_THAT_SHOW_A_SHUFFLE * runs.length;
  if (!isShuffled) return { runs, shuffle: null };

  const tasks = allTasks();
  const byChecks = Map.groupBy(tasks, ({ actions }) => checksOf(actions));
  const moved: { from: ParsedRun; to: Task }[] = [];
  const matched = runs.map((run) => {
    if (run.checks ? !failsChecks(run) : !isStranger(run)) return run;
    const [to, another] = narrowed(
      run.checks ? (byChecks.get(run.checks) ?? []) : tasks.filter((task) => isAbout(run, task)),
      run,
    );
    if (to && !another) moved.push({ from: run, to });
    const what = run.checks ? "The checks that the file records for it are not those" : "Its customer is not the one";
    return to && !another
      ? { ...run, task_id: to.id }
      : { ...run, doubt: `${what} of task ${clipped(run.task_id, 80)}.` };
  });
  const [first] = moved;
  if (!first) return { runs: matched, shuffle: null };
  const sign = first.from.checks ? "the recorded checks" : "the customer";
  const example = `the run filed under task ${clipped(first.from.task_id, 80)} has ${sign} of task ${clipped(first.to.id, 80)}`;
  return {
    runs: matched,
    shuffle: `${moved.length} of its ${counted(runs.length, "run")} belong to another task: ${example}`,
  };
}

/** Whether a run is about a task's customer, or undefined if the run or the task does not say who that is. */
function isAbout({ customers }: ParsedRun, task: Task | undefined): boolean | undefined {
  if (!task?.user_id || customers.length === 0) return undefined;
  return customers.some((id) => id === task.user_id || task.instruction.includes(id));
}

/** Tasks may share their checks or their customer. A run with no recorded checks is likely of a task that has none. */
function narrowed(candidates: Task[], run: ParsedRun): Task[] {
  const likelier = candidates.filter((task) => (run.checks ? isAbout(run, task) : task.actions.length === 0));
  return likelier.length > 0 ? likelier : candidates;
}
